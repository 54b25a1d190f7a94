/* Chooses the sizes of the cells, slices and tiles for one search, and assigns tiles to buckets. */
#include "actors/flock/grid.h"

#include <math.h>

/* A tile has 2^bits cells. */
#define USUAL_TILE_BITS 11
#define LARGEST_TILE_BITS 14 /* with its halo, even a single row has under 2^16 slices */
#define TILE_BITS_3D 12
#define MIN_BITS_PER_AXIS 2
/* In 3-D, it is quicker to compare fewer boids than this with one another than to sort them. */
#define WORTH_SORTING 192
/* With fewer boids than this, one member does all the work anyway. */
#define WORTH_SPLITTING 2048
/* This many tiles are enough for a member that finishes early to find more to do. */
#define TILES_PER_MEMBER 4
#define MAX_SLICE_BITS 3
#define SLICES_PER_BOID 2.5
/* The fewest buckets that can keep every two touching tiles apart. */
#define FEWEST_SHARED_BUCKETS 8

static void cut_axis(covey_tile_grid *grid, const covey_space *space, int index, double reach)
{
    covey_tile_grid_axis *axis = &grid->axes[index];
    /* The margin covers the rounding of distances in floats, and of cells in doubles. */
    double width = reach * (1 + 0x1p-20) + 4;
    if (space->edges == COVEY_OPEN) {
        grid->geometry = COVEY_GEOMETRY_OPEN;
        *axis = (covey_tile_grid_axis){.density = 1 / (width * space->quantum),
                                       .last = isinf(reach) ? 0 : UINT32_MAX};
        return;
    }
    double positions = (double)covey_space_quanta(space, space->high[index]) + 1;
    double cells = fmax(floor(positions / width), 1);
    *axis = (covey_tile_grid_axis){.density = cells / (positions * space->quantum),
                                   .last = (uint32_t)cells - 1};
    if (space->edges == COVEY_WRAP && cells >= 2) {
        axis->period = (int32_t)positions;
    } else if (space->edges == COVEY_WRAP) {
        /* Two copies of one boid could both be in reach, so each offset is wrapped instead. */
        grid->geometry = COVEY_GEOMETRY_WRAPPED;
        grid->fold[index] = (int32_t)positions;
    }
}

static uint32_t fewest_bits(const covey_tile_grid *grid)
{
    return MIN_BITS_PER_AXIS * (grid->is_3d ? 3 : 2);
}

/* Gives a tile up to 2^bits cells, as square as the world allows. */
static void shape_tile(covey_tile_grid *grid, uint32_t bits)
{
    covey_tile_grid_axis *axes = grid->axes;
    for (axes[0].bits = axes[1].bits = axes[2].bits = 0; bits > 0; bits--) {
        covey_tile_grid_axis *shortest = NULL;
        for (covey_tile_grid_axis *axis = axes; axis < axes + COVEY_MAX_AXES; axis++)
            if (axis->last >> axis->bits && (!shortest || axis->bits < shortest->bits))
                shortest = axis;
        if (!shortest)
            break;
        shortest->bits++;
    }
}

static void give_each_tile_a_bucket(covey_tile_grid *grid, uint32_t bits, uint32_t wanted)
{
    do {
        shape_tile(grid, bits);
        grid->bucket_count = 1;
        for (covey_tile_grid_axis *axis = grid->axes; axis < grid->axes + COVEY_MAX_AXES; axis++) {
            axis->tile_stride = grid->bucket_count;
            grid->bucket_count *= (axis->last >> axis->bits) + 1;
        }
    } while (grid->bucket_count < wanted && bits-- > fewest_bits(grid));
    grid->mask = UINT32_MAX;
}

/* Makes tiles share buckets, aiming at one boid in each cell of each bucket. In 2-D the stride is
 * odd and near 0.382 of the buckets (the golden section), to spread nearby tiles evenly. In 3-D the
 * strides are 2 and 4 mod 8, so no step to a touching tile sums to a multiple of 8. */
static void share_buckets(covey_tile_grid *grid, uint32_t bits, uint32_t wanted, uint64_t boids)
{
    uint32_t buckets = FEWEST_SHARED_BUCKETS;
    while (buckets < wanted || (uint64_t)buckets << bits < boids)
        buckets *= 2;
    while (bits > fewest_bits(grid) && (uint64_t)buckets << bits > 4 * boids)
        bits--;
    shape_tile(grid, bits);
    grid->bucket_count = buckets;
    grid->mask = buckets - 1;
    grid->axes[0].tile_stride = 1;
    grid->axes[1].tile_stride = (uint32_t)(buckets * 0.382) | 1;
    if (grid->is_3d) {
        grid->axes[1].tile_stride = (uint32_t)(buckets * 0.682) / 8 * 8 + 2;
        grid->axes[2].tile_stride = (uint32_t)(buckets * 0.466) / 8 * 8 + 4;
    }
}

/* Slices save each asker a few comparisons but cost a counter each, so their number is limited by
 * the number of boids. */
static void slice_cells(covey_tile_grid *grid, uint64_t boids)
{
    covey_tile_grid_axis *axes = grid->axes;
    uint32_t slices = 1;
    for (int axis = 0; axis < (grid->is_3d ? 3 : 2); axis++) {
        axes[axis].cell_stride = slices;
        slices *= (1U << axes[axis].bits) + 2;
    }
    while (!grid->whole && axes->slice_bits < MAX_SLICE_BITS && 2 * slices <= UINT16_MAX &&
           2.0 * slices * grid->bucket_count <= SLICES_PER_BOID * (double)boids) {
        slices *= 2;
        axes->slice_bits++;
        axes->density *= 2;
        for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
            axes[axis].cell_stride *= 2;
    }
    grid->slice_count = slices;
}

/* Beyond a hundred or so buckets, filling them all at once costs more than larger tiles do. So from
 * there on, the tiles' size and the number of buckets grow together. */
static uint32_t tile_bits_2d(uint64_t boids)
{
    uint32_t bits = USUAL_TILE_BITS;
    for (uint64_t many = 500000; boids > many && bits < LARGEST_TILE_BITS; many *= 4)
        bits++;
    return bits;
}

covey_tile_grid covey_tile_grid_plan(const covey_space *space, double reach, uint64_t boids,
                                     uint32_t members)
{
    covey_tile_grid grid = {.is_3d = space->axes == 3, .geometry = COVEY_GEOMETRY_DIRECT};
    double cells = 1;
    for (int axis = 0; axis < space->axes; axis++) {
        cut_axis(&grid, space, axis, grid.is_3d && boids < WORTH_SORTING ? INFINITY : reach);
        cells *= (double)grid.axes[axis].last + 1;
    }
    grid.whole = cells == 1;
    uint32_t bits = grid.is_3d ? TILE_BITS_3D : tile_bits_2d(boids);
    uint32_t wanted = members > 1 && boids >= WORTH_SPLITTING ? TILES_PER_MEMBER * members : 1;
    if (cells <= (grid.is_3d ? 8 : 4) * (double)boids + 64)
        give_each_tile_a_bucket(&grid, bits, wanted);
    else
        share_buckets(&grid, bits, wanted, boids);
    slice_cells(&grid, boids);
    return grid;
}
