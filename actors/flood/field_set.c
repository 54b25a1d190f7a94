#include "actors/flood/field_set.h"

covey_flood_roster *covey_flood_roster_copy(const covey_allocator *allocator,
                                            const covey_flood_roster *original)
{
    covey_flood_roster *roster = covey_allocate_zeroed(allocator, 1, sizeof *roster);
    if (!roster || !original || !original->count)
        return roster;
    roster->slots = covey_allocate(allocator, original->count, sizeof *roster->slots);
    if (!roster->slots) {
        covey_release(allocator, roster);
        return NULL;
    }
    roster->count = roster->capacity = original->count;
    for (size_t i = 0; i < original->count; i++) {
        const covey_flood_slot *slot = &original->slots[i];
        roster->slots[i] = (covey_flood_slot){covey_flood_field_retain(slot->field),
                                              covey_flood_plan_retain(slot->coming), slot->due,
                                              covey_flood_plan_retain(slot->queued)};
    }
    return roster;
}

void covey_flood_roster_destroy(covey_flood_roster *roster, const covey_allocator *allocator)
{
    if (!roster)
        return;
    for (size_t i = 0; i < roster->count; i++)
        covey_flood_slot_clear(&roster->slots[i], allocator);
    covey_release(allocator, roster->slots);
    covey_release(allocator, roster);
}

covey_flood_slot *covey_flood_roster_reach(covey_flood_roster *roster,
                                           const covey_allocator *allocator, uint32_t number)
{
    if (!covey_reserve(allocator, &roster->slots, &roster->capacity, (size_t)number + 1,
                       sizeof *roster->slots))
        return NULL;
    while (roster->count <= number)
        roster->slots[roster->count++] = (covey_flood_slot){0};
    return &roster->slots[number];
}

void covey_flood_slot_clear(covey_flood_slot *slot, const covey_allocator *allocator)
{
    covey_flood_field_release(slot->field, allocator);
    covey_flood_plan_release(&slot->coming, allocator);
    covey_flood_plan_release(&slot->queued, allocator);
    *slot = (covey_flood_slot){0};
}
