/* What a host can tell one boid, and the annex in which the boid keeps it. */
#ifndef COVEY_ACTORS_CROWD_ORDERS_H
#define COVEY_ACTORS_CROWD_ORDERS_H

#include <covey/flock.h>

extern const covey_layout covey_boid_annex_layout;

#endif
