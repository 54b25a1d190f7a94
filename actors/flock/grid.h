/* How the neighbour search divides up the world. The grid affects only the time that a search
 * takes, and never its answers.
 *
 * Cells are at least as wide as the search reaches. A tile is a block of cells that is small enough
 * for a core's cache. Each tile has a halo, which holds copies of the cached boids in the outermost
 * cells of the tiles around it, even across a wrapped edge. So each tile can be searched alone.
 * Along x, a cell may be cut into slices, which narrow down who is in reach.
 *
 * Tiles go into buckets, and each bucket is one job. In a world that is open or mostly empty, many
 * tiles share a bucket and lie on top of each other, and distance tells their boids apart. So the
 * cost follows the number of boids, and not the area. */
#ifndef COVEY_ACTORS_FLOCK_GRID_H
#define COVEY_ACTORS_FLOCK_GRID_H

#include "actors/space.h"

/* How the offset between two positions is computed. */
typedef enum covey_geometry {
    COVEY_GEOMETRY_DIRECT,  /* it is their difference */
    COVEY_GEOMETRY_WRAPPED, /* it may be shorter the other way round the world */
    COVEY_GEOMETRY_OPEN     /* positions have high parts, and cells count modulo 2^32 */
} covey_geometry;

typedef struct covey_tile_grid_axis {
    double density;       /* slices per world unit */
    uint32_t last;        /* the last cell; UINT32_MAX in an open world */
    int32_t period;       /* the world's size in quanta if the halo wraps, or 0 */
    uint32_t bits;        /* a tile is 2^bits cells across */
    uint32_t slice_bits;  /* a cell is 2^slice_bits slices across */
    uint32_t cell_stride; /* the step in slice numbers from one cell to the next */
    uint32_t tile_stride;
} covey_tile_grid_axis;

typedef struct covey_tile_grid {
    covey_tile_grid_axis axes[COVEY_MAX_AXES]; /* in 2-D, z has one cell and no halo */
    bool is_3d;
    bool whole; /* the whole world is one cell */
    covey_geometry geometry;
    int32_t fold[COVEY_MAX_AXES]; /* the size in quanta of an axis whose offsets wrap, or 0 */
    uint32_t slice_count;         /* the slices in a tile, including its halo */
    /* A tile's bucket is the sum over the axes of its coordinate times `tile_stride`, masked by
     * `mask`. Tiles that touch never share a bucket. */
    uint32_t mask, bucket_count;
} covey_tile_grid;

/* Plans a grid for `boids` cached boids, with enough jobs to share among `members` members. `reach`
 * is in quanta, and may be INFINITY. */
covey_tile_grid covey_tile_grid_plan(const covey_space *space, double reach, uint64_t boids,
                                     uint32_t members);

/* The changes that put a boid in the halo of the next tile. Steps along different axes add up. */
typedef struct covey_halo_step {
    bool exists;
    uint32_t bucket_step, slice_step;
    int32_t shift; /* added to its position when it crosses a wrapped edge */
} covey_halo_step;

/* The boid must be in the first cell of its tile along the axis, or in the last if `upwards`. */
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
