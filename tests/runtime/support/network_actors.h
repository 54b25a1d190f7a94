/* Actors for testing the simulated network. Nodes, registered as "radio", send pings to one another
 * and to an echo service, and record how long each ping took to arrive. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_NETWORK_ACTORS_H
#define COVEY_TESTS_RUNTIME_SUPPORT_NETWORK_ACTORS_H

#include <covey/blob.h>
#include <covey/network.h>

#include "tests/harness.h"

#define LATENCY_BINS 8

typedef struct ping {
    uint32_t tick, copy;
    covey_blob enclosure;
} ping;

typedef struct node {
    uint32_t waits[LATENCY_BINS]; /* pings by latency in ticks; the last is that or more */
    uint32_t copies[2], faults, enclosed;
    uint64_t history; /* a digest of all its mail, in order */
    covey_id latest_from;
    uint64_t latest_order, latest_tick;
} node;

/* What every node sends in each tick. */
typedef struct node_setup {
    uint32_t count;
    uint32_t reach;      /* it pings the node that many numbers on, twice */
    bool pings_echo;     /* the service sends each ping back */
    bool in_runs;        /* whether it pings the service in runs or singly */
    bool zero_pings_all; /* node 0 pings every node */
    covey_id kind, echo;
} node_setup;

extern const covey_layout ping_type;
/* Makes a node send the next node a ping with a large blob, whose last word is 42. */
extern const covey_layout send_blob_signal;

/* Registers and spawns the nodes and the service, and returns `runtime`. */
covey_runtime *add_nodes(covey_runtime *runtime, node_setup *all);
void set_conditions(covey_runtime *runtime, covey_id from, covey_id to, covey_network network);
/* Lets the nodes send for `ticks` ticks, and then runs `wait` more, by when all must have
 * arrived. */
void ping_for(covey_runtime *runtime, const node_setup *all, uint32_t ticks, uint32_t wait);

const node *node_at(const covey_runtime *runtime, const node_setup *all, uint32_t number);
/* Adds up the `waits` and `faults` of all nodes. */
node total_of(const covey_runtime *runtime, const node_setup *all);

#endif
