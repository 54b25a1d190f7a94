/* A map as a plain grid of characters, with geometry of its own that shares no code with covey. */
#ifndef COVEY_TESTS_SIM_SUPPORT_REFERENCE_MAP_H
#define COVEY_TESTS_SIM_SUPPORT_REFERENCE_MAP_H

#include "tests/sim/support/world_fixture.h"

#define GRID_WIDTH 72
#define GRID_HEIGHT 45

typedef struct grid {
    char cells[GRID_HEIGHT][GRID_WIDTH]; /* as in a text map */
} grid;

typedef struct patch {
    int x, y, width, height;
} patch;

void grid_paint(grid *grid, patch patch, char cell);
patch draw_patch(uint64_t *seed, uint32_t longest_side);
void grid_write(const grid *grid, const char *path);

/* Anything off the map is a wall. */
bool grid_is_wall(const grid *grid, int x, int y);
/* Returns whether a path of open cells joins two cells without leaving the rectangle that they
 * span. */
bool grid_joins(const grid *grid, int from_x, int from_y, int to_x, int to_y);

/* Draws large and single-cell obstacles, many of which touch only at a corner. */
grid draw_rubble(uint64_t *seed);
/* Draws rooms of 8 by 8 cells with thin walls between them. Doors that are `door` cells wide
 * connect them all. */
grid draw_rooms(uint64_t *seed, int door);

#endif
