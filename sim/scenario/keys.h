/* Every key that a scenario may have. */
#ifndef COVEY_SIM_SCENARIO_KEYS_H
#define COVEY_SIM_SCENARIO_KEYS_H

#include "sim/scenario/schema.h"

/* Its record is the covey_scenario, and the other sections are reached through it. */
extern const covey_section covey_top_section;

#endif
