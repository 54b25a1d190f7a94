#include "actors/map/regions.h"

#include <string.h>

#include "actors/map/chunk.h"
#include "actors/map/version.h"

#define SIDE COVEY_CHUNK_SIDE

static bool is_even_around(const covey_map *map, uint32_t across, uint32_t down)
{
    uint8_t cost = map->chunks[down * map->chunks_across + across]->least_cost;
    for (uint32_t y = down - (down > 0); y <= down + 1 && y < map->chunks_down; y++)
        for (uint32_t x = across - (across > 0); x <= across + 1 && x < map->chunks_across; x++)
            if (!covey_chunk_costs_only(map->chunks[y * map->chunks_across + x], cost))
                return false;
    return true;
}

/* A chunk's width of one row, with a cell more at either end. */
static void read_row(const covey_map *map, uint32_t across, int32_t y, uint8_t cells[SIDE + 2])
{
    uint32_t row = (uint32_t)y;
    if (row < map->height)
        memcpy(cells + 1, map->chunks[row / SIDE * map->chunks_across + across]->cells[row % SIDE],
               SIDE);
    else
        memset(cells + 1, COVEY_WALL, SIDE);
    cells[0] = covey_map_cell(map, (int32_t)across * SIDE - 1, y);
    cells[SIDE + 1] = covey_map_cell(map, (int32_t)across * SIDE + SIDE, y);
}

void covey_map_cost_boundaries(const covey_map *map, uint32_t across, uint32_t down,
                               uint64_t rows[SIDE])
{
    memset(rows, 0, SIDE * sizeof *rows);
    if (is_even_around(map, across, down))
        return;
    uint8_t window[SIDE + 2][SIDE + 2];
    for (int32_t y = 0; y < SIDE + 2; y++)
        read_row(map, across, (int32_t)down * SIDE + y - 1, window[y]);
    for (size_t y = 0; y < SIDE; y++) {
        uint8_t seams[SIDE]; /* as a row of cells in which only they are open */
        for (size_t x = 0; x < SIDE; x++) {
            uint8_t differs = 0;
            for (size_t i = 0; i < 9; i++)
                differs |= covey_costs_differ(window[y + 1][x + 1], window[y + i / 3][x + i % 3]);
            seams[x] = differs ? 0 : COVEY_WALL;
        }
        rows[y] = covey_open_in_row(seams);
    }
}

/* Regions are the chunks' pieces, joined across their borders. A chunk finds its pieces once, so a
 * new version looks at the borders alone. */

#define SIDE COVEY_CHUNK_SIDE
#define LAST (SIDE - 1)

static uint32_t piece_at(const covey_map_version *version, uint32_t chunk, uint32_t x, uint32_t y)
{
    const covey_map_chunk *holder = version->chunks[chunk];
    uint32_t piece =
        covey_stored(holder)->piece_count == 1 ? 0 : covey_chunk_component(holder, x, y);
    return version->first_piece[chunk] + piece;
}

static void join_across(covey_map_version *version, uint32_t west, uint32_t east)
{
    uint64_t open = version->chunks[west]->columns[LAST] & version->chunks[east]->columns[0];
    for (uint64_t ways = covey_run_starts(open); ways; ways &= ways - 1) {
        uint32_t y = (uint32_t)__builtin_ctzll(ways);
        covey_union_find_join(version->regions, piece_at(version, west, LAST, y),
                              piece_at(version, east, 0, y));
    }
}

static void join_down(covey_map_version *version, uint32_t north, uint32_t south)
{
    uint64_t open = version->chunks[north]->rows[LAST] & version->chunks[south]->rows[0];
    for (uint64_t ways = covey_run_starts(open); ways; ways &= ways - 1) {
        uint32_t x = (uint32_t)__builtin_ctzll(ways);
        covey_union_find_join(version->regions, piece_at(version, north, x, LAST),
                              piece_at(version, south, x, 0));
    }
}

bool covey_map_version_find_regions(covey_map_version *version, const covey_allocator *allocator)
{
    uint32_t count = covey_map_chunk_count(&version->map), across = version->map.chunks_across;
    uint32_t *first = version->first_piece;
    for (uint32_t i = 0; i < count; i++)
        first[i + 1] = first[i] + covey_stored(version->chunks[i])->piece_count;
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
    return version->regions[piece_at(version, chunk, column % SIDE, row % SIDE)] + 1;
}
