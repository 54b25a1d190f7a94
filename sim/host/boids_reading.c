#include "sim/host/boids_reading.h"

#include "sim/host/api.h"
#include "sim/world/world_options.h"
#include "sim/io/diagnostics_suggestion.h"

covey_status covey_world_find_group(covey_world *world, const char *name, uint32_t *group)
{
    if (!world)
        return COVEY_ERROR_ARGUMENT;
    if (!name || !group)
        return COVEY_BAD_CALL(world, "finding a group needs its name, and a place for its number");
    covey_suggestion suggestion = {.word = name};
    for (uint32_t i = 0; i < world->scenario.group_count; i++) {
        if (strcmp(world->scenario.groups[i].name, name) == 0) {
            *group = i;
            return COVEY_OK;
        }
        covey_suggestion_offer(&suggestion, world->scenario.groups[i].name);
    }
    return COVEY_BAD_CALL(world, "there is no group %s; %s", covey_quote(name).text,
                          world->scenario.group_count ? covey_suggestion_phrase(&suggestion).text
                                                      : "the world has none");
}

covey_status covey_world_count_boids(covey_world *world, size_t *count)
{
    covey_status status = covey_desk_catch_up(world);
    if (status != COVEY_OK)
        return status;
    if (!count)
        return COVEY_BAD_CALL(world, "there is no place for the count");
    *count = (size_t)covey_runtime_population(world->runtime, covey_world_boids(world)) -
             world->desk.pending.boids_gone;
    return COVEY_OK;
}

void covey_arrays_put(const covey_boid_arrays *arrays, size_t index, uint32_t dimensions,
                      const covey_prospect *prospect)
{
    const covey_boid3 *boid = &prospect->boid;
    const double position[] = {boid->x, boid->y, boid->z};
    const float velocity[] = {boid->vx, boid->vy, boid->vz};
    if (arrays->ids)
        arrays->ids[index] = prospect->id;
    if (arrays->groups)
        arrays->groups[index] = boid->group;
    if (arrays->tags)
        arrays->tags[index] = prospect->orders.tag;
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
    covey_status status = covey_desk_catch_up(world);
    if (status != COVEY_OK)
        return status;
    if (!count)
        return COVEY_BAD_CALL(world, "there is no place for the count");
    *count = 0;
    covey_boid_arrays own;
    status = covey_adopt(&own, sizeof own, arrays, "covey_boid_arrays", &world->error);
    uint32_t dimensions = covey_world_dimensions(world);
    covey_boid_walk walk = {.after = after};
    covey_prospect prospect;
    size_t filled = 0;
    while (status == COVEY_OK && filled < own.capacity &&
           covey_next_prospect(world, &walk, &prospect))
        covey_arrays_put(&own, filled++, dimensions, &prospect);
    *count = filled;
    return status;
}

covey_status covey_world_read_boid(covey_world *world, covey_id boid, covey_boid_info *info)
{
    covey_prospect found;
    covey_status status = covey_desk_catch_up(world);
    if (status == COVEY_OK)
        status = covey_call_boid(world, boid, &found);
    if (status != COVEY_OK)
        return status;
    const covey_orders *orders = &found.orders;
    covey_boid_info own = {.tag = orders->tag,
                           .position = {found.boid.x, found.boid.y, found.boid.z},
                           .velocity = {found.boid.vx, found.boid.vy, found.boid.vz},
                           .goal = {orders->goal[0], orders->goal[1], orders->goal[2]},
                           .speed = orders->speed,
                           .group = found.boid.group,
                           .has_goal = orders->own & COVEY_OWN_GOAL,
                           .has_speed = orders->own & COVEY_OWN_SPEED,
                           .has_arrived = found.boid.route & COVEY_ROUTE_ARRIVED};
    return covey_call_give(world, info, &own, sizeof own, "covey_boid_info");
}

covey_status covey_world_describe(covey_world *world, covey_world_info *info)
{
    if (!world)
        return COVEY_ERROR_ARGUMENT;
    static const char *const edges[] = {
        [COVEY_WRAP] = "wrap", [COVEY_BOUNCE] = "bounce", [COVEY_OPEN] = "open"};
    const covey_space *space = &world->scenario.space;
    const covey_map *map = covey_flocking_map(world->flocking);
    covey_world_info own = {.size = {space->size[0], space->size[1], space->size[2]},
                            .edges = map ? "walls" : edges[space->edges],
                            .dt = covey_flocking_options_now(world->flocking)->dt,
                            .cell_size = world->scenario.cell_size,
                            .map_version = map ? map->version : 0,
                            .map_width = map ? map->width : 0,
                            .map_height = map ? map->height : 0,
                            .dimensions = covey_world_dimensions(world),
                            .group_count = world->scenario.group_count};
    return covey_call_give(world, info, &own, sizeof own, "covey_world_info");
}
