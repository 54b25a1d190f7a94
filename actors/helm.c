#include "actors/helm.h"

#include "actors/records.h"

/* The purpose of the draws behind noise. It lies above the boid's own streams and the draws that
 * place it. The counter is the tick, so noise needs no state. */
#define NOISE (COVEY_STREAMS + 1)

/* The kernels read whole vectors. */
static uint32_t padded(uint32_t count)
{
    return (count + COVEY_MAX_LANES - 1) / COVEY_MAX_LANES * COVEY_MAX_LANES;
}

/* False if no boid has a speed of its own. */
static bool find_speeds(covey_context *context, const covey_run *run, float *speeds)
{
    const covey_boid_annex *annexes = covey_annexes(context);
    bool any = false;
    for (uint32_t lane = 0; annexes && lane < padded(run->count); lane++) {
        const covey_boid_annex *annex = lane < run->count ? &annexes[run->to.offsets[lane]] : NULL;
        bool has_one = annex && (annex->own & COVEY_OWN_SPEED);
        speeds[lane] = has_one ? annex->speed : -1;
        any |= has_one;
    }
    return any;
}

static void draw_noise(const covey_context *context, const covey_flocking *rules,
                       const covey_run *run, uint32_t draws[2][COVEY_MAX_RUN])
{
    const uint64_t tick = covey_tick(context);
    for (uint32_t lane = 0; lane < padded(run->count); lane++) {
        uint64_t bits = 0;
        if (lane < run->count &&
            covey_group_of(rules, covey_boid_in(&rules->space, run->states, lane)->group)->noise >
                0)
            bits =
                covey_runtime_random(rules->cast.runtime, covey_id_at(run->to, lane), NOISE, tick);
        draws[0][lane] = (uint32_t)(bits >> 32);
        draws[1][lane] = (uint32_t)bits;
    }
}

void covey_helm_steer(covey_context *context, const covey_flocking *rules, const covey_run *run,
                      const covey_routes *routes)
{
    float speeds[COVEY_MAX_RUN];
    uint32_t draws[2][COVEY_MAX_RUN];
    covey_helm helm = {.boids = run->states,
                       .answers = run->messages,
                       .count = run->count,
                       .axes = (size_t)rules->space.axes,
                       .wide = run->type == &covey_wide_answer_type,
                       .one_group = rules->group_count == 1,
                       .steering = rules->steering,
                       .leanings = rules->leanings,
                       .routes = routes,
                       .speeds = find_speeds(context, run, speeds) ? speeds : NULL};
    helm.plain = rules->is_plain && !rules->any_prefers && !helm.wide && !helm.speeds;
    if (rules->any_noise) {
        draw_noise(context, rules, run, draws);
        helm.draws = (const uint32_t(*)[COVEY_MAX_RUN])draws;
    }
    for (int model = 0; model < COVEY_MODEL_COUNT; model++)
        if (rules->has_model[model])
            rules->cast.kernel->models[model].steer(&helm);
}
