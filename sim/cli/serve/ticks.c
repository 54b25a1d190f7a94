/* Runs the server's world, and handles `step`, `run` and `pause`. Ticks are run a few at a time, so
 * that a long step does not keep other clients waiting. */
#include "sim/cli/serve/server.h"

#define MAX_TICKS 1000000000000000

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
    uint64_t ticks = whole_in(argument_of(call, "ticks"), 0, MAX_TICKS, 1);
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
    uint64_t until = whole_in(argument_of(call, "until"), 0, MAX_TICKS, UINT64_MAX);
    if (can_run(server, call))
        start_running(server, hertz, until);
}

void answer_pause(server *server, call *call)
{
    (void)call;
    stop_running(server);
}
