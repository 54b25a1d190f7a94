#include "actors/params_blob.h"

#include "actors/map/clearance.h"

#include <covey/bytes.h>
#include <math.h>
#include <xxhash.h>

/* A change is saved as a u32 group, a u32 option and a double, all little-endian. A list is a
 * change that gives its length, and then a change for each item. */
#define CHANGE_SIZE 16

typedef struct option {
    size_t offset;
    bool whole; /* a uint32_t; otherwise a double */
    double least, most;
} option;

#define REAL(member, least, most)                                                                  \
    {                                                                                              \
        offsetof(covey_group_options, member), false, least, most                                  \
    }
#define WHOLE(member, least, most)                                                                 \
    {                                                                                              \
        offsetof(covey_group_options, member), true, least, most                                   \
    }

/* An option's number is stored, so new ones go at the end. Those from FIRST_OF_GROUP are these. */
enum {
    DT,
    POLL_EVERY,
    FLOCKS_WITH,
    GOALS,
    ITEM,
    QUARRIES,
    FIRST_OF_GROUP = 16
};
static const option group_options[] = {
    REAL(radius, 0, INFINITY),
    REAL(field_of_view, 0, 360),
    REAL(separation_radius, 0, COVEY_MAX_LENGTH),
    REAL(cohesion, -COVEY_MAX_WEIGHT, COVEY_MAX_WEIGHT),
    REAL(alignment, -COVEY_MAX_WEIGHT, COVEY_MAX_WEIGHT),
    REAL(separation, -COVEY_MAX_WEIGHT, COVEY_MAX_WEIGHT),
    REAL(max_force, 0, COVEY_MAX_LENGTH),
    REAL(min_speed, 0, COVEY_MAX_LENGTH),
    REAL(max_speed, 0, COVEY_MAX_LENGTH),
    WHOLE(think_every, 1, UINT32_MAX),
    WHOLE(navigate, COVEY_BY_FIELD, COVEY_BY_PATH),
    WHOLE(on_arrival, COVEY_LEAVE, COVEY_STAY),
    WHOLE(clearance, 0, COVEY_MAX_CLEARANCE),
    REAL(seek, -COVEY_MAX_WEIGHT, COVEY_MAX_WEIGHT),
    REAL(goal_radius, 0, COVEY_MAX_LENGTH),
    WHOLE(nearest, 0, UINT32_MAX),
    REAL(speed, 0, COVEY_MAX_LENGTH),
    REAL(noise, 0, COVEY_MAX_NOISE),
    REAL(repulsion_radius, 0, COVEY_MAX_LENGTH),
    REAL(orientation_radius, 0, COVEY_MAX_LENGTH),
    REAL(attraction_radius, 0, COVEY_MAX_LENGTH),
    REAL(turn_rate, 0, COVEY_MAX_LENGTH),
    WHOLE(zones, COVEY_SEPARATE_ZONES, COVEY_OVERLAPPING_ZONES),
    REAL(prefer.direction[0], -COVEY_MAX_LENGTH, COVEY_MAX_LENGTH),
    REAL(prefer.direction[1], -COVEY_MAX_LENGTH, COVEY_MAX_LENGTH),
    REAL(prefer.direction[2], -COVEY_MAX_LENGTH, COVEY_MAX_LENGTH),
    REAL(prefer.weight, -COVEY_MAX_WEIGHT, COVEY_MAX_WEIGHT),
};

typedef struct change {
    uint32_t group, option;
    double value;
} change;

/* ---- Saving ---- */

typedef struct writer {
    unsigned char *bytes; /* NULL to measure and digest */
    size_t size;
    uint64_t digest;
} writer;

static void put(writer *out, uint32_t group, uint32_t which, double value)
{
    unsigned char bytes[CHANGE_SIZE];
    covey_pack(bytes, 4, group);
    covey_pack(bytes + 4, 4, which);
    covey_pack_double(bytes + 8, value);
    if (out->bytes)
        memcpy(out->bytes + out->size, bytes, sizeof bytes);
    out->digest = XXH3_64bits_withSeed(bytes, sizeof bytes, out->digest);
    out->size += sizeof bytes;
}

static double value_of(const covey_group_options *group, const option *which)
{
    const void *member = (const char *)group + which->offset;
    return which->whole ? *(const uint32_t *)member : *(const double *)member;
}

static void put_quarries(writer *out, uint32_t index, const covey_target_groups *now,
                         const covey_target_groups *first)
{
    covey_encoded_targets list = covey_target_groups_encode(now),
                          before = covey_target_groups_encode(first);
    size_t numbers = list.count * COVEY_NUMBERS_PER_RELATION;
    bool differs = list.count != before.count;
    for (size_t i = 0; i < numbers; i++)
        differs |= list.numbers[i] != before.numbers[i];
    if (!differs)
        return;
    put(out, index, QUARRIES, (double)list.count);
    for (size_t i = 0; i < numbers; i++)
        put(out, index, ITEM, list.numbers[i]);
}

static void put_group(writer *out, const covey_params *params, uint32_t index)
{
    const covey_params *first = params->first;
    const covey_group_options *now = &params->options.groups[index];
    for (uint32_t i = 0; i < COVEY_COUNT(group_options); i++) {
        double value = value_of(now, &group_options[i]);
        if (value != value_of(&first->options.groups[index], &group_options[i]))
            put(out, index, FIRST_OF_GROUP + i, value);
    }
    const covey_group_params *own = &params->groups[index], *own_first = &first->groups[index];
    if (memcmp(own->flocks_with, own_first->flocks_with, sizeof own->flocks_with) != 0) {
        put(out, index, FLOCKS_WITH, (double)now->flocks_with_count);
        for (size_t i = 0; i < now->flocks_with_count; i++)
            put(out, index, ITEM, now->flocks_with[i]);
    }
    if (own->goals_key != own_first->goals_key) {
        put(out, index, GOALS, (double)now->goal_count);
        for (size_t i = 0; i < (size_t)params->space.axes * now->goal_count; i++)
            put(out, index, ITEM, now->goals[i]);
    }
    put_quarries(out, index, &now->targets, &first->options.groups[index].targets);
}

static writer put_changes(const covey_params *params, unsigned char *bytes)
{
    writer out = {.bytes = bytes};
    if (params->options.dt != params->first->options.dt)
        put(&out, 0, DT, params->options.dt);
    if (params->options.poll_every != params->first->options.poll_every)
        put(&out, 0, POLL_EVERY, params->options.poll_every);
    for (uint32_t index = 0; index < params->group_count; index++)
        put_group(&out, params, index);
    return out;
}

static size_t save(const void *object, unsigned char *bytes)
{
    return put_changes(object, bytes).size;
}

static uint64_t digest(const void *object)
{
    return put_changes(object, NULL).digest;
}

/* ---- Loading ---- */

static change change_at(const unsigned char *bytes, size_t index)
{
    const unsigned char *start = bytes + index * CHANGE_SIZE;
    return (change){(uint32_t)covey_unpack(start, 4), (uint32_t)covey_unpack(start + 4, 4),
                    covey_unpack_double(start + 8)};
}

/* Options being put together. The lists point into arrays with a place for each change. */
typedef struct draft {
    covey_flocking_options options;
    covey_group_options *groups;
    double *reals;
    uint32_t *wholes;
    size_t count;
} draft;

static bool is_within(double value, double least, double most)
{
    return value >= least && value <= most;
}

static bool set_option(covey_group_options *group, uint32_t number, double value)
{
    if (number >= COVEY_COUNT(group_options))
        return false;
    const option *which = &group_options[number];
    if (!is_within(value, which->least, which->most))
        return false;
    void *member = (char *)group + which->offset;
    if (which->whole)
        *(uint32_t *)member = (uint32_t)value;
    else
        *(double *)member = value;
    return true;
}

static bool set_list(draft *next, covey_group_options *group, change head, size_t at)
{
    size_t width = head.option == GOALS ? (size_t)next->options.space.axes : 1;
    if (head.option == QUARRIES)
        width = COVEY_NUMBERS_PER_RELATION;
    if (!is_within(head.value, 0, COVEY_MAX_GOALS) ||
        (size_t)head.value * width >= next->count - at)
        return false;
    if (head.option == QUARRIES)
        return covey_target_groups_decode(&group->targets, &next->reals[at + 1], (size_t)head.value,
                                          next->options.group_count);
    if (head.option == GOALS) {
        group->goals = &next->reals[at + 1];
        group->goal_count = (size_t)head.value;
        return true;
    }
    group->flocks_with = &next->wholes[at + 1];
    group->flocks_with_count = (size_t)head.value;
    for (size_t i = 0; i < group->flocks_with_count; i++)
        if (group->flocks_with[i] >= next->options.group_count)
            return false;
    return true;
}

static bool apply(draft *next, change what, size_t at)
{
    if (what.group >= next->options.group_count)
        return false;
    switch (what.option) {
    case DT:
        next->options.dt = what.value;
        return is_within(what.value, COVEY_MIN_LENGTH, COVEY_MAX_WEIGHT);
    case POLL_EVERY:
        next->options.poll_every = next->wholes[at];
        return is_within(what.value, 1, UINT32_MAX);
    case FLOCKS_WITH:
    case GOALS:
    case QUARRIES:
        return set_list(next, &next->groups[what.group], what, at);
    case ITEM:
        return isfinite(what.value);
    default:
        return set_option(&next->groups[what.group], what.option - FIRST_OF_GROUP, what.value);
    }
}

static bool fill_draft(draft *next, const covey_params *first, const unsigned char *bytes)
{
    next->options = first->options;
    next->options.groups =
        memcpy(next->groups, first->options.groups, first->group_count * sizeof *next->groups);
    for (size_t at = 0; at < next->count; at++) {
        double value = next->reals[at] = change_at(bytes, at).value;
        next->wholes[at] = is_within(value, 0, UINT32_MAX) ? (uint32_t)value : UINT32_MAX;
    }
    for (size_t at = 0; at < next->count; at++)
        if (!apply(next, change_at(bytes, at), at))
            return false;
    return true;
}

static covey_status load(void **object, const unsigned char *bytes, size_t size,
                         const void *settings, const covey_allocator *allocator)
{
    size_t count = size / CHANGE_SIZE;
    const covey_params *first = settings;
    draft next = {.groups =
                      covey_allocate(allocator, first->group_count, sizeof(covey_group_options)),
                  .reals = covey_allocate(allocator, count, sizeof(double)),
                  .wholes = covey_allocate(allocator, count, sizeof(uint32_t)),
                  .count = count};
    covey_status status = COVEY_ERROR_MEMORY;
    if (next.groups && next.reals && next.wholes) {
        if (size % CHANGE_SIZE || !fill_draft(&next, first, bytes))
            status = COVEY_ERROR_INPUT;
        else if ((*object = covey_params_new_version(first, &next.options)))
            status = COVEY_OK;
    }
    covey_release(allocator, next.groups);
    covey_release(allocator, next.reals);
    covey_release(allocator, next.wholes);
    return status;
}

static void release(void *object, const covey_allocator *allocator)
{
    covey_params_destroy(object, allocator);
}

const covey_blob_type covey_params_blob_type = {
    sizeof covey_params_blob_type, "flocking changes", save, load, digest, release};

covey_params *covey_params_new_version(const covey_params *first,
                                       const covey_flocking_options *options)
{
    covey_flocking_options kept = first->options;
    kept.dt = options->dt;
    kept.poll_every = options->poll_every;
    kept.groups = options->groups;
    covey_params *params = covey_params_new(&first->setup.allocator, &kept);
    if (params) {
        params->setup = first->setup;
        params->first = first;
    }
    return params;
}
