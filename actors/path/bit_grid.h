/* A worker's flat copy of which cells are clear in one version of a map, laid out for scanning.
 * Moving it to another version costs in proportion to the chunks that differ. */
#ifndef COVEY_ACTORS_PATH_BIT_GRID_H
#define COVEY_ACTORS_PATH_BIT_GRID_H

#include "actors/path/bit_grid_axis.h"

typedef struct covey_mirror {
    const covey_map *map; /* retained; NULL while the mirror is unused */
    uint32_t clearance;
    bool has_seams; /* among its stops */
    bool is_quiet;  /* so few lines are eventful that it pays to look before scanning */
    covey_axis rows, columns;
} covey_mirror;

size_t covey_mirror_size(const covey_map *map);

/* The mirror starts as zeros, and shows maps of one size until it is released. False if there is no
 * memory. */
bool covey_mirror_show(covey_mirror *mirror, const covey_map *map, uint32_t clearance,
                       const covey_allocator *allocator);
void covey_mirror_release(covey_mirror *mirror, const covey_allocator *allocator);

/* Makes runs from every side stop at a clear cell. It returns what unpinning must put back. */
uint32_t covey_mirror_pin(covey_mirror *mirror, int32_t x, int32_t y);
void covey_mirror_unpin(covey_mirror *mirror, int32_t x, int32_t y, uint32_t before);

/* True of every seam, and of a few other cells. */
INLINE bool covey_mirror_may_be_seam(const covey_mirror *mirror, int32_t x, int32_t y)
{
    int32_t bit = covey_plane_bit(mirror->rows.shape, x, y);
    return covey_plane_peek(mirror->rows.forward_stops, bit) &
           covey_plane_peek(mirror->rows.backward_stops, bit) & 1;
}

/* The cell may be one step off the map. */
INLINE bool covey_mirror_is_clear(const covey_mirror *mirror, int32_t x, int32_t y)
{
    return covey_plane_has(mirror->rows.clear, covey_plane_bit(mirror->rows.shape, x, y));
}

#endif
