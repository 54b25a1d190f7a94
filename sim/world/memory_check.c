/* Compares a lower bound on the actors' memory with the most that the process could have. */
#include "sim/world/memory_check.h"

#include <inttypes.h>

#include "runtime/base/os_limits.h"
#include "sim/plugin/roles.h"

#define MEGABYTE 1000000
/* This covers a boid's state, its entry in the flock's cache and one tick's mail. Every model takes
 * somewhat more, so nothing that could have run is refused. */
#define MIN_BYTES_PER_BOID 120
/* Sizes below this skip the check, since small spawns can come in every tick. */
#define UNCHECKED_BYTES ((uint64_t)16 * MEGABYTE)

static covey_status check_fit(uint64_t count, const char *noun, uint64_t bytes, covey_error *error)
{
    if (bytes < UNCHECKED_BYTES)
        return COVEY_OK;
    covey_memory_bound most = covey_memory_bound_with_swap();
    if (bytes <= most.bytes)
        return COVEY_OK;
    return covey_error_set(error, COVEY_ERROR_MEMORY,
                           "out of memory: %" PRIu64 " %s need at least %" PRIu64
                           " MB, and %s is %" PRIu64 " MB; ask for fewer, or give it more memory",
                           count, noun, bytes / MEGABYTE, most.source, most.bytes / MEGABYTE);
}

covey_status covey_check_boids_fit(uint64_t boids, covey_error *error)
{
    return check_fit(boids, "boids", boids * MIN_BYTES_PER_BOID, error);
}

covey_status covey_check_scenario_fits(const covey_scenario *scenario, covey_error *error)
{
    uint64_t boids = 0, actors = 0, state_bytes = 0;
    for (uint32_t i = 0; i < scenario->group_count; i++)
        boids += scenario->groups[i].count;
    for (size_t i = 0; i < scenario->roles->entry_count; i++) {
        const covey_role_entry *role_entry = &scenario->roles->entries[i];
        const covey_layout *state = role_entry->checked_offer->behaviour.state;
        actors += role_entry->count;
        state_bytes += state ? (uint64_t)role_entry->count * state->size : 0;
    }
    return check_fit(boids + actors, actors ? "actors" : "boids",
                     boids * MIN_BYTES_PER_BOID + state_bytes, error);
}
