#include "tests/runtime/support/network_actors.h"

#include <covey/service.h>

#include <stdlib.h>

#define ENCLOSED_WORDS (1 << 19)

static const covey_field call_fields[] = {COVEY_FIELD(call, tick, COVEY_U32),
                                          COVEY_FIELD(call, copy, COVEY_U32),
                                          COVEY_FIELD(call, enclosure, COVEY_BLOB)};
static const covey_field radio_fields[] = {
    COVEY_FIELD(radio, waits, COVEY_U32),        COVEY_FIELD(radio, copies, COVEY_U32),
    COVEY_FIELD(radio, faults, COVEY_U32),       COVEY_FIELD(radio, enclosed, COVEY_U32),
    COVEY_FIELD(radio, history, COVEY_U64),      COVEY_FIELD(radio, latest_from, COVEY_ID),
    COVEY_FIELD(radio, latest_order, COVEY_U64), COVEY_FIELD(radio, latest_tick, COVEY_U64)};
const covey_layout call_type = COVEY_LAYOUT("call", call, call_fields);
static const covey_layout radio_state = COVEY_LAYOUT("radio", radio, radio_fields);
static const covey_layout beat_timer = COVEY_SIGNAL("beat");
const covey_layout enclose_signal = COVEY_SIGNAL("enclose");

static void beat(covey_context *context, const covey_run *run)
{
    const habits *all = covey_settings(context);
    call now = {.tick = (uint32_t)covey_tick(context)};
    for (int turn = 0; all->hails_tower && all->in_runs && turn < 1 + (int)now.tick % 2; turn++) {
        call *calls = covey_send_run(context, all->tower, &call_type, NULL, run->count);
        for (uint32_t lane = 0; calls && lane < run->count; lane++)
            calls[lane] = now;
    }
    for (uint32_t lane = 0; lane < run->count; lane++) {
        covey_select(context, lane);
        uint32_t number = covey_number_of(covey_self(context));
        for (int turn = 0; all->hails_tower && !all->in_runs && turn < 1 + (int)now.tick % 2;
             turn++)
            covey_send(context, all->tower, &call_type, &now);
        for (uint32_t copy = 0; all->reach && copy < 2; copy++)
            covey_send(context, covey_actor_id(all->kind, (number + all->reach) % all->count),
                       &call_type, &(call){.tick = now.tick, .copy = copy});
        if (all->zero_calls_all && number == 0)
            covey_send(context, all->kind, &call_type, &now);
    }
}

/* Among radios, the calls of one tick must come by when they were sent, by sender and in order. */
static void hear(covey_context *context, void *state, const covey_message *message)
{
    radio *self = state;
    const call *heard = message->data;
    uint64_t tick = covey_tick(context), wait = tick - heard->tick;
    uint64_t order =
        (uint64_t)heard->tick << 33 | (uint64_t)covey_number_of(message->from) << 1 | heard->copy;
    self->faults += tick == self->latest_tick && order < self->latest_order;
    self->waits[wait < LONGEST ? wait : LONGEST - 1]++;
    self->copies[heard->copy]++;
    self->history = self->history * 1000003 + order + message->from;
    self->latest_from = message->from;
    self->latest_order = order;
    self->latest_tick = tick;
    size_t count;
    const uint32_t *words = covey_blob_words(covey_blobs_of(context), heard->enclosure, &count);
    self->enclosed += words ? words[count - 1] : 0;
}

/* The blob is large enough for the runtime to look for garbage. */
static void enclose(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    uint32_t *words = calloc(ENCLOSED_WORDS, sizeof *words);
    words[ENCLOSED_WORDS - 1] = 42;
    covey_send(
        context, message->to + 1, &call_type,
        &(call){.enclosure = covey_blob_of_words(covey_blobs_of(context), words, ENCLOSED_WORDS)});
    free(words);
}

static void call_back(covey_context *context, const covey_run *run)
{
    void *replies = covey_reply_run(context, run, &call_type);
    if (replies)
        memcpy(replies, run->messages, run->count * sizeof(call));
}

covey_runtime *tune_in(covey_runtime *runtime, habits *all)
{
    static const covey_handler handlers[] = {
        {&beat_timer, .run = beat}, {&call_type, .one = hear}, {&enclose_signal, .one = enclose}};
    static const covey_behaviour behaviour = {sizeof behaviour, "radio", &radio_state, handlers,
                                              .handler_count = COVEY_COUNT(handlers)};
    static const covey_handler tower_handler = {&call_type, .run = call_back};
    static const covey_service tower = {sizeof tower, "tower", &tower_handler, .handler_count = 1};
    MUST(runtime, covey_runtime_register(runtime, &behaviour, all, &all->kind));
    MUST(runtime, covey_runtime_add_service(runtime, &tower, all, COVEY_NOBODY, &all->tower));
    MUST(runtime, covey_runtime_spawn(runtime, all->kind, NULL, all->count, NULL));
    MUST(runtime,
         covey_runtime_set_timer(runtime, (covey_timer){all->kind, &beat_timer, 2, .every = 1}));
    return runtime;
}

void wire_up(covey_runtime *runtime, covey_id from, covey_id to, covey_network network)
{
    network.struct_size = sizeof network;
    network.from = from;
    network.to = to;
    MUST(runtime, covey_runtime_set_network(runtime, &network));
}

void call_for(covey_runtime *runtime, const habits *all, uint32_t ticks, uint32_t wait)
{
    MUST(runtime, covey_runtime_step(runtime, ticks));
    covey_runtime_cancel_timer(runtime, all->kind, &beat_timer);
    MUST(runtime, covey_runtime_step(runtime, wait));
    ck_assert_uint_eq(covey_runtime_in_transit(runtime), 0);
}

const radio *radio_at(const covey_runtime *runtime, const habits *all, uint32_t number)
{
    return covey_runtime_state(runtime, covey_actor_id(all->kind, number));
}

radio total_of(const covey_runtime *runtime, const habits *all)
{
    radio total = {0};
    for (uint32_t number = 0; number < all->count; number++) {
        const radio *one = radio_at(runtime, all, number);
        for (int wait = 0; one && wait < LONGEST; wait++)
            total.waits[wait] += one->waits[wait];
        total.faults += one ? one->faults : 0;
    }
    return total;
}
