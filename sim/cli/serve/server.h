#ifndef COVEY_SIM_CLI_SERVE_SERVER_H
#define COVEY_SIM_CLI_SERVE_SERVER_H

#include "sim/cli/run/realtime.h"
#include "sim/cli/serve/handle_boids.h"
#include "sim/cli/serve/memory_limit.h"
#include "sim/cli/serve/publish.h"
#include "sim/cli/serve/sockets.h"

/* `covey serve`: one thread that takes turns at answering requests and running ticks. It never
 * waits for a client, since ZeroMQ drops what one has no room for. */

#define MAX_WAITING 1024
#define TOPIC_COUNT 3
/* Requests and ticks take turns of this length. */
#define TURN_SECONDS 0.005

typedef struct server {
    covey_world *world;
    sockets sockets;
    memory_limit memory_limit;
    event_log event_log;
    boid_buffer boid_buffer;
    bool has_failed; /* the world has, and only a restore will mend it */
    covey_error failure;
    bool is_quitting;

    /* While it runs. */
    bool is_running;
    uint64_t until;
    pacer pacer;    /* its `hertz` is 0 for as fast as can be */
    call *stepping; /* the `step` that is answered at `until`, or NULL */
    uint64_t first_event_of_step;

    /* Requests that must follow that step. */
    call *waiting[MAX_WAITING];
    size_t waiting_count, waiting_bytes;

    uint64_t frame_every, first_event_of_frame;
    uint32_t subscriptions[TOPIC_COUNT]; /* bit n: someone subscribes to its first n letters */
} server;

/* ---- The requests (services.c) ---- */

typedef struct request_type {
    const char *name;
    void (*answer)(server *server, call *call);
    const char *needs, *takes; /* the names of its arguments, each followed by a space */
    const char *help;
    bool runs_ticks;
    bool adds; /* to what the world holds, or to its mail */
} request_type;

/* Finds the call's service and checks the names of its arguments, or gives it an error. */
void find_request_type(call *call);

/* clang-format off */
typedef void answer(server *server, call *call);
answer answer_info, answer_status, answer_step, answer_run, answer_pause, answer_quit,
    answer_events, answer_metrics, answer_stats, answer_set, answer_snapshot, answer_restore;
answer answer_boids, answer_boid, answer_add, answer_scatter, answer_change, answer_remove,
    answer_goals, answer_averages, answer_within;
answer answer_cells, answer_edit, answer_would_cut_off, answer_way, answer_path, answer_cancel_path;
answer answer_query, answer_send, answer_crash;
/* clang-format on */

/* ---- Their order (queue.c) ---- */

/* Answers, for one turn, those that have come or need wait no longer. */
void serve_requests(server *server);
/* Cuts any step short, and tells those that wait that the server is stopping. */
void refuse_waiting_requests(server *server);

/* ---- Time (running.c) ---- */

void start_running(server *server, double hertz, uint64_t until);
/* Answers any step that is under way, with the ticks that it has had. */
void stop_running(server *server);
/* Runs the ticks that are due, for about `seconds` at most. */
void run_due_ticks(server *server, double seconds);

/* ---- Frames (frames.c) ---- */

/* A new subscriber is sent a frame at once, so that it has something to draw while paused. */
void take_subscriptions(server *server);
void publish_frame(server *server);

#endif
