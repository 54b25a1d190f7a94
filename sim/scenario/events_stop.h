/* `stop_when`: a metric, and the bound at which a run ends. */
#ifndef COVEY_SIM_SCENARIO_EVENTS_STOP_H
#define COVEY_SIM_SCENARIO_EVENTS_STOP_H

#include "sim/scenario/schema.h"

extern const covey_section covey_stop_section;
/* Reads that section into the scenario's `stop`. */
extern const covey_key_type covey_stop_when_type;

/* Once the scenario's metrics are listed: finds the one that it names. */
bool covey_check_stop(covey_reader *reader, covey_scenario *scenario);

#endif
