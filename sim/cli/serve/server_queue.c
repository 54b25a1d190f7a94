/* The order in which requests are answered. */
#include "sim/cli/main_clock.h"
#include "sim/cli/serve/server_server.h"

#define MOST_WAITING_BYTES ((size_t)256 << 20)

/* A client's requests are answered in order, and one step runs at a time. `ahead` is how many of
 * the waiting requests came before this one. */
static bool must_wait(const server *server, const call *call, size_t ahead)
{
    if (server->stepping && (call_is_from_same_client(call, server->stepping) ||
                             (call->service && call->service->runs_ticks)))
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
    if (!call->error_kind && call->service->adds)
        budget_check(&server->budget, call, 0);
    if (!call->error_kind)
        call->service->answer(server, call);
    if (server->stepping == call)
        run_due_ticks(server, TURN_SECONDS);
    else
        call_finish(call, server->doors.requests.socket);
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
    assign_service(call);
    if (!must_wait(server, call, server->waiting_count)) {
        serve_call(server, call);
    } else if (server->waiting_count < MOST_WAITING &&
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
    zsock_t *socket = server->doors.requests.socket;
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

void turn_all_away(server *server)
{
    server->is_quitting = true;
    stop_running(server);
    serve_waiting(server, INFINITY);
}
