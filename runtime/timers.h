/* Timers, and messages that are scheduled for a later moment.
 *
 * Both wait in the calendar, which is never searched. So a timer that is cancelled or replaced
 * leaves a stale entry there. A table holds the serial number of each timer that is set, and an
 * entry is stale if its number is not the one in the table. */
#ifndef COVEY_RUNTIME_TIMERS_H
#define COVEY_RUNTIME_TIMERS_H

#include <covey/runtime.h>

#include "runtime/base/hash_map.h"
#include "runtime/calendar.h"

typedef struct covey_timer_entry {
    uint64_t key[2]; /* the address of the type, and the target */
    uint64_t serial;
    uint32_t every; /* the period in ticks, or 0 if it fires once */
} covey_timer_entry;

/* It starts as zeros. */
typedef struct covey_timers {
    covey_hash_map entries;
    uint64_t last_serial;
    uint64_t in_calendar; /* how many timer entries the calendar holds, including stale ones */
} covey_timers;

/* Returns NULL if no such timer is set. */
const covey_timer_entry *covey_timers_find(const covey_timers *timers, covey_id target,
                                           const covey_layout *type);
void covey_timers_clear(covey_timers *timers, const covey_allocator *allocator);

/* Tests whether an entry in the calendar is still to be delivered. Returns false for a timer that
 * is stale or whose actor has stopped. */
bool covey_calendar_entry_is_live(const covey_runtime *runtime, const covey_calendar_entry *entry);

/* Takes stale entries out of the calendar, if they have come to fill half of it. */
void covey_drop_stale_timers(covey_runtime *runtime);

/* The functions below leave the reason for a failure in the runtime's error. */

/* Puts a copy of a message in the calendar. */
covey_status covey_schedule_message(covey_runtime *runtime, covey_moment moment,
                                    const covey_message *message);
/* Sets a timer that first fires at `moment`. */
covey_status covey_schedule_timer(covey_runtime *runtime, covey_moment moment, covey_id target,
                                  const covey_layout *type, uint32_t every);

/* Deals with a timer's entry that has fallen due, and returns whether to deliver it. A timer that
 * repeats is scheduled again, which sets `*status`. Any other timer is removed. */
bool covey_fire_timer(covey_runtime *runtime, const covey_calendar_entry *entry,
                      covey_status *status);

#endif
