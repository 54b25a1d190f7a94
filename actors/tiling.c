#include "actors/tiling.h"

#include <math.h>

/* A tile has 2^bits cells. */
#define USUAL_TILE_BITS 11
#define DEEP_TILE_BITS 12
#define SMALLEST_BITS_AN_AXIS 2
/* In 3-D, so few boids are compared with one another sooner than they are sorted. */
#define WORTH_SORTING 192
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
        *axis = (covey_tiling_axis){.density = 1 / (width * space->quantum),
                                    .last = isinf(reach) ? 0 : UINT32_MAX};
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

static uint32_t fewest_bits(const covey_tiling *tiling)
{
    return SMALLEST_BITS_AN_AXIS * (tiling->deep ? 3 : 2);
}

/* Gives a tile up to 2^bits cells, as square as the world allows. */
static void shape_tile(covey_tiling *tiling, uint32_t bits)
{
    covey_tiling_axis *axes = tiling->axes;
    for (axes[0].bits = axes[1].bits = axes[2].bits = 0; bits > 0; bits--) {
        covey_tiling_axis *shortest = NULL;
        for (covey_tiling_axis *axis = axes; axis < axes + COVEY_MAX_AXES; axis++)
            if (axis->last >> axis->bits && (!shortest || axis->bits < shortest->bits))
                shortest = axis;
        if (!shortest)
            break;
        shortest->bits++;
    }
    tiling->row_length = (1U << axes[0].bits) + 2;
    tiling->layer_length = tiling->row_length * ((1U << axes[1].bits) + 2);
    tiling->cell_count = tiling->layer_length * (tiling->deep ? (1U << axes[2].bits) + 2 : 1);
}

static void give_each_tile_a_bucket(covey_tiling *tiling, uint32_t bits, uint32_t wanted)
{
    do {
        shape_tile(tiling, bits);
        tiling->stride = (uint32_t)tiles_along(&tiling->axes[0]);
        tiling->layer_stride = tiling->stride * (uint32_t)tiles_along(&tiling->axes[1]);
        tiling->bucket_count = tiling->layer_stride * (uint32_t)tiles_along(&tiling->axes[2]);
    } while (tiling->bucket_count < wanted && bits-- > fewest_bits(tiling));
    tiling->mask = UINT32_MAX;
}

/* Aims at one boid in each cell of each bucket. In 2-D the stride is odd and near a golden section
 * of the buckets, which spreads a patch of tiles evenly. In 3-D the strides are 2 and 4 modulo 8,
 * so that no step to a touching tile adds up to a multiple of 8. */
static void share_buckets(covey_tiling *tiling, uint32_t bits, uint32_t wanted, uint64_t boids)
{
    uint32_t buckets = FEWEST_SHARED_BUCKETS;
    while (buckets < wanted || (uint64_t)buckets << bits < boids)
        buckets *= 2;
    while (bits > fewest_bits(tiling) && (uint64_t)buckets << bits > 4 * boids)
        bits--;
    shape_tile(tiling, bits);
    tiling->bucket_count = buckets;
    tiling->mask = buckets - 1;
    tiling->stride = (uint32_t)(buckets * 0.382) | 1;
    if (tiling->deep) {
        tiling->stride = (uint32_t)(buckets * 0.682) / 8 * 8 + 2;
        tiling->layer_stride = (uint32_t)(buckets * 0.466) / 8 * 8 + 4;
    }
}

covey_tiling covey_tiling_plan(const covey_space *space, double reach, uint64_t boids,
                               uint32_t members)
{
    covey_tiling tiling = {.deep = space->axes == 3, .geometry = COVEY_NEAR};
    double cells = 1;
    for (int axis = 0; axis < space->axes; axis++) {
        cut_axis(&tiling, space, axis, tiling.deep && boids < WORTH_SORTING ? INFINITY : reach);
        cells *= (double)tiling.axes[axis].last + 1;
    }
    tiling.whole = cells == 1;
    /* Beyond a hundred or so buckets, filling them all at once costs more than larger tiles do. */
    uint32_t bits = tiling.deep ? DEEP_TILE_BITS : USUAL_TILE_BITS + (boids > 500000);
    uint32_t wanted = members > 1 && boids >= WORTH_SPLITTING ? TILES_FOR_EACH_MEMBER * members : 1;
    if (cells <= (tiling.deep ? 8 : 4) * (double)boids + 64)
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

/* Repeats a boid and its first `count` images in each other layer of tiles that has it. */
static uint32_t add_layers(const covey_tiling *tiling, uint32_t layer, uint32_t bucket,
                           covey_image images[COVEY_MAX_IMAGES], uint32_t count)
{
    view views[3];
    uint32_t layers = views_of(&tiling->axes[2], layer, views), total = count;
    for (const view *z = &views[1]; z < views + layers; z++) {
        for (uint32_t i = 0; i <= count; i++) {
            covey_image image = i < count ? images[i] : (covey_image){.bucket = bucket};
            image.bucket =
                (image.bucket + (z->tile - views->tile) * tiling->layer_stride) & tiling->mask;
            image.cell_step += (z->cell - views->cell) * (int32_t)tiling->layer_length;
            image.shift[2] = z->shift;
            images[total++] = image;
        }
    }
    return total;
}

uint32_t covey_tiling_images(const covey_tiling *tiling, uint32_t column, uint32_t row,
                             uint32_t layer, covey_image images[COVEY_MAX_IMAGES])
{
    view across[3], down[3];
    uint32_t columns = views_of(&tiling->axes[0], column, across);
    uint32_t count = columns * views_of(&tiling->axes[1], row, down) - 1;
    uint32_t base = (layer >> tiling->axes[2].bits) * tiling->layer_stride;
    /* One loop, since most have one image but which it is cannot be predicted. */
    for (uint32_t i = 1; i <= count; i++) {
        uint32_t which = (uint32_t)(i >= columns) + (i >= 2 * columns);
        const view *x = &across[i - which * columns], *y = &down[which];
        images[i - 1] =
            (covey_image){.bucket = (base + x->tile + y->tile * tiling->stride) & tiling->mask,
                          .cell_step = (y->cell - down->cell) * (int32_t)tiling->row_length +
                                       x->cell - across->cell,
                          .shift = {x->shift, y->shift}};
    }
    if (!tiling->deep)
        return count;
    return add_layers(tiling, layer, base + across->tile + down->tile * tiling->stride, images,
                      count);
}
