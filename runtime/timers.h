/* The timers that are set, by target and type.
 *
 * The calendar says when each falls due, and is never searched: a timer that has been cancelled or
 * replaced stays there for a while, and is known by a serial number that this table no longer
 * holds. */
#ifndef COVEY_RUNTIME_TIMERS_H
#define COVEY_RUNTIME_TIMERS_H

#include <covey/actor.h>

#include "runtime/base/hash_map.h"

typedef struct covey_timer_entry {
    uint64_t key[2]; /* the address of the type, and the target */
    uint64_t serial;
    uint32_t every;
} covey_timer_entry;

/* Starts as zeros. */
typedef struct covey_timers {
    covey_hash_map entries;
    uint64_t last_serial;
} covey_timers;

/* Returns the timer's new serial number, or 0 if there is no memory. */
uint64_t covey_timers_set(covey_timers *timers, const covey_allocator *allocator, covey_id target,
                          const covey_layout *type, uint32_t every);
const covey_timer_entry *covey_timers_find(const covey_timers *timers, covey_id target,
                                           const covey_layout *type);
void covey_timers_remove(covey_timers *timers, covey_id target, const covey_layout *type);
void covey_timers_clear(covey_timers *timers, const covey_allocator *allocator);

#endif
