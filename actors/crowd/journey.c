#include "actors/crowd/journey.h"

#include <covey/flood.h>

#include "actors/crowd/crowd.h"
#include "actors/crowd/navigator.h"
#include "actors/map/clearance.h"
#include "actors/map/keeper.h"
#include "actors/records.h"

#include <math.h>

#define CELL_BITS (~(COVEY_ROUTE_TO_CELL | COVEY_ROUTE_TO_GOAL | COVEY_ROUTE_ARRIVED))

static const covey_field redirect_fields[] = {COVEY_FIELD(covey_count, group, COVEY_U32)};
const covey_layout covey_redirect_type = COVEY_LAYOUT("redirect", covey_count, redirect_fields);

covey_ground covey_ground_in(const covey_context *context, const covey_flocking *rules)
{
    return (covey_ground){covey_current_map(context, rules->cast.keeper), &rules->space,
                          rules->cast.navigation.cell_size};
}

bool covey_journey_cell(const covey_ground *ground, double x, double y, uint32_t clearance,
                        uint32_t *cell)
{
    *cell = covey_ground_cell(ground, x, y);
    /* No clear cell on the far side of a wall is this near. */
    return !clearance ||
           covey_map_nearest_clear(ground->map, (int32_t)covey_cell_x(*cell),
                                   (int32_t)covey_cell_y(*cell), clearance, clearance + 1, cell);
}

void covey_journey_move(covey_context *context, const covey_flocking *rules, const covey_run *run)
{
    covey_ground ground = covey_ground_in(context, rules);
    covey_boid *boids = run->states;
    for (uint32_t lane = 0; ground.map && lane < run->count; lane++)
        covey_ground_move(&ground, rules->dt, &boids[lane]);
}

static double squared_offset(const covey_flocking *rules, const covey_boid *boid,
                             const double *goal, double offset[COVEY_MAX_AXES])
{
    covey_boid_position(&rules->space, boid, offset);
    for (int axis = 0; axis < rules->space.axes; axis++)
        offset[axis] = covey_space_offset(&rules->space, axis, offset[axis], goal[axis]);
    return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
}

static bool has_arrived(const covey_flocking *rules, const covey_ground *ground,
                        const covey_boid *boid)
{
    const covey_group_options *group = covey_group_of(rules, boid->group);
    for (size_t i = 0; i < group->goal_count; i++) {
        const double *goal = &group->goals[(size_t)rules->space.axes * i];
        double offset[COVEY_MAX_AXES];
        if (squared_offset(rules, boid, goal, offset) <= group->goal_radius * group->goal_radius &&
            (!ground->map ||
             covey_map_sees(ground->map, covey_ground_cell(ground, boid->x, boid->y),
                            covey_ground_cell(ground, goal[0], goal[1]), 0)))
            return true;
    }
    return false;
}

void covey_journey_end(covey_context *context, const covey_flocking *rules)
{
    covey_send(context, rules->cast.flock, &covey_forget_type, NULL);
    if (rules->cast.navigators)
        covey_send(context, covey_navigator_of(rules, covey_self(context)), &covey_stop_type, NULL);
}

void covey_journey_arrive(covey_context *context, const covey_flocking *rules, const covey_run *run)
{
    covey_ground ground = covey_ground_in(context, rules);
    for (uint32_t lane = 0; lane < run->count; lane++) {
        covey_boid *boid = covey_boid_in(&rules->space, run->states, lane);
        bool counted = boid->route & COVEY_ROUTE_ARRIVED;
        if (!counted && !has_arrived(rules, &ground, boid))
            continue;
        boid->route |= COVEY_ROUTE_ARRIVED;
        covey_select(context, lane);
        if (!counted)
            covey_send(context, rules->cast.tally, &covey_arrived_type, NULL);
        if (covey_group_of(rules, boid->group)->on_arrival == COVEY_LEAVE) {
            covey_journey_end(context, rules);
            covey_stop(context);
        }
    }
}

void covey_journey_ask(covey_context *context, const covey_flocking *rules, const covey_run *run,
                       const uint16_t *lanes, uint32_t count)
{
    covey_ground ground = covey_ground_in(context, rules);
    uint16_t asking[COVEY_MAX_RUN];
    covey_where questions[COVEY_MAX_RUN];
    uint32_t question_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lane = lanes ? lanes[i] : i, cell;
        covey_boid *boid = covey_boid_in(&rules->space, run->states, lane);
        const covey_group_options *group = covey_group_of(rules, boid->group);
        boid->route &= COVEY_ROUTE_ARRIVED;
        if (group->goal_count && !ground.map)
            boid->route |= COVEY_ROUTE_TO_GOAL;
        if (!group->goal_count || !ground.map ||
            !covey_journey_cell(&ground, boid->x, boid->y, group->clearance, &cell))
            continue;
        covey_where question = {boid->group, cell};
        if (group->navigate == COVEY_BY_PATH) {
            covey_select(context, lane);
            covey_send(context, covey_navigator_of(rules, covey_self(context)), &covey_where_type,
                       &question);
        } else {
            asking[question_count] = (uint16_t)lane;
            questions[question_count++] = question;
        }
    }
    void *sent =
        covey_send_run(context, rules->cast.flood, &covey_where_type, asking, question_count);
    if (sent)
        memcpy(sent, questions, question_count * sizeof *questions);
}

void covey_journey_hear_way(covey_context *context, const covey_run *run)
{
    const covey_space *space = &covey_rules_of(context)->space;
    const covey_way *ways = run->messages;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        covey_boid *boid = covey_boid_in(space, run->states, lane);
        boid->route &= COVEY_ROUTE_ARRIVED;
        if (ways[lane].reached)
            boid->route |= ways[lane].distance > 0
                               ? COVEY_ROUTE_TO_CELL | (ways[lane].next & CELL_BITS)
                               : COVEY_ROUTE_TO_GOAL;
    }
}

void covey_journey_redirect(covey_context *context, const covey_run *run)
{
    const covey_space *space = &covey_rules_of(context)->space;
    const covey_count *redirected = run->messages;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        covey_boid *boid = covey_boid_in(space, run->states, lane);
        if (boid->group == redirected[lane].group)
            boid->route = 0;
    }
}

/* To what the boid is heading for. False if it has no route. */
static bool find_offset(const covey_flocking *rules, const covey_boid *boid,
                        double offset[COVEY_MAX_AXES])
{
    if (boid->route & COVEY_ROUTE_TO_CELL) {
        covey_ground ground = {.cell_size = rules->cast.navigation.cell_size};
        offset[0] = covey_ground_centre(&ground, covey_cell_x(boid->route & CELL_BITS)) - boid->x;
        offset[1] = covey_ground_centre(&ground, covey_cell_y(boid->route & CELL_BITS)) - boid->y;
        return true;
    }
    const covey_group_options *group = covey_group_of(rules, boid->group);
    double least = INFINITY;
    for (size_t i = 0; (boid->route & COVEY_ROUTE_TO_GOAL) && i < group->goal_count; i++) {
        double other[COVEY_MAX_AXES];
        double squared =
            squared_offset(rules, boid, &group->goals[(size_t)rules->space.axes * i], other);
        if (squared < least) {
            least = squared;
            memcpy(offset, other, sizeof other);
        }
    }
    return isfinite(least);
}

void covey_journey_routes(const covey_flocking *rules, const covey_run *run, covey_routes *routes)
{
    memset(routes, 0, sizeof *routes);
    for (uint32_t lane = 0; lane < run->count; lane++) {
        double offset[COVEY_MAX_AXES] = {0};
        routes->exists[lane] =
            find_offset(rules, covey_boid_in(&rules->space, run->states, lane), offset);
        double length = sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
        for (int axis = 0; length > 0 && axis < rules->space.axes; axis++)
            routes->direction[axis][lane] = (float)(offset[axis] / length);
    }
}
