/* A worker's flat copy of which cells are clear in one version of a map, laid out for scanning.
 * Moving it to another version costs in proportion to the chunks that differ. */
#ifndef COVEY_ACTORS_PATH_BIT_GRID_H
#define COVEY_ACTORS_PATH_BIT_GRID_H

#include <covey/base.h>

#include <string.h>

#include "actors/inline.h"
#include "actors/map/map.h"
#include "runtime/base/min_max.h"

/* A plane: a bit for each cell, line after line, with one unused bit between lines and an unused
 * line at either end. Those bits stand for walls, so no step or scan needs a bounds check. */

typedef struct covey_plane_shape {
    int32_t stride; /* bits from one line to the next */
    int32_t origin; /* the bit of the first cell */
    size_t bytes;
} covey_plane_shape;

/* The margins let a word be read a line away from any word that holds a cell. */
static inline covey_plane_shape covey_plane_shape_of(uint32_t line_length, uint32_t lines)
{
    enum {
        MARGIN = 192
    };
    int32_t stride = (int32_t)line_length + 1;
    size_t bits = (size_t)stride * (lines + 2) + MARGIN + MARGIN;
    return (covey_plane_shape){stride, MARGIN + stride, (bits + 63) / 64 * 8};
}

INLINE int32_t covey_plane_bit(covey_plane_shape shape, int32_t along, int32_t line)
{
    return shape.origin + line * shape.stride + along;
}

INLINE uint64_t covey_little_endian(uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

INLINE uint64_t covey_plane_load(const uint8_t *plane, int32_t byte)
{
    uint64_t word;
    memcpy(&word, plane + byte, sizeof word);
    return covey_little_endian(word);
}

INLINE void covey_plane_store(uint8_t *plane, int32_t byte, uint64_t word)
{
    word = covey_little_endian(word);
    memcpy(plane + byte, &word, sizeof word);
}

INLINE bool covey_plane_has(const uint8_t *plane, int32_t bit)
{
    return plane[bit >> 3] >> (bit & 7) & 1;
}

/* At least 57 bits from `bit` on, and then zeros. */
INLINE uint64_t covey_plane_peek(const uint8_t *plane, int32_t bit)
{
    return covey_plane_load(plane, bit >> 3) >> (bit & 7);
}

/* The 64 bits from `bit` on. */
static inline uint64_t covey_plane_read(const uint8_t *plane, int32_t bit)
{
    int32_t byte = (bit >> 6) * 8, shift = bit & 63;
    return covey_plane_load(plane, byte) >> shift | covey_plane_load(plane, byte + 8)
                                                        << 1 << (63 - shift);
}

/* Replaces `count` bits, from 1 to 64. */
static inline void covey_plane_write(uint8_t *plane, int32_t bit, int32_t count, uint64_t bits)
{
    int32_t byte = (bit >> 6) * 8, shift = bit & 63;
    uint64_t mask = UINT64_MAX >> (-count & 63);
    bits &= mask;
    covey_plane_store(plane, byte,
                      (covey_plane_load(plane, byte) & ~(mask << shift)) | bits << shift);
    covey_plane_store(plane, byte + 8,
                      (covey_plane_load(plane, byte + 8) & ~(mask >> 1 >> (63 - shift))) |
                          bits >> 1 >> (63 - shift));
}

/* The nearest set bit after `bit`, or with a `flip` of all ones the nearest clear one. There must
 * be one. */
INLINE int32_t covey_plane_next(const uint8_t *plane, int32_t bit, uint64_t flip)
{
    for (bit++;; bit = (bit & ~7) + 64) {
        uint64_t word = (covey_plane_load(plane, bit >> 3) ^ flip) >> (bit & 7);
        if (word)
            return bit + __builtin_ctzll(word);
    }
}

/* Likewise before it. */
INLINE int32_t covey_plane_previous(const uint8_t *plane, int32_t bit, uint64_t flip)
{
    for (bit--;; bit = (bit | 7) - 64) {
        uint64_t word = (covey_plane_load(plane, (bit >> 3) - 7) ^ flip) << (~bit & 7);
        if (word)
            return bit - __builtin_clzll(word);
    }
}

/* How many bits lie between `bit` and the nearest set one in a direction, or with a `flip` the
 * nearest clear one. It looks no further than 56. */
INLINE int32_t covey_plane_streak(const uint8_t *plane, int32_t bit, int32_t direction,
                                  uint64_t flip)
{
    bit += direction;
    if (direction > 0)
        return __builtin_ctzll((covey_plane_peek(plane, bit) ^ flip) | UINT64_C(1) << 56);
    return __builtin_clzll((covey_plane_load(plane, (bit >> 3) - 7) ^ flip) << (~bit & 7) |
                           1U << 7);
}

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

size_t covey_scan_axis_size(uint32_t line_length, uint32_t lines);
/* The memory starts as zeros. */
covey_scan_axis covey_scan_axis_lay_out(uint8_t *memory, uint32_t line_length, uint32_t lines);
/* Writes a chunk whose first cell is at `along` in `line`. With `mend`, it skips the lines that are
 * as they were, and corrects the stops around the others. */
void covey_scan_axis_write_chunk(covey_scan_axis *axis, int32_t lines, int32_t along, int32_t line,
                                 const uint64_t bits[COVEY_CHUNK_SIDE], bool mend);
/* Adds a chunk's seams to the stops. With `mend`, it first takes out those that were there. */
void covey_scan_axis_write_boundaries(covey_scan_axis *axis, int32_t lines, int32_t along,
                                      int32_t line, const uint64_t seams[COVEY_CHUNK_SIDE],
                                      bool mend);
void covey_scan_axis_find_all_stops(covey_scan_axis *axis, int32_t lines);
/* Brings `eventful` up to date after writing, and returns how many lines are. */
uint32_t covey_scan_axis_refresh(covey_scan_axis *axis, int32_t lines);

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
