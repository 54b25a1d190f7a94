#include "sim/cli/run/loop.h"

#include <czmq.h>
#include <pthread.h>
#include <semaphore.h>

#include "runtime/base/min_max.h"
#include "runtime/base/os.h"
#include "sim/cli/common/process.h"
#include "sim/cli/common/signals.h"

/* A slice is long enough to hide the cost of timing it, and short enough to answer Ctrl-C. */
#define SLICE_SECONDS 0.002
#define LONGEST_SLICE 1024
#define REPORT_SECONDS 0.025
#define FLUSH_SECONDS 0.75
/* An interrupt that comes just before the poll begins does not end it. */
#define POLL_MILLISECONDS 50
/* The actor's thread and libzmq's reaper. Those take 5 descriptors, and three outputs up to 10. */
#define THREADS_NEEDED 2
#define DESCRIPTORS_NEEDED 16
#define BALLAST_SIZE ((size_t)512 << 10)

typedef struct report {
    uint64_t tick;
    uint64_t is_last;
} report;

typedef struct stepper {
    covey_world *world;
    run_outputs *run_outputs;
    pacer *pacer; /* or NULL */
    run_result run_result;
    uint64_t slice; /* in ticks */
    bool is_over;
    pthread_key_t thread_key;
    sem_t thread_ended;
} stepper;

/* ---- The actor ---- */

static covey_status step_slice(stepper *stepper)
{
    covey_world *world = stepper->world;
    uint64_t tick = covey_world_tick(world);
    uint64_t ticks = covey_min_u64(stepper->slice, run_outputs_gap(stepper->run_outputs, tick));
    double started = clock_seconds();
    covey_status status = covey_world_advance(world, (uint32_t)ticks, &stepper->is_over);
    double seconds = clock_seconds() - started;
    stepper->run_result.seconds += seconds;
    if (stepper->pacer)
        pacer_count_tick(stepper->pacer, seconds);
    else
        stepper->slice =
            seconds < SLICE_SECONDS ? covey_min_u64(2 * ticks, LONGEST_SLICE) : (ticks + 1) / 2;
    if (status != COVEY_OK) {
        stepper->run_result.error = *covey_world_error(world);
        return status;
    }
    status = run_outputs_write(stepper->run_outputs, &stepper->run_result.error);
    if (stepper->pacer)
        pacer_end_frame(stepper->pacer, clock_seconds());
    return status;
}

static void send_report(zsock_t *pipe, const covey_world *world, bool is_last)
{
    report sent = {covey_world_tick(world), is_last};
    /* Progress can be dropped if the terminal is holding up its reader. */
    (void)zmq_send(zsock_resolve(pipe), &sent, sizeof sent, is_last ? 0 : ZMQ_DONTWAIT);
}

static void step_until_told(stepper *stepper, zsock_t *pipe)
{
    covey_world *world = stepper->world;
    covey_status status = covey_world_advance(world, 0, &stepper->is_over);
    if (status == COVEY_OK)
        status = run_outputs_write(stepper->run_outputs, &stepper->run_result.error);
    else
        stepper->run_result.error = *covey_world_error(world);
    double reported = clock_seconds();
    if (stepper->pacer)
        pacer_begin(stepper->pacer, reported);
    while (status == COVEY_OK && !run_outputs_have_failed(stepper->run_outputs)) {
        if (clock_seconds() - reported >= REPORT_SECONDS) {
            if (zsock_events(pipe) & ZMQ_POLLIN)
                return;
            run_outputs_flush(stepper->run_outputs);
            send_report(pipe, world, false);
            reported = clock_seconds();
        }
        if (stepper->pacer && !pacer_wait(stepper->pacer, REPORT_SECONDS))
            continue;
        if (stepper->is_over)
            return;
        status = step_slice(stepper);
    }
}

/* zactor_destroy does not join, and czmq sleeps for 200 ms at exit if the actor's thread has yet to
 * close its socket. A thread's keys are destroyed after everything else that it does. */
static void announce_end(void *argument)
{
    sem_post(&((stepper *)argument)->thread_ended);
}

static void await_destruction(zsock_t *pipe)
{
    for (char command[8] = ""; strcmp(command, "$TERM") != 0;) {
        memset(command, 0, sizeof command);
        if (zmq_recv(zsock_resolve(pipe), command, sizeof command - 1, 0) < 0 && errno != EINTR)
            return;
    }
}

static void act(zsock_t *pipe, void *argument)
{
    stepper *stepper = argument;
    bool will_announce = pthread_setspecific(stepper->thread_key, stepper) == 0;
    zsock_signal(pipe, 0);
    /* A run may end by using up the memory, and czmq needs some in order to stop. */
    void *ballast = covey_os_map(BALLAST_SIZE);
    step_until_told(stepper, pipe);
    if (stepper->run_result.error.status == COVEY_OK)
        (void)run_outputs_write_last(stepper->run_outputs, &stepper->run_result.error);
    covey_os_unmap(ballast, BALLAST_SIZE);
    send_report(pipe, stepper->world, true);
    await_destruction(pipe);
    if (!will_announce)
        announce_end(stepper);
}

/* ---- Its caller ---- */

/* The trace is flushed from here too, since a tick may be slow, paced or never end. */
static void watch(zactor_t *actor, covey_world *world, progress *progress)
{
    double flushed = clock_seconds();
    zmq_pollitem_t pipe = {.socket = zsock_resolve(actor), .events = ZMQ_POLLIN};
    report latest = {0};
    for (bool is_told = false; !latest.is_last;) {
        if (is_interrupted() && !is_told)
            is_told = zstr_send(actor, "STOP") == 0;
        if (zmq_poll(&pipe, 1, POLL_MILLISECONDS) > 0)
            (void)zmq_recv(pipe.socket, &latest, sizeof latest, ZMQ_DONTWAIT);
        progress_update(progress, latest.tick);
        if (clock_seconds() - flushed >= FLUSH_SECONDS) {
            (void)covey_world_flush_trace(world, NULL);
            flushed = clock_seconds();
        }
    }
}

/* An interrupted zactor_new or zactor_destroy returns without waiting for the actor. */
static void supervise(stepper *stepper, progress *progress)
{
    sigset_t before = signals_block();
    czmq_set_up(0);
    zactor_t *actor = zactor_new(act, stepper);
    if (actor) {
        signals_unblock(&before);
        watch(actor, stepper->world, progress);
        signals_block();
        zactor_destroy(&actor);
        while (sem_wait(&stepper->thread_ended) != 0 && errno == EINTR)
            continue;
    } else {
        covey_error_set(&stepper->run_result.error, COVEY_ERROR_SYSTEM, "cannot start the run");
    }
    signals_unblock(&before);
}

exit_status run_loop_check_limits(void)
{
    covey_error error;
    if (covey_check_room(THREADS_NEEDED, DESCRIPTORS_NEEDED, &error) != COVEY_OK)
        return report_error(STATUS_FAILED, "cannot start the run: %s", error.message);
    return STATUS_DONE;
}

run_result run_loop(covey_world *world, run_outputs *run_outputs, progress *progress, pacer *pacer)
{
    stepper stepper = {.world = world, .run_outputs = run_outputs, .pacer = pacer, .slice = 1};
    if (pthread_key_create(&stepper.thread_key, announce_end) != 0) {
        covey_error_set(&stepper.run_result.error, COVEY_ERROR_SYSTEM, "cannot start a thread");
        return stepper.run_result;
    }
    sem_init(&stepper.thread_ended, 0, 0);
    supervise(&stepper, progress);
    sem_destroy(&stepper.thread_ended);
    pthread_key_delete(stepper.thread_key);
    stepper.run_result.is_over = stepper.is_over;
    return stepper.run_result;
}
