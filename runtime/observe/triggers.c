/* Finds the trigger of each message, which is whatever caused it to be sent. <covey/tap.h> gives
 * the rules.
 *
 * An envelope has no room for a trigger, so triggers are kept in queues beside the mail. During the
 * one round that a message is in flight, its key is the address of its data, with its sender and
 * receiver. While it waits, its key is its moment in the calendar, its timer, its request to a pool
 * or its ticket in the network. */
#include "runtime/context.h"
#include "runtime/observe/tap_state.h"

/* ---- Queues ----
 *
 * A trigger waits in a first-in, first-out queue until the message that it caused arrives. The
 * queues are in a hash map, and each is a linked list in one shared array of nodes. */

static const covey_hash_shape queue_shape = {3, sizeof(covey_queue)};

static covey_queue *find(const covey_queues *queues, covey_queue_key key)
{
    return covey_hash_map_find(&queues->by_key, queue_shape, key.words);
}

/* Returns false if memory ran out. */
static bool queues_push(covey_queues *queues, const covey_allocator *allocator, covey_queue_key key,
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

static size_t queues_length(const covey_queues *queues, covey_queue_key key)
{
    const covey_queue *queue = find(queues, key);
    return queue ? queue->length : 0;
}

/* If the queue is empty, the next three return false and leave `*trigger` unchanged. */
static bool queues_first(const covey_queues *queues, covey_queue_key key, covey_trigger *trigger)
{
    const covey_queue *queue = find(queues, key);
    if (queue)
        *trigger = queues->nodes[queue->head].trigger;
    return queue;
}

static bool queues_last(const covey_queues *queues, covey_queue_key key, covey_trigger *trigger)
{
    const covey_queue *queue = find(queues, key);
    if (queue)
        *trigger = queues->nodes[queue->tail].trigger;
    return queue;
}

static bool queues_pop(covey_queues *queues, covey_queue_key key, covey_trigger *trigger)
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

static void queues_clear(covey_queues *queues, const covey_allocator *allocator)
{
    covey_hash_map_clear(&queues->by_key, allocator);
    covey_release(allocator, queues->nodes);
    *queues = (covey_queues){0};
}

/* Empties all the queues. The time that it takes depends on what they hold now, and not on the most
 * that they have ever held. */
static void queues_reset(covey_queues *queues, const covey_allocator *allocator)
{
    covey_hash_map_reset(&queues->by_key, queue_shape, allocator);
    if (!queues->by_key.capacity)
        queues_clear(queues, allocator);
    queues->node_count = queues->spare_count = 0;
}

/* ---- Keys and rounds ---- */

/* The first word of a key in `waiting`, which keeps the different sorts of key apart. */
enum {
    SCHEDULED,
    TIMER,
    ERRAND
};

/* A hash map's key must not begin with 0, and `third` is never UINT64_MAX. */
static covey_queue_key key_of(uint64_t first, uint64_t second, uint64_t third)
{
    return (covey_queue_key){{third + 1, first, second}};
}

/* Returns the key of a message in flight. A message to a group arrives as one message for each
 * member, so its key leaves the receiver out. */
static covey_queue_key address_of(const covey_message *message, bool as_for_group)
{
    as_for_group |= (message->to & COVEY_ID_GROUP) != 0;
    return key_of((uintptr_t)message->data, message->from,
                  as_for_group ? COVEY_ID_GROUP : message->to);
}

static bool look_up(const covey_queues *queues, const covey_message *message,
                    covey_trigger *trigger)
{
    return queues_first(queues, address_of(message, false), trigger) ||
           queues_first(queues, address_of(message, true), trigger);
}

static void push(covey_tap_state *tap_state, covey_queues *queues, covey_queue_key key,
                 covey_trigger trigger)
{
    const covey_allocator *allocator = &tap_state->runtime->options.allocator;
    covey_tap_state_check(tap_state, queues_push(queues, allocator, key, trigger));
}

static covey_trigger trigger_in_this_round(const covey_tap_state *tap_state, uint64_t index)
{
    covey_trigger trigger = {COVEY_TRIGGER_MESSAGE, tap_state->next};
    trigger.mark.index = index;
    return trigger;
}

void covey_triggers_begin_round(covey_tap_state *tap_state)
{
    const covey_allocator *allocator = &tap_state->runtime->options.allocator;
    covey_triggers *triggers = &tap_state->triggers;
    covey_queues used = triggers->arriving;
    triggers->arriving = triggers->sent;
    triggers->sent = used;
    queues_reset(&triggers->sent, allocator);
    queues_reset(&triggers->by_receiver, allocator);
    triggers->received_count = 0;
    triggers->current = (covey_trigger){.sort = COVEY_TRIGGER_RUNTIME};
}

void covey_triggers_clear(covey_tap_state *tap_state)
{
    const covey_allocator *allocator = &tap_state->runtime->options.allocator;
    covey_triggers *triggers = &tap_state->triggers;
    covey_queues *all[] = {&triggers->arriving, &triggers->sent, &triggers->waiting,
                           &triggers->by_receiver};
    for (size_t i = 0; i < COVEY_COUNT(all); i++)
        queues_clear(all[i], allocator);
    covey_release(allocator, triggers->received.items);
    *triggers = (covey_triggers){.are_wanted = triggers->are_wanted};
}

/* ---- Arriving ---- */

void covey_tap_move(covey_context *context, const covey_mail_view *view, const uint16_t *picks,
                    uint32_t count, covey_mail_move move)
{
    covey_tap_state *tap_state = context->runtime->tap_state;
    covey_tap_log *log = &tap_state->logs[context->shard];
    if (!tap_state->triggers.are_wanted ||
        !covey_context_reserve(context, &log->moves, &log->move_capacity, log->move_count + count,
                               sizeof *log->moves))
        return;
    for (uint32_t i = 0; i < count; i++) {
        log->moves[log->move_count++] =
            (covey_moved_message){covey_mail_view_at(view, picks[i]), move};
        if (move.copy)
            move.copy = (const unsigned char *)move.copy + view->type->size;
    }
}

static void follow_move(covey_tap_state *tap_state, covey_moved_message moved)
{
    covey_triggers *triggers = &tap_state->triggers;
    /* The first word of this key is an actor's id, which cannot be mistaken for the constants
     * above. */
    covey_queue_key held = key_of(moved.message.from, moved.message.to, moved.move.ticket);
    covey_trigger trigger = {.sort = COVEY_TRIGGER_UNKNOWN};
    if (moved.move.action == COVEY_MOVE_RELEASE)
        queues_pop(&triggers->waiting, held, &trigger);
    else
        look_up(&triggers->arriving, &moved.message, &trigger);
    if (moved.move.action == COVEY_MOVE_COPY)
        moved.message.data = moved.move.copy;
    if (moved.move.action == COVEY_MOVE_HOLD)
        push(tap_state, &triggers->waiting, held, trigger);
    else
        push(tap_state, &triggers->arriving, address_of(&moved.message, false), trigger);
}

void covey_triggers_follow_moves(covey_tap_state *tap_state)
{
    for (uint32_t shard = 0; shard < tap_state->runtime->options.threads; shard++)
        for (size_t i = 0; i < tap_state->logs[shard].move_count; i++)
            follow_move(tap_state, tap_state->logs[shard].moves[i]);
}

covey_trigger covey_triggers_find(covey_tap_state *tap_state, const covey_logged_delivery *single)
{
    covey_triggers *triggers = &tap_state->triggers;
    covey_tap_log *log = &tap_state->logs[single->shard];
    covey_trigger trigger = {.sort = COVEY_TRIGGER_RUNTIME};
    look_up(&triggers->arriving, &single->envelope, &trigger);
    if (covey_tap_state_reserve(tap_state, &log->indexes, &log->index_capacity, log->message_count,
                                sizeof *log->indexes))
        log->indexes[single->ordinal] = tap_state->next.index;
    if (covey_tap_state_reserve(tap_state, &triggers->received.items, &triggers->received.capacity,
                                triggers->received_count + 1, sizeof(covey_message)))
        triggers->received.items[triggers->received_count++] =
            single->outcome == COVEY_MAIL_LOST ? (covey_message){0} : single->envelope;
    return trigger;
}

/* Returns an index of the round's mail by receiver, which it builds on first use. A service's mail
 * is also indexed by sender, and by sender and type. */
static covey_queues *index_received(covey_tap_state *tap_state)
{
    covey_triggers *triggers = &tap_state->triggers;
    covey_queues *queues = &triggers->by_receiver;
    for (size_t i = queues->by_key.count ? triggers->received_count : 0;
         i < triggers->received_count; i++) {
        const covey_message *received = &triggers->received.items[i];
        covey_trigger trigger = trigger_in_this_round(tap_state, i);
        push(tap_state, queues, key_of(received->to, COVEY_NOBODY, 0), trigger);
        if (received->to & COVEY_ID_SERVICE) {
            push(tap_state, queues, key_of(received->to, received->from, 0), trigger);
            push(tap_state, queues, key_of(received->to, received->from, (uintptr_t)received->type),
                 trigger);
        }
    }
    return queues;
}

/* ---- Sending ---- */

void covey_tap_client_selected(covey_context *context)
{
    context->runtime->tap_state->logs[context->shard].has_client = true;
}

void covey_tap_reply(covey_context *context, const covey_layout *request)
{
    context->runtime->tap_state->logs[context->shard].request = request;
}

/* Finds an id in a run by binary search. Returns `count` if it is not there. */
static uint32_t lane_of(covey_ids ids, uint32_t count, covey_id id)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (covey_id_at(ids, middle) < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && covey_id_at(ids, low) == id ? low : count;
}

/* Returns the ordinal of the message that the running callback is handling when it sends this one.
 * Returns COVEY_NO_ORDINAL if that is unclear, and the trigger is then inferred later. */
static size_t triggering_ordinal(const covey_context *context, const covey_tap_log *log,
                                 const covey_message *message)
{
    const covey_run *run = context->run;
    if (context->in_step || log->call_ordinal == COVEY_NO_ORDINAL)
        return COVEY_NO_ORDINAL;
    if (!run)
        return log->request ? COVEY_NO_ORDINAL : log->call_ordinal;
    if (log->request && log->request != run->type)
        return COVEY_NO_ORDINAL;
    /* The kind must not be read any earlier, because there is none while the runtime handles a
     * host's monitor request. */
    bool is_service = context->kind->service.name;
    covey_id client = log->has_client && !log->request ? context->client : message->to;
    uint32_t lane = is_service ? lane_of(run->from, run->count, client)
                               : lane_of(run->to, run->count, message->from);
    return lane < run->count ? log->call_ordinal + lane : COVEY_NO_ORDINAL;
}

static void log_departures(covey_context *context, const covey_message *messages, size_t count)
{
    covey_tap_log *log = &context->runtime->tap_state->logs[context->shard];
    covey_id client = log->has_client || context->in_step ? context->client : COVEY_NOBODY;
    if (covey_context_reserve(context, &log->departures, &log->departure_capacity,
                              log->departure_count + count, sizeof *log->departures))
        for (size_t i = 0; i < count; i++)
            log->departures[log->departure_count++] = (covey_logged_send){
                messages[i], triggering_ordinal(context, log, &messages[i]), client, log->request};
    log->request = NULL;
}

/* Returns the trigger of a message that is sent outside any callback. If no deferred call asked for
 * it, it is a notice about an actor, so its trigger is the latest message that its sender received,
 * or else the latest that its receiver did. */
static covey_trigger runtime_trigger(covey_tap_state *tap_state, const covey_message *message)
{
    covey_trigger trigger = tap_state->triggers.current;
    if (message->from == COVEY_HOST)
        return (covey_trigger){.sort = COVEY_TRIGGER_OUTSIDE};
    if (trigger.sort == COVEY_TRIGGER_RUNTIME &&
        !queues_last(index_received(tap_state), key_of(message->from, COVEY_NOBODY, 0), &trigger))
        queues_last(index_received(tap_state), key_of(message->to, COVEY_NOBODY, 0), &trigger);
    return trigger;
}

void covey_triggers_note_send(covey_context *context, const covey_message *envelope)
{
    covey_tap_state *tap_state = context->runtime->tap_state;
    covey_message messages[COVEY_MAX_RUN];
    size_t count = covey_envelopes_count(envelope, 1);
    covey_envelopes_expand(envelope, 1, messages);
    /* A signal has no data, so without this byte it would share its address with the next
     * message. */
    covey_context_allocate(context, 1);
    if (tap_state->is_handling)
        log_departures(context, messages, count);
    else
        for (size_t i = 0; i < count; i++)
            push(tap_state, &tap_state->triggers.sent, address_of(&messages[i], false),
                 runtime_trigger(tap_state, &messages[i]));
}

/* Infers the trigger of a message that a service sent in one of its steps, or for no particular
 * client. */
static covey_trigger infer(covey_tap_state *tap_state, const covey_logged_send *departure)
{
    covey_queues *received = index_received(tap_state);
    covey_id service = departure->message.from, to = departure->message.to;
    covey_queue_key requests = key_of(service, to, (uintptr_t)departure->request);
    covey_trigger trigger = {.sort = COVEY_TRIGGER_RUNTIME};
    /* Replies are matched to requests in order, and any extra replies to the last request. */
    if (departure->request && queues_length(received, requests) > 1)
        queues_pop(received, requests, &trigger);
    else if (departure->request)
        queues_last(received, requests, &trigger);
    else if (!(departure->client &&
               queues_last(received, key_of(service, departure->client, 0), &trigger)) &&
             !(to && queues_last(received, requests, &trigger)))
        queues_first(received, key_of(service, COVEY_NOBODY, 0), &trigger);
    return trigger;
}

void covey_triggers_assign(covey_tap_state *tap_state)
{
    covey_runtime *runtime = tap_state->runtime;
    bool has_complete_logs = runtime->shards[0].failure.error.status != COVEY_ERROR_MEMORY;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        covey_tap_log *log = &tap_state->logs[shard];
        for (size_t i = 0; has_complete_logs && i < log->departure_count; i++) {
            const covey_logged_send *departure = &log->departures[i];
            push(tap_state, &tap_state->triggers.sent, address_of(&departure->message, false),
                 departure->ordinal < log->index_capacity
                     ? trigger_in_this_round(tap_state, log->indexes[departure->ordinal])
                     : infer(tap_state, departure));
        }
        log->departure_count = 0;
    }
}

void covey_tap_apply_deferred(covey_runtime *runtime, const covey_message *call)
{
    covey_triggers *triggers = &runtime->tap_state->triggers;
    triggers->current = (covey_trigger){.sort = COVEY_TRIGGER_RUNTIME};
    if (call)
        look_up(&triggers->sent, call, &triggers->current);
}

/* ---- Waiting ---- */

/* Makes the current trigger the only one that waits under a key. */
static void set_waiting(covey_tap_state *tap_state, covey_queue_key key)
{
    covey_triggers *triggers = &tap_state->triggers;
    covey_trigger replaced;
    if (!triggers->are_wanted)
        return;
    queues_pop(&triggers->waiting, key, &replaced);
    push(tap_state, &triggers->waiting, key, triggers->current);
}

/* Makes the first trigger that waits under a key the current one. */
static void take_waiting(covey_triggers *triggers, covey_queue_key key)
{
    triggers->current = (covey_trigger){.sort = COVEY_TRIGGER_UNKNOWN};
    queues_pop(&triggers->waiting, key, &triggers->current);
}

void covey_tap_schedule(covey_runtime *runtime, covey_moment moment, const covey_message *message)
{
    covey_tap_state *tap_state = runtime->tap_state;
    covey_triggers *triggers = &tap_state->triggers;
    covey_trigger trigger;
    if (!triggers->are_wanted)
        return;
    if (message->from == COVEY_CLOCK) {
        set_waiting(tap_state, key_of(TIMER, message->to, (uintptr_t)message->type));
        return;
    }
    if (!look_up(&triggers->sent, message, &trigger))
        trigger = runtime_trigger(tap_state, message);
    push(tap_state, &triggers->waiting, key_of(SCHEDULED, moment, 0), trigger);
}

void covey_tap_request(covey_runtime *runtime, const covey_errand *errand)
{
    set_waiting(runtime->tap_state, key_of(ERRAND, (uintptr_t)errand, 0));
}

void covey_tap_answer(covey_runtime *runtime, const covey_errand *errand)
{
    take_waiting(&runtime->tap_state->triggers, key_of(ERRAND, (uintptr_t)errand, 0));
}

void covey_tap_open_slot(covey_runtime *runtime, const covey_calendar_slot *slot)
{
    covey_triggers *triggers = &runtime->tap_state->triggers;
    size_t count = 0, known = queues_length(&triggers->waiting, key_of(SCHEDULED, slot->moment, 0));
    if (!triggers->are_wanted)
        return;
    for (const covey_calendar_entry *entry = NULL;
         (entry = covey_calendar_next_entry(slot, entry));)
        count += !entry->serial;
    triggers->unknown_count = count > known ? count - known : 0;
    queues_reset(&triggers->sent, &runtime->options.allocator);
}

void covey_tap_post_entry(covey_runtime *runtime, const covey_calendar_entry *entry)
{
    covey_triggers *triggers = &runtime->tap_state->triggers;
    if (entry->serial) {
        take_waiting(triggers, key_of(TIMER, entry->to, (uintptr_t)entry->type));
        /* A timer that does not repeat has been removed by now. */
        if (covey_timers_find(&runtime->timers, entry->to, entry->type))
            triggers->current = (covey_trigger){.sort = COVEY_TRIGGER_PERIOD};
    } else if (triggers->unknown_count) {
        triggers->unknown_count--;
        triggers->current = (covey_trigger){.sort = COVEY_TRIGGER_UNKNOWN};
    } else {
        take_waiting(triggers, key_of(SCHEDULED, runtime->now, 0));
    }
}
