/* Nodes that ping one another and an echo service over the simulated network. */
#include "tests/runtime/support/network_actors.h"

#include <covey/service.h>

#include <stdlib.h>

#define BLOB_WORDS (1 << 19)

static const covey_field ping_fields[] = {COVEY_FIELD(ping, tick, COVEY_U32),
                                          COVEY_FIELD(ping, copy, COVEY_U32),
                                          COVEY_FIELD(ping, enclosure, COVEY_BLOB)};
static const covey_field node_fields[] = {
    COVEY_FIELD(node, waits, COVEY_U32),        COVEY_FIELD(node, copies, COVEY_U32),
    COVEY_FIELD(node, faults, COVEY_U32),       COVEY_FIELD(node, enclosed, COVEY_U32),
    COVEY_FIELD(node, history, COVEY_U64),      COVEY_FIELD(node, latest_from, COVEY_ID),
    COVEY_FIELD(node, latest_order, COVEY_U64), COVEY_FIELD(node, latest_tick, COVEY_U64)};
const covey_layout ping_type = COVEY_LAYOUT("call", ping, ping_fields);
static const covey_layout node_state = COVEY_LAYOUT("radio", node, node_fields);
static const covey_layout ping_timer = COVEY_SIGNAL("beat");
const covey_layout send_blob_signal = COVEY_SIGNAL("enclose");

static void send_pings(covey_context *context, const covey_run *run)
{
    const node_setup *all = covey_settings(context);
    ping now = {.tick = (uint32_t)covey_tick(context)};
    for (int turn = 0; all->pings_echo && all->in_runs && turn < 1 + (int)now.tick % 2; turn++) {
        ping *pings = covey_send_run(context, all->echo, &ping_type, NULL, run->count);
        for (uint32_t lane = 0; pings && lane < run->count; lane++)
            pings[lane] = now;
    }
    for (uint32_t lane = 0; lane < run->count; lane++) {
        covey_select(context, lane);
        uint32_t number = covey_number_of(covey_self(context));
        for (int turn = 0; all->pings_echo && !all->in_runs && turn < 1 + (int)now.tick % 2; turn++)
            covey_send(context, all->echo, &ping_type, &now);
        for (uint32_t copy = 0; all->reach && copy < 2; copy++)
            covey_send(context, covey_actor_id(all->kind, (number + all->reach) % all->count),
                       &ping_type, &(ping){.tick = now.tick, .copy = copy});
        if (all->zero_pings_all && number == 0)
            covey_send(context, all->kind, &ping_type, &now);
    }
}

/* Pings from nodes that arrive in one tick must be ordered by when they were sent, then by sender,
 * and then by order of sending. Any other order counts as a fault. */
static void on_ping(covey_context *context, void *state, const covey_message *message)
{
    node *self = state;
    const ping *heard = message->data;
    uint64_t tick = covey_tick(context), wait = tick - heard->tick;
    uint64_t order =
        (uint64_t)heard->tick << 33 | (uint64_t)covey_number_of(message->from) << 1 | heard->copy;
    self->faults += tick == self->latest_tick && order < self->latest_order;
    self->waits[wait < LATENCY_BINS ? wait : LATENCY_BINS - 1]++;
    self->copies[heard->copy]++;
    self->history = self->history * 1000003 + order + message->from;
    self->latest_from = message->from;
    self->latest_order = order;
    self->latest_tick = tick;
    size_t count;
    const uint32_t *words = covey_blob_words(covey_blobs_of(context), heard->enclosure, &count);
    self->enclosed += words ? words[count - 1] : 0;
}

/* The blob is large enough to start a garbage collection. */
static void send_blob(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    uint32_t *words = calloc(BLOB_WORDS, sizeof *words);
    words[BLOB_WORDS - 1] = 42;
    covey_send(
        context, message->to + 1, &ping_type,
        &(ping){.enclosure = covey_blob_of_words(covey_blobs_of(context), words, BLOB_WORDS)});
    free(words);
}

static void echo_pings(covey_context *context, const covey_run *run)
{
    void *replies = covey_reply_run(context, run, &ping_type);
    if (replies)
        memcpy(replies, run->messages, run->count * sizeof(ping));
}

covey_runtime *add_nodes(covey_runtime *runtime, node_setup *all)
{
    static const covey_handler handlers[] = {{&ping_timer, .run = send_pings},
                                             {&ping_type, .one = on_ping},
                                             {&send_blob_signal, .one = send_blob}};
    static const covey_behaviour behaviour = {sizeof behaviour, "radio", &node_state, handlers,
                                              .handler_count = COVEY_COUNT(handlers)};
    static const covey_handler echo_handler = {&ping_type, .run = echo_pings};
    static const covey_service echo = {sizeof echo, "tower", &echo_handler, .handler_count = 1};
    MUST(runtime, covey_runtime_register(runtime, &behaviour, all, &all->kind));
    MUST(runtime, covey_runtime_add_service(runtime, &echo, all, COVEY_NOBODY, &all->echo));
    MUST(runtime, covey_runtime_spawn(runtime, all->kind, NULL, all->count, NULL));
    MUST(runtime,
         covey_runtime_set_timer(runtime, (covey_timer){all->kind, &ping_timer, 2, .every = 1}));
    return runtime;
}

void set_conditions(covey_runtime *runtime, covey_id from, covey_id to, covey_network network)
{
    network.struct_size = sizeof network;
    network.from = from;
    network.to = to;
    MUST(runtime, covey_runtime_set_network(runtime, &network));
}

void ping_for(covey_runtime *runtime, const node_setup *all, uint32_t ticks, uint32_t wait)
{
    MUST(runtime, covey_runtime_step(runtime, ticks));
    covey_runtime_cancel_timer(runtime, all->kind, &ping_timer);
    MUST(runtime, covey_runtime_step(runtime, wait));
    ck_assert_uint_eq(covey_runtime_in_transit(runtime), 0);
}

const node *node_at(const covey_runtime *runtime, const node_setup *all, uint32_t number)
{
    return covey_runtime_state(runtime, covey_actor_id(all->kind, number));
}

node total_of(const covey_runtime *runtime, const node_setup *all)
{
    node total = {0};
    for (uint32_t number = 0; number < all->count; number++) {
        const node *one = node_at(runtime, all, number);
        for (int wait = 0; one && wait < LATENCY_BINS; wait++)
            total.waits[wait] += one->waits[wait];
        total.faults += one ? one->faults : 0;
    }
    return total;
}
