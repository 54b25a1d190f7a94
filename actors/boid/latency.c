#include "actors/boid/latency.h"

#include "actors/boid/records.h"
#include "actors/params.h"

#define LANES_AHEAD 8

const covey_layout covey_steer_timer = COVEY_SIGNAL("steer");

/* ---- The conditions ---- */

enum {
    REPORTS,
    ASKS,
    ANSWERS,
    LEGS
};

/* A boid's farewell is instant, so whatever it sent before that must not come after. */
static covey_network leg_of(const covey_params *flocking, int leg)
{
    const covey_setup *setup = &flocking->setup;
    if (leg == ANSWERS)
        return (covey_network){sizeof(covey_network), setup->flock, setup->boids,
                               .type = &covey_late_answer_type};
    const covey_record_types *types = covey_record_types_of(&flocking->space);
    return (covey_network){sizeof(covey_network), setup->boids, setup->flock,
                           leg == REPORTS ? types->report : types->ask,
                           .flags = COVEY_NETWORK_LIVING_SENDERS};
}

/* The runtime's list of conditions is the only record that the boids are networked, so snapshots
 * and journals carry it with no further state. A host may also set conditions between the boids and
 * the flock by itself, without the steering timer. COVEY_NETWORK_LIVING_SENDERS, which
 * covey_latency_set_conditions always sets on reports, tells the two cases apart. */
bool covey_latency_conditions(const covey_params *flocking, covey_network *conditions)
{
    *conditions = leg_of(flocking, REPORTS);
    return covey_runtime_network(flocking->setup.runtime, conditions) &&
           (conditions->flags & COVEY_NETWORK_LIVING_SENDERS);
}

bool covey_latency_is_on(const covey_params *flocking)
{
    covey_network conditions;
    return covey_latency_conditions(flocking, &conditions);
}

covey_status covey_latency_set_conditions(const covey_params *flocking,
                                          const covey_network *conditions)
{
    const covey_setup *setup = &flocking->setup;
    covey_status status =
        covey_runtime_set_timer(setup->runtime, (covey_timer){setup->boids, &covey_steer_timer,
                                                              COVEY_PHASE_STEER, .every = 1});
    for (int leg = 0; status == COVEY_OK && leg < LEGS; leg++) {
        covey_network network = leg_of(flocking, leg);
        network.latency = conditions->latency;
        network.jitter = conditions->jitter;
        network.loss = conditions->loss;
        status = covey_runtime_set_network(setup->runtime, &network);
    }
    return status;
}

covey_status covey_latency_partition(const covey_params *flocking, covey_partition partition)
{
    covey_status status = covey_latency_is_on(flocking)
                              ? COVEY_OK
                              : covey_latency_set_conditions(flocking, &(covey_network){0});
    for (int leg = 0; status == COVEY_OK && leg < LEGS; leg++) {
        partition.type = leg_of(flocking, leg).type;
        status = covey_runtime_partition(flocking->setup.runtime, &partition);
    }
    return status;
}

/* ---- A boid ---- */

void covey_boid_keep_answers(covey_context *context, const covey_run *answers)
{
    const covey_late_answer *messages = answers->messages;
    const uint64_t now = covey_tick(context);
    const uint16_t *offsets = answers->to.offsets;
    /* A run's annexes are one array. Jitter leaves gaps that the processor cannot see across. */
    covey_boid_annex *first = covey_annex(context);
    for (uint32_t lane = 0; first && lane < answers->count; lane++) {
        covey_boid_annex *annex = first + (offsets[lane] - offsets[0]);
        if (lane + LANES_AHEAD < answers->count) {
            covey_boid_annex *coming = first + (offsets[lane + LANES_AHEAD] - offsets[0]);
            __builtin_prefetch(&coming->asked, 1);
            __builtin_prefetch(&coming->kept.prey, 1);
        }
        uint64_t asked = now - covey_age_of(now, messages[lane].asked);
        if (asked <= annex->asked)
            continue;
        annex->asked = asked;
        annex->kept_at = now;
        annex->kept = messages[lane].answer;
    }
}

/* The kernels take whole runs, so every boid steers, and those with no answer are then put back. An
 * answer of zeros names no prey, so nothing else comes of it. */
void covey_boid_steer_by_kept(covey_context *context, const covey_run *timers,
                              void (*steer)(covey_context *context, const covey_run *answers))
{
    static const covey_wide_answer nothing;
    const covey_params *params = covey_params_of(context);
    const covey_space *space = &params->space;
    const covey_boid_annex *annexes = covey_annexes(context);
    const uint64_t now = covey_tick(context);
    const bool is_wide = !params->is_plain;
    covey_any_answers answers;
    covey_boid3 coasters[COVEY_MAX_RUN];
    uint32_t coasting[COVEY_MAX_RUN], coaster_count = 0;
    if (!annexes)
        return;
    for (uint32_t lane = 0; lane < timers->count; lane++) {
        const covey_boid_annex *annex = &annexes[timers->to.offsets[lane]];
        const covey_wide_answer *answer = annex->kept_at == now ? &annex->kept : &nothing;
        if (is_wide)
            answers.wide[lane] = *answer;
        else
            memcpy(&answers.narrow[lane], answer, sizeof(covey_answer));
        if (answer == &nothing) {
            coasters[coaster_count] = covey_boid_at(timers->states, lane, (uint32_t)space->axes);
            coasting[coaster_count++] = lane;
        }
    }
    covey_run run = *timers;
    run.type = is_wide ? &covey_wide_answer_type : &covey_answer_type;
    run.messages = &answers;
    if (coaster_count < run.count)
        steer(context, &run);
    for (uint32_t i = 0; i < coaster_count; i++)
        covey_boid_put(space, timers->states, coasting[i], &coasters[i]);
}
