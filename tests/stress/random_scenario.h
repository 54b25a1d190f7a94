/* Scenarios that are drawn at random from every feature. */
#ifndef COVEY_TESTS_STRESS_RANDOM_SCENARIO_H
#define COVEY_TESTS_STRESS_RANDOM_SCENARIO_H

#include <covey/base.h>

#define SCENARIO_FILE "scenario.yaml"
#define MOST_SCENARIO_TICKS 40

typedef struct random_scenario {
    uint64_t seed;
    uint32_t ticks;
    bool has_map;
    bool has_host; /* whether a host makes random calls between ticks */
} random_scenario;

/* Writes a valid scenario, and any files that it names, into the working folder. Its `actors` are
 * those of tests/sim/support/random_host_actors.h. */
random_scenario draw_scenario(uint64_t seed);

#endif
