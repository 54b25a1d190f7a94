/* Reads and makes raw maps. The format is "COVEYMAP", the width and the height as little-endian
 * 32-bit numbers, and then a byte for each cell. */
#include "sim/map/raw.h"

#include <covey/bytes.h>

#include "sim/map/read.h"

#define MAGIC_SIZE 8
#define SIDE_SIZE sizeof(uint32_t)
#define HEADER_SIZE (MAGIC_SIZE + 2 * SIDE_SIZE)
/* The path is absolute, so that the scenario's folder is not put before it. */
#define PATH "/<cells>"

static const unsigned char magic[MAGIC_SIZE] = {'C', 'O', 'V', 'E', 'Y', 'M', 'A', 'P'};

static bool is_side(uint32_t cells)
{
    return cells >= 1 && cells <= COVEY_MAX_MAP_SIDE;
}

static bool recognises(const covey_source *source)
{
    return (size_t)(source->end - source->text) >= HEADER_SIZE &&
           memcmp(source->text, magic, MAGIC_SIZE) == 0;
}

static bool read_map(covey_lines *file, const covey_map_rules *rules, covey_map_grid *grid)
{
    (void)rules;
    const covey_source *source = file->source;
    const unsigned char *bytes = (const unsigned char *)source->text;
    size_t count = (size_t)(source->end - source->text) - HEADER_SIZE;
    grid->width = (uint32_t)covey_unpack(bytes + MAGIC_SIZE, SIDE_SIZE);
    grid->height = (uint32_t)covey_unpack(bytes + MAGIC_SIZE + SIDE_SIZE, SIDE_SIZE);
    if (!is_side(grid->width) || !is_side(grid->height) ||
        count != (size_t)grid->width * grid->height)
        return COVEY_REFUSE_AT(file, source->text,
                               "this raw map says that it is %u by %u, and has %zu cells; each "
                               "side must be from 1 to %d, with a byte for every cell",
                               grid->width, grid->height, count, COVEY_MAX_MAP_SIDE);
    if (!covey_map_grid_allocate(file->reader, grid))
        return false;
    for (size_t i = 0; i < count; i++)
        grid->cells[i] = covey_cell_of_byte(bytes[HEADER_SIZE + i]);
    return true;
}

/* The options are allowed because a host's cells replace the scenario's map file, whose keys may
 * still be present. */
const covey_map_format covey_raw_format = {"a raw map", recognises, read_map,
                                           .options =
                                               COVEY_OPEN_ABOVE_OPTION | COVEY_OPEN_VALUES_OPTION};

covey_status covey_supply_cells(covey_read_arena *arena, const covey_input_file **files,
                                covey_options *options, covey_error *error)
{
    if (!options->cells && !options->map_width && !options->map_height)
        return COVEY_OK;
    if (!options->cells || !is_side(options->map_width) || !is_side(options->map_height))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a map in the options needs its cells, and a map_width and a "
                               "map_height from 1 to %d",
                               COVEY_MAX_MAP_SIDE);
    size_t count = (size_t)options->map_width * options->map_height;
    covey_input_file *file = covey_read_arena_alloc(arena, sizeof *file);
    unsigned char *bytes = covey_read_arena_alloc(arena, HEADER_SIZE + count);
    const char **overrides =
        covey_read_arena_alloc(arena, (options->override_count + 1) * sizeof(char *));
    if (!file || !bytes || !overrides)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the map");

    memcpy(bytes, magic, MAGIC_SIZE);
    unsigned char *next = covey_pack(bytes + MAGIC_SIZE, SIDE_SIZE, options->map_width);
    memcpy(covey_pack(next, SIDE_SIZE, options->map_height), options->cells, count);
    *file = (covey_input_file){PATH, (const char *)bytes, HEADER_SIZE + count,
                               .next = (covey_input_file *)*files};
    *files = file;
    for (size_t i = 0; i < options->override_count; i++)
        overrides[i] = options->overrides[i];
    overrides[options->override_count++] = "world.map=" PATH;
    options->overrides = overrides;
    return COVEY_OK;
}
