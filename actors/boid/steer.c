/* Prepares a run of boids for the steering kernels: their own speeds, and their random draws. */
#include "actors/boid/steer.h"

#include "actors/boid/records.h"

/* The `purpose` number that keys the random draws for noise. It is above the boid's own streams and
 * the draws that place it. The counter is the tick, so noise needs no state. */
#define NOISE (COVEY_STREAMS + 1)
/* The `purpose` number of the draws that give a heading to a boid at rest. Each tick has two
 * counters. */
#define FIRST_HEADING (COVEY_STREAMS + 2)

/* The kernels read whole vectors. */
static uint32_t padded(uint32_t count)
{
    return (count + COVEY_MAX_LANES - 1) / COVEY_MAX_LANES * COVEY_MAX_LANES;
}

static float usual_speed(const covey_params *params, const covey_run *run, uint32_t lane)
{
    return params
        ->groups[covey_boid_in(&params->space, run->states, lane)->group % COVEY_MAX_GROUPS]
        .top_speed;
}

/* Fills in the top speed of each boid that has its own or is braking, and -1 for the others.
 * Returns false if there is no such boid. */
static bool find_speeds(covey_context *context, const covey_run *run, const covey_routes *routes,
                        float *speeds)
{
    const covey_boid_annex *annexes = covey_annexes(context);
    if (!annexes && !routes)
        return false;
    bool any = false;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        const covey_boid_annex *annex = annexes ? &annexes[run->to.offsets[lane]] : NULL;
        const bool has_own = annex && (annex->own & COVEY_OWN_SPEED);
        const float limit = routes ? routes->speed_limit[lane] : 0;
        speeds[lane] = limit > 0 ? limit : has_own ? annex->speed : -1;
        any |= speeds[lane] >= 0;
    }
    for (uint32_t lane = run->count; lane < padded(run->count); lane++)
        speeds[lane] = -1;
    return any;
}

/* A boid whose model chooses only a heading would stay at rest if nothing gave it one, so it gets a
 * heading at random. */
static void start_resting_boids(const covey_context *context, const covey_params *params,
                                const covey_run *run, const float *speeds)
{
    const covey_space *space = &params->space;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        const covey_boid *state = covey_boid_in(space, run->states, lane);
        if (state->vx != 0 || state->vy != 0)
            continue;
        covey_boid3 boid = covey_boid_at(state, 0, (uint32_t)space->axes);
        const float speed =
            speeds && speeds[lane] >= 0 ? speeds[lane] : usual_speed(params, run, lane);
        if (boid.vz != 0 || speed == 0 ||
            !covey_model_of(covey_group_of(params, boid.group))->keeps_speed)
            continue;
        double draws[2];
        for (uint64_t i = 0; i < 2; i++)
            draws[i] = covey_random_unit(
                covey_runtime_random(params->setup.runtime, covey_id_at(run->to, lane),
                                     FIRST_HEADING, 2 * covey_tick(context) + i));
        covey_boid_launch(space, &boid, speed, draws[0], draws[1]);
        covey_boid_put(space, run->states, lane, &boid);
    }
}

static void draw_noise(const covey_context *context, const covey_params *params,
                       const covey_run *run, uint32_t draws[2][COVEY_MAX_RUN])
{
    const uint64_t tick = covey_tick(context);
    for (uint32_t lane = 0; lane < padded(run->count); lane++) {
        uint64_t bits = 0;
        if (lane < run->count &&
            covey_group_of(params, covey_boid_in(&params->space, run->states, lane)->group)->noise >
                0)
            bits = covey_runtime_random(params->setup.runtime, covey_id_at(run->to, lane), NOISE,
                                        tick);
        draws[0][lane] = (uint32_t)(bits >> 32);
        draws[1][lane] = (uint32_t)bits;
    }
}

void covey_boid_steer(covey_context *context, const covey_params *params, const covey_run *run,
                      const covey_routes *routes)
{
    float speeds[COVEY_MAX_RUN];
    uint32_t draws[2][COVEY_MAX_RUN];
    covey_steer_batch batch = {.boids = run->states,
                               .answers = run->messages,
                               .count = run->count,
                               .axes = (size_t)params->space.axes,
                               .wide = run->type == &covey_wide_answer_type,
                               .one_group = params->group_count == 1,
                               .steering = params->steering,
                               .biases = params->biases,
                               .routes = routes,
                               .speeds = find_speeds(context, run, routes, speeds) ? speeds : NULL};
    batch.plain = params->is_plain && !params->any_prefers && !batch.wide && !batch.speeds;
    if (params->any_noise) {
        draw_noise(context, params, run, draws);
        batch.draws = (const uint32_t(*)[COVEY_MAX_RUN])draws;
    }
    for (int model = 0; model < COVEY_MODEL_COUNT; model++)
        if (params->has_model[model])
            params->setup.kernel->models[model].steer(&batch);
    if (params->any_keeps_speed && !(params->options.format1 & COVEY_FORMAT1_STAYS_AT_REST))
        start_resting_boids(context, params, run, batch.speeds);
}
