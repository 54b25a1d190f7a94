/* Room for wide agents. A cell is clear if no wall lies within `clearance` cells of it on any side;
 * beyond the map's edges are walls. With 0, that is any open cell. */
#ifndef COVEY_ACTORS_MAP_CLEARANCE_H
#define COVEY_ACTORS_MAP_CLEARANCE_H

#include "actors/map/map.h"

bool covey_map_is_clear(const covey_map *map, int32_t x, int32_t y, uint32_t clearance);

/* A chunk's `rows`, for clear cells. It depends on that chunk and the eight around it. */
void covey_map_clear_rows(const covey_map *map, uint32_t chunk_x, uint32_t chunk_y,
                          uint32_t clearance, uint64_t rows[COVEY_CHUNK_SIDE]);

/* The clear cell nearest to (x, y) in a straight line, with ties going to the lowest y and then x,
 * as a cell word. False if there is none within `reach` cells on either axis. */
bool covey_map_nearest_clear(const covey_map *map, int32_t x, int32_t y, uint32_t clearance,
                             uint32_t reach, uint32_t *cell);

/* Whether every cell that the line between two cells' centres touches, even at a corner, is clear.
 */
bool covey_map_line_is_clear(const covey_map *map, uint32_t from, uint32_t to, uint32_t clearance);

#endif
