/* Adding boids, and the mail by which a host directs one. */
#include "sim/host/boids.h"

#include <math.h>

#include "sim/host/api.h"
#include "sim/io/diagnostics.h"
#include "sim/scenario/validate.h"
#include "sim/world/goals.h"
#include "sim/world/world.h"

/* ---- Checks ---- */

static double speed_limit(const covey_world *world)
{
    return covey_speed_limit(&world->scenario, covey_flocking_options_now(world->flocking)->dt);
}

static covey_status take_velocity(covey_world *world, const double *velocity, covey_boid3 *boid)
{
    float *parts[] = {&boid->vx, &boid->vy, &boid->vz};
    double limit = speed_limit(world);
    for (int axis = 0; axis < world->scenario.space.axes && axis < COVEY_MAX_AXES; axis++) {
        if (!(fabs(velocity[axis]) <= limit))
            return COVEY_BAD_CALL(world, "the velocity is %g in %c; keep it within %g either way",
                                  velocity[axis], "xyz"[axis], limit);
        *parts[axis] = (float)velocity[axis] + 0; /* -0 becomes 0 */
    }
    return COVEY_OK;
}

/* It is settled here as the boid would settle it, so that the host reads back the same. */
static covey_status take_position(covey_world *world, const double *position, covey_boid3 *boid)
{
    const covey_space *space = &world->scenario.space;
    double *parts[] = {&boid->x, &boid->y, &boid->z};
    covey_status status = covey_check_position(world, position, "the position");
    for (int axis = 0; status == COVEY_OK && axis < space->axes && axis < COVEY_MAX_AXES; axis++) {
        *parts[axis] = covey_space_snap(space, position[axis]);
        covey_space_confine(space, axis, parts[axis], &(float){0});
    }
    return status;
}

static covey_status post(covey_world *world, covey_id boid, const covey_layout *type,
                         const void *data)
{
    return covey_world_runtime_status(world, covey_runtime_send(world->runtime, boid, type, data));
}

/* ---- Adding ---- */

static covey_id next_id(const covey_world *world)
{
    covey_id boids = covey_world_boids(world);
    return covey_actor_id(boids, (uint32_t)covey_runtime_spawned(world->runtime, boids));
}

typedef struct addition {
    const covey_boid_options *options;
    covey_id id;
} addition;

static covey_status add(covey_world *world, void *task)
{
    addition *asked = task;
    covey_boid_options options;
    covey_status status = covey_copy_sized_checked(&options, sizeof options, asked->options,
                                                   "covey_boid_options", &world->error);
    covey_boid3 boid = {.group = options.group};
    if (status == COVEY_OK)
        status = covey_check_group(world, options.group);
    if (status == COVEY_OK)
        status = take_position(world, options.position, &boid);
    if (status == COVEY_OK)
        status = take_velocity(world, options.velocity, &boid);
    if (status != COVEY_OK)
        return status;
    asked->id = next_id(world);
    status =
        covey_world_runtime_status(world, covey_flocking_add(world->flocking, (void *)&boid, 1));
    if (status != COVEY_OK || !options.tag)
        return status;
    return post(world, asked->id, &covey_overrides_type, &(covey_overrides){.tag = options.tag});
}

covey_status covey_world_add_boid(covey_world *world, const covey_boid_options *boid, covey_id *id)
{
    addition asked = {.options = boid};
    covey_status status = covey_host_change(world, add, &asked);
    if (id)
        *id = status == COVEY_OK ? asked.id : COVEY_NOBODY;
    return status;
}

typedef struct scattering {
    uint32_t group;
    const double *corner, *size;
    size_t count;
    covey_id first;
} scattering;

static covey_status take_area(covey_world *world, const scattering *asked, double *area)
{
    const covey_scenario *scenario = &world->scenario;
    if (!asked->corner != !asked->size)
        return COVEY_BAD_CALL(world, "an area needs both a corner and a size; for the whole world, "
                                     "give neither");
    for (int axis = 0, axes = scenario->space.axes; axis < axes; axis++) {
        double from = area[axis] = asked->corner ? asked->corner[axis] : 0;
        double size = area[axes + axis] = asked->size ? asked->size[axis] : scenario->size[axis];
        if (size < 0 || !covey_may_start_at(scenario, axis, from) ||
            !covey_may_start_at(scenario, axis, from + size))
            return COVEY_BAD_CALL(
                world, "the area runs from %.12g to %.12g in %c, but the world runs %s", from,
                from + size, "xyz"[axis], covey_start_range(scenario, axis).text);
    }
    return COVEY_OK;
}

static covey_status scatter(covey_world *world, void *task)
{
    scattering *asked = task;
    double area[2 * COVEY_MAX_AXES] = {0};
    covey_status status = covey_check_group(world, asked->group);
    if (status == COVEY_OK)
        status = take_area(world, asked, area);
    if (status != COVEY_OK)
        return status;
    if (asked->count > COVEY_MAX_BOIDS)
        return COVEY_BAD_CALL(world, "%zu boids are too many; the limit is %d", asked->count,
                              COVEY_MAX_BOIDS);
    asked->first = next_id(world);
    return covey_scatter_group(world, asked->group, area, asked->count);
}

covey_status covey_world_scatter_boids(covey_world *world, uint32_t group, const double *corner,
                                       const double *size, size_t count, covey_id *first)
{
    scattering asked = {group, corner, size, .count = count};
    covey_status status = covey_host_change(world, scatter, &asked);
    if (first)
        *first = status == COVEY_OK ? asked.first : COVEY_NOBODY;
    return status;
}

/* ---- One boid ---- */

typedef struct direction {
    covey_id id;
    covey_status (*give)(covey_world *world, const struct direction *asked,
                         covey_pending_boid *boid);
    const double *position, *velocity;
    double speed;
    uint64_t tag;
} direction;

static covey_status direct(covey_world *world, void *task)
{
    const direction *asked = task;
    covey_pending_boid boid;
    covey_status status = covey_find_pending_boid(world, asked->id, &boid);
    return status == COVEY_OK ? asked->give(world, asked, &boid) : status;
}

static covey_status give_leave(covey_world *world, const direction *asked, covey_pending_boid *boid)
{
    (void)boid;
    return post(world, asked->id, &covey_stop_type, NULL);
}

static covey_status give_place(covey_world *world, const direction *asked, covey_pending_boid *boid)
{
    covey_boid3 *moved = &boid->boid;
    covey_status status = asked->position ? take_position(world, asked->position, moved) : COVEY_OK;
    if (status == COVEY_OK && asked->velocity)
        status = take_velocity(world, asked->velocity, moved);
    if (status != COVEY_OK)
        return status;
    return post(world, asked->id,
                covey_world_dimensions(world) == 3 ? &covey_place3_type : &covey_place_type,
                &(covey_place3){moved->x, moved->y, moved->vx, moved->vy, moved->z, moved->vz});
}

static covey_status give_tag(covey_world *world, const direction *asked, covey_pending_boid *boid)
{
    boid->orders.tag = asked->tag;
    return post(world, asked->id, &covey_overrides_type, &boid->orders);
}

static covey_status give_goal(covey_world *world, const direction *asked, covey_pending_boid *boid)
{
    covey_boid3 goal = {0};
    if (asked->position && take_position(world, asked->position, &goal) != COVEY_OK)
        return covey_check_position(world, asked->position, "the goal");
    covey_overrides *orders = &boid->orders;
    memcpy(orders->goal, (const double[]){goal.x, goal.y, goal.z}, sizeof orders->goal);
    covey_status status =
        asked->position ? covey_move_own_goal(world, boid, orders->goal) : COVEY_OK;
    if (status != COVEY_OK)
        return status;
    orders->own = asked->position ? orders->own | COVEY_OWN_GOAL : orders->own & ~COVEY_OWN_GOAL;
    return post(world, asked->id, &covey_overrides_type, orders);
}

static covey_status give_speed(covey_world *world, const direction *asked, covey_pending_boid *boid)
{
    bool is_own = asked->speed != COVEY_GROUP_SPEED;
    double limit = speed_limit(world);
    if (is_own && !(asked->speed >= 0 && asked->speed <= limit))
        return COVEY_BAD_CALL(world, "a speed must be from 0 to %g, or COVEY_GROUP_SPEED, not %g",
                              limit, asked->speed);
    covey_overrides *orders = &boid->orders;
    orders->speed = is_own ? (float)asked->speed + 0 : 0;
    orders->own = is_own ? orders->own | COVEY_OWN_SPEED : orders->own & ~COVEY_OWN_SPEED;
    return post(world, asked->id, &covey_overrides_type, orders);
}

covey_status covey_world_remove_boid(covey_world *world, covey_id boid)
{
    return covey_host_change(world, direct, &(direction){boid, .give = give_leave});
}

covey_status covey_world_move_boid(covey_world *world, covey_id boid, const double *position,
                                   const double *velocity)
{
    return covey_host_change(world, direct,
                             &(direction){boid, give_place, position, .velocity = velocity});
}

covey_status covey_world_set_boid_tag(covey_world *world, covey_id boid, uint64_t tag)
{
    return covey_host_change(world, direct, &(direction){boid, give_tag, .tag = tag});
}

covey_status covey_world_set_boid_goal(covey_world *world, covey_id boid, const double *goal)
{
    return covey_host_change(world, direct, &(direction){boid, give_goal, .position = goal});
}

covey_status covey_world_set_boid_speed(covey_world *world, covey_id boid, double speed)
{
    return covey_host_change(world, direct, &(direction){boid, give_speed, .speed = speed});
}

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
        covey_suggestion_add(&suggestion, world->scenario.groups[i].name);
    }
    return COVEY_BAD_CALL(world, "there is no group %s; %s", covey_quote(name).text,
                          world->scenario.group_count ? covey_suggestion_text(&suggestion).text
                                                      : "the world has none");
}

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
        arrays->tags[index] = pending_boid->orders.tag;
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
    covey_boid_arrays own;
    status = covey_copy_sized_checked(&own, sizeof own, arrays, "covey_boid_arrays", &world->error);
    uint32_t dimensions = covey_world_dimensions(world);
    covey_boid_iterator walk = {.after = after};
    covey_pending_boid pending_boid;
    size_t filled = 0;
    while (status == COVEY_OK && filled < own.capacity &&
           covey_next_pending_boid(world, &walk, &pending_boid))
        covey_boid_arrays_put(&own, filled++, dimensions, &pending_boid);
    *count = filled;
    return status;
}

covey_status covey_world_read_boid(covey_world *world, covey_id boid, covey_boid_info *info)
{
    covey_pending_boid found;
    covey_status status = covey_host_cache_update(world);
    if (status == COVEY_OK)
        status = covey_find_pending_boid(world, boid, &found);
    if (status != COVEY_OK)
        return status;
    const covey_overrides *orders = &found.orders;
    covey_boid_info own = {.tag = orders->tag,
                           .position = {found.boid.x, found.boid.y, found.boid.z},
                           .velocity = {found.boid.vx, found.boid.vy, found.boid.vz},
                           .goal = {orders->goal[0], orders->goal[1], orders->goal[2]},
                           .speed = orders->speed,
                           .group = found.boid.group,
                           .has_goal = orders->own & COVEY_OWN_GOAL,
                           .has_speed = orders->own & COVEY_OWN_SPEED,
                           .has_arrived = found.boid.route & COVEY_ROUTE_ARRIVED};
    return covey_copy_to_host(world, info, &own, sizeof own, "covey_boid_info");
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
    return covey_copy_to_host(world, info, &own, sizeof own, "covey_world_info");
}
