#include "actors/boid/latency.h"

#include <covey/service.h>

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
    bool is_solid = flocking->space.axes == 3;
    if (leg == ANSWERS)
        return (covey_network){sizeof(covey_network), setup->flock, setup->boids,
                               .type = &covey_late_answer_type};
    const covey_layout *report = is_solid ? &covey_report3_type : &covey_report_type;
    const covey_layout *ask = is_solid ? &covey_ask3_type : &covey_ask_type;
    return (covey_network){sizeof(covey_network), setup->boids, setup->flock,
                           leg == REPORTS ? report : ask, .flags = COVEY_NETWORK_LIVING_SENDERS};
}

/* The flag tells these conditions from any that a host has set between the two by itself, which
 * would not have come with the timer. */
bool covey_latency_conditions(const covey_params *flocking, covey_network *conditions)
{
    *conditions = leg_of(flocking, REPORTS);
    return covey_runtime_network(flocking->setup.runtime, conditions) && conditions->flags;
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

/* ---- The flock ---- */

/* Messages carry only the low bits of a tick. */
static uint32_t age_of(uint64_t now, uint32_t tick)
{
    return (uint32_t)now - tick;
}

void covey_latency_cache_reports(covey_context *context, const covey_run *reports)
{
    const covey_space *space = &covey_params_of(context)->space;
    const uint64_t now = covey_tick(context);
    for (uint32_t start = 0, end = 0; start < reports->count; start = ++end) {
        for (; end < reports->count; end++) {
            const covey_sighting *entry =
                covey_ledger_read(context, covey_id_at(reports->from, end));
            if (entry && age_of(now, entry->tick) <
                             age_of(now, covey_sighting_in(space, reports->messages, end)->tick))
                break;
        }
        covey_ledger_write(context, (covey_ids){reports->from.base, &reports->from.offsets[start]},
                           end - start, covey_sighting_in(space, reports->messages, start));
    }
}

void covey_latency_reply(covey_context *context, const covey_run *asks,
                         const covey_any_answers *answers, bool are_wide)
{
    const covey_space *space = &covey_params_of(context)->space;
    covey_late_answer *replies = covey_reply_run(context, asks, &covey_late_answer_type);
    for (size_t i = 0; replies && i < asks->count; i++) {
        replies[i] =
            (covey_late_answer){.asked = covey_sighting_in(space, asks->messages, i)->tick};
        if (are_wide)
            replies[i].answer = answers->wide[i];
        else
            memcpy(&replies[i].answer, &answers->narrow[i], sizeof(covey_answer));
    }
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
        uint64_t asked = now - age_of(now, messages[lane].asked);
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
    const bool is_wide = space->axes == 3 || !params->is_plain;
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
