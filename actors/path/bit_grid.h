/* A worker's flat copy of which cells are clear in one version of a map, laid out for scanning.
 * Moving it to another version costs in proportion to the chunks that differ. */
#ifndef COVEY_ACTORS_PATH_BIT_GRID_H
#define COVEY_ACTORS_PATH_BIT_GRID_H

#include "actors/map/map.h"
#include "actors/path/bit_plane.h"
#include "runtime/base/min_max.h"

/* Half of a mirror: the planes along whose lines runs go. */

/* The map by rows, or by columns. A straight run stops at a wall, and at a jump point: a cell with
 * an opening at its side that the cell before it lacks. Unless the map is mottled, it stops at each
 * seam too, from every side. */
typedef struct covey_scan_axis {
    covey_plane_shape shape;
    uint8_t *clear;
    uint8_t *forward_stops, *backward_stops;
    uint8_t *eventful; /* a bit for each line: it has a jump point, so a run may find something */
    int32_t first_stale, end_stale; /* the lines among which that has yet to be checked */
} covey_scan_axis;

/* A line's place in `eventful`, which has a word to spare at either end. */
INLINE int32_t covey_scan_axis_line_bit(int32_t line)
{
    return 64 + line;
}

INLINE bool covey_scan_axis_has_jump_point(const covey_scan_axis *axis, int32_t line)
{
    return covey_plane_has(axis->eventful, covey_scan_axis_line_bit(line));
}

typedef struct covey_bit_grid {
    const covey_map *map; /* retained; NULL while the mirror is unused */
    uint32_t clearance;
    bool has_seams; /* among its stops */
    bool is_quiet;  /* so few lines are eventful that it pays to look before scanning */
    covey_scan_axis rows, columns;
} covey_bit_grid;

size_t covey_bit_grid_size(const covey_map *map);

/* The mirror starts as zeros, and shows maps of one size until it is released. False if there is no
 * memory. */
bool covey_bit_grid_update(covey_bit_grid *mirror, const covey_map *map, uint32_t clearance,
                           const covey_allocator *allocator);
void covey_bit_grid_clear(covey_bit_grid *mirror, const covey_allocator *allocator);

/* Makes runs from every side stop at a clear cell. It returns what unpinning must put back. */
uint32_t covey_bit_grid_pin(covey_bit_grid *mirror, int32_t x, int32_t y);
void covey_bit_grid_unpin(covey_bit_grid *mirror, int32_t x, int32_t y, uint32_t before);

/* True of every seam, and of a few other cells. */
INLINE bool covey_bit_grid_may_be_boundary(const covey_bit_grid *mirror, int32_t x, int32_t y)
{
    int32_t bit = covey_plane_bit(mirror->rows.shape, x, y);
    return covey_plane_peek(mirror->rows.forward_stops, bit) &
           covey_plane_peek(mirror->rows.backward_stops, bit) & 1;
}

/* The cell may be one step off the map. */
INLINE bool covey_bit_grid_is_clear(const covey_bit_grid *mirror, int32_t x, int32_t y)
{
    return covey_plane_has(mirror->rows.clear, covey_plane_bit(mirror->rows.shape, x, y));
}

#endif
