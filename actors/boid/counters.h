/* Counts the things that cannot be seen afterwards: crossings of gates, and each group's arrivals
 * and losses. The counts are scores, so they do not affect the hash. */
#ifndef COVEY_ACTORS_BOID_COUNTERS_H
#define COVEY_ACTORS_BOID_COUNTERS_H

#include <covey/score.h>

#include "actors/setup.h"

#define COVEY_MAX_GATES 256

/* A gate is a line segment on the ground. In 3-D it extends to every height. */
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

/* A zeroed struct counts nothing. */
typedef struct covey_counters {
    const covey_gate *gates;
    size_t gate_count;
    covey_score outcomes[COVEY_MAX_GROUPS][COVEY_OUTCOMES];
} covey_counters;

/* Creates the scores. Call it before the first tick. The gates must outlive `params`. Any error is
 * left in the runtime. */
covey_status covey_counters_start(covey_params *params, covey_gate *gates, size_t gate_count);

uint64_t covey_counters_outcome(const covey_params *params, uint32_t group,
                                covey_boid_outcome outcome);

/* A boid calls this from its handlers. */
void covey_count_outcome(covey_context *context, const covey_params *params, uint32_t group,
                         covey_boid_outcome outcome);

/* Calls `move`, and counts the gates that the boids cross in that move. */
void covey_count_crossings(covey_context *context, const covey_params *params, const covey_run *run,
                           void (*move)(covey_context *, const covey_params *, const covey_run *));

#endif
