/* The calendar is a sorted array of slots, each of which is a growing block of entries. */
#include "runtime/calendar.h"

#include <string.h>

#include "runtime/base/base.h"

static size_t entry_size(const covey_layout *type)
{
    return sizeof(covey_calendar_entry) + ((size_t)type->size + 15) / 16 * 16;
}

/* Returns the slot for a moment, adding it if necessary, or NULL if there is no memory. */
static covey_calendar_slot *ensure_slot(covey_calendar *calendar, const covey_allocator *allocator,
                                        covey_moment moment)
{
    size_t place = 0;
    for (size_t after = calendar->slot_count; place < after;) {
        size_t middle = place + (after - place) / 2;
        if (calendar->slots[middle].moment == moment)
            return &calendar->slots[middle];
        if (calendar->slots[middle].moment > moment)
            place = middle + 1;
        else
            after = middle;
    }
    if (!covey_reserve(allocator, &calendar->slots, &calendar->slot_capacity,
                       calendar->slot_count + 1, sizeof *calendar->slots))
        return NULL;
    covey_calendar_slot *slot = &calendar->slots[place];
    memmove(slot + 1, slot, (calendar->slot_count++ - place) * sizeof *slot);
    *slot = calendar->spare_count ? calendar->spares[--calendar->spare_count]
                                  : (covey_calendar_slot){0};
    slot->moment = moment;
    slot->size = 0;
    return slot;
}

void *covey_calendar_extend(covey_calendar *calendar, const covey_allocator *allocator,
                            covey_moment moment, size_t size)
{
    covey_calendar_slot *slot = ensure_slot(calendar, allocator, moment);
    if (!slot ||
        !covey_reserve_ahead(allocator, &slot->bytes, &slot->capacity, slot->size + size, 1))
        return NULL;
    slot->size += size;
    calendar->bytes += size;
    return slot->bytes + slot->size - size;
}

covey_calendar_entry *covey_calendar_add(covey_calendar *calendar, const covey_allocator *allocator,
                                         covey_moment moment, const covey_message *message)
{
    covey_calendar_entry *entry =
        covey_calendar_extend(calendar, allocator, moment, entry_size(message->type));
    if (!entry)
        return NULL;
    *entry =
        (covey_calendar_entry){.from = message->from, .to = message->to, .type = message->type};
    covey_copy_or_zero(entry->data, message->data, message->type->size);
    return entry;
}

bool covey_calendar_take(covey_calendar *calendar, covey_moment end, covey_calendar_slot *slot)
{
    if (!calendar->slot_count || calendar->slots[calendar->slot_count - 1].moment >= end)
        return false;
    *slot = calendar->slots[--calendar->slot_count];
    calendar->bytes -= slot->size;
    calendar->revision++;
    return true;
}

void covey_calendar_recycle(covey_calendar *calendar, const covey_allocator *allocator,
                            covey_calendar_slot slot)
{
    if (slot.bytes && calendar->spare_count < COVEY_COUNT(calendar->spares))
        calendar->spares[calendar->spare_count++] = slot;
    else
        covey_release(allocator, slot.bytes);
}

void covey_calendar_filter(covey_calendar *calendar, const covey_allocator *allocator,
                           bool (*keep)(const void *user, const covey_calendar_entry *entry),
                           const void *user)
{
    size_t slots_kept = 0;
    for (size_t i = 0; i < calendar->slot_count; i++) {
        covey_calendar_slot slot = calendar->slots[i];
        size_t kept = 0;
        for (size_t at = 0, size; at < slot.size; at += size) {
            const covey_calendar_entry *entry = (const covey_calendar_entry *)(slot.bytes + at);
            size = entry_size(entry->type);
            if (keep(user, entry)) {
                memmove(slot.bytes + kept, entry, size);
                kept += size;
            }
        }
        calendar->bytes -= slot.size - kept;
        slot.size = kept;
        if (kept)
            calendar->slots[slots_kept++] = slot;
        else
            covey_calendar_recycle(calendar, allocator, slot);
    }
    calendar->slot_count = slots_kept;
    calendar->revision++;
}

void covey_calendar_clear(covey_calendar *calendar, const covey_allocator *allocator)
{
    for (size_t i = 0; i < calendar->slot_count; i++)
        covey_release(allocator, calendar->slots[i].bytes);
    for (size_t i = 0; i < calendar->spare_count; i++)
        covey_release(allocator, calendar->spares[i].bytes);
    covey_release(allocator, calendar->slots);
    *calendar = (covey_calendar){.revision = calendar->revision + 1};
}

const covey_calendar_entry *covey_calendar_next_entry(const covey_calendar_slot *slot,
                                                      const covey_calendar_entry *entry)
{
    size_t at = 0;
    if (entry)
        at = (size_t)((const unsigned char *)entry - slot->bytes) + entry_size(entry->type);
    return at < slot->size ? (const covey_calendar_entry *)(slot->bytes + at) : NULL;
}
