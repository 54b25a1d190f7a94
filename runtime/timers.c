#include "runtime/timers.h"

static const covey_hash_shape shape = {2, sizeof(covey_timer_entry)};

uint64_t covey_timers_set(covey_timers *timers, const covey_allocator *allocator, covey_id target,
                          const covey_layout *type, uint32_t every)
{
    covey_timer_entry *entry = covey_hash_map_insert(&timers->entries, shape, allocator,
                                                     (uint64_t[]){(uintptr_t)type, target});
    if (!entry)
        return 0;
    entry->every = every;
    return entry->serial = ++timers->last_serial;
}

const covey_timer_entry *covey_timers_find(const covey_timers *timers, covey_id target,
                                           const covey_layout *type)
{
    return covey_hash_map_find(&timers->entries, shape, (uint64_t[]){(uintptr_t)type, target});
}

void covey_timers_remove(covey_timers *timers, covey_id target, const covey_layout *type)
{
    const covey_timer_entry *entry = covey_timers_find(timers, target, type);
    if (entry)
        covey_hash_map_remove(&timers->entries, shape, entry);
}

void covey_timers_clear(covey_timers *timers, const covey_allocator *allocator)
{
    covey_hash_map_clear(&timers->entries, allocator);
    timers->last_serial = 0;
}
