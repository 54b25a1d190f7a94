/* The versions of a map: finding their regions, creating and releasing them, and saving them. */
#include "actors/map/map.h"

#include <covey/bytes.h>
#include <covey/reflect.h>

#include <string.h>

#include "actors/map/union_find.h"
#include "actors/map/version.h"
#include "runtime/base/mix.h"

#define SIDE COVEY_CHUNK_SIDE
#define LAST (SIDE - 1)
/* A map has noisy costs if the cost changes at more than one cell in this many. */
#define CELLS_PER_CHANGE 16

/* ---- Regions ----
 *
 * A map's regions are the components of its chunks, joined across the chunks' borders. Each chunk
 * finds its components once, so a new version only has to look at the borders. */

static uint32_t component_at(const covey_map_version *version, uint32_t chunk, uint32_t x,
                             uint32_t y)
{
    const covey_map_chunk *holder = version->chunks[chunk];
    uint32_t component =
        covey_stored(holder)->component_count == 1 ? 0 : covey_chunk_component(holder, x, y);
    return version->first_component[chunk] + component;
}

static void join_across(covey_map_version *version, uint32_t west, uint32_t east)
{
    uint64_t open = version->chunks[west]->columns[LAST] & version->chunks[east]->columns[0];
    for (uint64_t contacts = covey_run_starts(open); contacts; contacts &= contacts - 1) {
        uint32_t y = (uint32_t)__builtin_ctzll(contacts);
        covey_union_find_join(version->regions, component_at(version, west, LAST, y),
                              component_at(version, east, 0, y));
    }
}

static void join_down(covey_map_version *version, uint32_t north, uint32_t south)
{
    uint64_t open = version->chunks[north]->rows[LAST] & version->chunks[south]->rows[0];
    for (uint64_t contacts = covey_run_starts(open); contacts; contacts &= contacts - 1) {
        uint32_t x = (uint32_t)__builtin_ctzll(contacts);
        covey_union_find_join(version->regions, component_at(version, north, x, LAST),
                              component_at(version, south, x, 0));
    }
}

/* Returns false if memory runs out. */
static bool find_regions(covey_map_version *version, const covey_allocator *allocator)
{
    uint32_t count = covey_chunk_count(&version->map), across = version->map.chunks_across;
    uint32_t *first = version->first_component;
    for (uint32_t i = 0; i < count; i++)
        first[i + 1] = first[i] + covey_stored(version->chunks[i])->component_count;
    version->regions = covey_allocate(allocator, first[count], sizeof *version->regions);
    if (!version->regions)
        return false;
    covey_union_find_begin(version->regions, first[count]);
    for (uint32_t y = 0, i = 0; y < version->map.chunks_down; y++)
        for (uint32_t x = 0; x < across; x++, i++) {
            if (x)
                join_across(version, i - 1, i);
            if (y)
                join_down(version, i - across, i);
        }
    covey_union_find_number(version->regions, first[count]);
    return true;
}

uint32_t covey_map_region(const covey_map *map, int32_t x, int32_t y)
{
    if (!covey_map_is_open(map, x, y))
        return 0;
    const covey_map_version *version = (const covey_map_version *)map;
    uint32_t column = (uint32_t)x, row = (uint32_t)y;
    uint32_t chunk = row / SIDE * map->chunks_across + column / SIDE;
    return version->regions[component_at(version, chunk, column % SIDE, row % SIDE)] + 1;
}

/* ---- Versions ---- */

covey_map_version *covey_map_version_new(const covey_allocator *allocator, uint32_t width,
                                         uint32_t height)
{
    uint32_t across = (width + SIDE - 1) / SIDE, down = (height + SIDE - 1) / SIDE;
    size_t count = (size_t)across * down;
    covey_map_version *version = covey_allocate_zeroed(
        allocator, 1, sizeof *version + count * sizeof(void *) + (count + 1) * sizeof(uint32_t));
    if (!version)
        return NULL;
    version->map = (covey_map){.width = width,
                               .height = height,
                               .chunks_across = across,
                               .chunks_down = down,
                               .chunks = version->chunks,
                               .changed = {0, 0, width, height}};
    version->first_component = (uint32_t *)(version->chunks + count);
    atomic_init(&version->references, 1);
    return version;
}

static void summarise(covey_map *map)
{
    uint64_t digest = covey_mix(covey_mix((uint64_t)map->width << 32 | map->height) + map->version);
    uint8_t least = COVEY_MAX_COST, most = 0;
    uint64_t changes = 0;
    for (uint32_t i = 0; i < covey_chunk_count(map); i++) {
        const covey_map_chunk *chunk = map->chunks[i];
        digest = covey_mix(digest + covey_stored(chunk)->digest);
        changes += covey_stored(chunk)->cost_changes;
        if (chunk->least_cost && chunk->least_cost < least)
            least = chunk->least_cost;
        if (chunk->most_cost > most)
            most = chunk->most_cost;
    }
    map->digest = digest;
    map->has_noisy_costs = changes * CELLS_PER_CHANGE > (uint64_t)map->width * map->height;
    map->least_cost = most ? least : 1;
    map->most_cost = most ? most : 1;
}

covey_map *covey_map_version_finish(covey_map_version *version, const covey_allocator *allocator)
{
    if (!find_regions(version, allocator)) {
        covey_map_release(&version->map, allocator);
        return NULL;
    }
    summarise(&version->map);
    return &version->map;
}

static void cut_chunk(covey_chunk_cells *chunk, const covey_map *map, const uint8_t *cells,
                      uint32_t number)
{
    uint32_t left = number % map->chunks_across * SIDE, top = number / map->chunks_across * SIDE;
    uint32_t width = map->width - left < SIDE ? map->width - left : SIDE;
    if (width < SIDE || map->height - top < SIDE)
        memset(chunk, COVEY_WALL + 1, sizeof *chunk);
    for (uint32_t y = 0; y < SIDE && top + y < map->height; y++)
        if (cells && width == SIDE) /* a constant size is copied without a call */
            memcpy(chunk->at[y], cells + (size_t)(top + y) * map->width + left, SIDE);
        else if (cells)
            memcpy(chunk->at[y], cells + (size_t)(top + y) * map->width + left, width);
        else
            memset(chunk->at[y], 1, width);
}

/* Works like covey_map_new, but leaves the version unfinished. It shares the chunks that are the
 * same in `like`, which may be NULL. */
static covey_map_version *version_of_cells(const covey_allocator *allocator, uint32_t width,
                                           uint32_t height, const uint8_t *cells,
                                           const covey_map *like)
{
    covey_map_version *version = covey_map_version_new(allocator, width, height);
    if (!version)
        return NULL;
    bool may_share = like && like->width == width && like->height == height;
    for (uint32_t i = 0; i < covey_chunk_count(&version->map); i++) {
        covey_chunk_cells chunk;
        cut_chunk(&chunk, &version->map, cells, i);
        bool shares = may_share && memcmp(like->chunks[i]->cells, chunk.at, sizeof chunk.at) == 0;
        version->chunks[i] =
            shares ? covey_chunk_retain(like->chunks[i]) : covey_chunk_new(allocator, &chunk);
        version->fresh_chunks += !shares;
        if (!version->chunks[i]) {
            covey_map_release(&version->map, allocator);
            return NULL;
        }
    }
    return version;
}

covey_map *covey_map_new(const covey_allocator *allocator, uint32_t width, uint32_t height,
                         const uint8_t *cells)
{
    covey_map_version *version = version_of_cells(allocator, width, height, cells, NULL);
    return version ? covey_map_version_finish(version, allocator) : NULL;
}

bool covey_are_cells(const uint8_t *bytes, size_t count)
{
    uint8_t least = COVEY_MAX_COST;
    for (size_t i = 0; i < count; i++) {
        uint8_t cost = bytes[i] % COVEY_WALL;
        least = cost < least ? cost : least;
    }
    return least != 0;
}

/* The copy shares the earlier version's chunks. Holding that version itself would keep every
 * version alive. */
bool covey_map_keep_earlier(covey_map *map, const covey_map *earlier, uint64_t tick,
                            const covey_allocator *allocator)
{
    covey_map_version *copy = covey_map_version_new(allocator, earlier->width, earlier->height);
    if (!copy)
        return false;
    for (uint32_t i = 0; i < covey_chunk_count(earlier); i++)
        copy->chunks[i] = covey_chunk_retain(earlier->chunks[i]);
    map->earlier = &copy->map;
    map->edited_at = tick;
    return true;
}

const covey_map *covey_map_retain(const covey_map *map)
{
    atomic_fetch_add_explicit(&((covey_map_version *)map)->references, 1, memory_order_relaxed);
    return map;
}

void covey_map_release(const covey_map *map, const covey_allocator *allocator)
{
    covey_map_version *version = (covey_map_version *)map;
    if (!version || atomic_fetch_sub_explicit(&version->references, 1, memory_order_acq_rel) != 1)
        return;
    for (uint32_t i = 0; i < covey_chunk_count(map); i++)
        covey_chunk_release(version->chunks[i], allocator);
    covey_map_release(map->earlier, allocator);
    covey_release(allocator, version->regions);
    covey_release(allocator, version);
}

/* ---- The blob ----
 *
 * A map's saved form is the numbers of `header_field`, as eight little-endian bytes each, and then
 * a byte for each cell, row by row. */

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
    covey_map_version *version = version_of_cells(allocator, (uint32_t)header[WIDTH],
                                                  (uint32_t)header[HEIGHT], bytes, present);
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
