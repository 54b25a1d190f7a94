/* Mail and timers that fall due later, filed by tick and phase.
 *
 * Entries are filed in the order in which they are to be delivered, so that is never sorted again.
 * Between ticks, all the mail that there is lies here, but for what the network holds. */
#ifndef COVEY_RUNTIME_CALENDAR_H
#define COVEY_RUNTIME_CALENDAR_H

#include <covey/actor.h>

#include <stdalign.h>

/* A tick and a phase, as one number that orders them. */
typedef uint64_t covey_moment;

static inline covey_moment covey_moment_of(uint64_t tick, uint32_t phase)
{
    return tick * COVEY_PHASES + phase;
}

typedef struct covey_calendar_entry {
    covey_id from, to;
    const covey_layout *type;
    uint64_t serial; /* a timer's; 0 for a message */
    alignas(16) unsigned char data[];
} covey_calendar_entry;

/* The entries of one moment, end to end. */
typedef struct covey_calendar_slot {
    covey_moment moment;
    unsigned char *bytes;
    size_t size, capacity;
} covey_calendar_slot;

/* Starts as zeros. */
typedef struct covey_calendar {
    covey_calendar_slot *slots; /* the soonest last */
    size_t slot_count, slot_capacity;
    covey_calendar_slot spares[COVEY_PHASES]; /* emptied, for their memory */
    size_t spare_count;
    uint64_t bytes;    /* in all the slots */
    uint64_t revision; /* grows whenever entries are taken out or moved */
} covey_calendar;

/* Copies the message in, with zeros for NULL data. Returns the copy, valid until the next is filed,
 * or NULL if there is no memory. */
covey_calendar_entry *covey_calendar_add(covey_calendar *calendar, const covey_allocator *allocator,
                                         covey_moment moment, const covey_message *message);

/* Room for `size` more bytes of a moment's slot, a multiple of 16, in a calendar that holds
 * something other than entries. NULL if there is no memory. */
void *covey_calendar_extend(covey_calendar *calendar, const covey_allocator *allocator,
                            covey_moment moment, size_t size);

/* Takes out the soonest slot if it is due before `end`. It must be handed back afterwards. */
bool covey_calendar_take(covey_calendar *calendar, covey_moment end, covey_calendar_slot *slot);
void covey_calendar_recycle(covey_calendar *calendar, const covey_allocator *allocator,
                            covey_calendar_slot slot);
/* Keeps only the entries that `keep` accepts, in their order. */
void covey_calendar_filter(covey_calendar *calendar, const covey_allocator *allocator,
                           bool (*keep)(const void *judge, const covey_calendar_entry *entry),
                           const void *judge);
void covey_calendar_clear(covey_calendar *calendar, const covey_allocator *allocator);

/* The entry after `entry`, or the first for NULL; NULL after the last. */
const covey_calendar_entry *covey_calendar_next_entry(const covey_calendar_slot *slot,
                                                      const covey_calendar_entry *entry);

#endif
