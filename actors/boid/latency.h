/* Boids and the flock with a network between them, so that what each knows of the other is late,
 * patchy and out of order.
 *
 * Answers can then reach a boid in several rounds of the ask phase. It keeps the best in its annex,
 * and steers in a phase of its own when no more can come. */
#ifndef COVEY_ACTORS_BOID_LATENCY_H
#define COVEY_ACTORS_BOID_LATENCY_H

#include <covey/network.h>

#include "actors/setup.h"

/* ---- Between ticks. Any error is left in the runtime. ---- */

/* Gives the latency, jitter and loss. False if there has never been a network. */
bool covey_latency_conditions(const covey_params *flocking, covey_network *conditions);
covey_status covey_latency_set_conditions(const covey_params *flocking,
                                          const covey_network *conditions);
/* Of boids or of the flock, for reports, questions and answers alone. */
covey_status covey_latency_partition(const covey_params *flocking, covey_partition partition);

/* This is the one test of whether the boids and the flock are networked. Once true it stays true,
 * because mail that was delayed may still be on its way. */
bool covey_latency_is_on(const covey_params *flocking);

/* ---- In a boid ---- */

extern const covey_layout covey_steer_timer;

/* Keeps each answer whose question is the latest that the boid has had answered. */
void covey_boid_keep_answers(covey_context *context, const covey_run *answers);
/* At the timer, calls `steer` as if what was kept in this tick had just come. The others coast. */
void covey_boid_steer_by_kept(covey_context *context, const covey_run *timers,
                              void (*steer)(covey_context *context, const covey_run *answers));

#endif
