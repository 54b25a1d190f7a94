/* A map as a blob. Its saved form is the numbers of `header_field`, as eight little-endian bytes
 * each, and then a byte for each cell, row by row. */
#include <covey/bytes.h>
#include <covey/reflect.h>

#include <string.h>

#include "actors/map/version.h"

#define SIDE COVEY_CHUNK_SIDE

enum header_field {
    WIDTH,
    HEIGHT,
    VERSION,
    CHANGED_X,
    CHANGED_Y,
    CHANGED_WIDTH,
    CHANGED_HEIGHT,
    HEADER_FIELDS
};

#define HEADER_SIZE (HEADER_FIELDS * sizeof(uint64_t))

static size_t save(const void *object, unsigned char *bytes)
{
    const covey_map *map = object;
    size_t size = HEADER_SIZE + (size_t)map->width * map->height;
    if (!bytes)
        return size;
    const uint64_t header[HEADER_FIELDS] = {map->width,         map->height,    map->version,
                                            map->changed.x,     map->changed.y, map->changed.width,
                                            map->changed.height};
    for (size_t i = 0; i < HEADER_FIELDS; i++, bytes += 8)
        covey_pack(bytes, 8, header[i]);
    for (uint32_t y = 0; y < map->height; y++)
        for (uint32_t x = 0; x < map->width; x += SIDE) {
            uint32_t count = map->width - x < SIDE ? map->width - x : SIDE;
            memcpy(bytes, map->chunks[y / SIDE * map->chunks_across + x / SIDE]->cells[y % SIDE],
                   count);
            bytes += count;
        }
    return size;
}

static bool axis_is_valid(uint64_t side, uint64_t changed_from, uint64_t changed_count)
{
    return side >= 1 && side <= COVEY_MAX_MAP_SIDE && changed_from <= side &&
           changed_count <= side - changed_from;
}

static bool is_valid(const uint64_t header[HEADER_FIELDS], const unsigned char *cells, size_t count)
{
    return axis_is_valid(header[WIDTH], header[CHANGED_X], header[CHANGED_WIDTH]) &&
           axis_is_valid(header[HEIGHT], header[CHANGED_Y], header[CHANGED_HEIGHT]) &&
           header[WIDTH] * header[HEIGHT] == count && covey_are_cells(cells, count);
}

static const covey_map *published_in(covey_runtime *runtime)
{
    covey_id keeper;
    if (!runtime || covey_runtime_find(runtime, "map", &keeper, NULL) != COVEY_OK)
        return NULL;
    return covey_blob_object(covey_runtime_blobs(runtime), covey_runtime_bulletin(runtime, keeper),
                             &covey_map_blob);
}

static covey_status load(void **object, const unsigned char *bytes, size_t size,
                         const void *settings, const covey_allocator *allocator)
{
    uint64_t header[HEADER_FIELDS] = {0};
    if (size < HEADER_SIZE)
        return COVEY_ERROR_INPUT;
    for (size_t i = 0; i < HEADER_FIELDS; i++, bytes += 8)
        header[i] = covey_unpack(bytes, 8);
    /* No edit changes a map's size, and whatever is indexed by cell relies on that. */
    const covey_map *present = published_in((covey_runtime *)settings);
    if (!is_valid(header, bytes, size - HEADER_SIZE) ||
        (present && (present->width != header[WIDTH] || present->height != header[HEIGHT])))
        return COVEY_ERROR_INPUT;
    covey_map_version *version = covey_map_version_of_cells(
        allocator, (uint32_t)header[WIDTH], (uint32_t)header[HEIGHT], bytes, present);
    if (!version)
        return COVEY_ERROR_MEMORY;
    version->map.version = header[VERSION];
    version->map.changed =
        (covey_rectangle){(uint32_t)header[CHANGED_X], (uint32_t)header[CHANGED_Y],
                          (uint32_t)header[CHANGED_WIDTH], (uint32_t)header[CHANGED_HEIGHT]};
    *object = covey_map_version_finish(version, allocator);
    return *object ? COVEY_OK : COVEY_ERROR_MEMORY;
}

static uint64_t digest(const void *object)
{
    return ((const covey_map *)object)->digest;
}

static void release(void *object, const covey_allocator *allocator)
{
    covey_map_release(object, allocator);
}

const covey_blob_type covey_map_blob = {.struct_size = sizeof(covey_blob_type),
                                        .name = "map",
                                        .save = save,
                                        .load = load,
                                        .digest = digest,
                                        .release = release};

covey_blob covey_blob_of_map(covey_blobs *blobs, covey_map *map)
{
    const covey_map_version *version = (const covey_map_version *)map;
    size_t count = covey_chunk_count(map);
    return covey_blob_new(blobs, &covey_map_blob, map,
                          version->fresh_chunks * sizeof(covey_stored_chunk) +
                              count * (sizeof(void *) + sizeof(uint32_t)) +
                              version->first_component[count] * sizeof(uint32_t));
}
