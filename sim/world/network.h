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

/* Returns the conditions that now hold on a link. */
covey_network covey_link_conditions(const covey_world *world, const covey_scenario_link *link);
/* Gives a link the latency, jitter and loss of `conditions`. */
covey_status covey_set_link_conditions(covey_world *world, const covey_scenario_link *link,
                                       const covey_network *conditions);

covey_status covey_apply_partition(covey_world *world, const covey_event *event);

#endif
