/* The calendar holds the messages and timers that fall due later, in a slot for each tick and
 * phase.
 *
 * Entries are added in the order in which they will be delivered, so they are never sorted.
 * mail/waiting.h lists the other places where mail can wait between ticks. */
#ifndef COVEY_RUNTIME_CALENDAR_H
#define COVEY_RUNTIME_CALENDAR_H

#include <covey/actor.h>

#include <stdalign.h>

/* A moment is a tick and a phase, combined into one number that orders them. */
typedef uint64_t covey_moment;

static inline covey_moment covey_moment_of(uint64_t tick, uint32_t phase)
{
    return tick * COVEY_PHASES + phase;
}

typedef struct covey_calendar_entry {
    covey_id from, to;
    const covey_layout *type;
    uint64_t serial; /* the timer's serial number, or 0 for a message */
    alignas(16) unsigned char data[];
} covey_calendar_entry;

/* The entries of one moment, stored contiguously. */
typedef struct covey_calendar_slot {
    covey_moment moment;
    unsigned char *bytes;
    size_t size, capacity;
} covey_calendar_slot;

/* It starts as zeros. */
typedef struct covey_calendar {
    covey_calendar_slot *slots; /* sorted, with the soonest last */
    size_t slot_count, slot_capacity;
    covey_calendar_slot spares[COVEY_PHASES]; /* used slots, kept for their memory */
    size_t spare_count;
    uint64_t bytes;    /* the total size of all the slots */
    uint64_t revision; /* grows whenever entries are taken out or moved */
} covey_calendar;

/* Adds a copy of a message, with zeros if its data is NULL. Returns the entry, which is valid until
 * the next is added, or NULL if there is no memory. */
covey_calendar_entry *covey_calendar_add(covey_calendar *calendar, const covey_allocator *allocator,
                                         covey_moment moment, const covey_message *message);

/* Returns room for `size` more bytes in a moment's slot, or NULL if there is no memory. This is for
 * a calendar that holds something other than entries. The size must be a multiple of 16. */
void *covey_calendar_extend(covey_calendar *calendar, const covey_allocator *allocator,
                            covey_moment moment, size_t size);

/* Takes out the soonest slot, if it is due before `end`. Give it to covey_calendar_recycle
 * afterwards. */
bool covey_calendar_take(covey_calendar *calendar, covey_moment end, covey_calendar_slot *slot);
void covey_calendar_recycle(covey_calendar *calendar, const covey_allocator *allocator,
                            covey_calendar_slot slot);
/* Keeps only the entries that `keep` accepts, in their order. */
void covey_calendar_filter(covey_calendar *calendar, const covey_allocator *allocator,
                           bool (*keep)(const void *user, const covey_calendar_entry *entry),
                           const void *user);
void covey_calendar_clear(covey_calendar *calendar, const covey_allocator *allocator);

/* Returns the entry that follows `entry`, or the first one if that is NULL. Returns NULL after the
 * last. */
const covey_calendar_entry *covey_calendar_next_entry(const covey_calendar_slot *slot,
                                                      const covey_calendar_entry *entry);

#endif
