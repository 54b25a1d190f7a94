/* Runs ticks a few at a time, so that a long step keeps nobody else waiting. */
#include "sim/cli/main_clock.h"
#include "sim/cli/serve/server_server.h"

#define MOST_TICKS 1000000000000000

void start_running(server *server, double hertz, uint64_t until)
{
    server->is_running = true;
    server->until = until;
    server->pace.hertz = hertz;
    pace_begin(&server->pace, clock_seconds());
}

void stop_running(server *server)
{
    call *step = server->stepping;
    server->is_running = false;
    server->stepping = NULL;
    if (!step)
        return;
    parcel_flag(&step->reply, "complete", covey_world_tick(server->world) >= server->until);
    chronicle_tell(&server->chronicle, server->first_event_of_step, &step->reply);
    call_finish(step, server->doors.requests.socket);
}

static void run_tick(server *server)
{
    covey_world *world = server->world;
    if (covey_world_step(world, 1) != COVEY_OK) {
        server->has_failed = true;
        server->failure = *covey_world_error(world);
        complain(STATUS_FAILED, "%s", server->failure.message);
        if (server->stepping)
            call_fail(server->stepping, "failed", "%s", server->failure.message);
        return;
    }
    chronicle_add(&server->chronicle, world);
    if (covey_world_tick(world) % server->frame_every == 0)
        publish_frame(server);
    if (server->pace.hertz > 0)
        pace_end_frame(&server->pace, clock_seconds());
}

void run_due_ticks(server *server, double seconds)
{
    for (double end = clock_seconds() + seconds; server->is_running;) {
        double now = clock_seconds();
        if (server->has_failed || covey_world_tick(server->world) >= server->until)
            stop_running(server);
        else if (now < end && now >= server->pace.due)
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
    server->first_event_of_step = server->chronicle.next;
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
    json_text_hash(parcel_key(&call->reply, "hash"), covey_world_hash(server->world));
}

void answer_status(server *server, call *call)
{
    parcel *reply = &call->reply;
    size_t count = 0;
    call_did(call, covey_world_count_boids(server->world, &count));
    json_text_hash(parcel_key(reply, "hash"), covey_world_hash(server->world));
    json_text_whole(parcel_key(reply, "count"), count);
    parcel_flag(reply, "running", server->is_running);
    json_text_whole(parcel_key(reply, "late_frames"), server->pace.late);
    if (server->has_failed)
        json_text_string(parcel_key(reply, "failure"), server->failure.message);
}

void answer_events(server *server, call *call)
{
    chronicle *chronicle = &server->chronicle;
    chronicle_add_warnings(chronicle, server->world);
    uint64_t from = whole_in(argument_of(call, "from"), 0, chronicle->next, chronicle->oldest);
    chronicle_tell(chronicle, from, &call->reply);
}
