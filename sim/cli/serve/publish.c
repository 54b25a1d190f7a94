/* Publishes the world, in each form that someone has subscribed to. */
#include "sim/cli/serve/server_server.h"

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
