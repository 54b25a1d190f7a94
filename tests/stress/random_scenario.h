/* Scenarios drawn at random from every feature. */
#ifndef COVEY_TESTS_STRESS_RANDOM_SCENARIO_H
#define COVEY_TESTS_STRESS_RANDOM_SCENARIO_H

#include <covey/base.h>

#define INVENTED_SCENARIO "scenario.yaml"
#define MOST_INVENTED_TICKS 40

typedef struct invention {
    uint64_t seed;
    uint32_t ticks;
    bool has_map;
    bool has_host; /* which meddles between ticks */
} invention;

/* Writes a valid scenario, and any files that it names, into the working folder. Its `actors` are
 * those of tests/sim/support/random_host_actors.h. */
invention invent(uint64_t seed);

#endif
