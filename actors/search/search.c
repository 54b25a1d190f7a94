#include "actors/search/search.h"

#include "actors/inline.h"

#define NO_TICKET UINT32_MAX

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
    const size_t tickets = own->asks * rules->slot_count;
    search->pen_count = (size_t)jobs * COVEY_EVERY_ROLE;
    if (!covey_member_reserve(context, &search->pens, &search->pen_capacity, search->pen_count,
                              sizeof *search->pens) ||
        !covey_member_reserve(context, &search->tickets, &search->ticket_capacity, tickets,
                              sizeof *search->tickets))
        return false;
    for (size_t pen = 0; pen < search->pen_count; pen++)
        search->pens[pen].ticket = 0;
    if (tickets)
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
    for (uint32_t i = 0; search->sheet_count && i < count; i++) {
        const covey_answer *answer = finding_for(answered, tickets[i], sizeof nobody, &nobody);
        covey_fetch_beyond(answer, COVEY_SHEET_AHEAD);
        covey_claim_beyond(&answers[i], COVEY_STREAM_AHEAD);
        answers[i] = *answer;
    }
}

const void *covey_search_finding(const covey_search *search, size_t ask, uint32_t slot)
{
    const void *finding = finding_for(search->answered, search->tickets[slot * search->asks + ask],
                                      COVEY_WIDE_FINDING_SIZE, NULL);
    covey_fetch_beyond(finding, COVEY_SHEET_AHEAD);
    return finding;
}

void covey_search_release(covey_search *search, const covey_allocator *allocator)
{
    void *arrays[] = {search->plans, search->pens,   search->tickets, search->answered,
                      search->spots, search->starts, search->askers};
    for (size_t i = 0; i < COVEY_COUNT(arrays); i++)
        covey_release(allocator, arrays[i]);
}
