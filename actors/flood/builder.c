#include "actors/flood/builder.h"

#include <string.h>

/* Enough for a straight front, so that most trays are allocated once. */
#define FIRST_TRAY_SIZE 128

bool covey_flood_draft_open(covey_flood_draft *draft, const covey_allocator *allocator,
                            covey_flood_plan plan, covey_flood_field *base)
{
    uint32_t count = covey_chunk_count(plan.map);
    *draft = (covey_flood_draft){allocator, covey_flood_field_new(allocator, plan),
                                 covey_flood_field_retain(base), NULL};
    if (!draft->field)
        return false;
    for (uint32_t chunk = 0; base && chunk < count; chunk++)
        draft->field->sheets[chunk] = covey_flood_sheet_retain(base->sheets[chunk]);
    draft->trays = covey_allocate_zeroed(allocator, count, sizeof *draft->trays);
    return draft->trays != NULL;
}

void covey_flood_draft_release(covey_flood_draft *draft)
{
    for (uint32_t i = 0; draft->trays && i < covey_chunk_count(draft->field->plan.map); i++)
        if (draft->trays[i].offers)
            covey_release(draft->allocator, draft->trays[i].offers);
    covey_release(draft->allocator, draft->trays);
    covey_flood_field_release(draft->field, draft->allocator);
    covey_flood_field_release(draft->base, draft->allocator);
    *draft = (covey_flood_draft){0};
}

void covey_flood_draft_drop_base(covey_flood_draft *draft)
{
    for (uint32_t chunk = 0; chunk < covey_chunk_count(draft->field->plan.map); chunk++) {
        covey_flood_sheet_release(draft->field->sheets[chunk], draft->allocator);
        draft->field->sheets[chunk] = NULL;
    }
    covey_flood_field_release(draft->base, draft->allocator);
    draft->base = NULL;
}

covey_flood_sheet *covey_flood_draft_own(covey_flood_draft *draft, uint32_t chunk, bool wide)
{
    covey_flood_sheet *old = draft->field->sheets[chunk];
    bool shared = draft->base && draft->base->sheets[chunk] == old;
    if (old && !shared && (old->wide || !wide))
        return old;
    covey_flood_sheet *sheet =
        old ? covey_flood_sheet_copy(draft->allocator, old, wide)
            : covey_flood_sheet_new(draft->allocator, draft->field->plan, chunk, wide);
    if (sheet) {
        covey_flood_sheet_release(old, draft->allocator);
        draft->field->sheets[chunk] = sheet;
    }
    return sheet;
}

bool covey_flood_draft_deliver(covey_flood_draft *draft, uint32_t chunk, const covey_offer *offers,
                               size_t count)
{
    covey_flood_tray *tray = &draft->trays[chunk];
    size_t total = tray->count + count;
    if (!count)
        return true;
    if (!covey_reserve(draft->allocator, &tray->offers, &tray->capacity,
                       total < FIRST_TRAY_SIZE ? FIRST_TRAY_SIZE : total, sizeof *offers))
        return false;
    uint64_t least = tray->count ? tray->least : COVEY_UNREACHED;
    for (size_t i = 0; i < count; i++)
        least = covey_offer_distance(offers[i]) < least ? covey_offer_distance(offers[i]) : least;
    memcpy(tray->offers + tray->count, offers, count * sizeof *offers);
    tray->count = total;
    tray->least = least;
    return true;
}

bool covey_flood_draft_offer(covey_flood_draft *draft, uint32_t cell, uint64_t distance)
{
    covey_offer offer = covey_offer_of(distance, covey_spot_of(cell), COVEY_NO_DIRECTION);
    return covey_flood_draft_deliver(draft, covey_chunk_of(draft->field->plan.map, cell), &offer,
                                     1);
}

bool covey_flood_draft_offer_goals(covey_flood_draft *draft)
{
    covey_flood_plan plan = draft->field->plan;
    for (size_t i = 0; i < plan.aim->goal_count; i++) {
        uint32_t goal = plan.aim->goals[i];
        if (covey_flood_plan_admits(plan, goal) && covey_flood_field_get(draft->field, goal) != 0 &&
            !covey_flood_draft_offer(draft, goal, 0))
            return false;
    }
    return true;
}
