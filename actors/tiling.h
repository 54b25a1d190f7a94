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

#include "actors/space.h"

typedef enum covey_geometry {
    COVEY_NEAR,   /* an offset is a difference of positions */
    COVEY_FOLDED, /* or it may be shorter the other way round the world */
    COVEY_FAR     /* the world is open: positions have high parts, and cells count modulo 2^32 */
} covey_geometry;

typedef struct covey_tiling_axis {
    double density; /* cells in a world unit */
    uint32_t last;  /* cell; UINT32_MAX in an open world */
    int32_t period; /* the size in quanta, if the border wraps round; otherwise 0 */
    uint32_t bits;  /* a tile is 2^bits cells across */
} covey_tiling_axis;

typedef struct covey_tiling {
    covey_tiling_axis axes[COVEY_MAX_AXES]; /* in 2-D, z has one cell and no border */
    bool deep;                              /* the world is 3-D */
    bool whole;                             /* it is all one cell */
    covey_geometry geometry;
    int32_t fold[COVEY_MAX_AXES];
    uint32_t row_length, layer_length, cell_count; /* of a tile with its border */
    /* Tile (x, y, z) is in bucket (x + y * stride + z * layer_stride) & mask. Tiles that touch
     * never share one. */
    uint32_t stride, layer_stride, mask, bucket_count;
} covey_tiling;

/* For a reach in quanta, which may be INFINITY, so many cached boids, and so many members that need
 * work. */
covey_tiling covey_tiling_plan(const covey_space *space, double reach, uint64_t boids,
                               uint32_t members);

/* A boid in another tile's border. */
typedef struct covey_image {
    uint32_t bucket;
    int32_t cell_step;             /* what to add to its cell within the tile */
    int32_t shift[COVEY_MAX_AXES]; /* and to its position, for a wrapped edge */
} covey_image;

#define COVEY_MAX_IMAGES 26

/* The images of a boid in the given cell of the world. Returns how many there are. */
uint32_t covey_tiling_images(const covey_tiling *tiling, uint32_t column, uint32_t row,
                             uint32_t layer, covey_image images[COVEY_MAX_IMAGES]);

#endif
