/* The part of a boid that steers: it gathers what the kernels need, and hands each model its own.
 */
#ifndef COVEY_ACTORS_BOID_STEER_H
#define COVEY_ACTORS_BOID_STEER_H

#include "actors/params.h"

/* For a run of answers of either type. `routes` is NULL if no boid has one. */
void covey_boid_steer(covey_context *context, const covey_params *params, const covey_run *run,
                      const covey_routes *routes);

#endif
