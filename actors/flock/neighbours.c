#include "actors/flock/neighbours.h"

#include <math.h>

#include "actors/inline.h"

#define NO_TICKET UINT32_MAX
/* Findings lie all over, so each is fetched this many asks before it is wanted. */
#define ASKS_AHEAD 64

bool covey_search_begin(covey_search *search, covey_context *context, const covey_census *all,
                        const covey_census *own)
{
    const covey_flocking *rules = covey_rules_of(context);
    if (!covey_member_reserve(context, &search->plans, &search->plan_capacity, rules->search_count,
                              sizeof *search->plans))
        return false;
    uint32_t jobs = 0;
    for (uint32_t index = 0; index < rules->search_count; index++) {
        covey_search_plan *plan = &search->plans[index];
        plan->first_job = jobs;
        plan->tiling = covey_tiling_plan(&rules->space, rules->searches[index].reach, all->cached,
                                         covey_member_count(context));
        jobs += plan->tiling.bucket_count;
        search->spot_size = covey_spot_size((size_t)rules->space.axes, plan->tiling.geometry);
    }
    search->sheet_count = 0;
    search->asks = own->asks;
    const size_t tickets = own->asks * rules->slot_count + ASKS_AHEAD;
    search->pen_count = (size_t)jobs * COVEY_EVERY_ROLE;
    if (!covey_member_reserve(context, &search->pens, &search->pen_capacity, search->pen_count,
                              sizeof *search->pens) ||
        !covey_member_reserve(context, &search->tickets, &search->ticket_capacity, tickets,
                              sizeof *search->tickets))
        return false;
    for (size_t pen = 0; pen < search->pen_count; pen++)
        search->pens[pen].ticket = 0;
    memset(search->tickets, (unsigned char)NO_TICKET, tickets * sizeof *search->tickets);
    return true;
}

bool covey_search_receive(covey_search *search, covey_context *context, const covey_note *notes,
                          size_t note_count)
{
    if (!covey_member_reserve(context, &search->answered, &search->answered_capacity,
                              search->sheet_count, sizeof(const char *)))
        return false;
    for (size_t i = 0; i < note_count; i++)
        if (notes[i].tag < search->sheet_count)
            search->answered[notes[i].tag] = notes[i].data;
    return true;
}

INLINE const void *finding_for(const char *const *answered, uint32_t ticket, size_t size,
                               const void *otherwise)
{
    if (ticket == NO_TICKET)
        return otherwise;
    return &answered[ticket / COVEY_SHEET_SPOTS][ticket % COVEY_SHEET_SPOTS * size];
}

void covey_search_answer(const covey_search *search, const covey_census *all, size_t first_ask,
                         covey_answer *answers, uint32_t count)
{
    const uint32_t *tickets = &search->tickets[first_ask];
    const char *const *answered = search->answered;
    const covey_answer nobody = {.age = all->age};
    for (uint32_t i = 0; !search->sheet_count && i < count; i++)
        answers[i] = nobody;
    for (uint32_t i = 0, asked = search->sheet_count ? count : 0; i < asked; i++) {
        __builtin_prefetch(finding_for(answered, tickets[i + ASKS_AHEAD], sizeof nobody, &nobody));
        covey_claim_beyond(&answers[i], COVEY_STREAM_AHEAD);
        answers[i] =
            *(const covey_answer *)finding_for(answered, tickets[i], sizeof nobody, &nobody);
    }
}

void covey_search_answer_widely(const covey_search *search, const covey_census *all,
                                size_t first_ask, covey_wide_answer *answers, uint32_t count)
{
    const covey_wide_answer nobody = {.age = all->age};
    for (uint32_t i = 0; i < count; i++) {
        const void *finding = covey_search_finding(search, first_ask + i, 0);
        covey_claim_beyond(&answers[i], COVEY_STREAM_AHEAD);
        answers[i] = nobody;
        if (finding)
            memcpy(&answers[i], finding, COVEY_WIDE_FINDING_SIZE);
    }
}

const void *covey_search_finding(const covey_search *search, size_t ask, uint32_t slot)
{
    const uint32_t *ticket = &search->tickets[slot * search->asks + ask];
    covey_fetch_beyond(
        finding_for(search->answered, ticket[ASKS_AHEAD], COVEY_WIDE_FINDING_SIZE, ticket),
        COVEY_WIDE_FINDING_SIZE - 1);
    return finding_for(search->answered, *ticket, COVEY_WIDE_FINDING_SIZE, NULL);
}

void covey_search_release(covey_search *search, const covey_allocator *allocator)
{
    void *arrays[] = {search->plans, search->pens,   search->tickets, search->answered,
                      search->spots, search->starts, search->askers,  search->walls_cache};
    for (size_t i = 0; i < COVEY_COUNT(arrays); i++)
        covey_release(allocator, arrays[i]);
}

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

/* A group has a probe for its neighbours, and up to two for each quarry. */
#define MOST_PROBES(quarries) (1 + 2 * (size_t)(quarries))

typedef struct probe_list {
    probe *items; /* from the furthest reach down */
    size_t count;
} probe_list;

static void add_probe(probe_list *probes, probe next)
{
    size_t place = probes->count++;
    for (; place > 0 && probes->items[place - 1].reach < next.reach; place--)
        probes->items[place] = probes->items[place - 1];
    probes->items[place] = next;
}

/* Makes one probe serve those of a quarry's relations that walls block, or those that they do not.
 * Walls do not block `radius: all`, so a predator can chase a boid that it could not catch. */
static void probe_quarry(covey_flocking *rules, probe_list *probes, probe *next,
                         const covey_quarry *quarry, covey_pursuit *pursuit)
{
    next->reach = 0;
    for (int relation = 0; relation < COVEY_RELATION_COUNT; relation++) {
        const covey_terms *terms = &quarry->terms[relation];
        if (next->kind.is_occluded != (rules->has_opaque_walls && isfinite(terms->radius)) ||
            terms->radius == 0 || (relation != COVEY_CATCH && terms->weight == 0))
            continue;
        next->reach = fmax(next->reach, terms->radius / rules->space.quantum);
        pursuit->slots[relation] = (uint8_t)next->slot;
    }
    if (next->reach > 0) {
        add_probe(probes, *next);
        next->slot++;
    }
}

static void probe_group(covey_flocking *rules, probe_list *probes, uint32_t index)
{
    const covey_group_options *group = &rules->options.groups[index];
    covey_group_rules *own = &rules->groups[index];
    add_probe(probes,
              (probe){index, 0, fmax(own->senses.radius, own->senses.close) / rules->space.quantum,
                      .kind = {.subject = group->model,
                               .nearest = group->nearest,
                               .is_occluded = rules->has_opaque_walls}});
    probe next = {index, .slot = 1, .kind.aims = true};
    for (uint32_t i = 0; i < group->quarries.count; i++) {
        next.kind.subject = group->quarries.items[i].group;
        for (int is_occluded = 0; is_occluded < 2; is_occluded++) {
            next.kind.is_occluded = is_occluded;
            probe_quarry(rules, probes, &next, &group->quarries.items[i], &own->pursuits[i]);
        }
    }
    rules->slot_count = next.slot > rules->slot_count ? next.slot : rules->slot_count;
}

static bool can_join(const covey_search_rules *search, probe next)
{
    return search->kind.aims == next.kind.aims && search->kind.subject == next.kind.subject &&
           search->kind.nearest == next.kind.nearest &&
           search->kind.is_occluded == next.kind.is_occluded &&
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

bool covey_searches_form(covey_flocking *rules, const covey_allocator *allocator)
{
    size_t most = 0;
    for (uint32_t index = 0; index < rules->group_count; index++)
        most += MOST_PROBES(rules->options.groups[index].quarries.count);
    probe_list probes = {.items = covey_allocate(allocator, most, sizeof(probe))};
    rules->slot_count = 1;
    for (uint32_t index = 0; probes.items && index < rules->group_count; index++)
        probe_group(rules, &probes, index);
    rules->searches =
        probes.items ? covey_allocate(allocator, probes.count, sizeof *rules->searches) : NULL;
    for (size_t i = 0; rules->searches && i < probes.count && probes.items[i].reach > 0; i++)
        join_search(rules, probes.items[i]);
    covey_release(allocator, probes.items);
    return rules->searches != NULL;
}
