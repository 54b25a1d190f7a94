/* How a search cuts up the world. No answer depends on it, only the time that they take.
 *
 * Cells are at least as wide as the search reaches, and a tile is a block of them small enough for
 * a core's cache. A cached boid in a tile's outermost cells is also in the border of the next tile,
 * across a wrapped edge too, so each tile can be searched alone.
 * Along x a cell may be cut into slices, which tell more closely who is in reach.
 *
 * Tiles go into buckets. In a world that is open or mostly empty many share one, lying on top of
 * each other, and distance tells their boids apart. So the cost follows the boids, not the area. */
#ifndef COVEY_ACTORS_FLOCK_GRID_H
#define COVEY_ACTORS_FLOCK_GRID_H

#include "actors/space.h"

typedef enum covey_geometry {
    COVEY_GEOMETRY_DIRECT,  /* an offset is a difference of positions */
    COVEY_GEOMETRY_WRAPPED, /* or it may be shorter the other way round the world */
    COVEY_GEOMETRY_OPEN /* the world is open: positions have high parts, and cells count modulo 2^32
                         */
} covey_geometry;

typedef struct covey_tile_grid_axis {
    double density;      /* slices in a world unit */
    uint32_t last;       /* cell; UINT32_MAX in an open world */
    int32_t period;      /* the size in quanta, if the border wraps round; otherwise 0 */
    uint32_t bits;       /* a tile is 2^bits cells across */
    uint32_t slice_bits; /* and a cell 2^slice_bits slices */
    uint32_t
        cell_stride; /* from a slice's number in its tile to that of the same in the next cell */
    uint32_t tile_stride;
} covey_tile_grid_axis;

typedef struct covey_tile_grid {
    covey_tile_grid_axis axes[COVEY_MAX_AXES]; /* in 2-D, z has one cell and no border */
    bool is_3d;                                /* the world is 3-D */
    bool whole;                                /* it is all one cell */
    covey_geometry geometry;
    int32_t fold[COVEY_MAX_AXES];
    uint32_t slice_count; /* of a tile with its border */
    /* A tile's bucket is the sum of its place times `tile_stride` over the axes, masked by this.
     * Tiles that touch never share one. */
    uint32_t mask, bucket_count;
} covey_tile_grid;

/* For a reach in quanta, which may be INFINITY, so many cached boids, and so many members that need
 * work. */
covey_tile_grid covey_tile_grid_plan(const covey_space *space, double reach, uint64_t boids,
                                     uint32_t members);

/* What takes a boid into the border of the next tile. Those along different axes add up. */
typedef struct covey_halo_step {
    bool exists;
    uint32_t bucket_step, slice_step;
    int32_t shift; /* of its position, over a wrapped edge */
} covey_halo_step;

/* For a boid in the first cell of its tile along an axis, or with `upwards` in the last. */
static inline covey_halo_step covey_tile_grid_halo_step(const covey_tile_grid_axis *axis,
                                                        uint32_t cell, bool upwards)
{
    const uint32_t step = upwards ? 1 : UINT32_MAX, side = (1U << axis->bits) - 1;
    const bool wraps = axis->last != UINT32_MAX && cell == (upwards ? axis->last : 0);
    const uint32_t next = wraps ? (upwards ? 0 : axis->last) : cell + step;
    return (covey_halo_step){
        .exists = !wraps || axis->period,
        .bucket_step = ((next >> axis->bits) - (cell >> axis->bits)) * axis->tile_stride,
        .slice_step = ((next & side) - step - (cell & side)) * axis->cell_stride,
        .shift = wraps ? (upwards ? -axis->period : axis->period) : 0};
}

#endif
