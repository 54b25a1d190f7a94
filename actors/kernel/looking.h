/* The sums over each asker's neighbours, for any model. A vector of askers looks at each cached
 * boid around them in turn. The file that includes this defines add_terms and conclude. */
#ifndef COVEY_ACTORS_KERNEL_LOOKING_H
#define COVEY_ACTORS_KERNEL_LOOKING_H

#include "actors/kernel/ranking.h"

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

/* Adds what one cached boid contributes. */
INLINE void add_terms(const eyes *eyes, const glimpse *it, tally *tally, size_t axes);
/* Calls total_up, and brings the totals into world units. */
INLINE void conclude(const covey_scene *scene, const eyes *eyes, const range rows[], tally *tally,
                     overflow *extra, totals *totals, size_t axes);

/* Adds the other's velocity or heading. */
INLINE void add_velocity(const glimpse *it, mask where, tally *tally, size_t axes)
{
    tally->sums[COUNT] = add_where(where, tally->sums[COUNT], all_words(1));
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

/* The inner loop. `cut` is NULL if every neighbour counts. */
INLINE void add_others(const covey_scene *scene, const eyes *eyes, const char *other,
                       const char *stop, const rank *cut, tally *tally, manner how)
{
    for (; other < stop; other += covey_spot_size(how.axes)) {
        glimpse it;
        glance(scene, eyes, (const covey_spot *)other, &it, how);
        if (cut)
            it.seen = unless(it.seen, is_before(*cut, rank_of(&it)));
        add_terms(eyes, &it, tally, how.axes);
    }
}

/* Each geometry has an inner loop of its own. */
INLINE void add_stretch(const covey_scene *scene, const eyes *eyes, const char *other,
                        const char *stop, const rank *cut, tally *tally, manner how)
{
    if (how.geometry == COVEY_NEAR)
        add_others(scene, eyes, other, stop, cut, tally, in_geometry(how, COVEY_NEAR));
    else if (how.geometry == COVEY_FOLDED)
        add_others(scene, eyes, other, stop, cut, tally, in_geometry(how, COVEY_FOLDED));
    else
        add_others(scene, eyes, other, stop, cut, tally, in_geometry(how, COVEY_FAR));
}

INLINE void add_up(const covey_scene *scene, const eyes *eyes, const range rows[], const rank *cut,
                   tally *tally, overflow *extra, manner how)
{
    const ptrdiff_t most = (ptrdiff_t)(MOST_TERMS * covey_spot_size(how.axes));
    ptrdiff_t room = most;
    for (const range *row = rows; row < rows + row_count(how.axes); row++) {
        for (const char *other = (const char *)row->begin, *end = (const char *)row->end;
             other < end;) {
            if (!room) {
                spill(eyes, tally, extra, how.axes);
                room = most;
            }
            const char *stop = end - other < room ? end : other + room;
            add_stretch(scene, eyes, other, stop, cut, tally, how);
            room -= stop - other;
            other = stop;
        }
    }
}

INLINE void write_findings(const covey_scene *scene, uint32_t first, uint32_t count,
                           const totals *totals, size_t axes)
{
    const floats *value = totals->value;
    columns head = {{totals->count, as_words(value[OFFSET]), as_words(value[OFFSET + 1]),
                     as_words(value[VELOCITY]), as_words(value[VELOCITY + 1]),
                     as_words(value[CROWD]), as_words(value[CROWD + 1]), all_words(scene->age)}};
    hand_over(scene, first, count, 0, head);
    if (!scene->wide)
        return;
    const words depth = all_words(axes == 3 ? UINT32_MAX : 0);
    columns tail = {{head.word[4], head.word[5], head.word[6], head.word[7],
                     as_words(value[OFFSET + 2]) & depth, as_words(value[VELOCITY + 2]) & depth,
                     as_words(value[CROWD + 2]) & depth, totals->close}};
    hand_over(scene, first, count, COVEY_WIDE_FINDING_SIZE - RECORD_SIZE, tail);
}

INLINE void answer_all(const covey_scene *scene, manner how)
{
    for (uint32_t first = 0; first < scene->asker_count; first += LANES) {
        eyes eyes;
        range rows[MOST_ROWS];
        open_eyes(scene, first, &eyes, how);
        find_rows(scene, &eyes, rows, how.axes);
        rank cut;
        if (how.ranked)
            KERNEL(covey_find_cut)(scene, &eyes, rows, &cut);

        tally tally = {.closest = all(1)};
        overflow extra;
        extra.used = false;
        totals totals;
        add_up(scene, &eyes, rows, how.ranked ? &cut : NULL, &tally, &extra, how);
        conclude(scene, &eyes, rows, &tally, &extra, &totals, how.axes);
        write_findings(scene, first, eyes.count, &totals, how.axes);
    }
}

/* A model's covey_look. */
INLINE void look(const covey_scene *scene)
{
    if (scene->axes == 3)
        answer_all(scene, manner_of(scene, 3));
    else
        answer_all(scene, manner_of(scene, 2));
}

#endif
