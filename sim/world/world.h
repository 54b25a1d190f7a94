/* A scenario brought to life: its runtime, with the boids and the flock in it. */
#ifndef COVEY_SIM_WORLD_WORLD_H
#define COVEY_SIM_WORLD_WORLD_H

#include <covey/covey.h>

#include "runtime/base/base.h"
#include "sim/metrics/metrics.h"
#include "sim/plugin/spawn.h"
#include "sim/scenario/scenario.h"
#include "sim/world/cache.h"
#include "sim/world/events.h"

struct covey_world {
    covey_allocator allocator;
    covey_scenario scenario;
    covey_read_arena arena; /* for the small tables that last as long as the world */
    covey_runtime *runtime;
    covey_params *flocking;
    covey_live_roles roles;
    covey_metrics metrics;
    covey_id supervisor;
    covey_event_runner event_runner;
    covey_host_cache cache;
    struct covey_recorder *recorder; /* or NULL */
    struct covey_player *player;     /* NULL unless it is a replay */
    const char *trace_path;          /* of the trace that it came from, or NULL */
    covey_plugin_info *plugins;
    size_t plugin_count;
    covey_error error; /* of the latest call that failed */
};

covey_status covey_world_open_origin(covey_world **world, covey_scenario_source origin,
                                     const covey_options *options, covey_error *error);

/* Frees a world that has no recorder and no player. covey_world_close ends those first. */
void covey_world_destroy(covey_world *world);

static inline covey_status covey_world_out_of_memory(covey_world *world)
{
    covey_error_set(&world->error, COVEY_ERROR_MEMORY, "out of memory");
    return COVEY_ERROR_MEMORY;
}

/* Passes on the status of a call that leaves its error in the runtime. */
covey_status covey_world_runtime_status(covey_world *world, covey_status status);

/* A host's options, which may have been compiled against an older or a newer header. */

/* As covey_copy_sized_checked, but these may be NULL. */
covey_status covey_options_adopt(covey_options *options, const covey_options *given,
                                 covey_error *error);

#endif
