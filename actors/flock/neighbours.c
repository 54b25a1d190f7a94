#include "actors/flock/neighbours.h"

#include "actors/inline.h"

#define NO_TICKET UINT32_MAX
/* Findings lie all over, so each is fetched this many asks before it is wanted. */
#define ASKS_AHEAD 64

bool covey_search_begin(covey_search *search, covey_context *context, const covey_flock_counts *all,
                        const covey_flock_counts *own)
{
    const covey_params *params = covey_params_of(context);
    if (!covey_member_reserve(context, &search->plans, &search->plan_capacity, params->search_count,
                              sizeof *search->plans))
        return false;
    uint32_t jobs = 0;
    for (uint32_t index = 0; index < params->search_count; index++) {
        covey_search_plan *plan = &search->plans[index];
        plan->first_job = jobs;
        plan->tiling = covey_tile_grid_plan(&params->space, params->searches[index].reach,
                                            all->cached, covey_member_count(context));
        jobs += plan->tiling.bucket_count;
        search->spot_size = covey_packed_size((size_t)params->space.axes, plan->tiling.geometry);
    }
    search->sheet_count = 0;
    search->asks = own->asks;
    const size_t tickets = own->asks * params->slot_count + ASKS_AHEAD;
    search->pen_count = (size_t)jobs * COVEY_SEEN_AND_ASKS;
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
    return &answered[ticket / COVEY_BLOCK_POINTS][ticket % COVEY_BLOCK_POINTS * size];
}

void covey_search_answer(const covey_search *search, const covey_flock_counts *all,
                         size_t first_ask, covey_answer *answers, uint32_t count)
{
    const uint32_t *tickets = &search->tickets[first_ask];
    const char *const *answered = search->answered;
    const covey_answer nobody = {.age = all->age};
    if (!search->sheet_count) {
        for (uint32_t i = 0; i < count; i++)
            answers[i] = nobody;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(finding_for(answered, tickets[i + ASKS_AHEAD], sizeof nobody, &nobody));
        covey_prefetch_for_write(&answers[i], COVEY_STREAM_AHEAD);
        answers[i] =
            *(const covey_answer *)finding_for(answered, tickets[i], sizeof nobody, &nobody);
    }
}

void covey_search_answer_wide(const covey_search *search, const covey_flock_counts *all,
                              size_t first_ask, covey_wide_answer *answers, uint32_t count)
{
    const covey_wide_answer nobody = {.age = all->age};
    for (uint32_t i = 0; i < count; i++) {
        const void *finding = covey_search_result(search, first_ask + i, 0);
        covey_prefetch_for_write(&answers[i], COVEY_STREAM_AHEAD);
        answers[i] = nobody;
        if (finding)
            memcpy(&answers[i], finding, COVEY_WIDE_RESULT_SIZE);
    }
}

const void *covey_search_result(const covey_search *search, size_t ask, uint32_t slot)
{
    const uint32_t *ticket = &search->tickets[slot * search->asks + ask];
    covey_prefetch_ahead(
        finding_for(search->answered, ticket[ASKS_AHEAD], COVEY_WIDE_RESULT_SIZE, ticket),
        COVEY_WIDE_RESULT_SIZE - 1);
    return finding_for(search->answered, *ticket, COVEY_WIDE_RESULT_SIZE, NULL);
}

void covey_search_clear(covey_search *search, const covey_allocator *allocator)
{
    void *arrays[] = {search->plans, search->pens,   search->tickets, search->answered,
                      search->spots, search->starts, search->askers,  search->walls_cache};
    for (size_t i = 0; i < COVEY_COUNT(arrays); i++)
        covey_release(allocator, arrays[i]);
}
