/* Totals over whole groups, and the answers to `radius: all` asks that follow from them. Whole
 * numbers are held in doubles here. They are exact below 2^53, which only millions of boids that
 * have drifted far could reach. */
#include "actors/kernel/sightings.h"
#include "actors/simd/math.h"

/* What a vector of sightings adds to covey_totals, along one axis. */
typedef struct terms {
    doubles position[2][PARTS], velocity[PARTS];
} terms;

INLINE void quanta_terms(const covey_space *space, const doubles position[PARTS], terms *each)
{
    const halves quanta = split_low(quanta_in(position, space));
    EACH_PART (part) {
        each->position[0][part] = widen(quanta.high, part);
        each->position[1][part] = widen(quanta.low, part);
    }
}

OUT_OF_LINE void direction_terms(double size, const doubles position[PARTS], doubles out[2][PARTS])
{
    EACH_PART (part) {
        const direction around = direction_of(position[part] / size);
        out[0][part] = nearest_whole(around.x * COVEY_DIRECTION_SCALE);
        out[1][part] = nearest_whole(around.y * COVEY_DIRECTION_SCALE);
    }
}

INLINE terms terms_of(const covey_space *space, covey_velocity_scale scale,
                      const sighting_lanes *sightings, size_t axis, bool wraps)
{
    terms each;
    if (wraps)
        direction_terms(space->size[axis], sightings->position[axis], each.position);
    else
        quanta_terms(space, sightings->position[axis], &each);
    const floats rounder = all(scale.rounder);
    const words units =
        as_words(as_floats(sightings->velocity[axis]) + rounder) - as_words(rounder);
    EACH_PART (part)
        each.velocity[part] = widen(units, part);
    return each;
}

/* Counts the leading lanes in which `alike` is true, up to `left`. */
INLINE uint32_t leading(mask alike, uint32_t left)
{
    const uint32_t count = (uint32_t)__builtin_ctz(~lanes_of(alike));
    return count < left ? count : left;
}

/* ---- Adding up ---- */

INLINE uint32_t add_up(const covey_space *space, covey_velocity_scale scale, const void *all,
                       uint32_t count, covey_totals *totals, size_t axes, bool wraps)
{
    const words group = all_words(((const covey_sighting *)all)->group);
    doubles sums[COVEY_MAX_AXES][3] = {0};
    uint32_t done = 0;
    for (uint32_t some = LANES; some == LANES && done < count; done += some) {
        sighting_lanes sightings;
        load_sightings(all, done, count, &sightings, axes);
        some = leading(equal(sightings.group, group), count - done);
        EACH_AXIS (axis, axes) {
            const terms each = terms_of(space, scale, &sightings, axis, wraps);
            EACH_PART (part) {
                const double_mask counts = below(widen(lane_numbers(), part), all_doubles(some));
                sums[axis][0] += pick(counts, each.position[0][part], all_doubles(0));
                sums[axis][1] += pick(counts, each.position[1][part], all_doubles(0));
                sums[axis][2] += pick(counts, each.velocity[part], all_doubles(0));
            }
        }
    }
    totals->count += done;
    EACH_AXIS (axis, axes) {
        totals->position[axis][0] += whole_sum(sums[axis][0]);
        totals->position[axis][1] += whole_sum(sums[axis][1]);
        totals->velocity[axis] += whole_sum(sums[axis][2]);
    }
    return done;
}

uint32_t KERNEL(covey_add_up)(const covey_space *space, covey_velocity_scale scale, const void *all,
                              uint32_t count, covey_totals *totals)
{
    const bool wraps = space->edges == COVEY_WRAP;
    if (space->axes == 3)
        return add_up(space, scale, all, count, totals, 3, wraps);
    return wraps ? add_up(space, scale, all, count, totals, 2, true)
                 : add_up(space, scale, all, count, totals, 2, false);
}

/* ---- Answering ---- */

/* The totals that every asker shares. */
typedef struct flockmates {
    double others; /* the number of boids, not counting the asker */
    double position[COVEY_MAX_AXES][2], velocity[COVEY_MAX_AXES];
} flockmates;

OUT_OF_LINE void find_circular_offsets(double size, doubles sums[2][PARTS],
                                       const doubles from[PARTS], doubles offsets[PARTS])
{
    const doubles zero = all_doubles(0), sizes = all_doubles(size);
    EACH_PART (part) {
        const doubles x = sums[0][part], y = sums[1][part], centre = turns_of(x, y) * size;
        doubles offset = (centre + pick(below(centre, zero), sizes, zero)) - from[part];
        offset = pick(below(sizes, 2 * magnitude(offset)),
                      offset - pick(below(offset, zero), -sizes, sizes), offset);
        offsets[part] = pick(below(zero, magnitude(x) + magnitude(y)), offset, zero);
    }
}

/* Subtracting whole numbers keeps the offset exact however far the flock has drifted. */
INLINE floats offset_along(const covey_space *space, double count, terms *others,
                           const doubles from[PARTS], size_t axis, bool wraps)
{
    doubles offsets[PARTS];
    if (wraps) {
        find_circular_offsets(space->size[axis], others->position, from, offsets);
        return narrow(offsets);
    }
    terms asker;
    quanta_terms(space, from, &asker);
    EACH_PART (part) {
        const doubles high = others->position[0][part] - count * asker.position[0][part];
        const doubles low = others->position[1][part] - count * asker.position[1][part];
        offsets[part] = (high * (1 << COVEY_LOW_BITS) + low) * space->quantum / count;
    }
    return narrow(offsets);
}

typedef struct means {
    floats offset[COVEY_MAX_AXES], velocity[COVEY_MAX_AXES];
} means;

INLINE void find_means(const covey_average_batch *batch, const flockmates *shared,
                       const sighting_lanes *asks, const sighting_lanes *entries, means *found,
                       size_t axes, bool wraps)
{
    /* With no others every sum is zero, and so is every mean. */
    const double count = shared->others > 0 ? shared->others : 1;
    found->offset[2] = found->velocity[2] = all(0);
    EACH_AXIS (axis, axes) {
        terms others = {0};
        if (batch->counted)
            others = terms_of(batch->space, batch->scale, entries, axis, wraps);
        EACH_PART (part) {
            others.position[0][part] = shared->position[axis][0] - others.position[0][part];
            others.position[1][part] = shared->position[axis][1] - others.position[1][part];
            others.velocity[part] = shared->velocity[axis] - others.velocity[part];
            if (!batch->sums)
                others.velocity[part] /= count;
        }
        found->velocity[axis] = narrow(others.velocity) * all(batch->scale.unit);
        found->offset[axis] =
            batch->sums || shared->others == 0
                ? all(0)
                : offset_along(batch->space, count, &others, asks->position[axis], axis, wraps);
    }
}

/* Writes only those members of the answers that the totals decide. */
INLINE void store_means(const covey_average_batch *batch, uint32_t others, uint32_t first,
                        uint32_t count, const means *found, size_t axes)
{
    const size_t size = batch->wide ? sizeof(covey_wide_answer) : sizeof(covey_answer);
    covey_wide_answer spare = {0};
    char *records[LANES];
    EACH_LANE (lane)
        records[lane] =
            lane < count ? (char *)batch->answers + (first + lane) * size : (char *)&spare;
    columns head;
    load_half((const char *const *)records, HALF_SIZE, &head.word[HALF_WORDS]);
    head.word[WORD(covey_answer, neighbours)] = all_words(others);
    EACH_AXIS (axis, COVEY_AXES) {
        head.word[WORD(covey_answer, dx) + axis] = as_words(found->offset[axis]);
        head.word[WORD(covey_answer, vx) + axis] = as_words(found->velocity[axis]);
    }
    if (batch->sums)
        head.word[WORD(covey_answer, crowd_x)] = as_words(all(batch->scale.unit));
    store_to(records, 0, head);
    if (axes < 3)
        return;
    words depth[HALF_WORDS];
    load_half((const char *const *)records, offsetof(covey_wide_answer, dz), depth);
    depth[0] = as_words(found->offset[2]);
    depth[1] = as_words(found->velocity[2]);
    store_half(records, offsetof(covey_wide_answer, dz), depth);
}

INLINE uint32_t average(const covey_average_batch batch, size_t axes, bool wraps, bool fresh)
{
    const covey_totals *totals = batch.flockmates;
    const int64_t others = totals->count - batch.counted;
    flockmates shared = {.others = (double)others};
    EACH_AXIS (axis, axes) {
        shared.position[axis][0] = (double)totals->position[axis][0];
        shared.position[axis][1] = (double)totals->position[axis][1];
        shared.velocity[axis] = (double)totals->velocity[axis];
    }
    const words group = all_words(((const covey_sighting *)batch.asks)->group);
    const words cached_group = all_words(((const covey_sighting *)batch.entries)->group);
    uint32_t done = 0;
    for (uint32_t some = LANES; some == LANES && done < batch.count; done += some) {
        sighting_lanes asks, entries;
        load_sightings(batch.asks, done, batch.count, &asks, axes);
        fetch_vector((const covey_sighting *)batch.asks + done, COVEY_STREAM_AHEAD);
        if (!fresh)
            load_sightings(batch.entries, done, batch.count, &entries, axes);
        const sighting_lanes *cached = fresh ? &asks : &entries;
        some = leading(both(equal(asks.group, group), equal(cached->group, cached_group)),
                       batch.count - done);
        means found;
        find_means(&batch, &shared, &asks, cached, &found, axes, wraps);
        if (some == LANES)
            store_means(&batch, (uint32_t)others, done, LANES, &found, axes);
        else
            store_means(&batch, (uint32_t)others, done, some, &found, axes);
    }
    return done;
}

/* Each call makes different values constant, so that the compiler specialises the loop. */
uint32_t KERNEL(covey_average)(const covey_average_batch *batch)
{
    const bool wraps = batch->space->edges == COVEY_WRAP;
    if (batch->space->axes == 3)
        return average(*batch, 3, wraps, false);
    if (wraps || batch->entries != batch->asks || !batch->counted || batch->sums || batch->wide)
        return average(*batch, 2, wraps, false);
    covey_average_batch usual = *batch;
    usual.counted = true;
    usual.sums = usual.wide = false;
    return average(usual, 2, false, true);
}
