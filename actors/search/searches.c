#include "actors/search/searches.h"

#include <math.h>

/* An audience has a bit for each group of a search. */
#define MOST_GROUPS_IN_SEARCH 32
/* Groups share a search if the furthest reach is at most this many times each one's own. */
#define REACH_RATIO 1.5

/* One thing that a group looks for. Slot 0 is its neighbours, and the others are its quarries. */
typedef struct probe {
    uint32_t group, slot;
    double reach; /* in quanta; 0 if there is nothing to look for */
    covey_search_kind kind;
} probe;

static probe probe_of(const covey_flocking *rules, uint32_t index, uint32_t slot)
{
    const covey_group_options *group = &rules->options.groups[index];
    const covey_group_rules *own = &rules->groups[index];
    if (slot > 0) {
        const covey_quarry *quarry = &group->quarries.items[slot - 1];
        return (probe){index, slot, covey_quarry_reach(quarry) / rules->space.quantum,
                       .kind = {.aims = true, .subject = quarry->group}};
    }
    return (probe){index, slot, fmax(own->senses.radius, own->senses.close) / rules->space.quantum,
                   .kind = {.subject = group->model, .nearest = group->nearest}};
}

static bool can_join(const covey_search_rules *search, probe next)
{
    return search->kind.aims == next.kind.aims && search->kind.subject == next.kind.subject &&
           search->kind.nearest == next.kind.nearest &&
           search->group_count < MOST_GROUPS_IN_SEARCH && search->reach <= next.reach * REACH_RATIO;
}

static void choose_company(covey_flocking *rules, covey_search_rules *search, uint32_t index)
{
    const covey_group_rules *own = &rules->groups[index];
    search->by_heading = own->model->velocity_term == COVEY_SUM_OF_HEADINGS;
    rules->sights[index].bit = 1U << search->group_count;
    for (uint32_t other = 0; other < rules->group_count; other++)
        if (own->senses.close > 0 || own->flocks_with[other])
            search->roles[other] |= COVEY_IS_SEEN;
    if (own->senses.radius == 0)
        return;
    search->choosy |= rules->options.groups[index].field_of_view < 360;
    for (uint32_t other = 0; other < rules->group_count; other++) {
        if (own->flocks_with[other])
            search->audiences[other] |= rules->sights[index].bit;
        else
            search->choosy = true;
    }
}

static void join_search(covey_flocking *rules, probe next)
{
    covey_search_rules *search = rules->searches, *end = search + rules->search_count;
    while (search < end && !can_join(search, next))
        search++;
    if (search == end) {
        *search = (covey_search_rules){.reach = next.reach, .kind = next.kind};
        rules->search_count++;
    }
    search->roles[next.group] |= COVEY_ASKS;
    search->slots[next.group] = (uint8_t)next.slot;
    if (next.kind.aims)
        search->roles[next.kind.subject] |= COVEY_IS_SEEN;
    else
        choose_company(rules, search, next.group);
    search->group_count++;
}

/* From the furthest reach down. */
static void list_probes(const covey_flocking *rules, probe *probes)
{
    size_t count = 0;
    for (uint32_t index = 0; index < rules->group_count; index++) {
        for (uint32_t slot = 0; slot <= rules->options.groups[index].quarries.count; slot++) {
            probe next = probe_of(rules, index, slot);
            size_t place = count++;
            for (; place > 0 && probes[place - 1].reach < next.reach; place--)
                probes[place] = probes[place - 1];
            probes[place] = next;
        }
    }
}

bool covey_searches_form(covey_flocking *rules, const covey_allocator *allocator)
{
    size_t count = 0;
    rules->slot_count = 1;
    for (uint32_t index = 0; index < rules->group_count; index++) {
        uint32_t slots = 1 + rules->options.groups[index].quarries.count;
        rules->slot_count = slots > rules->slot_count ? slots : rules->slot_count;
        count += slots;
    }
    probe *probes = covey_allocate(allocator, count, sizeof *probes);
    rules->searches = probes ? covey_allocate(allocator, count, sizeof *rules->searches) : NULL;
    if (rules->searches) {
        list_probes(rules, probes);
        for (size_t i = 0; i < count && probes[i].reach > 0; i++)
            join_search(rules, probes[i]);
    }
    covey_release(allocator, probes);
    return rules->searches != NULL;
}
