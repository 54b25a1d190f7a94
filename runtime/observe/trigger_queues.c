/* A hash map of queues, each a linked list in one shared array of nodes. */
#include "runtime/observe/trigger_queues.h"

static const covey_hash_shape queue_shape = {3, sizeof(covey_queue)};

static covey_queue *find(const covey_queues *queues, covey_queue_key key)
{
    return covey_hash_map_find(&queues->by_key, queue_shape, key.words);
}

bool covey_queues_push(covey_queues *queues, const covey_allocator *allocator, covey_queue_key key,
                       covey_trigger trigger)
{
    if (!covey_reserve(allocator, &queues->nodes, &queues->node_capacity, queues->node_count + 1,
                       sizeof *queues->nodes))
        return false;
    covey_queue *queue = covey_hash_map_insert(&queues->by_key, queue_shape, allocator, key.words);
    if (!queue)
        return false;
    size_t node = queues->spare_count ? queues->first_spare : queues->node_count++;
    if (queues->spare_count) {
        queues->spare_count--;
        queues->first_spare = queues->nodes[node].next;
    }
    queues->nodes[node] = (covey_queue_node){.trigger = trigger};

    *(queue->length ? &queues->nodes[queue->tail].next : &queue->head) = node;
    *queue = (covey_queue){key, queue->length + 1, queue->head, node};
    return true;
}

size_t covey_queues_length(const covey_queues *queues, covey_queue_key key)
{
    const covey_queue *queue = find(queues, key);
    return queue ? queue->length : 0;
}

bool covey_queues_first(const covey_queues *queues, covey_queue_key key, covey_trigger *trigger)
{
    const covey_queue *queue = find(queues, key);
    if (queue)
        *trigger = queues->nodes[queue->head].trigger;
    return queue;
}

bool covey_queues_last(const covey_queues *queues, covey_queue_key key, covey_trigger *trigger)
{
    const covey_queue *queue = find(queues, key);
    if (queue)
        *trigger = queues->nodes[queue->tail].trigger;
    return queue;
}

bool covey_queues_pop(covey_queues *queues, covey_queue_key key, covey_trigger *trigger)
{
    covey_queue *queue = find(queues, key);
    if (!queue)
        return false;
    size_t node = queue->head;
    *trigger = queues->nodes[node].trigger;
    queue->head = queues->nodes[node].next;
    queues->nodes[node].next = queues->first_spare;
    queues->first_spare = node;
    queues->spare_count++;
    if (--queue->length == 0)
        covey_hash_map_remove(&queues->by_key, queue_shape, queue);
    return true;
}

void covey_queues_reset(covey_queues *queues, const covey_allocator *allocator)
{
    covey_hash_map_reset(&queues->by_key, queue_shape, allocator);
    if (!queues->by_key.capacity)
        covey_queues_clear(queues, allocator);
    queues->node_count = queues->spare_count = 0;
}

void covey_queues_clear(covey_queues *queues, const covey_allocator *allocator)
{
    covey_hash_map_clear(&queues->by_key, allocator);
    covey_release(allocator, queues->nodes);
    *queues = (covey_queues){0};
}
