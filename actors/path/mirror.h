/* A worker's flat copy of which cells are clear in one version of a map, laid out for scanning.
 * Moving it to another version costs in proportion to the chunks that differ. */
#ifndef COVEY_ACTORS_PATH_MIRROR_H
#define COVEY_ACTORS_PATH_MIRROR_H

#include "actors/map/map.h"
#include "actors/path/plane.h"

/* The map by rows, or by columns. A straight run stops at a wall, and at a jump point: a cell with
 * an opening at its side that the cell before it lacks. */
typedef struct covey_mirror_axis {
    covey_plane_shape shape;
    uint8_t *clear;
    uint8_t *forward_stops, *backward_stops;
    uint8_t *eventful; /* a bit for each line: it has a jump point, so a run may find something */
} covey_mirror_axis;

typedef struct covey_mirror {
    const covey_map *map; /* retained; NULL while the mirror is unused */
    uint32_t clearance;
    bool is_quiet; /* so few lines are eventful that it pays to look before scanning */
    covey_mirror_axis rows, columns;
} covey_mirror;

/* A line's place in `eventful`, which has a word to spare at either end. */
INLINE int32_t covey_mirror_line_bit(int32_t line)
{
    return 64 + line;
}

size_t covey_mirror_size(const covey_map *map);

/* The mirror starts as zeros, and shows maps of one size until it is released. False if there is no
 * memory. */
bool covey_mirror_show(covey_mirror *mirror, const covey_map *map, uint32_t clearance,
                       const covey_allocator *allocator);
void covey_mirror_release(covey_mirror *mirror, const covey_allocator *allocator);

/* Makes runs from every side stop at a clear cell, until it is unpinned. */
void covey_mirror_pin(covey_mirror *mirror, int32_t x, int32_t y);
void covey_mirror_unpin(covey_mirror *mirror, int32_t x, int32_t y);

/* The cell may be one step off the map. */
INLINE bool covey_mirror_is_clear(const covey_mirror *mirror, int32_t x, int32_t y)
{
    return covey_plane_has(mirror->rows.clear, covey_plane_bit(mirror->rows.shape, x, y));
}

#endif
