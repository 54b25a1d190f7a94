#include "actors/flood/builder.h"

#include <string.h>

/* Enough for a straight front, so that most trays are allocated once. */
#define FIRST_TRAY_SIZE 128

bool covey_flood_builder_init(covey_flood_builder *draft, const covey_allocator *allocator,
                              covey_flood_plan plan, covey_flood_field *base)
{
    uint32_t count = covey_chunk_count(plan.map);
    *draft = (covey_flood_builder){allocator, covey_flood_field_new(allocator, plan),
                                   covey_flood_field_retain(base), NULL};
    if (!draft->field)
        return false;
    for (uint32_t chunk = 0; base && chunk < count; chunk++)
        draft->field->sheets[chunk] = covey_field_chunk_retain(base->sheets[chunk]);
    draft->trays = covey_allocate_zeroed(allocator, count, sizeof *draft->trays);
    return draft->trays != NULL;
}

void covey_flood_builder_clear(covey_flood_builder *draft)
{
    for (uint32_t i = 0; draft->trays && i < covey_chunk_count(draft->field->plan.map); i++)
        if (draft->trays[i].offers)
            covey_release(draft->allocator, draft->trays[i].offers);
    covey_release(draft->allocator, draft->trays);
    covey_flood_field_release(draft->field, draft->allocator);
    covey_flood_field_release(draft->base, draft->allocator);
    *draft = (covey_flood_builder){0};
}

void covey_flood_builder_drop_base(covey_flood_builder *draft)
{
    for (uint32_t chunk = 0; chunk < covey_chunk_count(draft->field->plan.map); chunk++) {
        covey_field_chunk_release(draft->field->sheets[chunk], draft->allocator);
        draft->field->sheets[chunk] = NULL;
    }
    covey_flood_field_release(draft->base, draft->allocator);
    draft->base = NULL;
}

covey_field_chunk *covey_flood_builder_writable_chunk(covey_flood_builder *draft, uint32_t chunk,
                                                      bool wide)
{
    covey_field_chunk *old = draft->field->sheets[chunk];
    bool shared = draft->base && draft->base->sheets[chunk] == old;
    if (old && !shared && (old->wide || !wide))
        return old;
    covey_field_chunk *sheet =
        old ? covey_field_chunk_copy(draft->allocator, old, wide)
            : covey_field_chunk_new(draft->allocator, draft->field->plan, chunk, wide);
    if (sheet) {
        covey_field_chunk_release(old, draft->allocator);
        draft->field->sheets[chunk] = sheet;
    }
    return sheet;
}

bool covey_flood_builder_add(covey_flood_builder *draft, uint32_t chunk,
                             const covey_candidate *offers, size_t count)
{
    covey_flood_pending *tray = &draft->trays[chunk];
    size_t total = tray->count + count;
    if (!count)
        return true;
    if (!covey_reserve(draft->allocator, &tray->offers, &tray->capacity,
                       total < FIRST_TRAY_SIZE ? FIRST_TRAY_SIZE : total, sizeof *offers))
        return false;
    uint64_t least = tray->count ? tray->least : COVEY_UNREACHED;
    for (size_t i = 0; i < count; i++)
        least = covey_candidate_distance(offers[i]) < least ? covey_candidate_distance(offers[i])
                                                            : least;
    memcpy(tray->offers + tray->count, offers, count * sizeof *offers);
    tray->count = total;
    tray->least = least;
    return true;
}

bool covey_flood_builder_seed(covey_flood_builder *draft, uint32_t cell, uint64_t distance)
{
    covey_candidate offer =
        covey_candidate_of(distance, covey_index_in_chunk(cell), COVEY_NO_DIRECTION);
    return covey_flood_builder_add(draft, covey_chunk_of(draft->field->plan.map, cell), &offer, 1);
}

bool covey_flood_builder_seed_goals(covey_flood_builder *draft)
{
    covey_flood_plan plan = draft->field->plan;
    for (size_t i = 0; i < plan.aim->goal_count; i++) {
        uint32_t goal = plan.aim->goals[i];
        if (covey_flood_plan_admits(plan, goal) && covey_flood_field_get(draft->field, goal) != 0 &&
            !covey_flood_builder_seed(draft, goal, 0))
            return false;
    }
    return true;
}
