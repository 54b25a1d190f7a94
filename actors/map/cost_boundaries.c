/* Finds the cells at which the cost of the ground changes. */
#include "actors/map/cost_boundaries.h"

#include <string.h>

#include "actors/map/chunk.h"

#define SIDE COVEY_CHUNK_SIDE

static bool is_uniform_around(const covey_map *map, uint32_t across, uint32_t down)
{
    uint8_t cost = map->chunks[down * map->chunks_across + across]->least_cost;
    for (uint32_t y = down - (down > 0); y <= down + 1 && y < map->chunks_down; y++)
        for (uint32_t x = across - (across > 0); x <= across + 1 && x < map->chunks_across; x++)
            if (!covey_chunk_costs_only(map->chunks[y * map->chunks_across + x], cost))
                return false;
    return true;
}

/* Reads one chunk's width of a row, with one more cell at each end. */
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
    if (is_uniform_around(map, across, down))
        return;
    uint8_t window[SIDE + 2][SIDE + 2];
    for (int32_t y = 0; y < SIDE + 2; y++)
        read_row(map, across, (int32_t)down * SIDE + y - 1, window[y]);
    for (size_t y = 0; y < SIDE; y++) {
        uint8_t boundaries[SIDE]; /* a row of cells in which only the boundaries are open */
        for (size_t x = 0; x < SIDE; x++) {
            uint8_t differs = 0;
            for (size_t i = 0; i < 9; i++)
                differs |= covey_costs_differ(window[y + 1][x + 1], window[y + i / 3][x + i % 3]);
            boundaries[x] = differs ? 0 : COVEY_WALL;
        }
        rows[y] = covey_open_in_row(boundaries);
    }
}
