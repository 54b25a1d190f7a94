/* The calls of <covey/boids.h> that read boids. They show each boid as it will be once it has had
 * the host's changes; see sim/world/pending.h. */
#include "sim/host/read_boids.h"

#include "actors/path/navigator.h"
#include "sim/host/api.h"
#include "sim/world/validate.h"

covey_status covey_world_count_boids(covey_world *world, size_t *count)
{
    covey_status status = covey_host_cache_update(world);
    if (status != COVEY_OK)
        return status;
    if (!count)
        return COVEY_BAD_CALL(world, "there is no place for the count");
    *count = (size_t)covey_runtime_population(world->runtime, covey_world_boids(world)) -
             world->cache.pending.boids_gone;
    return COVEY_OK;
}

void covey_boid_arrays_put(const covey_boid_arrays *arrays, size_t index, uint32_t dimensions,
                           const covey_pending_boid *pending_boid)
{
    const covey_boid3 *boid = &pending_boid->boid;
    const double position[] = {boid->x, boid->y, boid->z};
    const float velocity[] = {boid->vx, boid->vy, boid->vz};
    if (arrays->ids)
        arrays->ids[index] = pending_boid->id;
    if (arrays->groups)
        arrays->groups[index] = boid->group;
    if (arrays->tags)
        arrays->tags[index] = pending_boid->overrides.tag;
    for (uint32_t axis = 0; axis < dimensions && axis < COVEY_MAX_AXES; axis++) {
        if (arrays->positions)
            arrays->positions[index * dimensions + axis] = position[axis];
        if (arrays->velocities)
            arrays->velocities[index * dimensions + axis] = velocity[axis];
    }
}

covey_status covey_world_read_boids(covey_world *world, covey_id after,
                                    const covey_boid_arrays *arrays, size_t *count)
{
    covey_status status = covey_host_cache_update(world);
    if (status != COVEY_OK)
        return status;
    if (!count)
        return COVEY_BAD_CALL(world, "there is no place for the count");
    *count = 0;
    covey_boid_arrays copy;
    status =
        covey_copy_sized_checked(&copy, sizeof copy, arrays, "covey_boid_arrays", &world->error);
    uint32_t dimensions = covey_world_dimensions(world);
    covey_boid_iterator iterator = {.after = after};
    covey_pending_boid pending_boid;
    size_t filled = 0;
    while (status == COVEY_OK && filled < copy.capacity &&
           covey_next_pending_boid(world, &iterator, &pending_boid))
        covey_boid_arrays_put(&copy, filled++, dimensions, &pending_boid);
    *count = filled;
    return status;
}

static covey_status find_boid(covey_world *world, covey_id id, covey_pending_boid *found)
{
    covey_status status = covey_host_cache_update(world);
    return status == COVEY_OK ? covey_find_pending_boid(world, id, found) : status;
}

covey_status covey_world_read_boid(covey_world *world, covey_id boid, covey_boid_info *info)
{
    covey_pending_boid found;
    covey_status status = find_boid(world, boid, &found);
    if (status != COVEY_OK)
        return status;
    const covey_overrides *overrides = &found.overrides;
    covey_boid_info copy = {.tag = overrides->tag,
                            .position = {found.boid.x, found.boid.y, found.boid.z},
                            .velocity = {found.boid.vx, found.boid.vy, found.boid.vz},
                            .goal = {overrides->goal[0], overrides->goal[1], overrides->goal[2]},
                            .speed = overrides->speed,
                            .group = found.boid.group,
                            .has_goal = overrides->own & COVEY_OWN_GOAL,
                            .has_speed = overrides->own & COVEY_OWN_SPEED,
                            .has_arrived = found.boid.route & COVEY_ROUTE_ARRIVED};
    return covey_copy_to_host(world, info, &copy, sizeof copy, "covey_boid_info");
}

covey_status covey_world_boid_path(covey_world *world, covey_id boid, const uint32_t **cells,
                                   size_t *count)
{
    covey_pending_boid found;
    covey_status status = find_boid(world, boid, &found);
    if (status != COVEY_OK)
        return status;
    if (!cells || !count)
        return COVEY_BAD_CALL(world, "there is no place for the cells and their count");
    const covey_boid_annex *annex = covey_runtime_annex(world->runtime, boid);
    /* A boid's navigator and its path both come from messages, so neither can be trusted. */
    bool has_navigator =
        annex && covey_kind_of(annex->navigator) == world->flocking->setup.navigators;
    *cells = covey_navigator_corners(world->runtime,
                                     has_navigator ? annex->navigator : COVEY_NOBODY, count);
    if (!covey_cells_are_on_map(world, *cells, *count)) {
        *cells = NULL;
        *count = 0;
    }
    return COVEY_OK;
}
