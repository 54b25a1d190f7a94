/* Half of a mirror: the planes along whose lines runs go. */
#ifndef COVEY_ACTORS_PATH_BIT_GRID_AXIS_H
#define COVEY_ACTORS_PATH_BIT_GRID_AXIS_H

#include "actors/map/map.h"
#include "actors/path/bit_grid_plane.h"

/* The map by rows, or by columns. A straight run stops at a wall, and at a jump point: a cell with
 * an opening at its side that the cell before it lacks. Unless the map is mottled, it stops at each
 * seam too, from every side. */
typedef struct covey_axis {
    covey_plane_shape shape;
    uint8_t *clear;
    uint8_t *forward_stops, *backward_stops;
    uint8_t *eventful; /* a bit for each line: it has a jump point, so a run may find something */
    int32_t first_stale, end_stale; /* the lines among which that has yet to be checked */
} covey_axis;

size_t covey_axis_size(uint32_t line_length, uint32_t lines);
/* The memory starts as zeros. */
covey_axis covey_axis_lay_out(uint8_t *memory, uint32_t line_length, uint32_t lines);
/* Writes a chunk whose first cell is at `along` in `line`. With `mend`, it skips the lines that are
 * as they were, and corrects the stops around the others. */
void covey_axis_write_chunk(covey_axis *axis, int32_t lines, int32_t along, int32_t line,
                            const uint64_t bits[COVEY_CHUNK_SIDE], bool mend);
/* Adds a chunk's seams to the stops. With `mend`, it first takes out those that were there. */
void covey_axis_write_seams(covey_axis *axis, int32_t lines, int32_t along, int32_t line,
                            const uint64_t seams[COVEY_CHUNK_SIDE], bool mend);
void covey_axis_find_all_stops(covey_axis *axis, int32_t lines);
/* Brings `eventful` up to date after writing, and returns how many lines are. */
uint32_t covey_axis_settle(covey_axis *axis, int32_t lines);

/* A line's place in `eventful`, which has a word to spare at either end. */
INLINE int32_t covey_axis_line_bit(int32_t line)
{
    return 64 + line;
}

INLINE bool covey_axis_is_eventful(const covey_axis *axis, int32_t line)
{
    return covey_plane_has(axis->eventful, covey_axis_line_bit(line));
}

#endif
