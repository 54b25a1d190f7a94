/* The host's own mail, while it waits in the calendar for the next tick. */
#include "runtime/runtime.h"

/* A place is one more than the offset of the entry that was last looked at. */
bool covey_runtime_outbox(const covey_runtime *runtime, size_t *place, covey_message *message)
{
    const covey_calendar *calendar = &runtime->calendar;
    const covey_slot *slot =
        calendar->slot_count ? &calendar->slots[calendar->slot_count - 1] : NULL;
    if (!slot || slot->moment != covey_moment_of(runtime->tick + 1, 0) || *place > slot->size)
        return false;
    const covey_entry *entry = *place ? (const covey_entry *)(slot->bytes + *place - 1) : NULL;
    while ((entry = covey_slot_next(slot, entry))) {
        *place = (size_t)((const unsigned char *)entry - slot->bytes) + 1;
        if (entry->from == COVEY_HOST) {
            *message = (covey_message){entry->from, entry->to, entry->type, entry->data};
            return true;
        }
    }
    return false;
}

/* Every tick takes from the calendar, unless nothing at all happens in it. */
uint64_t covey_runtime_revision(const covey_runtime *runtime)
{
    return runtime->calendar.revision;
}
