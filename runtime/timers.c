#include "runtime/timers.h"

#include "runtime/base/mix.h"

static size_t home_of(const covey_timers *timers, covey_id target)
{
    return (size_t)covey_mix(target) & (timers->capacity - 1);
}

/* The timer's entry, or the gap where it would go. The table is never more than half full. */
static covey_timer_entry *probe(const covey_timers *timers, covey_id target,
                                const covey_layout *type)
{
    for (size_t at = home_of(timers, target);; at = (at + 1) & (timers->capacity - 1)) {
        covey_timer_entry *entry = &timers->entries[at];
        if (!entry->type || (entry->target == target && entry->type == type))
            return entry;
    }
}

static bool grow(covey_timers *timers, const covey_allocator *allocator)
{
    covey_timers grown = *timers;
    grown.capacity = timers->capacity ? 2 * timers->capacity : 16;
    grown.entries = covey_allocate_zeroed(allocator, grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < timers->capacity; i++) {
        const covey_timer_entry *entry = &timers->entries[i];
        if (entry->type)
            *probe(&grown, entry->target, entry->type) = *entry;
    }
    covey_release(allocator, timers->entries);
    *timers = grown;
    return true;
}

uint64_t covey_timers_set(covey_timers *timers, const covey_allocator *allocator, covey_id target,
                          const covey_layout *type, uint32_t every)
{
    if (timers->count >= timers->capacity / 2 && !grow(timers, allocator))
        return 0;
    covey_timer_entry *entry = probe(timers, target, type);
    timers->count += !entry->type;
    *entry = (covey_timer_entry){target, type, ++timers->last_serial, every};
    return entry->serial;
}

const covey_timer_entry *covey_timers_find(const covey_timers *timers, covey_id target,
                                           const covey_layout *type)
{
    const covey_timer_entry *entry = timers->count ? probe(timers, target, type) : NULL;
    return entry && entry->type ? entry : NULL;
}

void covey_timers_remove(covey_timers *timers, covey_id target, const covey_layout *type)
{
    const covey_timer_entry *found = covey_timers_find(timers, target, type);
    if (!found)
        return;
    /* Later entries that probed past the gap move back into it. */
    size_t mask = timers->capacity - 1, gap = (size_t)(found - timers->entries);
    for (size_t at = (gap + 1) & mask; timers->entries[at].type; at = (at + 1) & mask) {
        size_t home = home_of(timers, timers->entries[at].target);
        if (((at - home) & mask) >= ((at - gap) & mask)) {
            timers->entries[gap] = timers->entries[at];
            gap = at;
        }
    }
    timers->entries[gap].type = NULL;
    timers->count--;
}

void covey_timers_clear(covey_timers *timers, const covey_allocator *allocator)
{
    covey_release(allocator, timers->entries);
    *timers = (covey_timers){0};
}
