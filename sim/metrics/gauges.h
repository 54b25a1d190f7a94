/* The metrics of a scenario's roles: each role's count, and then the gauges of its offer. */
#ifndef COVEY_SIM_METRICS_GAUGES_H
#define COVEY_SIM_METRICS_GAUGES_H

#include "sim/scenario/scenario.h"

#define COVEY_COUNT_GAUGE "count"

/* They are known once `actors` has been read. */
size_t covey_gauge_count(const covey_scenario *scenario);
/* Such as "node.informed". */
const char *covey_gauge_name(const covey_scenario *scenario, size_t index);
double covey_gauge_measure(const covey_world *world, size_t index);

/* The field of the behaviour's state that a gauge names, or NULL. */
const covey_field *covey_gauge_field(const covey_behaviour *behaviour, const covey_gauge *gauge);
/* Fills in the company's metrics. */
bool covey_gauges_list(covey_reader *reader, covey_role_table *roles);

#endif
