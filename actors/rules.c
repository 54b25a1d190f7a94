#include "actors/rules.h"

#include "actors/angle.h"

#include <math.h>
#include <xxhash.h>

/* An audience has a bit for each group of a search. */
#define MOST_GROUPS_IN_SEARCH 32
/* Groups share a search if the furthest reach is at most this many times each one's own. */
#define REACH_RATIO 1.5

/* The smallest power of two that is greater than a positive value. */
static double power_above(double value)
{
    int exponent;
    (void)frexp(value, &exponent);
    return ldexp(1, exponent);
}

/* These two are in quanta, and 0 where there is nothing to search for. */

static double radius_of(const covey_group_options *group, const covey_space *space)
{
    return isinf(group->radius) ? 0 : group->radius / space->quantum;
}

static double close_of(const covey_group_options *group, const covey_space *space)
{
    return group->separation == 0 ? 0 : group->separation_radius / space->quantum;
}

static double reach_of(const covey_group_options *group, const covey_space *space)
{
    return fmax(radius_of(group, space), close_of(group, space));
}

static covey_sight sight_of(const covey_group_options *group, const covey_space *space)
{
    double radius = radius_of(group, space), close = close_of(group, space);
    double least = fmax(close / 256, 1); /* no two points are closer than a quantum */
    double crowd_scale = 0x1p22 * power_above(least);
    double offset_unit = power_above(fmax(radius * 0x1p-22, 0.5));
    double cosine = covey_direction_of(group->field_of_view / 720).x;
    return (covey_sight){
        .radius_squared = (float)radius * (float)radius,
        .close_squared = (float)close * (float)close,
        .least_squared = (float)least * (float)least,
        .crowd_scale = (float)crowd_scale,
        .crowd_unit = (float)(1 / (crowd_scale * space->quantum)),
        .offset_rounder = (float)(0x1.8p23 * offset_unit),
        .cone = group->field_of_view >= 360 ? -2 : (float)(cosine * fabs(cosine)),
    };
}

static uint64_t add_to_key(uint64_t key, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    unsigned char bytes[sizeof bits];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(bits >> (8 * i));
    return XXH3_64bits_withSeed(bytes, sizeof bytes, key);
}

static void derive_group(covey_flocking *rules, uint32_t index, const covey_group_options *group)
{
    covey_group_rules *own = &rules->groups[index];
    own->think_every = group->think_every;

    own->sees_all = isinf(group->radius);
    for (size_t i = 0; i < group->flocks_with_count; i++)
        own->flocks_with[group->flocks_with[i]] = true;
    for (size_t i = 0; i < COVEY_AXES * group->goal_count; i++)
        own->goals_key = add_to_key(own->goals_key, group->goals[i]);
    own->destination = add_to_key(add_to_key(own->goals_key, group->navigate), group->clearance);
    rules->sights[index] = sight_of(group, &rules->space);
    rules->steering[index] = (covey_steering){.cohesion = (float)group->cohesion,
                                              .alignment = (float)group->alignment,
                                              .separation = (float)group->separation,
                                              .max_force = (float)group->max_force,
                                              .min_speed = (float)group->min_speed,
                                              .max_speed = (float)group->max_speed,
                                              .dt = (float)rules->dt,
                                              .seek = (float)group->seek};
    rules->fastest = fmaxf(rules->fastest, (float)(group->max_speed * 1.001));
    rules->any_sees_all |= own->sees_all;
    rules->any_goal |= group->goal_count > 0;
    rules->all_think_always &= group->think_every == 1;
}

static void join_search(covey_flocking *rules, uint32_t index, const covey_group_options *group)
{
    double reach = reach_of(group, &rules->space);
    covey_search_rules *search =
        &rules->searches[rules->search_count ? rules->search_count - 1 : 0];
    if (!rules->search_count || search->group_count == MOST_GROUPS_IN_SEARCH ||
        search->reach > reach * REACH_RATIO) {
        search = &rules->searches[rules->search_count++];
        search->reach = reach;
    }
    search->roles[index] |= COVEY_ASKS;
    rules->sights[index].bit = 1U << search->group_count++;
    for (uint32_t other = 0; other < rules->group_count; other++)
        if (close_of(group, &rules->space) > 0 || rules->groups[index].flocks_with[other])
            search->roles[other] |= COVEY_IS_SEEN;
    if (radius_of(group, &rules->space) == 0)
        return;
    search->choosy |= group->field_of_view < 360;
    for (uint32_t other = 0; other < rules->group_count; other++) {
        if (rules->groups[index].flocks_with[other])
            search->audiences[other] |= rules->sights[index].bit;
        else
            search->choosy = true;
    }
}

/* Takes the groups from the furthest reach down. One that needs nobody nearby is in no search. */
static void form_searches(covey_flocking *rules, const covey_group_options *groups)
{
    for (;;) {
        uint32_t next = 0;
        double furthest = 0;
        for (uint32_t index = 0; index < rules->group_count; index++) {
            double reach = reach_of(&groups[index], &rules->space);
            if (!rules->sights[index].bit && reach > furthest) {
                next = index;
                furthest = reach;
            }
        }
        if (furthest == 0)
            return;
        join_search(rules, next, &groups[next]);
    }
}

static void derive(covey_flocking *rules, const covey_flocking_options *options)
{
    rules->space = options->space;
    rules->dt = options->dt;
    rules->group_count = options->group_count;
    rules->fastest = 0x1p-60F;
    rules->all_think_always = true;
    for (uint32_t index = 0; index < COVEY_MAX_GROUPS; index++)
        rules->groups[index].think_every = 1;
    for (uint32_t index = 0; index < options->group_count; index++)
        derive_group(rules, index, &options->groups[index]);
    form_searches(rules, options->groups);
}

static void *append(unsigned char **room, const void *items, size_t size)
{
    void *copy = *room;
    if (size)
        memcpy(copy, items, size);
    *room += (size + 7) / 8 * 8;
    return copy;
}

/* The groups and their lists, in one block. */
static covey_group_options *copy_groups(const covey_allocator *allocator,
                                        const covey_flocking_options *options)
{
    size_t size = options->group_count * sizeof *options->groups, lists = 0;
    for (uint32_t i = 0; i < options->group_count; i++)
        lists += options->groups[i].flocks_with_count + COVEY_AXES * options->groups[i].goal_count;
    unsigned char *room = covey_allocate(allocator, 1, size + lists * sizeof(double));
    covey_group_options *groups = room ? append(&room, options->groups, size) : NULL;
    for (uint32_t i = 0; groups && i < options->group_count; i++) {
        covey_group_options *group = &groups[i];
        group->flocks_with =
            append(&room, group->flocks_with, group->flocks_with_count * sizeof(uint32_t));
        group->goals = append(&room, group->goals, COVEY_AXES * group->goal_count * sizeof(double));
    }
    return groups;
}

covey_flocking *covey_rules_new(const covey_allocator *allocator,
                                const covey_flocking_options *options)
{
    covey_flocking *rules = covey_allocate_zeroed(allocator, 1, sizeof *rules);
    if (!rules)
        return NULL;
    rules->options = *options;
    rules->options.groups = copy_groups(allocator, options);
    if (!rules->options.groups) {
        covey_release(allocator, rules);
        return NULL;
    }
    derive(rules, options);
    return rules;
}

void covey_rules_free(covey_flocking *rules, const covey_allocator *allocator)
{
    covey_release(allocator, (void *)rules->options.groups);
    covey_release(allocator, rules);
}
