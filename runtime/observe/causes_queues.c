#include "runtime/observe/causes_queues.h"

#include "runtime/base/mix.h"

#define LEAST_CAPACITY 16

static size_t home_of(const covey_queues *queues, covey_queue_key key)
{
    uint64_t mixed = covey_key_part(covey_key_part(key.words[0], key.words[1]), key.words[2]);
    return (size_t)mixed & (queues->capacity - 1);
}

/* The key's queue, or the gap where it would go. The table is never more than half full. */
static covey_queue *probe(const covey_queues *queues, covey_queue_key key)
{
    size_t at = home_of(queues, key);
    while (queues->table[at].length && memcmp(&queues->table[at].key, &key, sizeof key) != 0)
        at = (at + 1) & (queues->capacity - 1);
    return &queues->table[at];
}

static covey_queue *find(const covey_queues *queues, covey_queue_key key)
{
    covey_queue *queue = queues->count ? probe(queues, key) : NULL;
    return queue && queue->length ? queue : NULL;
}

static bool grow(covey_queues *queues, const covey_allocator *allocator)
{
    covey_queue *old = queues->table;
    size_t old_capacity = queues->capacity;
    size_t capacity = old_capacity ? 2 * old_capacity : LEAST_CAPACITY;
    covey_queue *table = covey_allocate_zeroed(allocator, capacity, sizeof *table);
    if (!table)
        return false;
    queues->table = table;
    queues->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].length)
            *probe(queues, old[i].key) = old[i];
    covey_release(allocator, old);
    return true;
}

bool covey_queues_push(covey_queues *queues, const covey_allocator *allocator, covey_queue_key key,
                       covey_trigger trigger)
{
    if ((queues->count >= queues->capacity / 2 && !grow(queues, allocator)) ||
        !covey_reserve(allocator, &queues->nodes, &queues->node_capacity, queues->node_count + 1,
                       sizeof *queues->nodes))
        return false;
    size_t node = queues->spare_count ? queues->first_spare : queues->node_count++;
    if (queues->spare_count) {
        queues->spare_count--;
        queues->first_spare = queues->nodes[node].next;
    }
    queues->nodes[node] = (covey_queue_node){.trigger = trigger};

    covey_queue *queue = probe(queues, key);
    queues->count += !queue->length;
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

/* Each queue that follows a new gap may have probed past it, so it is placed afresh. */
static void close_gap(covey_queues *queues, size_t gap)
{
    size_t mask = queues->capacity - 1;
    for (size_t at = (gap + 1) & mask; queues->table[at].length; at = (at + 1) & mask) {
        covey_queue moved = queues->table[at];
        queues->table[at].length = 0;
        *probe(queues, moved.key) = moved;
    }
    queues->count--;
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
        close_gap(queues, (size_t)(queue - queues->table));
    return true;
}

void covey_queues_clear(covey_queues *queues, const covey_allocator *allocator)
{
    if (queues->count && queues->capacity > LEAST_CAPACITY * (queues->count + 1))
        covey_queues_free(queues, allocator);
    else if (queues->count)
        memset(queues->table, 0, queues->capacity * sizeof *queues->table);
    queues->count = queues->node_count = queues->spare_count = 0;
}

void covey_queues_free(covey_queues *queues, const covey_allocator *allocator)
{
    covey_release(allocator, queues->table);
    covey_release(allocator, queues->nodes);
    *queues = (covey_queues){0};
}
