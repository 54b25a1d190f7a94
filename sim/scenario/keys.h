/* Every key that a scenario may have. */
#ifndef COVEY_SIM_SCENARIO_KEYS_H
#define COVEY_SIM_SCENARIO_KEYS_H

#include "sim/scenario/schema.h"

/* The record of this section is the covey_scenario. Every other section is reached through it. */
extern const covey_section covey_top_section;

#endif
