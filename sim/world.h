/* A scenario brought to life: its runtime, with the boids and the flock in it. */
#ifndef COVEY_SIM_WORLD_H
#define COVEY_SIM_WORLD_H

#include "sim/scenario/scenario.h"
#include "sim/timeline.h"

struct covey_world {
    covey_allocator allocator;
    covey_scenario scenario;
    covey_runtime *runtime;
    covey_flocking *flocking;
    covey_timeline timeline;
    covey_error error; /* of the latest step that failed */
};

#endif
