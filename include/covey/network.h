/* Latency, jitter, loss and partitions, for the mail between any two kinds of actor.
 *
 * A message meets the network in the round in which it would have been delivered, and one that is
 * for a group does so once for each member. It is lost, or delivered then, or held until the first
 * round of the same phase some ticks later. There it comes before all other mail, ordered by when
 * it met the network, then by sender, then by order of sending.
 *
 * Its fate follows from the seed, its sender and receiver, the tick, phase and round, and how many
 * went before it between those two in that round. The hash and snapshots cover the conditions, the
 * partitions and the mail that is held.
 *
 * Exempt are an actor's mail to itself, mail from or to the host, timers, and the runtime's own
 * messages, such as "started", "stop" and those of supervision. */
#ifndef COVEY_NETWORK_H
#define COVEY_NETWORK_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COVEY_MAX_LATENCY 1000000 /* and jitter */
#define COVEY_MAX_NETWORKS 4096   /* and partitions */

/* For mail to a service: a message is lost if its sender stops while it is held. */
#define COVEY_NETWORK_LIVING_SENDERS 1u

/* The conditions for mail in one direction. Start from {.struct_size = sizeof(covey_network)}. */
typedef struct covey_network {
    size_t struct_size;
    covey_id from, to; /* each a kind, a service or a pool */
    /* NULL for every type that has no conditions of its own between these two. */
    const covey_layout *type;
    uint32_t latency; /* ticks that every message takes */
    uint32_t jitter;  /* and a uniform whole number from 0 to this many more */
    double loss;      /* the chance that a message is lost, from 0 to 1 */
    uint32_t flags;   /* 0, or COVEY_NETWORK_LIVING_SENDERS */
} covey_network;

/* Between ticks, sets or replaces the conditions for a `from`, `to` and `type`. Mail that is
 * already held keeps its time. */
COVEY_API covey_status covey_runtime_set_network(covey_runtime *runtime,
                                                 const covey_network *network);

/* Fills in the rest of `network` with the conditions that mail of its `from`, `to` and `type`
 * meets. False, with zeros, if none have ever been set. A callback may call this too. */
COVEY_API bool covey_runtime_network(const covey_runtime *runtime, covey_network *network);

/* Start from {.struct_size = sizeof(covey_partition)}. */
typedef struct covey_partition {
    size_t struct_size;
    covey_id first, last;     /* actors of one kind, both included; or a service, twice */
    const covey_layout *type; /* NULL for every type */
    uint64_t until;           /* the last tick that it holds for; UINT64_MAX for ever */
} covey_partition;

/* Between ticks, cuts some actors off: from the next tick, mail between one of them and anyone else
 * is lost, either way. Mail that is already held still arrives. It replaces a partition with the
 * same `first`, `last` and `type`, so an `until` of 0 mends that one. */
COVEY_API covey_status covey_runtime_partition(covey_runtime *runtime,
                                               const covey_partition *partition);

/* How many messages the network is holding. */
COVEY_API uint64_t covey_runtime_in_transit(const covey_runtime *runtime);

#ifdef __cplusplus
}
#endif
#endif
