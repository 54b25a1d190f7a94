/* The scenario's `network`, its `links` and its `partition` events, as they are read. */
#ifndef COVEY_SIM_SCENARIO_NETWORK_H
#define COVEY_SIM_SCENARIO_NETWORK_H

#include "sim/plugin/address.h"

#define COVEY_MAX_LINKS 1000

struct covey_scenario_link {
    covey_network conditions; /* first, so that the same keys can read a bare covey_network */
    covey_address from, to;
};

/* These key types read into the scenario's `network` and `links`, and into an event's `partition`.
 * The groups and the roles must have been read. */
extern const covey_key_type covey_network_type, covey_links_type, covey_partition_type;
extern const covey_section covey_network_section, covey_link_section;

/* Refuses a `network` in a scenario that has no boids. */
bool covey_check_network(covey_reader *reader, const covey_scenario *scenario,
                         covey_location location);

static inline bool covey_network_is_perfect(const covey_network *network)
{
    return !network->latency && !network->jitter && network->loss == 0;
}

#endif
