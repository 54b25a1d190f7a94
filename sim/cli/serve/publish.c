/* Publishes the world, in each form that someone has subscribed to. */
#include "sim/cli/serve/publish.h"

#include <inttypes.h>

#include "sim/cli/serve/server.h"

#define MOST_SUBSCRIPTIONS_AT_ONCE 64

enum {
    TICK_TOPIC,
    JSON_TOPIC,
    BINARY_TOPIC
};
static const char *const topics[TOPIC_COUNT] = {"tick", "json", "binary"};

/* `events_from` is where the frame's events begin in the chronicle. */
static void publish(server *server, size_t topic, uint64_t events_from)
{
    reply frame = {0};
    json_text_whole(reply_key(&frame, "tick"), covey_world_tick(server->world));
    event_log_write(&server->event_log, events_from, &frame);
    if (topic != TICK_TOPIC && boid_buffer_read_all(&server->boid_buffer, server->world))
        boid_buffer_write(&server->boid_buffer, topic == BINARY_TOPIC, &frame);
    else if (topic != TICK_TOPIC)
        frame.text.has_failed = true;
    zmsg_t *envelope = zmsg_new();
    zmsg_addstr(envelope, topics[topic]);
    reply_send(&frame, &envelope, server->sockets.frames.socket);
}

void publish_frame(server *server)
{
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        if (server->subscriptions[topic])
            publish(server, topic, server->first_event_of_frame);
    server->first_event_of_frame = server->event_log.next;
}

void take_subscriptions(server *server)
{
    void *socket = zsock_resolve(server->sockets.frames.socket);
    bool has_newcomer[TOPIC_COUNT] = {false};
    for (int taken = 0; taken < MOST_SUBSCRIPTIONS_AT_ONCE; taken++) {
        /* 1 to subscribe, or 0 when the last to want a prefix has gone; then the prefix. */
        char news[16];
        int size = zmq_recv(socket, news, sizeof news, ZMQ_DONTWAIT);
        if (size < 0)
            break;
        size_t length = (size_t)size - 1;
        for (size_t topic = 0; size > 0 && topic < TOPIC_COUNT; topic++) {
            if (length > strlen(topics[topic]) || memcmp(news + 1, topics[topic], length) != 0)
                continue;
            if (news[0] == 1)
                server->subscriptions[topic] |= 1U << length;
            else if (news[0] == 0)
                server->subscriptions[topic] &= ~(1U << length);
            has_newcomer[topic] |= news[0] == 1;
        }
    }
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        if (has_newcomer[topic])
            publish(server, topic, server->event_log.next);
}

#define MOST_BYTES ((size_t)16 << 20)

static void describe_boid(reply *out, covey_world *world, const covey_step_event *event)
{
    json_text_whole(reply_key(out, "boid"), covey_number_of(event->actor));
    json_text_whole(reply_key(out, "group"), event->group);
    json_text_whole(reply_key(out, "tag"), event->tag);
    reply_vector(out, "position", event->position, covey_world_dimensions(world));
    if (event->kind == COVEY_EVENT_CAUGHT)
        json_text_whole(reply_key(out, "hunter"), covey_number_of(event->other));
}

static void describe_path(reply *out, covey_world *world, const covey_step_event *event)
{
    json_text_id(reply_key(out, "path"), covey_world_runtime(world), event->actor);
    json_text_whole(reply_key(out, "tag"), event->tag);
    reply_flag(out, "found", event->found);
    json_text_double(reply_key(out, "length"), event->length);
    json_text_raw(reply_key(out, "cells"), "[");
    for (size_t i = 0; i < event->cell_count; i++) {
        separate(&out->text);
        json_text_cell(&out->text, event->cells[i]);
    }
    json_text_raw(&out->text, "]");
}

static void describe_mail(reply *out, covey_world *world, const covey_step_event *event)
{
    covey_runtime *runtime = covey_world_runtime(world);
    json_text_id(reply_key(out, "actor"), runtime, event->actor);
    json_text_string(reply_key(out, "type"), event->type->name);
    json_text_record(reply_key(out, "fields"), runtime, event->type, event->data);
}

static void describe(reply *out, covey_world *world, const covey_step_event *event)
{
    static const struct {
        const char *name;
        void (*describe)(reply *out, covey_world *world, const covey_step_event *event);
    } kinds[] = {
        [COVEY_EVENT_MAIL] = {"mail", describe_mail},
        [COVEY_EVENT_ARRIVED] = {"arrived", describe_boid},
        [COVEY_EVENT_CAUGHT] = {"caught", describe_boid},
        [COVEY_EVENT_PATH] = {"path", describe_path},
        [COVEY_EVENT_RESTARTED] = {"restarted", describe_mail},
        [COVEY_EVENT_REMOVED] = {"removed", describe_boid},
        [COVEY_EVENT_UNREACHABLE] = {"unreachable", describe_boid},
    };
    size_t kind = event->kind < COVEY_COUNT(kinds) ? event->kind : COVEY_EVENT_MAIL;
    json_text_string(reply_key(out, "event"), kinds[kind].name);
    json_text_whole(reply_key(out, "tick"), event->tick);
    kinds[kind].describe(out, world, event);
    json_text_raw(&out->text, "}");
}

static void forget_oldest(event_log *event_log)
{
    char *event = event_log->events[event_log->oldest++ % EVENT_LOG_LENGTH];
    event_log->bytes -= event ? strlen(event) : 0;
    free(event);
}

/* Takes the event that is in `text`, and empties that for the next. */
static void append(event_log *event_log, json_text *text)
{
    while (event_log->next - event_log->oldest == EVENT_LOG_LENGTH || event_log->bytes > MOST_BYTES)
        forget_oldest(event_log);
    char *event = text->has_failed ? NULL : strndup(text->bytes, text->size);
    event_log->events[event_log->next++ % EVENT_LOG_LENGTH] = event;
    event_log->bytes += event ? text->size : 0;
    text->size = 0;
}

void event_log_add_warnings(event_log *event_log, const covey_world *world)
{
    warning_list *warnings = &event_log->new_warnings;
    reply out = {0};
    for (size_t i = 0; i < warnings->count; i++) {
        json_text_string(reply_key(&out, "event"), "warning");
        json_text_whole(reply_key(&out, "tick"), covey_world_tick(world));
        json_text_string(reply_key(&out, "message"), warnings->lines[i]);
        json_text_whole(reply_key(&out, "omitted"),
                        i + 1 < warnings->count ? 0 : warnings->omitted);
        json_text_raw(&out.text, "}");
        append(event_log, &out.text);
    }
    warnings->count = 0;
    warnings->omitted = 0;
    json_text_release(&out.text);
}

void event_log_add_step(event_log *event_log, covey_world *world)
{
    const covey_step_event *events;
    size_t count;
    if (covey_world_events(world, &events, &count) != COVEY_OK) {
        warning("the events of tick %" PRIu64 " are lost: %s", covey_world_tick(world),
                covey_world_error(world)->message);
        count = 0;
    }
    reply out = {0};
    for (size_t i = 0; i < count; i++) {
        describe(&out, world, &events[i]);
        append(event_log, &out.text);
    }
    json_text_release(&out.text);
    event_log_add_warnings(event_log, world);
}

void event_log_clear(event_log *event_log)
{
    while (event_log->oldest < event_log->next)
        forget_oldest(event_log);
}

void event_log_write(const event_log *event_log, uint64_t from, reply *reply)
{
    uint64_t missed = from < event_log->oldest ? event_log->oldest - from : 0;
    json_text *text = reply_key(reply, "events");
    json_text_raw(text, "[");
    for (uint64_t number = from + missed; number < event_log->next; number++) {
        const char *event = event_log->events[number % EVENT_LOG_LENGTH];
        missed += !event;
        if (event) {
            separate(text);
            json_text_raw(text, event);
        }
    }
    json_text_raw(text, "]");
    json_text_whole(reply_key(reply, "next_event"), event_log->next);
    json_text_whole(reply_key(reply, "missed_events"), missed);
}
