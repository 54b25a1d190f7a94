/* A bit grid is a worker's copy of which cells are clear in one version of a map, laid out for the
 * straight scans of jump point search. Updating it to another version costs in proportion to the
 * chunks that differ. */
#ifndef COVEY_ACTORS_PATH_BIT_GRID_H
#define COVEY_ACTORS_PATH_BIT_GRID_H

#include "actors/map/map.h"
#include "actors/path/bit_plane.h"
#include "runtime/base/min_max.h"

/* The map by rows, or by columns. A straight scan stops at a wall, and at a jump point, which is a
 * cell with an opening at its side that the cell before it lacks. Unless the map `has_noisy_costs`,
 * a scan also stops at each cost boundary (see bit_grid.c). */
typedef struct covey_scan_axis {
    covey_plane_shape shape;
    uint8_t *clear;
    uint8_t *forward_stops, *backward_stops;
    /* A bit for each line, which is set if a scan along that line may find something. */
    uint8_t *has_jump_points;
    /* The range of lines whose bits in `has_jump_points` need checking. */
    int32_t first_stale, end_stale;
} covey_scan_axis;

/* A line's bit in `has_jump_points`, which has a spare word at each end. */
INLINE int32_t covey_scan_axis_line_bit(int32_t line)
{
    return 64 + line;
}

INLINE bool covey_scan_axis_has_jump_point(const covey_scan_axis *axis, int32_t line)
{
    return covey_plane_has(axis->has_jump_points, covey_scan_axis_line_bit(line));
}

typedef struct covey_bit_grid {
    const covey_map *map; /* retained; NULL while the grid is unused */
    uint32_t clearance;
    bool has_boundaries; /* cost boundaries are among its stops */
    bool is_sparse;      /* so few lines have jump points that it pays to check before scanning */
    covey_scan_axis rows, columns;
} covey_bit_grid;

size_t covey_bit_grid_size(const covey_map *map);

/* Makes the grid show a version of a map. A grid starts as zeros, and takes maps of only one size
 * until it is cleared. Returns false if memory runs out. */
bool covey_bit_grid_update(covey_bit_grid *grid, const covey_map *map, uint32_t clearance,
                           const covey_allocator *allocator);
void covey_bit_grid_clear(covey_bit_grid *grid, const covey_allocator *allocator);

/* Makes scans from every side stop at a clear cell, such as the goal. Pass the result to
 * covey_bit_grid_unpin to undo this. */
uint32_t covey_bit_grid_pin(covey_bit_grid *grid, int32_t x, int32_t y);
void covey_bit_grid_unpin(covey_bit_grid *grid, int32_t x, int32_t y, uint32_t before);

/* This is true of every cost boundary, and of a few other cells. */
INLINE bool covey_bit_grid_may_be_boundary(const covey_bit_grid *grid, int32_t x, int32_t y)
{
    int32_t bit = covey_plane_bit(grid->rows.shape, x, y);
    return covey_plane_peek(grid->rows.forward_stops, bit) &
           covey_plane_peek(grid->rows.backward_stops, bit) & 1;
}

/* The cell may be one step off the map. */
INLINE bool covey_bit_grid_is_clear(const covey_bit_grid *grid, int32_t x, int32_t y)
{
    return covey_plane_has(grid->rows.clear, covey_plane_bit(grid->rows.shape, x, y));
}

#endif
