/* What can be measured of a world between ticks. Each is 0 where there is nothing to measure.
 *
 * They add in id order and use only correctly rounded operations, so every machine gets the same
 * bits. */
#ifndef COVEY_SIM_METRICS_METRICS_H
#define COVEY_SIM_METRICS_METRICS_H

#include <covey/covey.h>

/* counts.c */
double covey_measure_boids(const covey_world *world);
double covey_measure_arrived(const covey_world *world);

/* motion.c */
double covey_measure_polarisation(const covey_world *world);
double covey_measure_angular_momentum(const covey_world *world);
double covey_measure_mean_speed(const covey_world *world);

/* staleness.c */
double covey_measure_cache_age(const covey_world *world);

#endif
