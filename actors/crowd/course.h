/* Turns each boid's route into what it steers by: a direction, and a speed limit. */
#ifndef COVEY_ACTORS_CROWD_COURSE_H
#define COVEY_ACTORS_CROWD_COURSE_H

#include "actors/rules.h"

void covey_set_courses(covey_context *context, const covey_flocking *rules, const covey_run *run,
                       covey_routes *routes);

#endif
