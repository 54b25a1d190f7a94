/* Sets up the simulated networks and partitions that a scenario asks for. A *link* is an entry of
 * the scenario's `links`, and a NULL link stands for its `network`, which lies between the boids
 * and the flock.
 *
 * The functions that return a status leave any error in the world's runtime. */
#ifndef COVEY_SIM_WORLD_NETWORK_H
#define COVEY_SIM_WORLD_NETWORK_H

#include "sim/scenario/network.h"

/* Gives every link its initial conditions. Call it after the roles have been registered. */
covey_status covey_world_start_networks(covey_world *world);

/* Makes one of a `set` event's changes to a link. */
covey_status covey_change_link(covey_world *world, const covey_assignment *change);
covey_status covey_apply_partition(covey_world *world, const covey_event *event);

#endif
