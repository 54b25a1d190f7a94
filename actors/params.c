#include "actors/params.h"

#include "actors/angle.h"
#include "actors/boid/walls.h"
#include "actors/flock/neighbours.h"

#include <covey/bytes.h>
#include <math.h>
#include <xxhash.h>

static uint64_t add_to_key(uint64_t key, double value)
{
    unsigned char bytes[sizeof value];
    covey_pack_double(bytes, value);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, key);
}

/* Routes lead to cells, so a goal that moves within its cell needs no new route. */
static uint64_t key_of_goal_cells(const covey_flocking *rules, const covey_group_options *group,
                                  uint64_t goals_key)
{
    const covey_navigation_options *navigation = rules->options.navigation;
    if (!navigation || !navigation->map ||
        (rules->options.format1 & COVEY_FORMAT1_NEW_GOAL_CANCELS_FLOOD))
        return goals_key;
    const covey_ground ground = {navigation->map, &rules->space, navigation->cell_size};
    uint64_t key = 0;
    for (size_t i = 0; i < group->goal_count; i++)
        key = add_to_key(key, covey_ground_cell(&ground, group->goals[COVEY_AXES * i],
                                                group->goals[COVEY_AXES * i + 1]));
    return key;
}

static void derive_group(covey_flocking *rules, uint32_t index, const covey_group_options *group)
{
    covey_group_rules *own = &rules->groups[index];
    own->think_every = group->think_every;
    own->model = covey_model_of(group);
    own->senses = own->model->senses(group);
    own->sees_all = isinf(own->senses.radius) && !group->nearest;
    if (own->sees_all)
        own->senses.radius = 0;
    for (size_t i = 0; i < group->flocks_with_count; i++)
        own->flocks_with[group->flocks_with[i]] = true;
    for (size_t i = 0; i < (size_t)rules->space.axes * group->goal_count; i++)
        own->goals_key = add_to_key(own->goals_key, group->goals[i]);
    own->destination =
        add_to_key(add_to_key(key_of_goal_cells(rules, group, own->goals_key), group->navigate),
                   group->clearance);
    own->top_speed = (float)covey_top_speed(group);
    own->agility = own->model->agility(group, rules->dt, rules->dt * group->think_every);
    own->braking_distance = covey_braking_distance(own->agility, own->top_speed);
    rules->fastest = fmaxf(rules->fastest, (float)(covey_top_speed(group) * 1.001));
    rules->has_model[group->model] = true;
    rules->is_plain &= group->model == COVEY_MODEL_BOIDS;
    rules->any_keeps_speed |= own->model->keeps_speed;
    rules->any_noise |= group->noise > 0;
    rules->any_sees_all |= own->sees_all;
    rules->any_goal |= group->goal_count > 0;
    rules->all_think_always &= group->think_every == 1;
}

/* After the group. */
static void derive_sight(covey_flocking *rules, uint32_t index, const covey_group_options *group)
{
    const covey_group_rules *own = &rules->groups[index];
    double cosine = covey_direction_of(group->field_of_view / 720).x;
    rules->sights[index] =
        (covey_sight){.radius_squared = covey_squared_quanta(&rules->space, own->senses.radius),
                      .close_squared = covey_squared_quanta(&rules->space, own->senses.close),
                      .cone = group->field_of_view >= 360 ? -2 : (float)(cosine * fabs(cosine))};
    own->model->derive(group, &rules->space, rules->dt, &rules->sights[index],
                       &rules->steering[index]);
}

static void derive_leaning(covey_flocking *rules, uint32_t index, const covey_group_options *group)
{
    covey_leaning *leaning = &rules->leanings[index];
    *leaning = (covey_leaning){.seek = (float)group->seek, .model = group->model};
    const double *way = group->prefer.direction;
    double length = sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
    for (int axis = 0; length > 0 && axis < rules->space.axes; axis++)
        leaning->prefer[axis] = (float)(group->prefer.weight * (way[axis] / length));
    rules->any_prefers |= length > 0;
}

static void derive_pursuits(covey_flocking *rules, uint32_t index, const covey_quarries *quarries)
{
    covey_group_rules *own = &rules->groups[index];
    own->pursuit_count = quarries->count;
    for (uint32_t i = 0; i < quarries->count; i++) {
        const covey_terms *terms = quarries->items[i].terms;
        covey_pursuit *pursuit = &own->pursuits[i];
        for (int relation = 0; relation < COVEY_RELATION_COUNT; relation++)
            pursuit->within[relation] = covey_squared_quanta(&rules->space, terms[relation].radius);
        pursuit->pull[COVEY_FLEE] = (float)-terms[COVEY_FLEE].weight;
        pursuit->pull[COVEY_CHASE] = (float)terms[COVEY_CHASE].weight;
        rules->any_catches |= terms[COVEY_CATCH].holds;
    }
    rules->is_plain &= quarries->count == 0;
}

static void derive(covey_flocking *rules, const covey_flocking_options *options)
{
    rules->space = options->space;
    rules->dt = options->dt;
    rules->group_count = options->group_count;
    rules->fastest = 0x1p-60F;
    rules->all_think_always = true;
    rules->has_opaque_walls =
        options->navigation && options->navigation->map && !options->navigation->transparent_walls;
    rules->is_plain = options->space.axes == COVEY_AXES;
    for (uint32_t index = 0; index < COVEY_MAX_GROUPS; index++)
        rules->groups[index].think_every = 1;
    for (uint32_t index = 0; index < options->group_count; index++) {
        const covey_group_options *group = &options->groups[index];
        derive_group(rules, index, group);
        derive_sight(rules, index, group);
        derive_leaning(rules, index, group);
        derive_pursuits(rules, index, &group->quarries);
    }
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
    const size_t axes = (size_t)options->space.axes;
    size_t size = options->group_count * sizeof *options->groups, lists = 0;
    for (uint32_t i = 0; i < options->group_count; i++)
        lists += options->groups[i].flocks_with_count + axes * options->groups[i].goal_count;
    unsigned char *room = covey_allocate(allocator, 1, size + lists * sizeof(double));
    covey_group_options *groups = room ? append(&room, options->groups, size) : NULL;
    for (uint32_t i = 0; groups && i < options->group_count; i++) {
        covey_group_options *group = &groups[i];
        group->flocks_with =
            append(&room, group->flocks_with, group->flocks_with_count * sizeof(uint32_t));
        group->goals = append(&room, group->goals, axes * group->goal_count * sizeof(double));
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
    derive(rules, options);
    if (!rules->options.groups || !covey_searches_form(rules, allocator)) {
        covey_rules_free(rules, allocator);
        return NULL;
    }
    return rules;
}

void covey_rules_free(covey_flocking *rules, const covey_allocator *allocator)
{
    covey_release(allocator, (void *)rules->options.groups);
    covey_release(allocator, rules->searches);
    covey_release(allocator, rules);
}
