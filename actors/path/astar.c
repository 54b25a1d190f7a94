/* A* over single steps. The heuristic, and the functions that pop a cell from the open list and
 * relax its neighbours, are in search.h, because jump point search shares them.
 *
 * Two routes into one cell differ in cost by no more than a few steps, so the low 32 bits of their
 * costs compare correctly however long the path is. */
#include "actors/path/search.h"

#define SIDE COVEY_CHUNK_SIDE

_Static_assert(4 * COVEY_MAX_COST * COVEY_DIAGONAL_STEP < COVEY_OPEN_LIST_SPAN,
               "a step must land within the open list's span");

/* The three by three cells around one cell, indexed by heading. */
typedef struct surroundings {
    uint32_t clear; /* a bit for each cell that is clear */
    uint8_t costs[9];
} surroundings;

INLINE surroundings look_around(const covey_bit_grid *grid, int32_t x, int32_t y)
{
    const covey_map *map = grid->map;
    uint32_t column = (uint32_t)x % SIDE, row = (uint32_t)y % SIDE;
    surroundings around = {0};
    for (int32_t dy = -1; dy <= 1; dy++) {
        int32_t bit = covey_plane_bit(grid->rows.shape, x - 1, y + dy);
        uint64_t bits = covey_plane_load(grid->rows.clear, bit >> 3) >> (bit & 7);
        around.clear |= (uint32_t)(bits & 7) << COVEY_HEADING(-1, dy);
    }
    if (column - 1 < SIDE - 2 && row - 1 < SIDE - 2) {
        const covey_map_chunk *chunk =
            map->chunks[(uint32_t)y / SIDE * map->chunks_across + (uint32_t)x / SIDE];
        for (size_t i = 0; i < 3; i++)
            memcpy(&around.costs[3 * i], &chunk->cells[row - 1 + i][column - 1], 3);
    } else {
        for (int32_t i = 0; i < 9; i++)
            around.costs[i] = covey_map_cell(map, x + i % 3 - 1, y + i / 3 - 1);
    }
    return around;
}

INLINE void step(covey_path_search *search, covey_path_node at, const surroundings *around,
                 int32_t dx, int32_t dy)
{
    uint32_t needed =
        1U << COVEY_HEADING(dx, dy) | 1U << COVEY_HEADING(dx, 0) | 1U << COVEY_HEADING(0, dy);
    if ((around->clear & needed) != needed)
        return;
    uint32_t both =
        (uint32_t)around->costs[COVEY_HEADING(0, 0)] + around->costs[COVEY_HEADING(dx, dy)];
    covey_path_search_relax(search, at.x + dx, at.y + dy,
                            at.cost + both * (dx && dy ? COVEY_DIAGONAL_STEP : COVEY_STRAIGHT_STEP),
                            COVEY_HEADING(dx, dy));
}

INLINE void step_around(covey_path_search *search, covey_path_node at)
{
    surroundings around = look_around(search->grid, at.x, at.y);
    step(search, at, &around, 1, 0);
    step(search, at, &around, -1, 0);
    step(search, at, &around, 0, 1);
    step(search, at, &around, 0, -1);
    if (!search->diagonals)
        return;
    step(search, at, &around, 1, 1);
    step(search, at, &around, -1, 1);
    step(search, at, &around, 1, -1);
    step(search, at, &around, -1, -1);
}

void covey_path_search_expand(covey_path_search *search, covey_path_node at)
{
    step_around(search, at);
}

void covey_path_search_astar(covey_path_search *search)
{
    for (covey_path_node at; covey_path_search_next(search, &at);)
        step_around(search, at);
}
