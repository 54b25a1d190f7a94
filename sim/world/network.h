/* Gives a world the networks and partitions that its scenario asks for.
 *
 * Each leaves any error in the world's runtime. */
#ifndef COVEY_SIM_WORLD_NETWORK_H
#define COVEY_SIM_WORLD_NETWORK_H

#include "sim/scenario/network.h"

/* Once the roles have their kinds. */
covey_status covey_world_start_networks(covey_world *world);

/* The conditions that now hold on a link, or with NULL between the boids and the flock. */
covey_network covey_link_conditions(const covey_world *world, const covey_scenario_link *link);
/* Gives that link the latency, jitter and loss of `conditions`. */
covey_status covey_set_link_conditions(covey_world *world, const covey_scenario_link *link,
                                       const covey_network *conditions);

covey_status covey_apply_partition(covey_world *world, const covey_event *event);

#endif
