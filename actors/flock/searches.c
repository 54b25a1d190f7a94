/* Lists everything that each group looks for, and merges the items of the same kind and of similar
 * reach into one search. */
#include "actors/flock/searches.h"

#include <math.h>

/* An entry of `flockmate_masks` has a bit for each group in a search. */
#define MAX_GROUPS_IN_SEARCH 32
/* Groups share a search if the furthest reach is at most this many times each one's own. */
#define REACH_RATIO 1.5

/* One thing that a group looks for. Slot 0 is its neighbours, and the other slots are its target
 * groups. */
typedef struct lookup {
    uint32_t group, slot;
    double reach; /* in quanta; 0 if there is nothing to look for */
    covey_search_kind kind;
} lookup;

/* A group has one lookup for its neighbours, and up to two for each target group. */
#define MAX_LOOKUPS(targets) (1 + 2 * (size_t)(targets))

typedef struct lookup_list {
    lookup *items; /* sorted by falling reach */
    size_t count;
} lookup_list;

static void add_lookup(lookup_list *lookups, lookup next)
{
    size_t place = lookups->count++;
    for (; place > 0 && lookups->items[place - 1].reach < next.reach; place--)
        lookups->items[place] = lookups->items[place - 1];
    lookups->items[place] = next;
}

/* Adds one lookup for a target group's occluded relations, or for its others, as `next` says. Walls
 * do not block `radius: all`, so a predator can chase a boid that it could not catch. */
static void look_up_target(covey_params *params, lookup_list *lookups, lookup *next,
                           const covey_target_group *target_group,
                           covey_target_params *target_params)
{
    next->reach = 0;
    for (int relation = 0; relation < COVEY_RELATION_COUNT; relation++) {
        const covey_relation_options *terms = &target_group->terms[relation];
        if (next->kind.is_occluded != (params->has_opaque_walls && isfinite(terms->radius)) ||
            terms->radius == 0 || (relation != COVEY_CATCH && terms->weight == 0))
            continue;
        next->reach = fmax(next->reach, terms->radius / params->space.quantum);
        target_params->slots[relation] = (uint8_t)next->slot;
    }
    if (next->reach > 0) {
        add_lookup(lookups, *next);
        next->slot++;
    }
}

static void list_lookups(covey_params *params, lookup_list *lookups, uint32_t index)
{
    const covey_group_options *group = &params->options.groups[index];
    covey_group_params *own = &params->groups[index];
    add_lookup(lookups,
               (lookup){index, 0,
                        fmax(own->senses.radius, own->senses.close) / params->space.quantum,
                        .kind = {.subject = group->model,
                                 .nearest = group->nearest,
                                 .is_occluded = params->has_opaque_walls}});
    lookup next = {index, .slot = 1, .kind.finds_target = true};
    for (uint32_t i = 0; i < group->targets.count; i++) {
        next.kind.subject = group->targets.items[i].group;
        for (int is_occluded = 0; is_occluded < 2; is_occluded++) {
            next.kind.is_occluded = is_occluded;
            look_up_target(params, lookups, &next, &group->targets.items[i],
                           &own->target_params[i]);
        }
    }
    params->slot_count = next.slot > params->slot_count ? next.slot : params->slot_count;
}

static bool can_join(const covey_search_params *search, lookup next)
{
    return search->kind.finds_target == next.kind.finds_target &&
           search->kind.subject == next.kind.subject && search->kind.nearest == next.kind.nearest &&
           search->kind.is_occluded == next.kind.is_occluded &&
           search->group_count < MAX_GROUPS_IN_SEARCH && search->reach <= next.reach * REACH_RATIO;
}

static void add_neighbour_groups(covey_params *params, covey_search_params *search, uint32_t index)
{
    const covey_group_params *own = &params->groups[index];
    search->by_heading = own->model->velocity_term == COVEY_SUM_OF_HEADINGS;
    params->perceptions[index].bit = 1U << search->group_count;
    for (uint32_t other = 0; other < params->group_count; other++)
        if (own->senses.close > 0 || own->flocks_with[other])
            search->roles[other] |= COVEY_IS_SEEN;
    if (own->senses.radius == 0)
        return;
    search->filters_neighbours |= params->options.groups[index].field_of_view < 360;
    for (uint32_t other = 0; other < params->group_count; other++) {
        if (own->flocks_with[other])
            search->flockmate_masks[other] |= params->perceptions[index].bit;
        else
            search->filters_neighbours = true;
    }
}

static void join_search(covey_params *params, lookup next)
{
    covey_search_params *search = params->searches, *end = search + params->search_count;
    while (search < end && !can_join(search, next))
        search++;
    if (search == end) {
        *search = (covey_search_params){.reach = next.reach, .kind = next.kind};
        params->search_count++;
    }
    search->roles[next.group] |= COVEY_ASKS;
    search->slots[next.group] = (uint8_t)next.slot;
    if (next.kind.finds_target)
        search->roles[next.kind.subject] |= COVEY_IS_SEEN;
    else
        add_neighbour_groups(params, search, next.group);
    search->group_count++;
}

bool covey_searches_derive(covey_params *params, const covey_allocator *allocator)
{
    size_t most = 0;
    for (uint32_t index = 0; index < params->group_count; index++)
        most += MAX_LOOKUPS(params->options.groups[index].targets.count);
    lookup_list lookups = {.items = covey_allocate(allocator, most, sizeof(lookup))};
    params->slot_count = 1;
    for (uint32_t index = 0; lookups.items && index < params->group_count; index++)
        list_lookups(params, &lookups, index);
    params->searches =
        lookups.items ? covey_allocate(allocator, lookups.count, sizeof *params->searches) : NULL;
    for (size_t i = 0; params->searches && i < lookups.count && lookups.items[i].reach > 0; i++)
        join_search(params, lookups.items[i]);
    covey_release(allocator, lookups.items);
    return params->searches != NULL;
}
