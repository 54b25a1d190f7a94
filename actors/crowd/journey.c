#include "actors/crowd/journey.h"

#include <covey/flood.h>

#include "actors/crowd/crowd.h"
#include "actors/crowd/navigator.h"
#include "actors/crowd/news.h"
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

/* A boid, with the goals that count for it. */
typedef struct traveller {
    covey_boid *boid;
    const covey_group_options *group;
    const double *goals;
    size_t goal_count;
    bool has_own_goal;
    covey_id navigator;
} traveller;

static traveller traveller_of(const covey_flocking *rules, covey_boid *boid,
                              const covey_boid_annex *annex)
{
    const covey_group_options *group = covey_group_of(rules, boid->group);
    covey_id navigator = annex ? annex->navigator : COVEY_NOBODY;
    if (annex && (annex->own & COVEY_OWN_GOAL))
        return (traveller){boid, group, annex->goal, 1, true, navigator};
    return (traveller){boid, group, group->goals, group->goal_count, false, navigator};
}

static traveller traveller_in(const covey_flocking *rules, const covey_run *run,
                              const covey_boid_annex *annexes, uint32_t lane)
{
    return traveller_of(rules, covey_boid_in(&rules->space, run->states, lane),
                        annexes ? &annexes[run->to.offsets[lane]] : NULL);
}

static double squared_offset(const covey_flocking *rules, const covey_boid *boid,
                             const double *goal, double offset[COVEY_MAX_AXES])
{
    covey_boid_position(&rules->space, boid, offset);
    for (int axis = 0; axis < rules->space.axes && axis < COVEY_MAX_AXES; axis++)
        offset[axis] = covey_space_offset(&rules->space, axis, offset[axis], goal[axis]);
    return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
}

static bool has_arrived(const covey_flocking *rules, const covey_ground *ground,
                        const traveller *who)
{
    double reach = who->group->goal_radius;
    for (size_t i = 0; i < who->goal_count; i++) {
        const double *goal = &who->goals[(size_t)rules->space.axes * i];
        double offset[COVEY_MAX_AXES];
        if (squared_offset(rules, who->boid, goal, offset) <= reach * reach &&
            (!ground->map ||
             covey_map_sees(ground->map, covey_ground_cell(ground, who->boid->x, who->boid->y),
                            covey_ground_cell(ground, goal[0], goal[1]), 0)))
            return true;
    }
    return false;
}

void covey_journey_end(covey_context *context, const covey_flocking *rules)
{
    covey_send(context, rules->cast.flock, &covey_forget_type, NULL);
    const covey_boid_annex *annex = covey_peek_annex(context);
    if (annex && annex->navigator)
        covey_send(context, annex->navigator, &covey_stop_type, NULL);
}

/* One that had stayed, until its group was told to leave, is counted only once. But the host hears
 * again, or it would never learn that the boid has gone. */
static void announce_arrival(covey_context *context, const covey_flocking *rules,
                             const covey_boid *boid, bool counted)
{
    covey_boid_news news = {.group = boid->group};
    covey_boid_position(&rules->space, boid, news.position);
    covey_tell_host(context, &covey_arrival_type, news);
    if (counted)
        return;
    covey_send(context, rules->cast.tally, &covey_arrived_type, NULL);
    covey_count_fate(context, rules, boid->group, COVEY_FATE_ARRIVED);
}

void covey_journey_arrive(covey_context *context, const covey_flocking *rules, const covey_run *run)
{
    covey_ground ground = covey_ground_in(context, rules);
    const covey_boid_annex *annexes = covey_annexes(context);
    for (uint32_t lane = 0; lane < run->count; lane++) {
        traveller who = traveller_in(rules, run, annexes, lane);
        bool counted = who.boid->route & COVEY_ROUTE_ARRIVED;
        if (!counted && !has_arrived(rules, &ground, &who))
            continue;
        who.boid->route |= COVEY_ROUTE_ARRIVED;
        covey_select(context, lane);
        bool leaves = who.group->on_arrival == COVEY_LEAVE;
        if (!counted || leaves)
            announce_arrival(context, rules, who.boid, counted);
        if (leaves) {
            covey_journey_end(context, rules);
            covey_stop(context);
        }
    }
}

/* One that has no navigator spawns one, and asks when it learns its id. */
static void ask_navigator(covey_context *context, const covey_flocking *rules,
                          const covey_ground *ground, const traveller *who, uint32_t cell)
{
    covey_lead question = {who->boid->group, cell, .has_goal = who->has_own_goal};
    if (who->has_own_goal)
        question.goal = covey_ground_cell(ground, who->goals[0], who->goals[1]);
    if (who->navigator)
        covey_send(context, who->navigator, &covey_lead_type, &question);
    else
        covey_spawn(context, rules->cast.navigators, NULL);
}

void covey_journey_greet_navigator(covey_context *context, void *state,
                                   const covey_message *message)
{
    const covey_flocking *rules = covey_rules_of(context);
    covey_ground ground = covey_ground_in(context, rules);
    covey_boid_annex *annex = covey_annex(context);
    if (!annex || !ground.map)
        return;
    /* If mail from navigators is delayed, it has spawned another in each tick since. */
    if (annex->navigator) {
        covey_send(context, message->from, &covey_stop_type, NULL);
        return;
    }
    annex->navigator = message->from;
    traveller who = traveller_of(rules, state, annex);
    uint32_t cell;
    if (covey_journey_cell(&ground, who.boid->x, who.boid->y, who.group->clearance, &cell))
        ask_navigator(context, rules, &ground, &who, cell);
}

void covey_journey_ask(covey_context *context, const covey_flocking *rules, const covey_run *run,
                       const uint16_t *lanes, uint32_t count)
{
    covey_ground ground = covey_ground_in(context, rules);
    const covey_boid_annex *annexes = covey_annexes(context);
    uint16_t asking[COVEY_MAX_RUN];
    covey_where questions[COVEY_MAX_RUN];
    uint32_t question_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lane = lanes ? lanes[i] : i, cell;
        traveller who = traveller_in(rules, run, annexes, lane);
        who.boid->route &= COVEY_ROUTE_ARRIVED;
        if (who.goal_count && !ground.map)
            who.boid->route |= COVEY_ROUTE_TO_GOAL;
        if (!who.goal_count || !ground.map ||
            !covey_journey_cell(&ground, who.boid->x, who.boid->y, who.group->clearance, &cell))
            continue;
        if (who.has_own_goal || who.group->navigate == COVEY_BY_PATH) {
            covey_select(context, lane);
            ask_navigator(context, rules, &ground, &who, cell);
        } else {
            asking[question_count] = (uint16_t)lane;
            questions[question_count++] = (covey_where){who.boid->group, cell};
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
    const covey_flocking *rules = covey_rules_of(context);
    const covey_boid_annex *annexes = covey_annexes(context);
    const covey_count *redirected = run->messages;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        traveller who = traveller_in(rules, run, annexes, lane);
        if (who.boid->group == redirected[lane].group && !who.has_own_goal)
            who.boid->route = 0;
    }
}

/* To what the boid is heading for. False if it has no route. */
static bool find_offset(const covey_flocking *rules, const traveller *who,
                        double offset[COVEY_MAX_AXES])
{
    const covey_boid *boid = who->boid;
    if (boid->route & COVEY_ROUTE_TO_CELL) {
        covey_ground ground = {.cell_size = rules->cast.navigation.cell_size};
        offset[0] = covey_ground_centre(&ground, covey_cell_x(boid->route & CELL_BITS)) - boid->x;
        offset[1] = covey_ground_centre(&ground, covey_cell_y(boid->route & CELL_BITS)) - boid->y;
        return true;
    }
    double least = INFINITY;
    for (size_t i = 0; (boid->route & COVEY_ROUTE_TO_GOAL) && i < who->goal_count; i++) {
        double other[COVEY_MAX_AXES];
        double squared =
            squared_offset(rules, boid, &who->goals[(size_t)rules->space.axes * i], other);
        if (squared < least) {
            least = squared;
            memcpy(offset, other, sizeof other);
        }
    }
    return isfinite(least);
}

void covey_journey_routes(covey_context *context, const covey_flocking *rules, const covey_run *run,
                          covey_routes *routes)
{
    const covey_boid_annex *annexes = covey_annexes(context);
    memset(routes, 0, sizeof *routes);
    for (uint32_t lane = 0; lane < run->count; lane++) {
        double offset[COVEY_MAX_AXES] = {0};
        traveller who = traveller_in(rules, run, annexes, lane);
        routes->exists[lane] = find_offset(rules, &who, offset);
        double length = sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
        for (int axis = 0; length > 0 && axis < rules->space.axes; axis++)
            routes->direction[axis][lane] = (float)(offset[axis] / length);
    }
}
