#include "actors/path/mirror.h"

#include "actors/map/clearance.h"

#define SIDE COVEY_CHUNK_SIDE
#define PLANES_OF_AN_AXIS 3

static size_t axis_size(uint32_t line_length, uint32_t lines)
{
    return PLANES_OF_AN_AXIS * covey_plane_shape_of(line_length, lines).bytes +
           ((size_t)lines / 64 + 3) * sizeof(uint64_t);
}

size_t covey_mirror_size(const covey_map *map)
{
    return axis_size(map->width, map->height) + axis_size(map->height, map->width);
}

static covey_mirror_axis lay_out(uint8_t *memory, uint32_t line_length, uint32_t lines)
{
    covey_plane_shape shape = covey_plane_shape_of(line_length, lines);
    return (covey_mirror_axis){shape, memory, memory + shape.bytes, memory + 2 * shape.bytes,
                               memory + PLANES_OF_AN_AXIS * shape.bytes};
}

/* Works out the stops again, in the words that hold the bits from `first` to `last`. */
static void find_stops(covey_mirror_axis axis, int32_t first, int32_t last)
{
    for (int32_t bit = first & ~63; bit <= last; bit += 64) {
        uint64_t forward = ~covey_plane_load(axis.clear, bit >> 3), backward = forward;
        for (int32_t side = -1; side <= 1; side += 2) {
            int32_t beside = bit + side * axis.shape.stride;
            uint64_t open = covey_plane_read(axis.clear, beside);
            forward |= open & ~covey_plane_read(axis.clear, beside - 1);
            backward |= open & ~covey_plane_read(axis.clear, beside + 1);
        }
        covey_plane_store(axis.forward_stops, bit >> 3, forward);
        covey_plane_store(axis.backward_stops, bit >> 3, backward);
    }
}

static int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

/* One that lies just beyond a wall does not count, since no run can come to it. */
static bool has_jump_point(covey_mirror_axis axis, int32_t line)
{
    int32_t end = covey_plane_bit(axis.shape, -1, line + 1);
    for (int32_t bit = covey_plane_bit(axis.shape, 0, line); bit < end; bit += 64) {
        uint64_t stops =
            (covey_plane_read(axis.forward_stops, bit) & covey_plane_read(axis.clear, bit - 1)) |
            (covey_plane_read(axis.backward_stops, bit) & covey_plane_read(axis.clear, bit + 1));
        if ((stops & covey_plane_read(axis.clear, bit)) << (64 - least(64, end - bit)))
            return true;
    }
    return false;
}

static void set_eventful(covey_mirror_axis axis, int32_t line, bool is_eventful)
{
    covey_plane_write(axis.eventful, covey_mirror_line_bit(line), 1, is_eventful);
}

/* Works out the stops again, from `first` to `last` along one line. */
static void mend_line(covey_mirror_axis axis, int32_t line, int32_t first, int32_t last)
{
    find_stops(axis, covey_plane_bit(axis.shape, first, line),
               covey_plane_bit(axis.shape, last, line));
    set_eventful(axis, line, has_jump_point(axis, line));
}

static void find_all_stops(covey_mirror_axis axis, int32_t lines)
{
    find_stops(axis, axis.shape.origin - 1, covey_plane_bit(axis.shape, -1, lines));
    for (int32_t line = 0; line < lines; line++)
        set_eventful(axis, line, has_jump_point(axis, line));
}

/* Writes a chunk whose first cell is at `along` in `line`. With `mend`, it skips the lines that are
 * as they were, and corrects the stops around the others. */
static void write_chunk(covey_mirror_axis axis, int32_t lines, int32_t along, int32_t line,
                        const uint64_t bits[SIDE], bool mend)
{
    int32_t count = least(SIDE, axis.shape.stride - 1 - along);
    for (int32_t i = 0; i < least(SIDE, lines - line); i++) {
        int32_t first = covey_plane_bit(axis.shape, along, line + i);
        if (mend && (covey_plane_read(axis.clear, first) ^ bits[i]) << (SIDE - count) == 0)
            continue;
        covey_plane_write(axis.clear, first, count, bits[i]);
        for (int32_t near = line + i - 1; mend && near <= line + i + 1; near++)
            if (near >= 0 && near < lines)
                mend_line(axis, near, along - 1, along + count);
    }
}

/* By swapping ever smaller blocks across the diagonal. */
static void transpose(uint64_t bits[SIDE])
{
    uint64_t mask = UINT32_MAX;
    for (int size = SIDE / 2; size > 0; size /= 2, mask ^= mask << size)
        for (int i = 0; i < SIDE; i = (i + size + 1) & ~size) {
            uint64_t swapped = (bits[i] >> size ^ bits[i + size]) & mask;
            bits[i] ^= swapped << size;
            bits[i + size] ^= swapped;
        }
}

static void copy_chunk(covey_mirror *mirror, const covey_map *map, uint32_t across, uint32_t down,
                       bool mend)
{
    const covey_map_chunk *chunk = map->chunks[down * map->chunks_across + across];
    int32_t x = (int32_t)across * SIDE, y = (int32_t)down * SIDE;
    uint64_t eroded[SIDE];
    bool erode = mirror->clearance > 0;
    if (erode)
        covey_map_clear_rows(map, across, down, mirror->clearance, eroded);
    write_chunk(mirror->rows, (int32_t)map->height, x, y, erode ? eroded : chunk->rows, mend);
    if (erode)
        transpose(eroded);
    write_chunk(mirror->columns, (int32_t)map->width, y, x, erode ? eroded : chunk->columns, mend);
}

static void copy_all(covey_mirror *mirror, const covey_map *map)
{
    for (uint32_t down = 0; down < map->chunks_down; down++)
        for (uint32_t across = 0; across < map->chunks_across; across++)
            copy_chunk(mirror, map, across, down, false);
    find_all_stops(mirror->rows, (int32_t)map->height);
    find_all_stops(mirror->columns, (int32_t)map->width);
}

/* Whether any chunk within `reach` of this one differs. */
static bool differs(const covey_map *a, const covey_map *b, uint32_t across, uint32_t down,
                    uint32_t reach)
{
    for (uint32_t y = down ? down - reach : 0; y <= down + reach && y < a->chunks_down; y++)
        for (uint32_t x = across ? across - reach : 0; x <= across + reach && x < a->chunks_across;
             x++)
            if (a->chunks[y * a->chunks_across + x] != b->chunks[y * a->chunks_across + x])
                return true;
    return false;
}

static void copy_changes(covey_mirror *mirror, const covey_map *map)
{
    for (uint32_t down = 0; down < map->chunks_down; down++)
        for (uint32_t across = 0; across < map->chunks_across; across++)
            if (differs(mirror->map, map, across, down, mirror->clearance > 0))
                copy_chunk(mirror, map, across, down, true);
}

static uint32_t count_eventful(covey_mirror_axis axis, uint32_t lines)
{
    int count = 0;
    for (int32_t line = 0; line < (int32_t)lines; line += 64)
        count += __builtin_popcountll(covey_plane_read(axis.eventful, covey_mirror_line_bit(line)));
    return (uint32_t)count;
}

bool covey_mirror_show(covey_mirror *mirror, const covey_map *map, uint32_t clearance,
                       const covey_allocator *allocator)
{
    bool mend = mirror->map && mirror->clearance == clearance;
    if (mend && mirror->map == map)
        return true;
    if (!mirror->map) {
        uint8_t *memory = covey_allocate_zeroed(allocator, covey_mirror_size(map), 1);
        if (!memory)
            return false;
        mirror->rows = lay_out(memory, map->width, map->height);
        mirror->columns =
            lay_out(memory + axis_size(map->width, map->height), map->height, map->width);
    }
    if (mend) {
        copy_changes(mirror, map);
    } else {
        mirror->clearance = clearance;
        copy_all(mirror, map);
    }
    uint32_t eventful =
        count_eventful(mirror->rows, map->height) + count_eventful(mirror->columns, map->width);
    mirror->is_quiet = eventful <= (map->width + map->height) / 3;
    const covey_map *before = mirror->map;
    mirror->map = covey_map_retain(map);
    covey_map_release(before, allocator);
    return true;
}

void covey_mirror_release(covey_mirror *mirror, const covey_allocator *allocator)
{
    covey_map_release(mirror->map, allocator);
    covey_release(allocator, mirror->rows.clear);
    *mirror = (covey_mirror){0};
}

static void pin(covey_mirror_axis axis, int32_t along, int32_t line)
{
    int32_t bit = covey_plane_bit(axis.shape, along, line);
    covey_plane_write(axis.forward_stops, bit, 1, 1);
    covey_plane_write(axis.backward_stops, bit, 1, 1);
    set_eventful(axis, line, true);
}

void covey_mirror_pin(covey_mirror *mirror, int32_t x, int32_t y)
{
    pin(mirror->rows, x, y);
    pin(mirror->columns, y, x);
}

void covey_mirror_unpin(covey_mirror *mirror, int32_t x, int32_t y)
{
    mend_line(mirror->rows, y, x, x);
    mend_line(mirror->columns, x, y, y);
}
