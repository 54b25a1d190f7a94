/* A boid moves on one timer, and on another asks the flock what it can see. It steers when the
 * answer comes, and reports when it is polled. It never waits for anything. */
#include "actors/boid.h"

#include "actors/crowd/journey.h"
#include "actors/crowd/orders.h"

#include <math.h>

static const covey_field boid_fields[] = {
    COVEY_FIELD(covey_boid, x, COVEY_F64),     COVEY_FIELD(covey_boid, y, COVEY_F64),
    COVEY_FIELD(covey_boid, vx, COVEY_F32),    COVEY_FIELD(covey_boid, vy, COVEY_F32),
    COVEY_FIELD(covey_boid, group, COVEY_U32), COVEY_FIELD(covey_boid, route, COVEY_U32),
};
static const covey_field place_fields[] = {
    COVEY_FIELD(covey_place, x, COVEY_F64),
    COVEY_FIELD(covey_place, y, COVEY_F64),
    COVEY_FIELD(covey_place, vx, COVEY_F32),
    COVEY_FIELD(covey_place, vy, COVEY_F32),
};

static const covey_layout boid_state = COVEY_LAYOUT("boid", covey_boid, boid_fields);
static const covey_layout move_timer = COVEY_SIGNAL("move");
static const covey_layout think_timer = COVEY_SIGNAL("think");
const covey_layout covey_poll_type = COVEY_SIGNAL("poll");
const covey_layout covey_place_type = COVEY_LAYOUT("place", covey_place, place_fields);

bool covey_boid_settle(const covey_space *space, covey_boid *boid)
{
    boid->x = covey_space_snap(space, boid->x);
    boid->y = covey_space_snap(space, boid->y);
    return covey_space_confine(space, 0, &boid->x, &boid->vx) &&
           covey_space_confine(space, 1, &boid->y, &boid->vy);
}

static void settle_or_fail(covey_context *context, covey_boid *boid)
{
    const covey_flocking *rules = covey_rules_of(context);
    if (covey_boid_settle(&rules->space, boid))
        return;
    if (isfinite(boid->x) && isfinite(boid->y))
        covey_fail(context,
                   "it is beyond the %.0f units that this open world spans; a larger world.size "
                   "spans more",
                   rules->space.high[0]);
    else
        covey_fail(context, "its position is not a finite number");
}

static void fly(covey_context *context, const covey_flocking *rules, const covey_run *run)
{
    const covey_space space = rules->space;
    const double dt = rules->dt;
    covey_boid *boids = run->states;
    for (uint32_t lane = 0, count = run->count; lane < count; lane++) {
        covey_boid *boid = &boids[lane];
        covey_fetch_beyond(boid, COVEY_STREAM_AHEAD);
        boid->x += covey_space_snap(&space, (double)boid->vx * dt);
        boid->y += covey_space_snap(&space, (double)boid->vy * dt);
        if (!covey_space_holds(&space, 0, boid->x) || !covey_space_holds(&space, 1, boid->y)) {
            covey_select(context, lane);
            settle_or_fail(context, boid);
        }
    }
}

static void move(covey_context *context, const covey_run *run)
{
    const covey_flocking *rules = covey_rules_of(context);
    covey_count_crossings(context, rules, run, rules->cast.keeper ? covey_journey_move : fly);
    if (covey_journey_matters(context, rules))
        covey_journey_arrive(context, rules, run);
}

/* Describes some lanes' boids, or the first `count` for NULL. */
static void describe(covey_context *context, const covey_run *run, const uint16_t *lanes,
                     uint32_t count, covey_sighting *sightings)
{
    const covey_boid *boids = run->states;
    uint32_t tick = (uint32_t)covey_tick(context);
    for (uint32_t i = 0; sightings && i < count; i++) {
        const covey_boid *boid = &boids[lanes ? lanes[i] : i];
        covey_fetch_beyond(boid, COVEY_STREAM_AHEAD);
        covey_fetch_beyond(&sightings[i], COVEY_STREAM_AHEAD);
        sightings[i] = (covey_sighting){boid->x, boid->y, boid->vx, boid->vy, boid->group, tick};
    }
}

static void report(covey_context *context, const covey_run *run)
{
    describe(context, run, NULL, run->count, covey_reply_run(context, run, &covey_report_type));
}

/* Boid i thinks at tick t when its group's think_every divides t + i. */
static uint32_t find_thinkers(covey_context *context, const covey_run *run, uint16_t *lanes)
{
    const covey_flocking *rules = covey_rules_of(context);
    const covey_boid *boids = run->states;
    uint64_t tick = covey_tick(context);
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        uint32_t every = rules->groups[boids[lane].group % COVEY_MAX_GROUPS].think_every;
        lanes[count] = (uint16_t)lane;
        count += (tick + covey_number_of(covey_id_at(run->to, lane))) % every == 0;
    }
    return count;
}

static void think(covey_context *context, const covey_run *run)
{
    const covey_flocking *rules = covey_rules_of(context);
    uint16_t thinkers[COVEY_MAX_RUN];
    const uint16_t *lanes = rules->all_think_always ? NULL : thinkers;
    uint32_t count = lanes ? find_thinkers(context, run, thinkers) : run->count;
    describe(context, run, lanes, count,
             covey_send_run(context, rules->cast.flock, &covey_ask_type, lanes, count));
    if (covey_journey_matters(context, rules))
        covey_journey_ask(context, rules, run, lanes, count);
}

static void steer(covey_context *context, const covey_run *run)
{
    const covey_flocking *rules = covey_rules_of(context);
    covey_routes routes;
    bool travels = covey_journey_matters(context, rules);
    if (travels)
        covey_journey_routes(context, rules, run, &routes);
    rules->cast.kernel->steer(run->states, run->messages, run->count, rules->steering,
                              rules->group_count == 1, travels ? &routes : NULL);
}

static void take_place(covey_context *context, void *state, const covey_message *message)
{
    covey_boid *boid = state;
    const covey_place *place = message->data;
    *boid = (covey_boid){place->x, place->y, place->vx, place->vy, boid->group, boid->route};
    settle_or_fail(context, boid);
}

static void say_goodbye(covey_context *context, void *state, const covey_message *message)
{
    (void)state, (void)message;
    covey_journey_end(context, covey_rules_of(context));
}

static const covey_handler handlers[] = {
    {&move_timer, .run = move},
    {&covey_poll_type, .run = report},
    {&think_timer, .run = think},
    {&covey_way_type, .run = covey_journey_hear_way},
    {&covey_answer_type, .run = steer},
    {&covey_redirect_type, .run = covey_journey_redirect},
    {&covey_place_type, .one = take_place},
    {&covey_orders_type, .one = covey_orders_take},
    {&covey_spawned_type, .one = covey_journey_greet_navigator},
    {&covey_stop_type, .one = say_goodbye},
};

static const covey_behaviour behaviour = {
    .struct_size = sizeof behaviour,
    .name = "boid",
    .state = &boid_state,
    .handlers = handlers,
    .handler_count = COVEY_COUNT(handlers),
    .cost = 4,
    .annex = &covey_boid_annex_layout,
};

covey_status covey_boid_register(covey_flocking *rules)
{
    covey_status status =
        covey_runtime_register(rules->cast.runtime, &behaviour, rules, &rules->cast.boids);
    const covey_timer timers[] = {{rules->cast.boids, &move_timer, COVEY_PHASE_MOVE, .every = 1},
                                  {rules->cast.boids, &think_timer, COVEY_PHASE_ASK, .every = 1}};
    for (size_t i = 0; status == COVEY_OK && i < COVEY_COUNT(timers); i++)
        status = covey_runtime_set_timer(rules->cast.runtime, timers[i]);
    return status;
}
