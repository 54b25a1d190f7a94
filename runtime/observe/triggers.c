/* What caused each message.
 *
 * Envelopes have no room for that, so it is kept beside them. For the one round that mail is in
 * flight it is known by the address of its data, and while it waits by its place in the calendar.
 */
#include "runtime/observe/trigger_queues.h"

#include "runtime/context.h"
#include "runtime/observe/tap_state.h"

/* Keeps apart the keys of what is waiting. */
enum {
    FILED,
    TIMER,
    ERRAND
};

/* A hash map's key must not begin with 0, and `third` is never UINT64_MAX. */
static covey_queue_key key_of(uint64_t first, uint64_t second, uint64_t third)
{
    return (covey_queue_key){{third + 1, first, second}};
}

/* A group's message has become one for each member by the time that it arrives. */
static covey_queue_key address_of(const covey_message *message, bool as_for_group)
{
    as_for_group |= (message->to & COVEY_ID_GROUP) != 0;
    return key_of((uintptr_t)message->data, message->from,
                  as_for_group ? COVEY_ID_GROUP : message->to);
}

static bool look_up(const covey_queues *queues, const covey_message *message,
                    covey_trigger *trigger)
{
    return covey_queues_first(queues, address_of(message, false), trigger) ||
           covey_queues_first(queues, address_of(message, true), trigger);
}

static void push(covey_tap_state *tap_state, covey_queues *queues, covey_queue_key key,
                 covey_trigger trigger)
{
    const covey_allocator *allocator = &tap_state->runtime->options.allocator;
    covey_tap_state_check(tap_state, covey_queues_push(queues, allocator, key, trigger));
}

static covey_trigger this_rounds(const covey_tap_state *tap_state, uint64_t index)
{
    covey_trigger trigger = {COVEY_TRIGGER_MESSAGE, tap_state->next};
    trigger.mark.index = index;
    return trigger;
}

void covey_triggers_turn_over(covey_tap_state *tap_state)
{
    const covey_allocator *allocator = &tap_state->runtime->options.allocator;
    covey_triggers *triggers = &tap_state->triggers;
    covey_queues spent = triggers->arriving;
    triggers->arriving = triggers->sent;
    triggers->sent = spent;
    covey_queues_clear(&triggers->sent, allocator);
    covey_queues_clear(&triggers->by_receiver, allocator);
    triggers->heard_count = 0;
    triggers->acting = (covey_trigger){.sort = COVEY_TRIGGER_RUNTIME};
}

void covey_triggers_free(covey_tap_state *tap_state)
{
    const covey_allocator *allocator = &tap_state->runtime->options.allocator;
    covey_triggers *triggers = &tap_state->triggers;
    covey_queues *all[] = {&triggers->arriving, &triggers->sent, &triggers->waiting,
                           &triggers->by_receiver};
    for (size_t i = 0; i < COVEY_COUNT(all); i++)
        covey_queues_free(all[i], allocator);
    covey_release(allocator, triggers->heard.items);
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
    /* An actor's id is none of the sorts of thing that otherwise wait. */
    covey_queue_key held = key_of(moved.message.from, moved.message.to, moved.move.ticket);
    covey_trigger trigger = {.sort = COVEY_TRIGGER_UNKNOWN};
    if (moved.move.action == COVEY_MOVE_RELEASE)
        covey_queues_pop(&triggers->waiting, held, &trigger);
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

covey_trigger covey_triggers_claim(covey_tap_state *tap_state, const covey_arrival *single)
{
    covey_triggers *triggers = &tap_state->triggers;
    covey_tap_log *log = &tap_state->logs[single->shard];
    covey_trigger trigger = {.sort = COVEY_TRIGGER_RUNTIME};
    look_up(&triggers->arriving, &single->envelope, &trigger);
    if (covey_tap_state_reserve(tap_state, &log->indexes, &log->index_capacity, log->turns,
                                sizeof *log->indexes))
        log->indexes[single->turn] = tap_state->next.index;
    if (covey_tap_state_reserve(tap_state, &triggers->heard.items, &triggers->heard.capacity,
                                triggers->heard_count + 1, sizeof(covey_message)))
        triggers->heard.items[triggers->heard_count++] =
            single->outcome == COVEY_MAIL_LOST ? (covey_message){0} : single->envelope;
    return trigger;
}

/* The round's mail by receiver, and a service's by sender too, and by sender and type. */
static covey_queues *index_heard(covey_tap_state *tap_state)
{
    covey_triggers *triggers = &tap_state->triggers;
    covey_queues *queues = &triggers->by_receiver;
    for (size_t i = queues->by_key.count ? triggers->heard_count : 0; i < triggers->heard_count;
         i++) {
        const covey_message *heard = &triggers->heard.items[i];
        covey_trigger trigger = this_rounds(tap_state, i);
        push(tap_state, queues, key_of(heard->to, COVEY_NOBODY, 0), trigger);
        if (heard->to & COVEY_ID_SERVICE) {
            push(tap_state, queues, key_of(heard->to, heard->from, 0), trigger);
            push(tap_state, queues, key_of(heard->to, heard->from, (uintptr_t)heard->type),
                 trigger);
        }
    }
    return queues;
}

/* ---- Sending ---- */

void covey_tap_choice(covey_context *context)
{
    context->runtime->tap_state->logs[context->shard].has_chosen = true;
}

void covey_tap_reply(covey_context *context, const covey_layout *request)
{
    context->runtime->tap_state->logs[context->shard].request = request;
}

/* The count, if the id is not among them. */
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

/* The turn of the message on whose account the running callback sends this one. */
static size_t turn_behind(const covey_context *context, const covey_tap_log *log,
                          const covey_message *message)
{
    const covey_run *run = context->run;
    if (context->in_step || log->call_turn == COVEY_NO_TURN)
        return COVEY_NO_TURN;
    if (!run)
        return log->request ? COVEY_NO_TURN : log->call_turn;
    if (log->request && log->request != run->type)
        return COVEY_NO_TURN;
    /* Only now is there sure to be a kind: the runtime takes a host's monitor with none. */
    bool is_service = context->kind->service.name;
    covey_id client = log->has_chosen && !log->request ? context->client : message->to;
    uint32_t lane = is_service ? lane_of(run->from, run->count, client)
                               : lane_of(run->to, run->count, message->from);
    return lane < run->count ? log->call_turn + lane : COVEY_NO_TURN;
}

static void log_departures(covey_context *context, const covey_message *messages, size_t count)
{
    covey_tap_log *log = &context->runtime->tap_state->logs[context->shard];
    covey_id client = log->has_chosen || context->in_step ? context->client : COVEY_NOBODY;
    if (covey_context_reserve(context, &log->departures, &log->departure_capacity,
                              log->departure_count + count, sizeof *log->departures))
        for (size_t i = 0; i < count; i++)
            log->departures[log->departure_count++] = (covey_departure){
                messages[i], turn_behind(context, log, &messages[i]), client, log->request};
    log->request = NULL;
}

/* What the runtime itself sends, when no order asked for it, is news of its sender or receiver. */
static covey_trigger acting_for(covey_tap_state *tap_state, const covey_message *message)
{
    covey_trigger trigger = tap_state->triggers.acting;
    if (message->from == COVEY_HOST)
        return (covey_trigger){.sort = COVEY_TRIGGER_OUTSIDE};
    if (trigger.sort == COVEY_TRIGGER_RUNTIME &&
        !covey_queues_last(index_heard(tap_state), key_of(message->from, COVEY_NOBODY, 0),
                           &trigger))
        covey_queues_last(index_heard(tap_state), key_of(message->to, COVEY_NOBODY, 0), &trigger);
    return trigger;
}

void covey_triggers_note_send(covey_context *context, const covey_message *envelope)
{
    covey_tap_state *tap_state = context->runtime->tap_state;
    covey_message messages[COVEY_MAX_RUN];
    size_t count = covey_envelopes_count(envelope, 1);
    covey_envelopes_expand(envelope, 1, messages);
    /* A signal takes no room, and would share its address with the next thing sent. */
    covey_context_allocate(context, 1);
    if (tap_state->is_handling)
        log_departures(context, messages, count);
    else
        for (size_t i = 0; i < count; i++)
            push(tap_state, &tap_state->triggers.sent, address_of(&messages[i], false),
                 acting_for(tap_state, &messages[i]));
}

/* For what a service sends in its steps, or for nobody in particular. */
static covey_trigger infer(covey_tap_state *tap_state, const covey_departure *departure)
{
    covey_queues *heard = index_heard(tap_state);
    covey_id service = departure->message.from, to = departure->message.to;
    covey_queue_key requests = key_of(service, to, (uintptr_t)departure->request);
    covey_trigger trigger = {.sort = COVEY_TRIGGER_RUNTIME};
    /* Replies go in the order of their requests, and any more are all to the last. */
    if (departure->request && covey_queues_length(heard, requests) > 1)
        covey_queues_pop(heard, requests, &trigger);
    else if (departure->request)
        covey_queues_last(heard, requests, &trigger);
    else if (!(departure->client &&
               covey_queues_last(heard, key_of(service, departure->client, 0), &trigger)) &&
             !(to && covey_queues_last(heard, requests, &trigger)))
        covey_queues_first(heard, key_of(service, COVEY_NOBODY, 0), &trigger);
    return trigger;
}

void covey_triggers_assign(covey_tap_state *tap_state)
{
    covey_runtime *runtime = tap_state->runtime;
    bool is_whole = runtime->shards[0].failure.error.status != COVEY_ERROR_MEMORY;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        covey_tap_log *log = &tap_state->logs[shard];
        for (size_t i = 0; is_whole && i < log->departure_count; i++) {
            const covey_departure *departure = &log->departures[i];
            push(tap_state, &tap_state->triggers.sent, address_of(&departure->message, false),
                 departure->turn < log->index_capacity
                     ? this_rounds(tap_state, log->indexes[departure->turn])
                     : infer(tap_state, departure));
        }
        log->departure_count = 0;
    }
}

void covey_tap_apply_order(covey_runtime *runtime, const covey_message *order)
{
    covey_triggers *triggers = &runtime->tap_state->triggers;
    triggers->acting = (covey_trigger){.sort = COVEY_TRIGGER_RUNTIME};
    if (order)
        look_up(&triggers->sent, order, &triggers->acting);
}

/* ---- Waiting ---- */

/* Makes what the runtime is acting on the only trigger under a key. */
static void hold(covey_tap_state *tap_state, covey_queue_key key)
{
    covey_triggers *triggers = &tap_state->triggers;
    covey_trigger replaced;
    if (!triggers->are_wanted)
        return;
    covey_queues_pop(&triggers->waiting, key, &replaced);
    push(tap_state, &triggers->waiting, key, triggers->acting);
}

static void act_on(covey_triggers *triggers, covey_queue_key key)
{
    triggers->acting = (covey_trigger){.sort = COVEY_TRIGGER_UNKNOWN};
    covey_queues_pop(&triggers->waiting, key, &triggers->acting);
}

void covey_tap_schedule(covey_runtime *runtime, covey_moment moment, const covey_message *message)
{
    covey_tap_state *tap_state = runtime->tap_state;
    covey_triggers *triggers = &tap_state->triggers;
    covey_trigger trigger;
    if (!triggers->are_wanted)
        return;
    if (message->from == COVEY_CLOCK) {
        hold(tap_state, key_of(TIMER, message->to, (uintptr_t)message->type));
        return;
    }
    if (!look_up(&triggers->sent, message, &trigger))
        trigger = acting_for(tap_state, message);
    push(tap_state, &triggers->waiting, key_of(FILED, moment, 0), trigger);
}

void covey_tap_request(covey_runtime *runtime, const covey_errand *errand)
{
    hold(runtime->tap_state, key_of(ERRAND, (uintptr_t)errand, 0));
}

void covey_tap_answer(covey_runtime *runtime, const covey_errand *errand)
{
    act_on(&runtime->tap_state->triggers, key_of(ERRAND, (uintptr_t)errand, 0));
}

void covey_tap_open_slot(covey_runtime *runtime, const covey_calendar_slot *slot)
{
    covey_triggers *triggers = &runtime->tap_state->triggers;
    size_t count = 0,
           told = covey_queues_length(&triggers->waiting, key_of(FILED, slot->moment, 0));
    if (!triggers->are_wanted)
        return;
    for (const covey_calendar_entry *entry = NULL;
         (entry = covey_calendar_next_entry(slot, entry));)
        count += !entry->serial;
    triggers->untold = count > told ? count - told : 0;
    covey_queues_clear(&triggers->sent, &runtime->options.allocator);
}

void covey_tap_post_entry(covey_runtime *runtime, const covey_calendar_entry *entry)
{
    covey_triggers *triggers = &runtime->tap_state->triggers;
    if (entry->serial) {
        act_on(triggers, key_of(TIMER, entry->to, (uintptr_t)entry->type));
        /* One that does not repeat has been removed by now. */
        if (covey_timers_find(&runtime->timers, entry->to, entry->type))
            triggers->acting = (covey_trigger){.sort = COVEY_TRIGGER_PERIOD};
    } else if (triggers->untold) {
        triggers->untold--;
        triggers->acting = (covey_trigger){.sort = COVEY_TRIGGER_UNKNOWN};
    } else {
        act_on(triggers, key_of(FILED, runtime->now, 0));
    }
}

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

void covey_queues_clear(covey_queues *queues, const covey_allocator *allocator)
{
    covey_hash_map_reset(&queues->by_key, queue_shape, allocator);
    if (!queues->by_key.capacity)
        covey_queues_free(queues, allocator);
    queues->node_count = queues->spare_count = 0;
}

void covey_queues_free(covey_queues *queues, const covey_allocator *allocator)
{
    covey_hash_map_clear(&queues->by_key, allocator);
    covey_release(allocator, queues->nodes);
    *queues = (covey_queues){0};
}
