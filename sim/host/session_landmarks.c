/* What a host needs to draw a world, beyond its boids and its map. */
#include "actors/path/navigator.h"
#include "sim/world/validate.h"
#include "sim/host/api.h"

covey_status covey_world_describe_group(covey_world *world, uint32_t group, covey_group_info *info)
{
    covey_status status = world ? covey_check_group(world, group) : COVEY_ERROR_ARGUMENT;
    if (status != COVEY_OK)
        return status;
    const covey_group_options *options =
        &covey_flocking_options_now(world->flocking)->groups[group];
    covey_group_info own = {.radius = covey_sight_radius(options),
                            .field_of_view = options->field_of_view,
                            .goal_radius = options->goal_radius,
                            .goals = options->goals,
                            .goal_count = options->goal_count};
    return covey_call_give(world, info, &own, sizeof own, "covey_group_info");
}

covey_status covey_world_boid_path(covey_world *world, covey_id boid, const uint32_t **cells,
                                   size_t *count)
{
    covey_prospect found;
    covey_status status = covey_desk_catch_up(world);
    if (status == COVEY_OK)
        status = covey_call_boid(world, boid, &found);
    if (status != COVEY_OK)
        return status;
    if (!cells || !count)
        return COVEY_BAD_CALL(world, "there is no place for the cells and their count");
    const covey_boid_annex *annex = covey_runtime_annex(world->runtime, boid);
    /* A boid takes its navigator's id on trust from mail, and a navigator its path. */
    bool has_navigator =
        annex && covey_kind_of(annex->navigator) == world->flocking->cast.navigators;
    *cells = covey_navigator_corners(world->runtime,
                                     has_navigator ? annex->navigator : COVEY_NOBODY, count);
    if (!covey_are_on_map(world, *cells, *count)) {
        *cells = NULL;
        *count = 0;
    }
    return COVEY_OK;
}
