/* The passes that search for neighbours: the distance to the nearest boid, and the clusters. */
#ifndef COVEY_SIM_METRICS_SPACING_H
#define COVEY_SIM_METRICS_SPACING_H

#include "sim/metrics/metrics.h"

/* Runs whichever of the two passes each scope needs. Returns false if there is no memory. */
bool covey_measure_spacing(const covey_metric_input *input, covey_metric_scope *scopes);

#endif
