/* `covey serve`: its start, its loop and its end. */
#include "sim/cli/serve/server.h"

#include <inttypes.h>

#include "sim/cli/common/command.h"
#include "sim/cli/common/process.h"
#include "sim/cli/common/signals.h"
#include "sim/cli/trace/trace.h"

/* Neither an interrupt just before a poll nor a message that never ends will end the poll. */
#define LONGEST_POLL_SECONDS 0.1
#define FLUSH_SECONDS 0.5

static void await_work(server *server)
{
    double seconds = server->waiting_count ? 0
                     : server->is_running  ? server->pacer.due - clock_seconds()
                                           : LONGEST_POLL_SECONDS;
    zsock_t *sockets[] = {server->sockets.requests.socket, server->sockets.frames.socket,
                          server->sockets.authenticator};
    zmq_pollitem_t items[COVEY_COUNT(sockets)];
    int count = server->sockets.authenticator ? 3 : 2;
    for (int i = 0; i < count; i++)
        items[i] = (zmq_pollitem_t){.socket = zsock_resolve(sockets[i]), .events = ZMQ_POLLIN};
    /* A poll counts whole milliseconds, and a sleep makes up the rest. */
    if (seconds >= 0.001)
        (void)zmq_poll(items, count, (long)(1000 * fmin(seconds, LONGEST_POLL_SECONDS)));
    else if (seconds > 0)
        pacer_wait(&server->pacer, seconds);
}

/* ZeroMQ does not say whose messages take the memory, so everyone goes. */
static bool keep_to_budget(server *server)
{
    if (!memory_limit_is_overrun(&server->memory_limit))
        return true;
    warning("the server holds far more than its --memory, so it drops every "
            "connection and the messages on it");
    memset(server->subscriptions, 0, sizeof server->subscriptions);
    return sockets_reset(&server->sockets) == STATUS_DONE;
}

/* A recording that fails ends it too. */
static void serve_until_told(server *server, bool is_recorded)
{
    for (double flushed = 0; !server->is_quitting && !is_interrupted();) {
        await_work(server);
        if (!keep_to_budget(server)) {
            server->has_failed = true;
            break;
        }
        sockets_authenticate(&server->sockets);
        take_subscriptions(server);
        serve_requests(server);
        if (!server->is_quitting)
            run_due_ticks(server, TURN_SECONDS);
        if (is_recorded && clock_seconds() - flushed >= FLUSH_SECONDS) {
            server->is_quitting |= covey_world_flush_trace(server->world, NULL) != COVEY_OK;
            flushed = clock_seconds();
        }
    }
    refuse_waiting_requests(server);
}

/* A script waits for this, and learns from it any port that was left to the system. */
static exit_status announce(const args *args, const sockets *sockets)
{
    exit_status status = STATUS_DONE;
    if (args->json) {
        covey_json json = {0};
        covey_json_begin_object(&json, NULL);
        covey_json_string(&json, "requests", sockets->requests.endpoint);
        covey_json_string(&json, "frames", sockets->frames.endpoint);
        status = print_json_result(stdout, &json);
    } else if (!args->quiet) {
        printf("requests  %s\nframes    %s\n", sockets->requests.endpoint,
               sockets->frames.endpoint);
    }
    (void)fflush(stdout); /* a failure is reported when the stream is closed */
    return status;
}

static exit_status serve(server *server, const args *args)
{
    covey_world *world = server->world;
    if (announce(args, &server->sockets) != STATUS_DONE)
        return STATUS_FAILED;
    server->memory_limit = memory_limit_of(args->memory.value);
    server->frame_every = args->every.value;
    if (args->realtime > 0)
        start_running(server, args->realtime, UINT64_MAX);
    serve_until_told(server, args->trace_out);

    covey_error error;
    if (covey_world_end_trace(world, &error) != COVEY_OK)
        return report_error(STATUS_FAILED, "%s", error.message);
    if (!args->json && !args->quiet)
        printf("tick      %" PRIu64 "\nhash      %016" PRIx64 "\n", covey_world_tick(world),
               covey_world_hash(world));
    return server->has_failed ? STATUS_FAILED : is_interrupted() ? STATUS_INTERRUPTED : STATUS_DONE;
}

/* The trace is opened last, so that a second server by mistake does not empty the first's. */
static exit_status open_and_serve(server *server, const args *args)
{
    size_t boids = 0;
    if (covey_world_count_boids(server->world, &boids) != COVEY_OK)
        return report_library_error(covey_world_error(server->world));
    signals_defer();
    exit_status status = sockets_open(&server->sockets, boids);
    if (status != STATUS_DONE)
        return status;
    if (!args->trace_out)
        return serve(server, args);
    output trace = {.option = "--trace", .path = args->trace_out};
    status = outputs_open(&trace, 1, (input_files){args, .world = server->world}, "serve");
    if (status != STATUS_DONE)
        return status;
    status = start_recording(args, server->world, &trace);
    if (status == STATUS_DONE)
        return outputs_close(&trace, 1, serve(server, args));
    outputs_discard(&trace, 1);
    return status;
}

static exit_status perform_serve(const args *args)
{
    if (!args->scenario || !args->bind)
        return report_error(STATUS_BAD_INPUT, "serve needs a scenario and an endpoint, as in "
                                              "'covey serve flock.yaml --bind ipc://covey.sock'");
    server *server = calloc(1, sizeof *server);
    if (!server)
        return report_error(STATUS_FAILED, "out of memory");
    warnings_copy_to(&server->event_log.new_warnings);
    exit_status status = sockets_configure(&server->sockets, args);
    if (status == STATUS_DONE)
        status = check_trace_options(args);
    if (status == STATUS_DONE)
        status = args_open_world(args, &server->world);
    if (status == STATUS_DONE)
        status = open_and_serve(server, args);
    sockets_close(&server->sockets);
    event_log_clear(&server->event_log);
    boid_buffer_clear(&server->boid_buffer);
    covey_world_close(server->world);
    warnings_copy_to(NULL);
    free(server);
    return status;
}

/* clang-format off */
const command serve_command = {
    .name = "serve",
    .perform = perform_serve,
    .usage = "SCENARIO --bind ENDPOINT [OPTION...]",
    .help = "Hold a world for clients in other processes",
    .operand = &scenario_operand,
    .options = OPTIONS(
        OPTION("bind", 0, "ENDPOINT", take_string, INTO(bind),
            .help = "take requests at ipc://PATH or tcp://ADDRESS:PORT"),
        OPTION("publish", 0, "ENDPOINT", take_string, INTO(publish),
            .help = "publish frames here (default: the next port, or PATH-frames)"),
        OPTION("every", 0, "N", take_whole, INTO(every), .low = 1, .high = MAX_OPTION_TICKS,
            .help = "publish one every N ticks (default: 1)"),
        OPTION("realtime", 0, "HZ", take_rate, INTO(realtime), .high = 1000000,
            .help = "run HZ ticks a second from the start, instead of pausing"),
        OPTION("key", 0, "FILE", take_string, INTO(key),
            .help = "encrypt with this secret key; needed except on a socket file"),
        OPTION("clients", 0, "FOLDER", take_string, INTO(clients),
            .help = "let in only the clients whose public keys are here"),
        OPTION("allow-anyone", 0, NULL, take_flag, INTO(allow_anyone),
            .help = "admit every user of this machine, without keys"),
        OPTION("memory", 0, "MB", take_whole, INTO(memory), .low = 1, .high = 1000000000,
            .help = "let clients fill only so much (default: half of what there is)"),
        &set_option, &plugin_option, &seed_option, &threads_option, &trace_option, &capture_option,
        &snapshot_every_option, &log_option, &json_option,
        COMMON_OPTIONS),
};
/* clang-format on */

/* Runs ticks a few at a time, so that a long step keeps nobody else waiting. */

#define MOST_TICKS 1000000000000000

void start_running(server *server, double hertz, uint64_t until)
{
    server->is_running = true;
    server->until = until;
    server->pacer.hertz = hertz;
    pacer_begin(&server->pacer, clock_seconds());
}

void stop_running(server *server)
{
    call *step = server->stepping;
    server->is_running = false;
    server->stepping = NULL;
    if (!step)
        return;
    covey_json_bool(&step->reply.json, "complete",
                    covey_world_tick(server->world) >= server->until);
    event_log_write(&server->event_log, server->first_event_of_step, &step->reply);
    call_finish(step, server->sockets.requests.socket);
}

static void run_tick(server *server)
{
    covey_world *world = server->world;
    if (covey_world_step(world, 1) != COVEY_OK) {
        server->has_failed = true;
        server->failure = *covey_world_error(world);
        report_error(STATUS_FAILED, "%s", server->failure.message);
        if (server->stepping)
            call_fail(server->stepping, "failed", "%s", server->failure.message);
        return;
    }
    event_log_add_step(&server->event_log, world);
    if (covey_world_tick(world) % server->frame_every == 0)
        publish_frame(server);
    if (server->pacer.hertz > 0)
        pacer_end_frame(&server->pacer, clock_seconds());
}

void run_due_ticks(server *server, double seconds)
{
    for (double end = clock_seconds() + seconds; server->is_running;) {
        double now = clock_seconds();
        if (server->has_failed || covey_world_tick(server->world) >= server->until)
            stop_running(server);
        else if (now < end && now >= server->pacer.due)
            run_tick(server);
        else
            return;
    }
}

static bool can_run(const server *server, call *call)
{
    if (server->has_failed)
        call_fail(call, "failed", "the run has failed, and only a restore can mend it: %s",
                  server->failure.message);
    return !call->error_kind;
}

void answer_step(server *server, call *call)
{
    uint64_t ticks = whole_in(argument_of(call, "ticks"), 0, MOST_TICKS, 1);
    if (!can_run(server, call))
        return;
    start_running(server, 0, covey_world_tick(server->world) + ticks);
    server->stepping = call;
    server->first_event_of_step = server->event_log.next;
}

void answer_run(server *server, call *call)
{
    argument rate = argument_of(call, "hertz");
    double hertz = number_in(rate, 0);
    if (rate.value && !(hertz >= 0.001 && hertz <= 1e6))
        argument_refuse(rate, "a number from 0.001 to 1000000");
    uint64_t until = whole_in(argument_of(call, "until"), 0, MOST_TICKS, UINT64_MAX);
    if (can_run(server, call))
        start_running(server, hertz, until);
}

void answer_pause(server *server, call *call)
{
    (void)call;
    stop_running(server);
}

void answer_quit(server *server, call *call)
{
    server->is_quitting = true;
    json_write_hash(&call->reply.json, "hash", covey_world_hash(server->world));
}

void answer_status(server *server, call *call)
{
    reply *reply = &call->reply;
    size_t count = 0;
    call_check_world(call, covey_world_count_boids(server->world, &count));
    json_write_hash(&reply->json, "hash", covey_world_hash(server->world));
    covey_json_whole(&reply->json, "count", count);
    covey_json_bool(&reply->json, "running", server->is_running);
    covey_json_whole(&reply->json, "late_frames", server->pacer.late);
    if (server->has_failed)
        covey_json_string(&reply->json, "failure", server->failure.message);
}

void answer_events(server *server, call *call)
{
    event_log *event_log = &server->event_log;
    event_log_add_warnings(event_log, server->world);
    uint64_t from = whole_in(argument_of(call, "from"), 0, event_log->next, event_log->oldest);
    event_log_write(event_log, from, &call->reply);
}

/* The order in which requests are answered. */

#define MOST_WAITING_BYTES ((size_t)256 << 20)

/* A client's requests are answered in order, and one step runs at a time. `ahead` is how many of
 * the waiting requests came before this one. */
static bool must_wait(const server *server, const call *call, size_t ahead)
{
    if (server->stepping && (call_is_from_same_client(call, server->stepping) ||
                             (call->request_type && call->request_type->runs_ticks)))
        return true;
    for (size_t i = 0; i < ahead; i++)
        if (call_is_from_same_client(call, server->waiting[i]))
            return true;
    return false;
}

static void serve_call(server *server, call *call)
{
    if (server->is_quitting)
        call_fail(call, "busy", "the server is stopping");
    if (!call->error_kind && call->request_type->adds)
        memory_limit_check(&server->memory_limit, call, 0);
    if (!call->error_kind)
        call->request_type->answer(server, call);
    if (server->stepping == call)
        run_due_ticks(server, TURN_SECONDS);
    else
        call_finish(call, server->sockets.requests.socket);
}

static void serve_waiting(server *server, double end)
{
    for (size_t i = 0; i < server->waiting_count && clock_seconds() < end;) {
        call *call = server->waiting[i];
        if (must_wait(server, call, i)) {
            i++;
            continue;
        }
        server->waiting_count--;
        server->waiting_bytes -= call->size;
        for (size_t j = i; j < server->waiting_count; j++)
            server->waiting[j] = server->waiting[j + 1];
        serve_call(server, call);
    }
}

static void admit(server *server, call *call)
{
    find_request_type(call);
    if (!must_wait(server, call, server->waiting_count)) {
        serve_call(server, call);
    } else if (server->waiting_count < MAX_WAITING &&
               server->waiting_bytes + call->size <= MOST_WAITING_BYTES) {
        server->waiting[server->waiting_count++] = call;
        server->waiting_bytes += call->size;
    } else {
        call_fail(call, "busy", "too many requests are waiting for a step to end; send it again");
        serve_call(server, call);
    }
}

void serve_requests(server *server)
{
    zsock_t *socket = server->sockets.requests.socket;
    serve_waiting(server, clock_seconds() + TURN_SECONDS);
    /* Once a step has ended, the backlog goes before anything new. */
    if (server->waiting_count && !server->stepping)
        return;
    for (double end = clock_seconds() + TURN_SECONDS;
         !server->is_quitting && clock_seconds() < end && (zsock_events(socket) & ZMQ_POLLIN);) {
        zmsg_t *message = zmsg_recv(socket);
        call *call = message ? call_new(server->world, &message) : NULL;
        if (call)
            admit(server, call);
    }
}

void refuse_waiting_requests(server *server)
{
    server->is_quitting = true;
    stop_running(server);
    serve_waiting(server, INFINITY);
}
