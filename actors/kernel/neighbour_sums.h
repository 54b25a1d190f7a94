/* Sums over each asker's neighbours, for any model. A vector of askers makes one pass over the
 * cached boids around them, and a second over the few that are within any asker's `close` distance.
 * The model's file includes this, and defines the four functions that are only declared here. */
#ifndef COVEY_ACTORS_KERNEL_NEIGHBOUR_SUMS_H
#define COVEY_ACTORS_KERNEL_NEIGHBOUR_SUMS_H

#include "actors/kernel/k_nearest.h"

/* No term exceeds 2^23, so the sum of this many fits in a lane's 32 bits. */
#define MAX_TERMS 255

/* The sums that are kept for each asker. Those that a model never adds to cost nothing. */
enum {
    COUNT,
    CLOSE,
    OFFSET,
    VELOCITY = OFFSET + COVEY_MAX_AXES,
    CROWD = VELOCITY + COVEY_MAX_AXES,
    SUMS = CROWD + COVEY_MAX_AXES
};

#define EACH_SUM(sum) UNROLLED for (size_t sum = 0; (sum) < SUMS; (sum)++)

typedef struct lane_sums {
    words sums[SUMS];
    floats closest; /* for the model's own use; it starts at 1 */
} lane_sums;

/* The sums in 64 bits, for when there are too many terms for the lanes. */
typedef struct overflow {
    bool used;
    int64_t sums[SUMS][LANES];
} overflow;

/* The finished sums as floats, with the two counts also as exact integers. */
typedef struct totals {
    words count, close;
    floats value[SUMS];
} totals;

/* Adds what one cached boid contributes, in the lanes whose askers see it. */
INLINE void add_terms(const asker_lanes *askers, const pair_lanes *pair, lane_sums *partial,
                      size_t axes);
/* The first says whether the model has terms for boids that are close, seen or not. The second adds
 * those terms. */
INLINE bool has_close_terms(void);
INLINE void add_close_terms(const asker_lanes *askers, const pair_lanes *pair, mask close,
                            lane_sums *partial, size_t axes);
/* Calls round_sums, and converts the totals to world units. */
INLINE void finish_sums(const covey_tile_view *tile, const asker_lanes *askers, const range rows[],
                        lane_sums *partial, overflow *extra, totals *totals, size_t axes);

/* Counts the other boid, and adds its velocity or heading. */
INLINE void add_velocity(const pair_lanes *pair, mask where, lane_sums *partial, size_t axes)
{
    partial->sums[COUNT] = count_where(where, partial->sums[COUNT]);
    EACH_AXIS (axis, axes)
        partial->sums[VELOCITY + axis] =
            add_where(where, partial->sums[VELOCITY + axis],
                      all_words(ALONG(pair->other, velocity_units, axis)));
}

/* Adding the rounder to an offset leaves a whole number of units in the float's low bits. The sums
 * therefore include the rounder's own bits once for each term, and this takes them out. */
INLINE void remove_rounders(const asker_lanes *askers, lane_sums *partial, size_t axes)
{
    EACH_AXIS (axis, axes)
        partial->sums[OFFSET + axis] -= partial->sums[COUNT] * as_words(PERCEPTION(offset_rounder));
}

OUT_OF_LINE void flush_to_64(const int32_t *lanes, overflow *extra)
{
    if (!extra->used)
        *extra = (overflow){.used = true};
    for (size_t sum = 0; sum < SUMS; sum++)
        for (size_t lane = 0; lane < LANES; lane++)
            extra->sums[sum][lane] += lanes[sum * LANES + lane];
}

/* Moves the lanes' sums into the overflow. They are passed as a copy, so that the originals can
 * stay in registers. */
INLINE void spill(const asker_lanes *askers, lane_sums *partial, overflow *extra, size_t axes)
{
    remove_rounders(askers, partial, axes);
    int32_t lanes[SUMS * LANES];
    EACH_SUM (sum) {
        words spilled = partial->sums[sum];
        memcpy(&lanes[sum * LANES], &spilled, sizeof spilled);
        partial->sums[sum] = all_words(0);
    }
    flush_to_64(lanes, extra);
}

OUT_OF_LINE void round_overflow(const overflow *extra, uint32_t counts[OFFSET][LANES],
                                float values[SUMS][LANES])
{
    for (int lane = 0; lane < LANES; lane++) {
        for (size_t sum = 0; sum < SUMS; sum++)
            values[sum][lane] = (float)extra->sums[sum][lane];
        for (size_t sum = 0; sum < OFFSET; sum++)
            counts[sum][lane] = (uint32_t)extra->sums[sum][lane];
    }
}

/* Converts the sums to floats, rounding each only once. */
INLINE void round_sums(const asker_lanes *askers, lane_sums *partial, overflow *extra,
                       totals *totals, size_t axes)
{
    if (!extra->used) {
        remove_rounders(askers, partial, axes);
        EACH_SUM (sum)
            totals->value[sum] = to_floats(partial->sums[sum]);
        totals->count = partial->sums[COUNT];
        totals->close = partial->sums[CLOSE];
        return;
    }
    spill(askers, partial, extra, axes);
    uint32_t counts[OFFSET][LANES];
    float values[SUMS][LANES];
    round_overflow(extra, counts, values);
    EACH_SUM (sum)
        totals->value[sum] = as_floats(load_words(values[sum]));
    totals->count = load_words(counts[COUNT]);
    totals->close = load_words(counts[CLOSE]);
}

INLINE mask is_close(const asker_lanes *askers, const pair_lanes *pair)
{
    return less_unless(pair->is_self, pair->squared, PERCEPTION(close_squared));
}

/* The inner loop. `cut` is the rank of the last neighbour that counts, or NULL if all do. The loop
 * also appends to `close` the boids that are close to any asker, without a branch that could be
 * mispredicted, and returns the new end of that list. */
INLINE const char **add_others(const covey_tile_view *tile, const asker_lanes *askers,
                               const char *other, const char *end, const rank *cut,
                               lane_sums *partial, const char **close, variant mode)
{
    for (; other < end; other += point_size(mode)) {
        pair_lanes pair;
        test_visibility(tile, askers, packed_at(other), &pair, mode);
        if (cut)
            pair.seen = unless(pair.seen, is_before(*cut, rank_of(&pair)));
        add_terms(askers, &pair, partial, mode.axes);
        if (has_close_terms()) {
            *close = other;
            close += lanes_of(is_close(askers, &pair)) != 0;
        }
    }
    return close;
}

/* Adds some ranges, which together hold at most MAX_TERMS cached boids. */
INLINE void add_ranges(const covey_tile_view *tile, const asker_lanes *askers, const range some[],
                       size_t count, const rank *cut, lane_sums *partial, variant mode)
{
    const char *close[MAX_TERMS], **close_end = close;
    for (size_t i = 0; i < count; i++)
        close_end =
            add_others(tile, askers, some[i].begin, some[i].end, cut, partial, close_end, mode);
    for (const char **other = close; other < close_end; other++) {
        pair_lanes pair;
        pair_offset(tile, askers, packed_at(*other), &pair, mode);
        mask pushed = is_close(askers, &pair);
        pushed = unless(pushed, behind_walls(tile, askers, &pair, pushed, mode));
        add_close_terms(askers, &pair, pushed, partial, mode.axes);
    }
}

/* Sets `some` to the next `room` bytes of the rows, after skipping `passed` bytes. */
OUT_OF_LINE void cut_ranges(const range rows[], size_t count, size_t passed, size_t room,
                            range some[])
{
    for (size_t i = 0; i < count; i++) {
        size_t length = (size_t)(rows[i].end - rows[i].begin);
        size_t skipped = passed < length ? passed : length;
        size_t taken = room < length - skipped ? room : length - skipped;
        some[i] = (range){rows[i].begin + skipped, rows[i].begin + skipped + taken};
        passed -= skipped;
        room -= taken;
    }
}

/* Each geometry has inner loops of its own. */
INLINE void add_up(const covey_tile_view *tile, const asker_lanes *askers, const range rows[],
                   const rank *cut, lane_sums *partial, overflow *extra, variant mode)
{
    const size_t count = row_count(mode.axes), most = MAX_TERMS * point_size(mode);
    size_t total = 0;
    UNROLLED
    for (size_t i = 0; i < count; i++)
        total += (size_t)(rows[i].end - rows[i].begin);
    range part[MAX_ROWS];
    const range *some = total > most ? part : rows;
    for (size_t passed = 0;; spill(askers, partial, extra, mode.axes)) {
        if (__builtin_expect(total > most, 0))
            cut_ranges(rows, count, passed, most, part);
        if (mode.geometry == COVEY_GEOMETRY_DIRECT)
            add_ranges(tile, askers, some, count, cut, partial,
                       in_geometry(mode, COVEY_GEOMETRY_DIRECT));
        else if (mode.geometry == COVEY_GEOMETRY_WRAPPED)
            add_ranges(tile, askers, some, count, cut, partial,
                       in_geometry(mode, COVEY_GEOMETRY_WRAPPED));
        else
            add_ranges(tile, askers, some, count, cut, partial,
                       in_geometry(mode, COVEY_GEOMETRY_OPEN));
        passed += most;
        if (__builtin_expect(passed >= total, 1))
            return;
    }
}

INLINE void write_results(const covey_tile_view *tile, const asker_lanes *askers,
                          const totals *totals, size_t axes)
{
    const floats *value = totals->value;
    columns head = {{totals->count, as_words(value[OFFSET]), as_words(value[OFFSET + 1]),
                     as_words(value[VELOCITY]), as_words(value[VELOCITY + 1]),
                     as_words(value[CROWD]), as_words(value[CROWD + 1]), all_words(tile->age)}};
    store_results(askers, 0, head);
    if (!tile->wide)
        return;
    const words depth = all_words(axes == 3 ? UINT32_MAX : 0);
    columns tail = {{head.word[4], head.word[5], head.word[6], head.word[7],
                     as_words(value[OFFSET + 2]) & depth, as_words(value[VELOCITY + 2]) & depth,
                     as_words(value[CROWD + 2]) & depth, totals->close}};
    store_results(askers, COVEY_WIDE_RESULT_SIZE - RECORD_SIZE, tail);
}

INLINE void answer_all(const covey_tile_view *tile, variant mode)
{
    for (uint32_t first = 0; first < tile->asker_count; first += LANES) {
        asker_lanes askers;
        range rows[MAX_ROWS];
        load_askers(tile, first, &askers, mode);
        find_rows(tile, &askers, rows, mode);
        rank cut;
        if (mode.ranked)
            KERNEL(covey_find_kth_nearest)(tile, &askers, rows, &cut);

        lane_sums partial = {.closest = all(1)};
        overflow extra;
        extra.used = false;
        totals totals;
        add_up(tile, &askers, rows, mode.ranked ? &cut : NULL, &partial, &extra, mode);
        finish_sums(tile, &askers, rows, &partial, &extra, &totals, mode.axes);
        write_results(tile, &askers, &totals, mode.axes);
    }
}

/* The body of a model's covey_scan_tile kernel. */
INLINE void sum_neighbours(const covey_tile_view *tile)
{
    if (tile->axes == 3)
        answer_all(tile, variant_of(tile, 3));
    else if (tile->walls)
        answer_all(tile, variant_with_walls(tile));
    else
        answer_all(tile, variant_of(tile, 2));
}

#endif
