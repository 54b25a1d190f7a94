/* The metrics of a scenario's roles. A gauge is a statistic of one field of the actors' states. */
#ifndef COVEY_SIM_METRICS_GAUGES_H
#define COVEY_SIM_METRICS_GAUGES_H

#include <covey/covey.h>

/* Combines the field over every living actor of a kind, or gives 0 if there are none. */
double covey_gauge_measure(const covey_runtime *runtime, covey_id kind, const covey_gauge *gauge);

#endif
