#include "actors/setup.h"

#include <covey/events.h>
#include <covey/supervision.h>

#include "actors/boid/boid.h"
#include "actors/boid/goals.h"
#include "actors/boid/move.h"
#include "actors/boid/navigate.h"
#include "actors/boid/records.h"
#include "actors/flock/flock.h"
#include "actors/map/keeper.h"
#include "actors/params.h"
#include "actors/params_blob.h"
#include "actors/path/host_request.h"
#include "actors/path/navigator.h"
#include "actors/path/worker.h"
#include "actors/tally.h"

/* Adds the actors that boids with goals need: the tally of arrivals and, with a map, its keeper,
 * the flood, the path workers, the navigators and the couriers. Errors are left in the runtime. */

/* Comes before the flock, so that a boid hears its way before it hears the flock's answer. */
covey_status covey_crowd_register(covey_flocking *rules);

/* Asks for or drops the field of each group whose destination differs, and tells its boids.
 * `before` is NULL at the start. */
covey_status covey_crowd_redirect(const covey_flocking *before, const covey_flocking *rules);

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

covey_status covey_crowd_register(covey_flocking *rules)
{
    covey_cast *cast = &rules->cast;
    const covey_navigation_options *navigation = &cast->navigation;
    covey_status status = covey_tally_register(rules);
    if (status == COVEY_OK)
        status = covey_runtime_add_type(cast->runtime, &covey_arrival_type);
    if (status != COVEY_OK || !navigation->map)
        return status;
    status = covey_keeper_register(cast->runtime, (covey_map *)covey_map_retain(navigation->map),
                                   &cast->flood, &cast->keeper);
    cast->flood_settings =
        (covey_flood_settings){cast->keeper, .cells_per_tick = navigation->cells_per_tick,
                               .format1 = rules->options.format1};
    if (status == COVEY_OK)
        status = covey_flood_register(cast->runtime, &cast->flood_settings, &cast->flood);
    if (status == COVEY_OK)
        status = covey_paths_register(cast->runtime, navigation->path_delay, &cast->paths);
    if (status == COVEY_OK)
        status = covey_navigator_register(rules);
    if (status == COVEY_OK)
        status = covey_courier_register(cast);
    return status;
}

static bool uses_field(const covey_flocking *rules, uint32_t index)
{
    const covey_group_options *group = &rules->options.groups[index];
    return rules->cast.flood && group->goal_count && group->navigate == COVEY_BY_FIELD;
}

static covey_status request_field(const covey_flocking *rules, uint32_t index)
{
    const covey_cast *cast = &rules->cast;
    const covey_group_options *group = &rules->options.groups[index];
    covey_flood_request request = {.field = index, .neighbours = 8, .clearance = group->clearance};
    if (uses_field(rules, index)) {
        covey_ground ground = {cast->navigation.map, &rules->space, cast->navigation.cell_size};
        uint32_t cells[COVEY_MAX_GOALS];
        for (size_t i = 0; i < group->goal_count; i++)
            cells[i] = covey_ground_cell(&ground, group->goals[COVEY_AXES * i],
                                         group->goals[COVEY_AXES * i + 1]);
        request.goals =
            covey_blob_of_words(covey_runtime_blobs(cast->runtime), cells, group->goal_count);
        if (!request.goals)
            return covey_runtime_out_of_memory(cast->runtime);
    }
    return covey_runtime_send(cast->runtime, cast->flood, &covey_flood_request_type, &request);
}

covey_status covey_crowd_redirect(const covey_flocking *before, const covey_flocking *rules)
{
    covey_status status = COVEY_OK;
    for (uint32_t index = 0; status == COVEY_OK && index < rules->group_count; index++) {
        bool needs_route =
            !before || before->groups[index].destination != rules->groups[index].destination;
        if (needs_route && (uses_field(rules, index) || (before && uses_field(before, index))))
            status = request_field(rules, index);
        if (status == COVEY_OK && before &&
            before->groups[index].goals_key != rules->groups[index].goals_key)
            status = covey_runtime_send(rules->cast.runtime, rules->cast.boids,
                                        &covey_redirect_type, &(covey_count){index});
    }
    return status;
}

/* They are all strict. A built-in actor fails by itself only when the model or its input is wrong,
 * which a restart would hide and not mend. */

/* A boid is still where it was, but has lost its way. An arrival must not be counted twice. */
static void forget_route(void *state, const void *wreck, covey_id boid, const void *settings)
{
    (void)wreck, (void)boid, (void)settings;
    ((covey_boid *)state)->route &= COVEY_ROUTE_LASTING_BITS;
}

covey_status covey_flocking_supervise(const covey_flocking *flocking, covey_id supervisor)
{
    const covey_cast *cast = &flocking->cast;
    /* The states of the tally, the keeper and a courier are what others have entrusted to them:
     * counts, edits that are still to be made, and the host's request. */
    const covey_child children[] = {
        {cast->boids, .salvage = forget_route, .keeps_state = true, .keeps_annex = true},
        {covey_kind_of(cast->tally), .keeps_state = true},
        {covey_kind_of(cast->keeper), .keeps_state = true},
        {cast->couriers, .keeps_state = true},
        {.id = cast->navigators},
        {.id = cast->flock},
        {.id = cast->flood},
        {.id = cast->paths},
    };
    covey_status status = COVEY_OK;
    for (size_t i = 0; status == COVEY_OK && i < COVEY_COUNT(children); i++) {
        covey_child child = children[i];
        child.restart = COVEY_STRICT;
        if (child.id != COVEY_NOBODY)
            status = covey_runtime_supervise(cast->runtime, supervisor, &child, sizeof child);
    }
    return status;
}
