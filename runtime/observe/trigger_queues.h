/* A map from keys to first-in, first-out queues of triggers. A trigger waits here until the message
 * that it caused arrives. */
#ifndef COVEY_RUNTIME_OBSERVE_TRIGGER_QUEUES_H
#define COVEY_RUNTIME_OBSERVE_TRIGGER_QUEUES_H

#include <covey/tap.h>

#include "runtime/base/hash_map.h"

typedef struct covey_queue_key {
    uint64_t words[3];
} covey_queue_key;

typedef struct covey_queue {
    covey_queue_key key;
    size_t length;
    size_t head, tail; /* indexes of nodes */
} covey_queue;

typedef struct covey_queue_node {
    covey_trigger trigger;
    size_t next;
} covey_queue_node;

/* Starts as zeros. */
typedef struct covey_queues {
    covey_hash_map by_key; /* a covey_queue for each key whose queue is not empty */
    covey_queue_node *nodes;
    size_t node_count, node_capacity;
    size_t spare_count, first_spare; /* the free list of nodes */
} covey_queues;

/* Returns false if memory ran out. */
bool covey_queues_push(covey_queues *queues, const covey_allocator *allocator, covey_queue_key key,
                       covey_trigger trigger);
size_t covey_queues_length(const covey_queues *queues, covey_queue_key key);
/* If the queue is empty, these return false and leave `*trigger` unchanged. */
bool covey_queues_first(const covey_queues *queues, covey_queue_key key, covey_trigger *trigger);
bool covey_queues_last(const covey_queues *queues, covey_queue_key key, covey_trigger *trigger);
bool covey_queues_pop(covey_queues *queues, covey_queue_key key, covey_trigger *trigger);

/* Empties all the queues. The time that it takes depends on what they hold now, and not on the most
 * that they have ever held. */
void covey_queues_reset(covey_queues *queues, const covey_allocator *allocator);
void covey_queues_clear(covey_queues *queues, const covey_allocator *allocator);

#endif
