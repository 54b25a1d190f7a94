/* A map as a plain array of cells. The tests of maps, floods and paths work on it by brute force,
 * to get answers that do not come from the code under test. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_PLAIN_MAP_H
#define COVEY_TESTS_ACTORS_SUPPORT_PLAIN_MAP_H

#include "actors/map/map.h"
#include "tests/harness.h"

#include <stdlib.h>

typedef struct plain_map {
    int width, height;
    uint8_t *cells; /* row by row; the caller frees them */
} plain_map;

#define OPEN_CELL 1
#define WALL_CELL (COVEY_WALL + 1)

plain_map plain_filled(int width, int height, uint8_t cell);
plain_map plain_copy(const plain_map *plain);
/* In `rows`, `/` ends a row, `#` is a wall, a digit is a cost, and anything else costs 1. */
plain_map plain_drawn(const char *rows);
/* About `percent` of the cells are walls, and a few cells, open or not, cost more than 1. */
plain_map scatter_walls(uint64_t *seed, int32_t width, int32_t height, uint32_t percent);
/* Applies any edit but COVEY_EDIT_PASTE. */
void plain_edit(plain_map *plain, const covey_edit *edit);

size_t plain_area(const plain_map *plain);
/* A cell off the map is not open. */
bool plain_is_open(const plain_map *plain, int32_t x, int32_t y);
/* Whether every cell within `clearance` of this one, on both axes, is open. */
bool plain_is_clear(const plain_map *plain, int32_t x, int32_t y, int32_t clearance);

/* These two make real maps. The second returns NULL if the edit changes nothing. */
covey_map *plain_to_map(const plain_map *plain, const covey_allocator *allocator);
covey_map *map_after_edit(const covey_map *map, covey_edit edit);

#endif
