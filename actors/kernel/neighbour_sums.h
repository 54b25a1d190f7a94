/* The sums over each asker's neighbours, for any model. A vector of askers looks at each cached
 * boid around them in turn, and then again at the few that are close to any of them. The file that
 * includes this defines the four functions that are only declared here. */
#ifndef COVEY_ACTORS_KERNEL_NEIGHBOUR_SUMS_H
#define COVEY_ACTORS_KERNEL_NEIGHBOUR_SUMS_H

#include "actors/kernel/k_nearest.h"

/* No term exceeds 2^23, so this many fit a lane's 32 bits. */
#define MOST_TERMS 255

/* The sums. Those that a model never adds to cost nothing. */
enum {
    COUNT,
    CLOSE,
    OFFSET,
    VELOCITY = OFFSET + COVEY_MAX_AXES,
    CROWD = VELOCITY + COVEY_MAX_AXES,
    SUMS = CROWD + COVEY_MAX_AXES
};

#define EACH_SUM(sum) UNROLLED for (size_t sum = 0; (sum) < SUMS; (sum)++)

typedef struct tally {
    words sums[SUMS];
    floats closest; /* the model's to use; it starts at 1 */
} tally;

/* What did not fit the lanes. */
typedef struct overflow {
    bool used;
    int64_t sums[SUMS][LANES];
} overflow;

/* The numbers of an answer, by the sums that they come from. The counts are exact too. */
typedef struct totals {
    words count, close;
    floats value[SUMS];
} totals;

/* Adds what one cached boid contributes where it is seen. */
INLINE void add_terms(const eyes *eyes, const glimpse *it, tally *tally, size_t axes);
/* Whether it adds anything where it is close, seen or not, and what. */
INLINE bool minds_close(void);
INLINE void add_close_terms(const eyes *eyes, const glimpse *it, mask close, tally *tally,
                            size_t axes);
/* Calls total_up, and brings the totals into world units. */
INLINE void conclude(const covey_scene *scene, const eyes *eyes, const range rows[], tally *tally,
                     overflow *extra, totals *totals, size_t axes);

/* Adds the other's velocity or heading. */
INLINE void add_velocity(const glimpse *it, mask where, tally *tally, size_t axes)
{
    tally->sums[COUNT] = count_where(where, tally->sums[COUNT]);
    EACH_AXIS (axis, axes)
        tally->sums[VELOCITY + axis] = add_where(where, tally->sums[VELOCITY + axis],
                                                 all_words(ALONG(it->other, velocity_units, axis)));
}

/* Adding the rounder leaves an offset in the float's low bits, as a whole number of units. The
 * rounder's own bits come out of the sum afterwards. */
INLINE void remove_rounders(const eyes *eyes, tally *tally, size_t axes)
{
    EACH_AXIS (axis, axes)
        tally->sums[OFFSET + axis] -= tally->sums[COUNT] * as_words(SIGHT(offset_rounder));
}

SHARED void pour(const int32_t *lanes, overflow *extra)
{
    if (!extra->used)
        *extra = (overflow){.used = true};
    for (size_t sum = 0; sum < SUMS; sum++)
        for (size_t lane = 0; lane < LANES; lane++)
            extra->sums[sum][lane] += lanes[sum * LANES + lane];
}

/* Moves the lanes' sums into the overflow. They are copied, so that they can stay in registers. */
INLINE void spill(const eyes *eyes, tally *tally, overflow *extra, size_t axes)
{
    remove_rounders(eyes, tally, axes);
    int32_t lanes[SUMS * LANES];
    EACH_SUM (sum) {
        words spilled = tally->sums[sum];
        memcpy(&lanes[sum * LANES], &spilled, sizeof spilled);
        tally->sums[sum] = all_words(0);
    }
    pour(lanes, extra);
}

SHARED void round_overflow(const overflow *extra, uint32_t counts[OFFSET][LANES],
                           float values[SUMS][LANES])
{
    for (int lane = 0; lane < LANES; lane++) {
        for (size_t sum = 0; sum < SUMS; sum++)
            values[sum][lane] = (float)extra->sums[sum][lane];
        for (size_t sum = 0; sum < OFFSET; sum++)
            counts[sum][lane] = (uint32_t)extra->sums[sum][lane];
    }
}

/* The sums, rounded once. */
INLINE void total_up(const eyes *eyes, tally *tally, overflow *extra, totals *totals, size_t axes)
{
    if (!extra->used) {
        remove_rounders(eyes, tally, axes);
        EACH_SUM (sum)
            totals->value[sum] = to_floats(tally->sums[sum]);
        totals->count = tally->sums[COUNT];
        totals->close = tally->sums[CLOSE];
        return;
    }
    spill(eyes, tally, extra, axes);
    uint32_t counts[OFFSET][LANES];
    float values[SUMS][LANES];
    round_overflow(extra, counts, values);
    EACH_SUM (sum)
        totals->value[sum] = as_floats(load_words(values[sum]));
    totals->count = load_words(counts[COUNT]);
    totals->close = load_words(counts[CLOSE]);
}

INLINE mask is_close(const eyes *eyes, const glimpse *it)
{
    return less_unless(it->is_self, it->squared, SIGHT(close_squared));
}

/* The inner loop. `cut` is NULL if every neighbour counts. It lists those that are close to any
 * asker, without a branch that could be mispredicted, and returns the list's new end. */
INLINE const char **add_others(const covey_scene *scene, const eyes *eyes, const char *other,
                               const char *end, const rank *cut, tally *tally, const char **close,
                               manner how)
{
    for (; other < end; other += spot_size(how)) {
        glimpse it;
        glance(scene, eyes, spot_at(other), &it, how);
        if (cut)
            it.seen = unless(it.seen, is_before(*cut, rank_of(&it)));
        add_terms(eyes, &it, tally, how.axes);
        if (minds_close()) {
            *close = other;
            close += lanes_of(is_close(eyes, &it)) != 0;
        }
    }
    return close;
}

/* Adds some ranges, which hold MOST_TERMS cached boids at most. */
INLINE void add_ranges(const covey_scene *scene, const eyes *eyes, const range some[], size_t count,
                       const rank *cut, tally *tally, manner how)
{
    const char *close[MOST_TERMS], **close_end = close;
    for (size_t i = 0; i < count; i++)
        close_end = add_others(scene, eyes, some[i].begin, some[i].end, cut, tally, close_end, how);
    for (const char **other = close; other < close_end; other++) {
        glimpse it;
        measure_up(scene, eyes, spot_at(*other), &it, how);
        mask pushed = is_close(eyes, &it);
        pushed = unless(pushed, behind_walls(scene, eyes, &it, pushed, how));
        add_close_terms(eyes, &it, pushed, tally, how.axes);
    }
}

/* Cuts the next MOST_TERMS out of the rows, after so many bytes. */
SHARED void cut_ranges(const range rows[], size_t count, size_t passed, size_t room, range some[])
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
INLINE void add_up(const covey_scene *scene, const eyes *eyes, const range rows[], const rank *cut,
                   tally *tally, overflow *extra, manner how)
{
    const size_t count = row_count(how.axes), most = MOST_TERMS * spot_size(how);
    size_t total = 0;
    UNROLLED
    for (size_t i = 0; i < count; i++)
        total += (size_t)(rows[i].end - rows[i].begin);
    range part[MOST_ROWS];
    const range *some = total > most ? part : rows;
    for (size_t passed = 0;; spill(eyes, tally, extra, how.axes)) {
        if (__builtin_expect(total > most, 0))
            cut_ranges(rows, count, passed, most, part);
        if (how.geometry == COVEY_NEAR)
            add_ranges(scene, eyes, some, count, cut, tally, in_geometry(how, COVEY_NEAR));
        else if (how.geometry == COVEY_FOLDED)
            add_ranges(scene, eyes, some, count, cut, tally, in_geometry(how, COVEY_FOLDED));
        else
            add_ranges(scene, eyes, some, count, cut, tally, in_geometry(how, COVEY_FAR));
        passed += most;
        if (__builtin_expect(passed >= total, 1))
            return;
    }
}

INLINE void write_findings(const covey_scene *scene, const eyes *eyes, const totals *totals,
                           size_t axes)
{
    const floats *value = totals->value;
    columns head = {{totals->count, as_words(value[OFFSET]), as_words(value[OFFSET + 1]),
                     as_words(value[VELOCITY]), as_words(value[VELOCITY + 1]),
                     as_words(value[CROWD]), as_words(value[CROWD + 1]), all_words(scene->age)}};
    hand_over(eyes, 0, head);
    if (!scene->wide)
        return;
    const words depth = all_words(axes == 3 ? UINT32_MAX : 0);
    columns tail = {{head.word[4], head.word[5], head.word[6], head.word[7],
                     as_words(value[OFFSET + 2]) & depth, as_words(value[VELOCITY + 2]) & depth,
                     as_words(value[CROWD + 2]) & depth, totals->close}};
    hand_over(eyes, COVEY_WIDE_FINDING_SIZE - RECORD_SIZE, tail);
}

INLINE void answer_all(const covey_scene *scene, manner how)
{
    for (uint32_t first = 0; first < scene->asker_count; first += LANES) {
        eyes eyes;
        range rows[MOST_ROWS];
        open_eyes(scene, first, &eyes, how);
        find_rows(scene, &eyes, rows, how);
        rank cut;
        if (how.ranked)
            KERNEL(covey_find_cut)(scene, &eyes, rows, &cut);

        tally tally = {.closest = all(1)};
        overflow extra;
        extra.used = false;
        totals totals;
        add_up(scene, &eyes, rows, how.ranked ? &cut : NULL, &tally, &extra, how);
        conclude(scene, &eyes, rows, &tally, &extra, &totals, how.axes);
        write_findings(scene, &eyes, &totals, how.axes);
    }
}

/* A model's covey_look. */
INLINE void look(const covey_scene *scene)
{
    if (scene->axes == 3)
        answer_all(scene, manner_of(scene, 3));
    else if (scene->walls)
        answer_all(scene, manner_among_walls(scene));
    else
        answer_all(scene, manner_of(scene, 2));
}

#endif
