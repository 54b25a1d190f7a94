/* A boid moves on one timer, and on another asks the flock what it can see. It steers when the
 * answer comes, and reports when it is polled. It never waits for anything. */
#include "actors/boid/boid.h"

#include "actors/boid/course.h"
#include "actors/boid/latency.h"
#include "actors/boid/move.h"
#include "actors/boid/navigate.h"
#include "actors/boid/overrides.h"
#include "actors/boid/predation.h"
#include "actors/boid/records.h"
#include "actors/boid/steer.h"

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

static void move(covey_context *context, const covey_run *run)
{
    const covey_params *params = covey_params_of(context);
    covey_count_crossings(context, params, run,
                          params->setup.keeper ? covey_navigate_move : covey_boid_move);
    if (covey_navigate_has_goals(context, params))
        covey_navigate_arrive(context, params, run);
}

static void report(covey_context *context, const covey_run *run)
{
    const covey_params *first = covey_settings(context);
    const covey_layout *type = first->space.axes == 3 ? &covey_report3_type : &covey_report_type;
    covey_boid_describe(context, run, NULL, run->count, covey_reply_run(context, run, type));
}

/* Boid i thinks at tick t when its group's think_every divides t + i. */
static uint32_t find_thinkers(covey_context *context, const covey_run *run, uint16_t *lanes)
{
    const covey_params *params = covey_params_of(context);
    uint64_t tick = covey_tick(context);
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        const covey_boid *boid = covey_boid_in(&params->space, run->states, lane);
        uint32_t every = params->groups[boid->group % COVEY_MAX_GROUPS].think_every;
        lanes[count] = (uint16_t)lane;
        count += (tick + covey_number_of(covey_id_at(run->to, lane))) % every == 0;
    }
    return count;
}

static void think(covey_context *context, const covey_run *run)
{
    const covey_params *params = covey_params_of(context);
    uint16_t thinkers[COVEY_MAX_RUN];
    const uint16_t *lanes = params->all_think_always ? NULL : thinkers;
    uint32_t count = lanes ? find_thinkers(context, run, thinkers) : run->count;
    const covey_layout *type = params->space.axes == 3 ? &covey_ask3_type : &covey_ask_type;
    covey_boid_describe(context, run, lanes, count,
                        covey_send_run(context, params->setup.flock, type, lanes, count));
    if (covey_navigate_has_goals(context, params))
        covey_navigate_ask(context, params, run, lanes, count);
}

static void steer(covey_context *context, const covey_run *run)
{
    const covey_params *params = covey_params_of(context);
    covey_routes routes;
    bool travels = covey_navigate_has_goals(context, params);
    if (travels)
        covey_set_courses(context, params, run, &routes);
    covey_boid_steer(context, params, run, travels ? &routes : NULL);
    if (params->any_catches && run->type == &covey_wide_answer_type)
        covey_boid_send_catches(context, params, run);
}

static void steer_by_hearsay(covey_context *context, const covey_run *run)
{
    covey_boid_steer_by_kept(context, run, steer);
}

static void say_goodbye(covey_context *context, void *state, const covey_message *message)
{
    (void)state, (void)message;
    covey_boid_end(context, covey_params_of(context));
}

/* A 2-D world has all but the last, and a 3-D world all but the first. */
static const covey_handler handlers[] = {
    {&covey_place_type, .one = covey_boid_on_place},
    {&move_timer, .run = move},
    {&covey_poll_type, .run = report},
    {&think_timer, .run = think},
    {&covey_way_type, .run = covey_navigate_on_way},
    {&covey_answer_type, .run = steer},
    {&covey_wide_answer_type, .run = steer},
    {&covey_late_answer_type, .run = covey_boid_keep_answers},
    {&covey_steer_timer, .run = steer_by_hearsay},
    {&covey_redirect_type, .run = covey_navigate_on_redirect},
    {&covey_catch_type, .one = covey_boid_on_catch},
    {&covey_fed_type, .one = covey_boid_on_fed},
    {&covey_overrides_type, .one = covey_boid_on_overrides},
    {&covey_spawned_type, .one = covey_navigate_on_spawned},
    {&covey_stop_type, .one = say_goodbye},
    {&covey_place3_type, .one = covey_boid_on_place},
};

static const covey_behaviour flat_behaviour = {
    .struct_size = sizeof flat_behaviour,
    .name = "boid",
    .state = &boid_state,
    .handlers = handlers,
    .handler_count = COVEY_COUNT(handlers) - 1,
    .cost = 4,
    .annex = &covey_boid_annex_layout,
};

covey_status covey_boid_register(covey_params *params)
{
    covey_behaviour behaviour = flat_behaviour;
    if (params->space.axes == 3) {
        behaviour.state = &covey_boid3_layout;
        behaviour.handlers++;
    }
    covey_status status =
        covey_runtime_register(params->setup.runtime, &behaviour, params, &params->setup.boids);
    const covey_timer timers[] = {{params->setup.boids, &move_timer, COVEY_PHASE_MOVE, .every = 1},
                                  {params->setup.boids, &think_timer, COVEY_PHASE_ASK, .every = 1}};
    for (size_t i = 0; status == COVEY_OK && i < COVEY_COUNT(timers); i++)
        status = covey_runtime_set_timer(params->setup.runtime, timers[i]);
    return status;
}
