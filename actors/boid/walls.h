/* A map placed in the world: which cell a position is in, and how boids move among its walls. */
#ifndef COVEY_ACTORS_BOID_WALLS_H
#define COVEY_ACTORS_BOID_WALLS_H

#include <covey/flock.h>

#include "actors/map/breadth_first.h"
#include "actors/space.h"

typedef struct covey_placed_map {
    const covey_map *map; /* NULL in a world without one */
    const covey_space *space;
    double cell_size;
} covey_placed_map;

/* Returns a position's cell word. A position beyond the map counts as in the nearest cell. */
uint32_t covey_placed_map_cell(const covey_placed_map *placed, double x, double y);
bool covey_placed_map_is_open(const covey_placed_map *placed, double x, double y);

/* Returns the open cell whose centre is nearest in a straight line, or COVEY_NO_CELL if there is
 * none. */
uint32_t covey_placed_map_nearest_open(const covey_placed_map *placed, double x, double y);

/* Returns a bit for each open cell in the chunk's row that holds cell (x, y). */
static inline uint64_t covey_placed_map_row(const covey_placed_map *placed, uint32_t x, uint32_t y)
{
    const covey_map *map = placed->map;
    return map->chunks[y / COVEY_CHUNK_SIDE * map->chunks_across + x / COVEY_CHUNK_SIDE]
        ->rows[y % COVEY_CHUNK_SIDE];
}

/* Returns the position of the centre of a column or a row. */
static inline double covey_placed_map_centre(const covey_placed_map *placed, uint32_t cell)
{
    return (cell + 0.5) * placed->cell_size;
}

/* Moves a boid by its velocity for `dt`. When it meets a wall, it loses that component of its
 * motion and its velocity, and slides along the wall with the other. If no velocity is left, it
 * turns round. A boid that starts inside a wall goes to the centre of the nearest open cell
 * instead. */
void covey_move_among_walls(const covey_placed_map *placed, double dt, covey_boid *boid);

typedef enum covey_displacement {
    COVEY_NOT_DISPLACED, /* no new wall covers the boid */
    COVEY_DISPLACED,
    COVEY_NO_WAY_OUT,
    COVEY_DISPLACEMENT_FAILED /* memory ran out */
} covey_displacement;

/* If a boid is under a wall that `earlier` did not have, this puts it in the nearest open cell that
 * it could have walked to on that map. */
covey_displacement covey_leave_new_wall(const covey_placed_map *placed, const covey_map *earlier,
                                        const covey_allocator *allocator, covey_boid *boid);

#endif
