#include "actors/tiling.h"

#include <math.h>

#define LARGEST_TILE_BITS 5
#define SMALLEST_TILE_BITS 2
/* With fewer boids than this, one member does all the work anyway. */
#define WORTH_SPLITTING 2048
/* Enough for a member that finishes early to find more to do. */
#define TILES_FOR_EACH_MEMBER 4
/* The fewest buckets that can keep every two touching tiles apart. */
#define FEWEST_SHARED_BUCKETS 8

static void cut_axis(covey_tiling *tiling, const covey_space *space, int index, double reach)
{
    covey_tiling_axis *axis = &tiling->axes[index];
    /* The margin covers the rounding of distances in floats, and of cells in doubles. */
    double width = reach * (1 + 0x1p-20) + 4;
    if (space->edges == COVEY_OPEN) {
        tiling->geometry = COVEY_FAR;
        *axis = (covey_tiling_axis){
            .density = 1 / width, .origin = -((int64_t)1 << 50), .cells = INT64_MAX};
        return;
    }
    double positions = (double)covey_space_quanta(space, space->high[index]) + 1;
    double cells = fmax(floor(positions / width), 1);
    *axis = (covey_tiling_axis){.density = cells / positions, .cells = (int64_t)cells};
    if (space->edges == COVEY_WRAP && cells >= 2) {
        axis->period = (int64_t)positions;
    } else if (space->edges == COVEY_WRAP) {
        /* Two images of one boid could both be in reach, so each offset is folded instead. */
        tiling->geometry = COVEY_FOLDED;
        tiling->fold[index] = (int32_t)positions;
    }
}

static int64_t tiles_along(const covey_tiling_axis *axis)
{
    return ((axis->cells - 1) >> axis->bits) + 1;
}

/* Gives a tile up to 2^bits cells, as square as the world allows. */
static void shape_tile(covey_tiling *tiling, uint32_t bits)
{
    covey_tiling_axis *x = &tiling->axes[0], *y = &tiling->axes[1];
    for (x->bits = y->bits = 0; x->bits + y->bits < bits;) {
        if (tiles_along(x) > 1 && (x->bits <= y->bits || tiles_along(y) == 1))
            x->bits++;
        else if (tiles_along(y) > 1)
            y->bits++;
        else
            break;
    }
    tiling->row_length = (1U << x->bits) + 2;
    tiling->cell_count = tiling->row_length * ((1U << y->bits) + 2);
}

static void give_each_tile_a_bucket(covey_tiling *tiling, uint32_t bits, uint32_t wanted)
{
    do {
        shape_tile(tiling, bits);
        tiling->stride = (uint32_t)tiles_along(&tiling->axes[0]);
        tiling->bucket_count = tiling->stride * (uint32_t)tiles_along(&tiling->axes[1]);
    } while (tiling->bucket_count < wanted && bits-- > 2 * SMALLEST_TILE_BITS);
    tiling->mask = UINT32_MAX;
}

/* Aims at one boid in each cell of each bucket. The stride is odd and near a golden section of the
 * buckets, which spreads a patch of tiles evenly. */
static void share_buckets(covey_tiling *tiling, uint32_t bits, uint32_t wanted, uint64_t boids)
{
    uint32_t buckets = FEWEST_SHARED_BUCKETS;
    while (buckets < wanted || (uint64_t)buckets << bits < boids)
        buckets *= 2;
    while (bits > 2 * SMALLEST_TILE_BITS && (uint64_t)buckets << bits > 4 * boids)
        bits--;
    shape_tile(tiling, bits);
    tiling->bucket_count = buckets;
    tiling->mask = buckets - 1;
    tiling->stride = (uint32_t)(buckets * 0.382) | 1;
}

covey_tiling covey_tiling_plan(const covey_space *space, double reach, uint64_t boids,
                               uint32_t members)
{
    covey_tiling tiling = {.geometry = COVEY_NEAR};
    double cells = 1;
    for (int axis = 0; axis < COVEY_AXES; axis++) {
        cut_axis(&tiling, space, axis, reach);
        cells *= (double)tiling.axes[axis].cells;
    }
    /* Beyond a thousand or so buckets, filling them all at once costs more than larger tiles do. */
    uint32_t bits = 2 * LARGEST_TILE_BITS + (boids > 2000000 ? 2 : 0);
    uint32_t wanted = members > 1 && boids >= WORTH_SPLITTING ? TILES_FOR_EACH_MEMBER * members : 1;
    if (cells <= 4 * (double)boids + 64)
        give_each_tile_a_bucket(&tiling, bits, wanted);
    else
        share_buckets(&tiling, bits, wanted, boids);
    return tiling;
}

uint32_t covey_images_of(const covey_tiling_axis *axis, int64_t quanta, covey_image images[3])
{
    int64_t cell = covey_cell_at(axis, quanta), last = axis->cells - 1;
    uint32_t count = 1;
    images[0] = covey_image_in(axis, quanta, cell);

    /* The cell before sees it in the border on its far side, and the cell after on its near side.
     */
    if (cell > 0 ? images[0].cell == 1 : axis->period != 0) {
        images[count] = cell > 0 ? covey_image_in(axis, quanta, cell - 1)
                                 : covey_image_in(axis, quanta + axis->period, last);
        images[count++].cell++;
    }
    if (cell < last ? images[0].cell == 1U << axis->bits : axis->period != 0) {
        images[count] = cell < last ? covey_image_in(axis, quanta, cell + 1)
                                    : covey_image_in(axis, quanta - axis->period, 0);
        images[count++].cell--;
    }
    return count;
}
