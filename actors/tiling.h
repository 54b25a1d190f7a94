/* How a search cuts up the world. No answer depends on it, only the time that they take.
 *
 * Cells are at least as wide as the search reaches, and a tile is a block of them small enough for
 * a core's cache. A cached boid in a tile's outermost cells is also in the border of the next tile,
 * across a wrapped edge too, so each tile can be searched alone.
 *
 * Tiles go into buckets. In a world that is open or mostly empty many share one, lying on top of
 * each other, and distance tells their boids apart. So the cost follows the boids, not the area. */
#ifndef COVEY_ACTORS_TILING_H
#define COVEY_ACTORS_TILING_H

#include "actors/kernel/kernel.h"

typedef struct covey_tiling_axis {
    double density; /* cells in a quantum */
    int64_t origin; /* in quanta, at or below every position */
    int64_t cells;  /* INT64_MAX in an open world */
    int64_t period; /* the size, if the border wraps round; otherwise 0 */
    uint32_t bits;  /* a tile is 2^bits cells across */
} covey_tiling_axis;

typedef struct covey_tiling {
    covey_tiling_axis axes[COVEY_AXES];
    covey_geometry geometry;
    int32_t fold[COVEY_AXES];
    uint32_t row_length, cell_count; /* of a tile with its border */
    /* Tile (x, y) is in bucket (x + y * stride) & mask. Tiles that touch never share one. */
    uint32_t stride, mask, bucket_count;
} covey_tiling;

/* For a reach in quanta, so many cached boids, and so many members that need work. */
covey_tiling covey_tiling_plan(const covey_space *space, double reach, uint64_t boids,
                               uint32_t members);

/* A position along one axis, as one tile has it. */
typedef struct covey_image {
    int64_t quanta;
    uint32_t tile;
    uint32_t cell; /* in the tile, where 0 is the border */
} covey_image;

static inline int64_t covey_cell_at(const covey_tiling_axis *axis, int64_t quanta)
{
    return (int64_t)((double)(quanta - axis->origin) * axis->density);
}

/* In the position's own tile. */
static inline covey_image covey_image_in(const covey_tiling_axis *axis, int64_t quanta,
                                         int64_t cell)
{
    return (covey_image){quanta, (uint32_t)(cell >> axis->bits),
                         ((uint32_t)cell & ((1U << axis->bits) - 1)) + 1};
}

/* Whether a cell may also be in a border. */
static inline bool covey_cell_is_outermost(const covey_tiling_axis *axis, int64_t cell)
{
    return (((uint32_t)cell + 1) & ((1U << axis->bits) - 1)) < 2 || cell == axis->cells - 1;
}

/* The position's own image, then those in borders. Returns how many there are. */
uint32_t covey_images_of(const covey_tiling_axis *axis, int64_t quanta, covey_image images[3]);

static inline uint32_t covey_bucket_of(const covey_tiling *tiling, covey_image x, covey_image y)
{
    return (x.tile + y.tile * tiling->stride) & tiling->mask;
}

#endif
