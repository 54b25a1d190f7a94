#include "actors/setup.h"

#include "actors/boid/boid.h"
#include "actors/params_blob.h"
#include "actors/setup_crowd.h"
#include "actors/tally.h"
#include "actors/boid/move.h"
#include "actors/flock/flock.h"
#include "actors/boid/records.h"

static covey_status add_actors(covey_flocking *rules)
{
    covey_status status =
        covey_runtime_add_blob_type(rules->cast.runtime, &covey_changes_blob, rules);
    if (status == COVEY_OK)
        status = covey_boid_register(rules);
    if (status == COVEY_OK)
        status = covey_crowd_register(rules);
    if (status == COVEY_OK)
        status = covey_flock_register(rules);
    return status == COVEY_OK ? covey_crowd_redirect(NULL, rules) : status;
}

covey_status covey_flocking_new(covey_flocking **flocking, covey_runtime *runtime,
                                const covey_flocking_options *options, covey_error *error)
{
    *flocking = NULL;
    const covey_kernel *kernel;
    covey_status status = covey_kernel_choose(options->kernel, &kernel, error);
    if (status != COVEY_OK)
        return status;
    covey_flocking *rules = covey_rules_new(covey_runtime_allocator(runtime), options);
    if (!rules)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    rules->first = rules;
    rules->cast = (covey_cast){runtime, *covey_runtime_allocator(runtime), .kernel = kernel};
    rules->options.kernel = kernel->name;
    if (options->navigation) {
        rules->cast.navigation = *options->navigation;
        rules->options.navigation = &rules->cast.navigation;
        if (options->navigation->map)
            covey_map_retain(options->navigation->map);
    }
    status = add_actors(rules);
    if (status != COVEY_OK) {
        covey_flocking_destroy(rules);
        return covey_error_set(error, status, "%s", covey_runtime_error(runtime)->message);
    }
    *flocking = rules;
    return COVEY_OK;
}

void covey_flocking_destroy(covey_flocking *flocking)
{
    if (flocking) {
        covey_allocator allocator = flocking->cast.allocator;
        covey_map_release(flocking->cast.navigation.map, &allocator);
        covey_rules_free(flocking, &allocator);
    }
}

covey_id covey_flocking_boids(const covey_flocking *flocking)
{
    return flocking->cast.boids;
}

covey_id covey_flocking_flock(const covey_flocking *flocking)
{
    return flocking->cast.flock;
}

const char *covey_flocking_kernel(const covey_flocking *flocking)
{
    return flocking->cast.kernel->name;
}

covey_id covey_flocking_keeper(const covey_flocking *flocking)
{
    return flocking->cast.keeper;
}

covey_id covey_flocking_flood(const covey_flocking *flocking)
{
    return flocking->cast.flood;
}

covey_id covey_flocking_paths(const covey_flocking *flocking)
{
    return flocking->cast.paths;
}

const covey_map *covey_flocking_map(const covey_flocking *flocking)
{
    covey_runtime *runtime = flocking->cast.runtime;
    return covey_blob_object(covey_runtime_blobs(runtime),
                             covey_runtime_bulletin(runtime, flocking->cast.keeper),
                             &covey_map_blob);
}

uint64_t covey_flocking_arrived(const covey_flocking *flocking)
{
    const covey_tally *tally = covey_runtime_state(flocking->cast.runtime, flocking->cast.tally);
    return tally ? tally->arrived : 0;
}

static const covey_flocking *rules_now(const covey_flocking *first)
{
    covey_runtime *runtime = first->cast.runtime;
    return covey_rules_in(first, covey_runtime_blobs(runtime),
                          covey_runtime_bulletin(runtime, first->cast.boids));
}

const covey_flocking_options *covey_flocking_options_now(const covey_flocking *flocking)
{
    return &rules_now(flocking)->options;
}

covey_status covey_flocking_change(covey_flocking *flocking, const covey_flocking_options *options)
{
    const covey_cast *cast = &flocking->cast;
    const covey_flocking *before = rules_now(flocking);
    covey_flocking *rules = covey_changes_new(flocking, options);
    covey_blob blob = covey_blob_new(covey_runtime_blobs(cast->runtime), &covey_changes_blob, rules,
                                     sizeof *rules);
    if (!blob)
        return covey_runtime_out_of_memory(cast->runtime);
    bool differs = covey_changes_blob.save(rules, NULL) > 0;
    covey_status status = covey_runtime_publish(cast->runtime, cast->boids, differs ? blob : 0);
    if (status == COVEY_OK && rules->options.poll_every != before->options.poll_every)
        status = covey_flock_schedule(cast, rules->options.poll_every);
    return status == COVEY_OK ? covey_crowd_redirect(before, rules) : status;
}

/* One that cannot be settled is left as it is, and fails at its first move. */
covey_status covey_flocking_add(covey_flocking *flocking, const void *boids, size_t count)
{
    const covey_space *space = &flocking->space;
    const size_t size = covey_boid_size(space);
    covey_status status = COVEY_OK;
    for (size_t done = 0; done < count && status == COVEY_OK; done += COVEY_MAX_RUN) {
        covey_boid3 settled[COVEY_MAX_RUN];
        size_t some = count - done < COVEY_MAX_RUN ? count - done : COVEY_MAX_RUN;
        memcpy(settled, (const char *)boids + done * size, some * size);
        for (size_t i = 0; i < some; i++)
            covey_flight_settle(space, covey_boid_in(space, settled, i));
        status =
            covey_runtime_spawn(flocking->cast.runtime, flocking->cast.boids, settled, some, NULL);
    }
    return status;
}
