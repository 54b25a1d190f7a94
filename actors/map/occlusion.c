/* Tests for walls between two points. They read the map's bits, up to 64 cells at once.
 *
 * A line is a row, or with `is_column` a column, and a position counts the cells along it. */
#include "actors/map/occlusion.h"

#include <math.h>

#include "actors/inline.h"
#include "runtime/base/min_max.h"

#define SIDE COVEY_CHUNK_SIDE

/* A point on the map's far edge counts as in the last cell. */
static int32_t cell_of(double position, uint32_t count)
{
    return covey_min_i32((int32_t)position, (int32_t)count - 1);
}

/* Returns the open cells of a line within one chunk. Beyond the map there are none. */
INLINE uint64_t chunk_bits(const covey_map *map, bool is_column, uint32_t chunk, uint32_t line)
{
    const uint32_t x = is_column ? line / SIDE : chunk, y = is_column ? chunk : line / SIDE;
    if (x >= map->chunks_across || y >= map->chunks_down)
        return 0;
    const covey_map_chunk *found = map->chunks[y * map->chunks_across + x];
    return (is_column ? found->columns : found->rows)[line % SIDE];
}

/* Whether a line is open between two positions on the map, which may be in either order. */
INLINE bool line_is_open(const covey_map *map, bool is_column, int32_t from, int32_t to,
                         int32_t line)
{
    const uint32_t first = (uint32_t)covey_min_i32(from, to),
                   last = (uint32_t)covey_max_i32(from, to);
    uint64_t wanted = UINT64_MAX << first % SIDE;
    for (uint32_t chunk = first / SIDE; chunk < last / SIDE; chunk++, wanted = UINT64_MAX)
        if (wanted & ~chunk_bits(map, is_column, chunk, (uint32_t)line))
            return false;
    wanted &= UINT64_MAX >> (SIDE - 1 - last % SIDE);
    return !(wanted & ~chunk_bits(map, is_column, last / SIDE, (uint32_t)line));
}

/* For columns, the caller swaps x and y. The position at which the segment leaves one line is also
 * checked in the next, so the cells that are checked form a chain that shares sides. */
INLINE bool lines_are_open(const covey_map *map, bool is_column, covey_map_point from,
                           covey_map_point to)
{
    const uint32_t length = is_column ? map->height : map->width,
                   lines = is_column ? map->width : map->height;
    const int32_t first = cell_of(from.x, length), first_line = cell_of(from.y, lines);
    const int32_t last = cell_of(to.x, length), last_line = cell_of(to.y, lines);
    const int32_t low = covey_min_i32(first, last), high = covey_max_i32(first, last);
    const int32_t step = last < first ? -1 : 1, line_step = last_line < first_line ? -1 : 1;
    const double slope = first_line == last_line ? 0 : (to.x - from.x) / (to.y - from.y);
    for (int32_t line = first_line, enters = first;; line += line_step) {
        const double crossing = from.x + (line + (line_step > 0) - from.y) * slope;
        const int32_t leaves = line == last_line ? last
                                                 : (int32_t)(crossing < low    ? low
                                                             : crossing > high ? high
                                                                               : crossing);
        if (line != first_line
                ? !line_is_open(map, is_column, enters, leaves, line)
                : leaves != first && !line_is_open(map, is_column, first + step, leaves, line))
            return false;
        if (line == last_line)
            return true;
        enters = leaves;
    }
}

/* This works by rows or by columns, whichever the segment crosses fewer of. */
bool covey_map_segment_is_open(const covey_map *map, covey_map_point from, covey_map_point to)
{
    if (fabs(to.x - from.x) >= fabs(to.y - from.y))
        return lines_are_open(map, false, from, to);
    return lines_are_open(map, true, (covey_map_point){from.y, from.x},
                          (covey_map_point){to.y, to.x});
}

bool covey_map_box_is_open(const covey_map *map, covey_cell_box box)
{
    const int32_t left = covey_max_i32(box.left, 0),
                  right = covey_min_i32(box.right, (int32_t)map->width - 1);
    for (int32_t y = covey_max_i32(box.top, 0); y <= box.bottom && y < (int32_t)map->height; y++)
        if (!line_is_open(map, false, left, right, y))
            return false;
    return true;
}

#define CENTRE 32

/* Returns the open cells of a line around a position, with the position itself at bit CENTRE. */
INLINE uint64_t window(const covey_map *map, bool is_column, int32_t along, int32_t line)
{
    const uint32_t end = (uint32_t)along + CENTRE, chunk = end / SIDE, shift = end % SIDE;
    return chunk_bits(map, is_column, chunk - 1, (uint32_t)line) >> shift |
           chunk_bits(map, is_column, chunk, (uint32_t)line) << 1 << (SIDE - 1 - shift);
}

/* Counts the consecutive set bits just below the centre, up to `most`. */
static int32_t run_before(uint64_t bits, int32_t most)
{
    return covey_min_i32(__builtin_clzll(~bits << CENTRE | 1), most);
}

static int32_t run_after(uint64_t bits, int32_t most)
{
    return covey_min_i32(__builtin_ctzll(~bits >> (CENTRE + 1) | 1ULL << CENTRE), most);
}

/* The box is the cell's run of open cells in its line, grown to both sides for as long as it fits.
 * For a column, the result has x and y swapped. */
INLINE covey_cell_box grow_box(const covey_map *map, bool is_column, int32_t along, int32_t line,
                               int32_t reach)
{
    const uint64_t open = window(map, is_column, along, line);
    const int32_t before = run_before(open, reach), after = run_after(open, reach);
    const uint64_t run = ((2ULL << (before + after)) - 1) << (CENTRE - before);
    covey_cell_box box = {along - before, line, along + after, line};
    while (box.top > line - reach && !(run & ~window(map, is_column, along, box.top - 1)))
        box.top--;
    while (box.bottom < line + reach && !(run & ~window(map, is_column, along, box.bottom + 1)))
        box.bottom++;
    return box;
}

INLINE covey_wall_run wall_through(const covey_map *map, bool is_column, int32_t along,
                                   int32_t line)
{
    const uint64_t walls = ~window(map, is_column, along, line);
    if (!(walls >> CENTRE & 1))
        return (covey_wall_run){line, along + 1, along - 1};
    return (covey_wall_run){line, along - run_before(walls, COVEY_LARGEST_REACH),
                            along + run_after(walls, COVEY_LARGEST_REACH)};
}

covey_surroundings covey_map_surroundings(const covey_map *map, int32_t x, int32_t y, int32_t reach)
{
    const covey_cell_box wide = grow_box(map, false, x, y, reach);
    const covey_cell_box turned = grow_box(map, true, y, x, reach);
    const covey_cell_box tall = {turned.top, turned.left, turned.bottom, turned.right};
    return (covey_surroundings){
        {wide, tall},
        {{wall_through(map, true, y, wide.left - 1), wall_through(map, true, y, wide.right + 1)},
         {wall_through(map, false, x, tall.top - 1),
          wall_through(map, false, x, tall.bottom + 1)}}};
}
