/* Publishes frames of the world, on each topic that a client has subscribed to. Every frame has the
 * tick and the latest events. The topics "json" and "binary" also have all the boids. */
#include "sim/cli/serve/server.h"

#define MAX_SUBSCRIPTIONS_PER_TURN 64

enum {
    TICK_TOPIC,
    JSON_TOPIC,
    BINARY_TOPIC
};
static const char *const topics[TOPIC_COUNT] = {"tick", "json", "binary"};

/* `events_from` is the number of the frame's first event in the event log. */
static void publish(server *server, size_t topic, uint64_t events_from)
{
    reply frame;
    reply_init(&frame);
    covey_json_whole(&frame.json, "tick", covey_world_tick(server->world));
    event_log_write(&server->event_log, events_from, &frame);
    if (topic != TICK_TOPIC && boid_buffer_read_all(&server->boid_buffer, server->world))
        boid_buffer_write(&server->boid_buffer, topic == BINARY_TOPIC, &frame);
    else if (topic != TICK_TOPIC)
        frame.json.text.failed = true;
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
    bool has_new_subscriber[TOPIC_COUNT] = {false};
    for (int taken = 0; taken < MAX_SUBSCRIPTIONS_PER_TURN; taken++) {
        /* An XPUB socket gives a byte and then a prefix of a topic. The byte is 1 for a new
         * subscriber, or 0 when the last subscriber to that prefix has gone. */
        char change[16];
        int size = zmq_recv(socket, change, sizeof change, ZMQ_DONTWAIT);
        if (size < 0)
            break;
        size_t length = (size_t)size - 1;
        for (size_t topic = 0; size > 0 && topic < TOPIC_COUNT; topic++) {
            if (length > strlen(topics[topic]) || memcmp(change + 1, topics[topic], length) != 0)
                continue;
            if (change[0] == 1)
                server->subscriptions[topic] |= 1U << length;
            else if (change[0] == 0)
                server->subscriptions[topic] &= ~(1U << length);
            has_new_subscriber[topic] |= change[0] == 1;
        }
    }
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        if (has_new_subscriber[topic])
            publish(server, topic, server->event_log.next);
}
