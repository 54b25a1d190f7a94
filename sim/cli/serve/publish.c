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
    parcel frame = {0};
    json_text_whole(parcel_key(&frame, "tick"), covey_world_tick(server->world));
    chronicle_tell(&server->chronicle, events_from, &frame);
    if (topic != TICK_TOPIC && roll_take(&server->roll, server->world))
        roll_tell(&server->roll, topic == BINARY_TOPIC, &frame);
    else if (topic != TICK_TOPIC)
        frame.text.has_failed = true;
    zmsg_t *envelope = zmsg_new();
    zmsg_addstr(envelope, topics[topic]);
    parcel_send(&frame, &envelope, server->doors.frames.socket);
}

void publish_frame(server *server)
{
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        if (server->listeners[topic])
            publish(server, topic, server->first_event_of_frame);
    server->first_event_of_frame = server->chronicle.next;
}

void take_subscriptions(server *server)
{
    void *socket = zsock_resolve(server->doors.frames.socket);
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
                server->listeners[topic] |= 1U << length;
            else if (news[0] == 0)
                server->listeners[topic] &= ~(1U << length);
            has_newcomer[topic] |= news[0] == 1;
        }
    }
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        if (has_newcomer[topic])
            publish(server, topic, server->chronicle.next);
}

#define MOST_BYTES ((size_t)16 << 20)

static void describe_boid(parcel *out, covey_world *world, const covey_step_event *event)
{
    json_text_whole(parcel_key(out, "boid"), covey_number_of(event->actor));
    json_text_whole(parcel_key(out, "group"), event->group);
    json_text_whole(parcel_key(out, "tag"), event->tag);
    parcel_vector(out, "position", event->position, covey_world_dimensions(world));
    if (event->kind == COVEY_EVENT_CAUGHT)
        json_text_whole(parcel_key(out, "hunter"), covey_number_of(event->other));
}

static void describe_path(parcel *out, covey_world *world, const covey_step_event *event)
{
    json_text_id(parcel_key(out, "path"), covey_world_runtime(world), event->actor);
    json_text_whole(parcel_key(out, "tag"), event->tag);
    parcel_flag(out, "found", event->found);
    json_text_double(parcel_key(out, "length"), event->length);
    json_text_raw(parcel_key(out, "cells"), "[");
    for (size_t i = 0; i < event->cell_count; i++) {
        separate(&out->text);
        json_text_cell(&out->text, event->cells[i]);
    }
    json_text_raw(&out->text, "]");
}

static void describe_mail(parcel *out, covey_world *world, const covey_step_event *event)
{
    covey_runtime *runtime = covey_world_runtime(world);
    json_text_id(parcel_key(out, "actor"), runtime, event->actor);
    json_text_string(parcel_key(out, "type"), event->type->name);
    json_text_record(parcel_key(out, "fields"), runtime, event->type, event->data);
}

static void describe(parcel *out, covey_world *world, const covey_step_event *event)
{
    static const struct {
        const char *name;
        void (*describe)(parcel *out, covey_world *world, const covey_step_event *event);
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
    json_text_string(parcel_key(out, "event"), kinds[kind].name);
    json_text_whole(parcel_key(out, "tick"), event->tick);
    kinds[kind].describe(out, world, event);
    json_text_raw(&out->text, "}");
}

static void forget_oldest(chronicle *chronicle)
{
    char *event = chronicle->events[chronicle->oldest++ % CHRONICLE_LENGTH];
    chronicle->bytes -= event ? strlen(event) : 0;
    free(event);
}

/* Takes the event that is in `text`, and empties that for the next. */
static void append(chronicle *chronicle, json_text *text)
{
    while (chronicle->next - chronicle->oldest == CHRONICLE_LENGTH || chronicle->bytes > MOST_BYTES)
        forget_oldest(chronicle);
    char *event = text->has_failed ? NULL : strndup(text->bytes, text->size);
    chronicle->events[chronicle->next++ % CHRONICLE_LENGTH] = event;
    chronicle->bytes += event ? text->size : 0;
    text->size = 0;
}

void chronicle_add_warnings(chronicle *chronicle, const covey_world *world)
{
    warning_list *warnings = &chronicle->new_warnings;
    parcel out = {0};
    for (size_t i = 0; i < warnings->count; i++) {
        json_text_string(parcel_key(&out, "event"), "warning");
        json_text_whole(parcel_key(&out, "tick"), covey_world_tick(world));
        json_text_string(parcel_key(&out, "message"), warnings->lines[i]);
        json_text_whole(parcel_key(&out, "omitted"),
                        i + 1 < warnings->count ? 0 : warnings->omitted);
        json_text_raw(&out.text, "}");
        append(chronicle, &out.text);
    }
    warnings->count = 0;
    warnings->omitted = 0;
    json_text_release(&out.text);
}

void chronicle_add(chronicle *chronicle, covey_world *world)
{
    const covey_step_event *events;
    size_t count;
    if (covey_world_events(world, &events, &count) != COVEY_OK) {
        warning("the events of tick %" PRIu64 " are lost: %s", covey_world_tick(world),
                covey_world_error(world)->message);
        count = 0;
    }
    parcel out = {0};
    for (size_t i = 0; i < count; i++) {
        describe(&out, world, &events[i]);
        append(chronicle, &out.text);
    }
    json_text_release(&out.text);
    chronicle_add_warnings(chronicle, world);
}

void chronicle_release(chronicle *chronicle)
{
    while (chronicle->oldest < chronicle->next)
        forget_oldest(chronicle);
}

void chronicle_tell(const chronicle *chronicle, uint64_t from, parcel *parcel)
{
    uint64_t missed = from < chronicle->oldest ? chronicle->oldest - from : 0;
    json_text *text = parcel_key(parcel, "events");
    json_text_raw(text, "[");
    for (uint64_t number = from + missed; number < chronicle->next; number++) {
        const char *event = chronicle->events[number % CHRONICLE_LENGTH];
        missed += !event;
        if (event) {
            separate(text);
            json_text_raw(text, event);
        }
    }
    json_text_raw(text, "]");
    json_text_whole(parcel_key(parcel, "next_event"), chronicle->next);
    json_text_whole(parcel_key(parcel, "missed_events"), missed);
}
