/* The fuzz target for `covey serve`, over inproc sockets.
 *
 * An input is a byte that picks a known world, and then one request on each line. A line that
 * starts with + comes from a second client. Tabs separate the frames of a message, and a frame of
 * just * stands for the last binary part that the server sent. */
#include "sim/cli/serve/server.h"
#include "tests/fuzz/worlds.h"

#define CLIENTS 2
#define MOST_REQUESTS 24
#define MOST_FRAMES 4
#define MOST_TICKS 12
#define MOST_BOIDS 600

static struct {
    zsock_t *requests, *frames, *clients[CLIENTS];
} endpoints;

static void close_sockets(void)
{
    zsock_destroy(&endpoints.requests);
    zsock_destroy(&endpoints.frames);
    for (size_t i = 0; i < CLIENTS; i++)
        zsock_destroy(&endpoints.clients[i]);
}

static void open_sockets(void)
{
    zsys_handler_set(NULL);
    endpoints.requests = zsock_new_router("@inproc://requests");
    endpoints.frames = zsock_new_xpub("@inproc://frames");
    for (size_t i = 0; i < CLIENTS; i++)
        endpoints.clients[i] = zsock_new_dealer(">inproc://requests");
    EXPECT(atexit(close_sockets) == 0);
}

typedef struct session {
    server *server;
    zframe_t *binary;
    size_t unanswered;
} session;

static void send_request(session *self, input line)
{
    bool is_second = line.size && line.bytes[0] == '+';
    if (is_second)
        take_byte(&line);
    zmsg_t *message = zmsg_new();
    zmsg_addmem(message, NULL, 0);
    for (int frames = 0; line.size && frames < MOST_FRAMES; frames++) {
        input frame = take_part(&line, "\t");
        if (frame.size == 1 && frame.bytes[0] == '*' && self->binary)
            frame = (input){zframe_data(self->binary), zframe_size(self->binary)};
        zmsg_addmem(message, frame.bytes, frame.size);
    }
    /* With nothing after it, the empty frame would be taken for the request. */
    if (zmsg_size(message) == 1)
        zmsg_addmem(message, NULL, 0);
    EXPECT(zmsg_send(&message, endpoints.clients[is_second]) == 0);
    self->unanswered++;
}

/* Whatever was asked, the reply is a JSON object that says whether it was done. */
static void check_reply(session *self, zmsg_t *reply)
{
    zmsg_first(reply);
    zframe_t *text = zmsg_next(reply), *binary = zmsg_next(reply);
    EXPECT(text);
    json_error_t error;
    json_t *body = json_loadb((const char *)zframe_data(text), zframe_size(text),
                              JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    EXPECT(json_is_boolean(json_object_get(body, "ok")));
    json_decref(body);
    if (binary) {
        zframe_destroy(&self->binary);
        self->binary = zframe_dup(binary);
    }
}

static void take_replies(session *self)
{
    for (size_t i = 0; i < CLIENTS; i++) {
        while (zsock_events(endpoints.clients[i]) & ZMQ_POLLIN) {
            zmsg_t *reply = zmsg_recv(endpoints.clients[i]);
            check_reply(self, reply);
            zmsg_destroy(&reply);
            self->unanswered--;
        }
    }
}

static bool is_small(covey_world *world)
{
    return covey_runtime_population(covey_world_runtime(world), covey_world_boids(world)) <=
               MOST_BOIDS &&
           covey_world_tick(world) < MOST_TICKS;
}

static void converse(session *self, input given)
{
    server *server = self->server;
    for (int requests = 0;
         given.size && requests < MOST_REQUESTS && !server->is_quitting && is_small(server->world);
         requests++) {
        send_request(self, take_part(&given, "\n"));
        serve_requests(server);
        if (is_small(server->world))
            run_due_ticks(server, 0.001);
        take_replies(self);
    }
    refuse_waiting_requests(server);
    while (zsock_events(endpoints.requests) & ZMQ_POLLIN) {
        server->is_quitting = false;
        serve_requests(server);
        refuse_waiting_requests(server);
    }
    take_replies(self);
    EXPECT(self->unanswered == 0);
}

static void run(input given, const covey_allocator *allocator)
{
    (void)allocator; /* the server frees with the C library's allocator */
    if (!endpoints.requests)
        open_sockets();
    covey_options options = modest_options(NULL);
    server *server = calloc(1, sizeof *server);
    EXPECT(server);
    server->world = open_known(take_byte(&given), &options);
    server->sockets.requests.socket = endpoints.requests;
    server->sockets.frames.socket = endpoints.frames;
    server->frame_every = 2;
    server->memory_limit = memory_limit_of(1);
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++)
        server->subscriptions[topic] = 1;
    session self = {.server = server};
    converse(&self, given);
    zframe_destroy(&self.binary);
    event_log_clear(&server->event_log);
    boid_buffer_clear(&server->boid_buffer);
    covey_world_close(server->world);
    free(server);
}

const target serve_target = {"serve", run, mutate_text};
