#include "sim/world/world_supervisor.h"

#include "actors/setup_supervised.h"
#include "sim/plugin/roles.h"
#include "sim/world/world.h"

/* One that was spawned during the run had no `initialise`, and starts again from zeros. */
static void initialise_again(void *state, const void *wreck, covey_id actor, const void *settings)
{
    (void)wreck;
    const covey_casting *casting = settings;
    if (casting->repertoire->offer.initialise && casting->repertoire->behaviour.state &&
        covey_number_of(actor) < casting->role.count)
        casting->repertoire->offer.initialise(&casting->role, covey_number_of(actor), state);
}

/* A role's `prepare` may have given it a supervisor of its own. */
static covey_status supervise_roles(const covey_world *world)
{
    const covey_company *company = world->scenario.company;
    covey_status status = COVEY_OK;
    for (size_t i = 0; status == COVEY_OK && i < company->casting_count; i++) {
        covey_child child = {company->castings[i].role.kind, COVEY_FALLBACK,
                             .salvage = initialise_again};
        if (covey_runtime_supervisor_of(world->runtime, child.id) == COVEY_NOBODY)
            status =
                covey_runtime_supervise(world->runtime, world->supervisor, &child, sizeof child);
    }
    return status;
}

covey_status covey_world_supervise(covey_world *world, covey_error *error)
{
    const covey_scenario *scenario = &world->scenario;
    covey_supervisor supervisor = {.struct_size = sizeof supervisor,
                                   .name = "supervisor",
                                   .strategy = (covey_strategy)scenario->supervision.strategy,
                                   .max_restarts = scenario->supervision.max_restarts
                                                       ? scenario->supervision.max_restarts
                                                       : COVEY_UNLIMITED,
                                   .period = scenario->supervision.period};
    covey_status status =
        covey_runtime_add_supervisor(world->runtime, &supervisor, &world->supervisor);
    if (status == COVEY_OK)
        status = covey_flocking_supervise(world->flocking, world->supervisor);
    if (status == COVEY_OK)
        status = supervise_roles(world);
    if (status != COVEY_OK)
        covey_error_set(error, status, "%s", covey_runtime_error(world->runtime)->message);
    return status;
}

covey_id covey_world_supervisor(const covey_world *world)
{
    return world->supervisor;
}
