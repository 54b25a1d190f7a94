/* The tests' own idea of a map, which owes nothing to the code under test. */
#ifndef COVEY_TESTS_SIM_SUPPORT_REFERENCE_MAP_H
#define COVEY_TESTS_SIM_SUPPORT_REFERENCE_MAP_H

#include "tests/sim/support/world_fixture.h"

#define GROUND_WIDTH 72
#define GROUND_HEIGHT 45

typedef struct ground {
    char cells[GROUND_HEIGHT][GROUND_WIDTH]; /* as in a text map */
} ground;

typedef struct patch {
    int x, y, width, height;
} patch;

void ground_paint(ground *ground, patch patch, char cell);
patch draw_patch(uint64_t *seed, uint32_t longest_side);
void ground_write(const ground *ground, const char *path);

/* Anything off the map is a wall. */
bool ground_is_wall(const ground *ground, int x, int y);
/* Whether open cells within the rectangle that two cells span lead from the one to the other. */
bool ground_joins(const ground *ground, int from_x, int from_y, int to_x, int to_y);

/* Blots and specks, many of which touch only at a corner. */
ground draw_rubble(uint64_t *seed);
/* Rooms of 8 by 8 cells behind thin walls, all joined, by doors `door` cells wide. */
ground draw_rooms(uint64_t *seed, int door);

#endif
