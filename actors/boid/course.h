/* Turns each boid's route into what it steers by: a direction, and a speed limit. */
#ifndef COVEY_ACTORS_BOID_COURSE_H
#define COVEY_ACTORS_BOID_COURSE_H

#include "actors/params.h"

void covey_set_courses(covey_context *context, const covey_params *params, const covey_run *run,
                       covey_routes *routes);

#endif
