/* Clearance makes room for wide agents. A cell is clear if no wall lies within `clearance` cells of
 * it on any side, and everything beyond the map's edges counts as wall. With a clearance of 0,
 * every open cell is clear. */
#ifndef COVEY_ACTORS_MAP_CLEARANCE_H
#define COVEY_ACTORS_MAP_CLEARANCE_H

#include "actors/map/map.h"

bool covey_map_is_clear(const covey_map *map, int32_t x, int32_t y, uint32_t clearance);

/* Computes a chunk's bit rows of clear cells. They depend on that chunk and on the eight around
 * it. */
void covey_map_clear_rows(const covey_map *map, uint32_t chunk_x, uint32_t chunk_y,
                          uint32_t clearance, uint64_t rows[COVEY_CHUNK_SIDE]);

/* Finds the cell word of the clear cell that is nearest to (x, y) in a straight line. Ties go to
 * the lowest y and then the lowest x. Returns false if there is none within `reach` cells on both
 * axes. */
bool covey_map_nearest_clear(const covey_map *map, int32_t x, int32_t y, uint32_t clearance,
                             uint32_t reach, uint32_t *cell);

/* Whether the line between two cells' centres touches only clear cells, even at a corner. */
bool covey_map_line_is_clear(const covey_map *map, uint32_t from, uint32_t to, uint32_t clearance);

#endif
