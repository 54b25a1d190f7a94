#include "actors/tiling.h"

#include <math.h>

/* A tile has 2^bits cells. */
#define USUAL_TILE_BITS 11
#define SMALLEST_TILE_BITS 4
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
        *axis = (covey_tiling_axis){.density = 1 / (width * space->quantum), .last = UINT32_MAX};
        return;
    }
    double positions = (double)covey_space_quanta(space, space->high[index]) + 1;
    double cells = fmax(floor(positions / width), 1);
    *axis = (covey_tiling_axis){.density = cells / (positions * space->quantum),
                                .last = (uint32_t)cells - 1};
    if (space->edges == COVEY_WRAP && cells >= 2) {
        axis->period = (int32_t)positions;
    } else if (space->edges == COVEY_WRAP) {
        /* Two images of one boid could both be in reach, so each offset is folded instead. */
        tiling->geometry = COVEY_FOLDED;
        tiling->fold[index] = (int32_t)positions;
    }
}

static double tiles_along(const covey_tiling_axis *axis)
{
    return (double)(axis->last >> axis->bits) + 1;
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
    } while (tiling->bucket_count < wanted && bits-- > SMALLEST_TILE_BITS);
    tiling->mask = UINT32_MAX;
}

/* Aims at one boid in each cell of each bucket. The stride is odd and near a golden section of the
 * buckets, which spreads a patch of tiles evenly. */
static void share_buckets(covey_tiling *tiling, uint32_t bits, uint32_t wanted, uint64_t boids)
{
    uint32_t buckets = FEWEST_SHARED_BUCKETS;
    while (buckets < wanted || (uint64_t)buckets << bits < boids)
        buckets *= 2;
    while (bits > SMALLEST_TILE_BITS && (uint64_t)buckets << bits > 4 * boids)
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
        cells *= (double)tiling.axes[axis].last + 1;
    }
    /* Beyond a hundred or so buckets, filling them all at once costs more than larger tiles do. */
    uint32_t bits = USUAL_TILE_BITS + (boids > 500000);
    uint32_t wanted = members > 1 && boids >= WORTH_SPLITTING ? TILES_FOR_EACH_MEMBER * members : 1;
    if (cells <= 4 * (double)boids + 64)
        give_each_tile_a_bucket(&tiling, bits, wanted);
    else
        share_buckets(&tiling, bits, wanted, boids);
    return tiling;
}

/* A cell along one axis, as one tile has it. */
typedef struct view {
    uint32_t tile;
    int32_t cell; /* within the tile, where the borders are -1 and one past the last */
    int32_t shift;
} view;

static inline view view_beside(const covey_tiling_axis *axis, uint32_t cell, int32_t step,
                               int32_t shift)
{
    return (view){cell >> axis->bits, (int32_t)(cell & ((1U << axis->bits) - 1)) + step, shift};
}

/* The cell's own tile's view, then those of the tiles before and after if they have it. */
static inline uint32_t views_of(const covey_tiling_axis *axis, uint32_t cell, view views[3])
{
    bool bounded = axis->last != UINT32_MAX;
    bool is_first = bounded && cell == 0, is_last = bounded && cell == axis->last;
    uint32_t count = 1;
    views[0] = view_beside(axis, cell, 0, 0);
    views[count] = is_first ? view_beside(axis, axis->last, 1, axis->period)
                            : view_beside(axis, cell - 1, 1, 0);
    count += is_first ? axis->period != 0 : views[count].tile != views[0].tile;
    views[count] =
        is_last ? view_beside(axis, 0, -1, -axis->period) : view_beside(axis, cell + 1, -1, 0);
    return count + (is_last ? axis->period != 0 : views[count].tile != views[0].tile);
}

uint32_t covey_tiling_images(const covey_tiling *tiling, uint32_t column, uint32_t row,
                             covey_image images[COVEY_MAX_IMAGES])
{
    view across[3], down[3];
    uint32_t columns = views_of(&tiling->axes[0], column, across);
    uint32_t count = columns * views_of(&tiling->axes[1], row, down) - 1;
    /* One loop, since most have one image but which it is cannot be predicted. */
    for (uint32_t i = 1; i <= count; i++) {
        uint32_t which = (uint32_t)(i >= columns) + (i >= 2 * columns);
        const view *x = &across[i - which * columns], *y = &down[which];
        images[i - 1] =
            (covey_image){.bucket = (x->tile + y->tile * tiling->stride) & tiling->mask,
                          .cell_step = (y->cell - down->cell) * (int32_t)tiling->row_length +
                                       x->cell - across->cell,
                          .shift = {x->shift, y->shift}};
    }
    return count;
}
