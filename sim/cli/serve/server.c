/* `covey serve`: its start, its loop and its end. */
#include <inttypes.h>

#include "sim/cli/main_clock.h"
#include "sim/cli/commands.h"
#include "sim/cli/signals.h"
#include "sim/cli/serve/server_server.h"
#include "sim/cli/trace/trace.h"

/* Neither an interrupt just before a poll nor a message that never ends will end the poll. */
#define LONGEST_POLL_SECONDS 0.1
#define FLUSH_SECONDS 0.5

static void await_work(server *server)
{
    double seconds = server->waiting_count ? 0
                     : server->is_running  ? server->pace.due - clock_seconds()
                                           : LONGEST_POLL_SECONDS;
    zsock_t *sockets[] = {server->doors.requests.socket, server->doors.frames.socket,
                          server->doors.porter};
    zmq_pollitem_t items[COVEY_COUNT(sockets)];
    int count = server->doors.porter ? 3 : 2;
    for (int i = 0; i < count; i++)
        items[i] = (zmq_pollitem_t){.socket = zsock_resolve(sockets[i]), .events = ZMQ_POLLIN};
    /* A poll counts whole milliseconds, and a sleep makes up the rest. */
    if (seconds >= 0.001)
        (void)zmq_poll(items, count, (long)(1000 * fmin(seconds, LONGEST_POLL_SECONDS)));
    else if (seconds > 0)
        pace_wait(&server->pace, seconds);
}

/* ZeroMQ does not say whose messages take the memory, so everyone goes. */
static bool keep_to_budget(server *server)
{
    if (!budget_is_overrun(&server->budget))
        return true;
    warning("the server holds far more than its --memory, so it drops every "
            "connection and the messages on it");
    memset(server->listeners, 0, sizeof server->listeners);
    return doors_hang_up(&server->doors) == STATUS_DONE;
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
        doors_answer_knocks(&server->doors);
        take_subscriptions(server);
        serve_requests(server);
        if (!server->is_quitting)
            run_due_ticks(server, TURN_SECONDS);
        if (is_recorded && clock_seconds() - flushed >= FLUSH_SECONDS) {
            server->is_quitting |= covey_world_flush_trace(server->world, NULL) != COVEY_OK;
            flushed = clock_seconds();
        }
    }
    turn_all_away(server);
}

/* A script waits for this, and learns from it any port that was left to the system. */
static exit_status announce(const request *request, const doors *doors)
{
    parcel text = {0};
    json_text_string(parcel_key(&text, "requests"), doors->requests.endpoint);
    json_text_string(parcel_key(&text, "frames"), doors->frames.endpoint);
    json_text_warnings(&text.text);
    const char *object = json_text_view(&text.text);
    if (text.text.has_failed) {
        json_text_release(&text.text);
        return complain(STATUS_FAILED, "out of memory");
    }
    if (request->json)
        printf("%s}\n", object);
    else if (!request->quiet)
        printf("requests  %s\nframes    %s\n", doors->requests.endpoint, doors->frames.endpoint);
    json_text_release(&text.text);
    (void)fflush(stdout); /* a failure is reported when the stream is closed */
    return STATUS_DONE;
}

static exit_status serve(server *server, const request *request)
{
    covey_world *world = server->world;
    if (announce(request, &server->doors) != STATUS_DONE)
        return STATUS_FAILED;
    server->budget = budget_of(request->memory.value);
    server->frame_every = request->every.value;
    if (request->realtime > 0)
        start_running(server, request->realtime, UINT64_MAX);
    serve_until_told(server, request->trace_out);

    covey_error error;
    if (covey_world_end_trace(world, &error) != COVEY_OK)
        return complain(STATUS_FAILED, "%s", error.message);
    if (!request->json && !request->quiet)
        printf("tick      %" PRIu64 "\nhash      %016" PRIx64 "\n", covey_world_tick(world),
               covey_world_hash(world));
    return server->has_failed ? STATUS_FAILED : is_interrupted() ? STATUS_INTERRUPTED : STATUS_DONE;
}

/* The trace is opened last, so that a second server by mistake does not empty the first's. */
static exit_status open_and_serve(server *server, const request *request)
{
    size_t boids = 0;
    if (covey_world_count_boids(server->world, &boids) != COVEY_OK)
        return complain_of(covey_world_error(server->world));
    interrupts_defer();
    exit_status status = doors_open(&server->doors, boids);
    if (status != STATUS_DONE)
        return status;
    if (!request->trace_out)
        return serve(server, request);
    output trace = {.option = "--trace", .path = request->trace_out};
    status = outputs_open(&trace, 1, (sources){request, .world = server->world}, "serve");
    if (status != STATUS_DONE)
        return status;
    status = begin_trace(request, server->world, &trace);
    if (status == STATUS_DONE)
        return outputs_close(&trace, 1, serve(server, request));
    outputs_discard(&trace, 1);
    return status;
}

exit_status perform_serve(const request *request)
{
    if (!request->scenario || !request->bind)
        return complain(STATUS_BAD_INPUT, "serve needs a scenario and an endpoint, as in "
                                          "'covey serve flock.yaml --bind ipc://covey.sock'");
    server *server = calloc(1, sizeof *server);
    if (!server)
        return complain(STATUS_FAILED, "out of memory");
    warnings_copy_to(&server->chronicle.new_warnings);
    exit_status status = doors_plan(&server->doors, request);
    if (status == STATUS_DONE)
        status = check_trace_request(request);
    if (status == STATUS_DONE)
        status = request_open_world(request, &server->world);
    if (status == STATUS_DONE)
        status = open_and_serve(server, request);
    doors_close(&server->doors);
    chronicle_release(&server->chronicle);
    roll_release(&server->roll);
    covey_world_close(server->world);
    warnings_copy_to(NULL);
    free(server);
    return status;
}
