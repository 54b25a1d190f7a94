/* What is counted as it happens, because it cannot be seen afterwards: crossings of gates, and each
 * group's arrivals and losses. The counts are scores, so they leave the hash alone. */
#ifndef COVEY_ACTORS_BOID_COUNTERS_H
#define COVEY_ACTORS_BOID_COUNTERS_H

#include <covey/score.h>

#include "actors/setup.h"

#define COVEY_MAX_GATES 256

/* A line on the ground, which in 3-D stands at every height. */
typedef struct covey_gate {
    const char *name;
    double ends[2][COVEY_AXES]; /* inside the world, and different when snapped */
    covey_score score;
} covey_gate;

typedef enum covey_boid_outcome {
    COVEY_OUTCOME_ARRIVED,
    COVEY_OUTCOME_CAUGHT,
    COVEY_OUTCOMES
} covey_boid_outcome;

/* Starts as zeros, with which nothing is counted. */
typedef struct covey_counters {
    const covey_gate *gates;
    size_t gate_count;
    covey_score fates[COVEY_MAX_GROUPS][COVEY_OUTCOMES];
} covey_counters;

/* Makes the scores, before the first tick. The gates must outlive the flocking. Any error is left
 * in the runtime. */
covey_status covey_counters_start(covey_params *flocking, covey_gate *gates, size_t gate_count);

/* How many of a group's boids have met that fate. */
uint64_t covey_counters_outcome(const covey_params *flocking, uint32_t group,
                                covey_boid_outcome fate);

/* ---- Inside a boid ---- */

void covey_count_outcome(covey_context *context, const covey_params *params, uint32_t group,
                         covey_boid_outcome fate);

/* Calls `move`, and counts the gates that the boids cross by it. */
void covey_count_crossings(covey_context *context, const covey_params *params, const covey_run *run,
                           void (*move)(covey_context *, const covey_params *, const covey_run *));

#endif
