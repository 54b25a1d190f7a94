#include "actors/path/bit_grid_axis.h"

#define SIDE COVEY_CHUNK_SIDE
#define PLANES_OF_AN_AXIS 3

size_t covey_axis_size(uint32_t line_length, uint32_t lines)
{
    return PLANES_OF_AN_AXIS * covey_plane_shape_of(line_length, lines).bytes +
           ((size_t)lines / 64 + 3) * sizeof(uint64_t);
}

covey_axis covey_axis_lay_out(uint8_t *memory, uint32_t line_length, uint32_t lines)
{
    covey_plane_shape shape = covey_plane_shape_of(line_length, lines);
    return (covey_axis){shape, memory, memory + shape.bytes, memory + 2 * shape.bytes,
                        .eventful = memory + PLANES_OF_AN_AXIS * shape.bytes};
}

/* ---- Stops ---- */

static void blend(uint8_t *plane, int32_t bit, uint64_t mask, uint64_t bits)
{
    covey_plane_store(plane, bit >> 3, (covey_plane_load(plane, bit >> 3) & ~mask) | (bits & mask));
}

/* Works out the stops that walls make, for the bits from `first` to `last`. */
static void find_stops(covey_axis axis, int32_t first, int32_t last)
{
    uint64_t mask = UINT64_MAX << (first & 63);
    for (int32_t bit = first & ~63; bit <= last; bit += 64, mask = UINT64_MAX) {
        uint64_t forward = ~covey_plane_load(axis.clear, bit >> 3), backward = forward;
        for (int32_t side = -1; side <= 1; side += 2) {
            int32_t beside = bit + side * axis.shape.stride;
            uint64_t open = covey_plane_read(axis.clear, beside);
            forward |= open & ~(open << 1 | covey_plane_has(axis.clear, beside - 1));
            backward |=
                open & ~(open >> 1 | (uint64_t)covey_plane_has(axis.clear, beside + 64) << 63);
        }
        mask &= UINT64_MAX >> (63 - covey_least(63, last - bit));
        blend(axis.forward_stops, bit, mask, forward);
        blend(axis.backward_stops, bit, mask, backward);
    }
}

/* One that lies just beyond a wall does not count, since no run can come to it. */
static bool has_jump_point(const covey_axis *axis, int32_t line)
{
    int32_t end = covey_plane_bit(axis->shape, -1, line + 1);
    for (int32_t bit = covey_plane_bit(axis->shape, 0, line); bit < end; bit += 56) {
        uint64_t clear = covey_plane_peek(axis->clear, bit);
        uint64_t stops =
            (covey_plane_peek(axis->forward_stops, bit) & covey_plane_peek(axis->clear, bit - 1)) |
            (covey_plane_peek(axis->backward_stops, bit) & clear >> 1);
        if ((stops & clear) << (64 - covey_least(56, end - bit)))
            return true;
    }
    return false;
}

static void set_eventful(covey_axis *axis, int32_t line, bool is_so)
{
    covey_plane_write(axis->eventful, covey_axis_line_bit(line), 1, is_so);
}

/* A line whose stops change counts as eventful until it is checked, once, after all the changes. */
static void doubt(covey_axis *axis, int32_t line)
{
    set_eventful(axis, line, true);
    axis->first_stale = axis->end_stale ? covey_least(axis->first_stale, line) : line;
    axis->end_stale = line < axis->end_stale ? axis->end_stale : line + 1;
}

uint32_t covey_axis_settle(covey_axis *axis, int32_t lines)
{
    for (int32_t line = axis->first_stale; line < axis->end_stale; line++)
        if (covey_axis_is_eventful(axis, line) && !has_jump_point(axis, line))
            set_eventful(axis, line, false);
    axis->end_stale = 0;
    int count = 0;
    for (int32_t line = 0; line < lines; line += 64)
        count += __builtin_popcountll(covey_plane_read(axis->eventful, covey_axis_line_bit(line)));
    return (uint32_t)count;
}

/* Works out the stops again, from `first` to `last` along one line. */
static void mend_line(covey_axis *axis, int32_t line, int32_t first, int32_t last)
{
    find_stops(*axis, covey_plane_bit(axis->shape, first, line),
               covey_plane_bit(axis->shape, last, line));
    doubt(axis, line);
}

void covey_axis_find_all_stops(covey_axis *axis, int32_t lines)
{
    find_stops(*axis, axis->shape.origin - 1, covey_plane_bit(axis->shape, -1, lines));
    for (int32_t line = 0; line < lines; line++)
        doubt(axis, line);
}

/* ---- Chunks ---- */

void covey_axis_write_chunk(covey_axis *axis, int32_t lines, int32_t along, int32_t line,
                            const uint64_t bits[SIDE], bool mend)
{
    int32_t count = covey_least(SIDE, axis->shape.stride - 1 - along);
    for (int32_t i = 0; i < covey_least(SIDE, lines - line); i++) {
        int32_t first = covey_plane_bit(axis->shape, along, line + i);
        if (mend && (covey_plane_read(axis->clear, first) ^ bits[i]) << (SIDE - count) == 0)
            continue;
        covey_plane_write(axis->clear, first, count, bits[i]);
        for (int32_t near = line + i - 1; mend && near <= line + i + 1; near++)
            if (near >= 0 && near < lines)
                mend_line(axis, near, along - 1, along + count);
    }
}

void covey_axis_write_seams(covey_axis *axis, int32_t lines, int32_t along, int32_t line,
                            const uint64_t seams[SIDE], bool mend)
{
    int32_t count = covey_least(SIDE, axis->shape.stride - 1 - along);
    for (int32_t i = 0; i < covey_least(SIDE, lines - line); i++) {
        int32_t first = covey_plane_bit(axis->shape, along, line + i);
        if (mend)
            mend_line(axis, line + i, along, along + count - 1);
        if (!seams[i])
            continue;
        covey_plane_write(axis->forward_stops, first, count,
                          covey_plane_read(axis->forward_stops, first) | seams[i]);
        covey_plane_write(axis->backward_stops, first, count,
                          covey_plane_read(axis->backward_stops, first) | seams[i]);
    }
}
