/* `world.gates`: named lines whose crossings are counted. */
#ifndef COVEY_SIM_SCENARIO_WORLD_GATES_H
#define COVEY_SIM_SCENARIO_WORLD_GATES_H

#include "sim/scenario/schema.h"

/* Fills in the scenario's `gates` and `gate_count`. */
extern const covey_key_type covey_gates_type;

/* Once the world's size is settled: checks that they lie inside it. */
bool covey_check_gates(covey_reader *reader, covey_scenario *scenario);

#endif
