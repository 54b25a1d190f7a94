/* `covey replay --actor`: one actor, fed its mail with no other running.
 *
 * The whole run is made again in a child process, which sends the actor's scenes down a pipe. A
 * debugger stays with the parent, where that one actor's handlers are all that is ever called. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/cli/format/json_writer.h"
#include "sim/cli/format/number.h"
#include "sim/cli/trace/message_source.h"
#include "sim/cli/trace/trace.h"
#include "sim/cli/warnings.h"

/* ---- The child ---- */

typedef struct feeder {
    listener listener;
    covey_id actor;
    FILE *pipe;
} feeder;

static void send_scene(void *user, const void *scene, size_t size)
{
    feeder *self = user;
    if (fwrite(&size, sizeof size, 1, self->pipe) == 1)
        (void)fwrite(scene, 1, size, self->pipe);
}

static exit_status follow_actor(listener *listener, covey_runtime *runtime)
{
    feeder *self = (feeder *)listener;
    covey_tap *tap;
    if (covey_runtime_follow(runtime, self->actor, send_scene, self, &tap) != COVEY_OK)
        return complain_of(covey_runtime_error(runtime));
    return STATUS_DONE;
}

static bool has_lost_parent(listener *listener)
{
    feeder *self = (feeder *)listener;
    struct pollfd end = {.fd = fileno(self->pipe)};
    return fflush(self->pipe) != 0 || ferror(self->pipe) || poll(&end, 1, 0) > 0;
}

/* A debugger's own interrupt reaches this process too, which must outlast it. */
static _Noreturn void feed(const request *request, const covey_trace *trace, stretch ticks,
                           covey_id actor, int descriptor)
{
    (void)signal(SIGINT, SIG_IGN);
    feeder self = {
        {follow_actor, .has_had_enough = has_lost_parent}, actor, fdopen(descriptor, "w")};
    exit_status status = self.pipe ? listen_to(request, trace, ticks, &self.listener)
                                   : complain(STATUS_FAILED, "out of memory");
    if (self.pipe)
        (void)fclose(self.pipe);
    _exit((int)status);
}

/* ---- The parent ---- */

static exit_status rehearse_all(covey_runtime *runtime, int descriptor, covey_rehearsal *rehearsal)
{
    FILE *pipe = fdopen(descriptor, "r");
    if (!pipe) {
        close(descriptor);
        return complain(STATUS_FAILED, "out of memory");
    }
    unsigned char *scene = NULL;
    size_t size, capacity = 0;
    covey_status status = COVEY_OK;
    while (status == COVEY_OK && fread(&size, sizeof size, 1, pipe) == 1) {
        if (!covey_reserve(NULL, &scene, &capacity, size, 1))
            status = covey_runtime_out_of_memory(runtime);
        else if (fread(scene, 1, size, pipe) == size)
            status = covey_runtime_rehearse(runtime, scene, size, rehearsal);
    }
    covey_release(NULL, scene);
    (void)fclose(pipe);
    return status == COVEY_OK
               ? STATUS_DONE
               : complain(STATUS_FAILED, "%s", covey_runtime_error(runtime)->message);
}

static exit_status await_feeder(pid_t child)
{
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(ending))
        return complain(STATUS_FAILED, "the whole run, which makes the mail, ended on a signal: %s",
                        strsignal(WTERMSIG(ending)));
    return (exit_status)WEXITSTATUS(ending);
}

static exit_status run_both(const request *request, const covey_trace *trace, stretch ticks,
                            covey_runtime *runtime, covey_rehearsal *rehearsal)
{
    covey_id actor;
    covey_error error;
    int ends[2];
    if (covey_runtime_find(runtime, request->actor, &actor, &error) != COVEY_OK)
        return complain_of(&error);
    if (pipe(ends) != 0)
        return complain(STATUS_FAILED, "cannot make a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        feed(request, trace, ticks, actor, ends[1]);
    }
    int cause = errno;
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return complain(STATUS_FAILED, "cannot start a process: %s", strerror(cause));
    }
    exit_status status = rehearse_all(runtime, ends[0], rehearsal);
    exit_status feeding = await_feeder(child);
    return status == STATUS_DONE ? feeding : status;
}

static exit_status print_json(const char *actor, const covey_rehearsal *rehearsal)
{
    json_text name = {0};
    json_text_string(&name, actor);
    printf("{\"actor\": %s, \"first_tick\": %" PRIu64 ", \"ticks\": %" PRIu64
           ", \"received\": %" PRIu64 ", \"sent\": %" PRIu64,
           json_text_view(&name), rehearsal->first_tick, rehearsal->last_tick, rehearsal->received,
           rehearsal->sent);
    print_warnings_and_end_json(stdout);
    exit_status status = name.has_failed ? complain(STATUS_FAILED, "out of memory") : STATUS_DONE;
    json_text_release(&name);
    return status;
}

static exit_status conclude(const request *request, stretch ticks, const covey_rehearsal *rehearsal)
{
    if (!rehearsal->rounds)
        return complain(
            STATUS_BAD_INPUT,
            "%s has no mail from tick %" PRIu64 " to %" PRIu64
            ", so there is nothing to run; 'covey trace state' says whether it is alive",
            request->actor, ticks.from, ticks.until);
    if (request->json)
        return print_json(request->actor, rehearsal);
    if (!request->quiet)
        printf("%s ran alone from tick %" PRIu64 " to %" PRIu64 ": it received %s and sent %s, all "
               "as in the whole run\n",
               request->actor, rehearsal->first_tick, rehearsal->last_tick,
               grouped(rehearsal->received).text, grouped(rehearsal->sent).text);
    return STATUS_DONE;
}

exit_status replay_alone(const request *request, const covey_trace *trace)
{
    if (request->trajectory || request->metrics || request->stats)
        return complain(STATUS_BAD_INPUT,
                        "--actor runs no world to measure; leave out --trajectory, --metrics and "
                        "--stats");
    /* With one thread this world starts none, so the process can still be forked. */
    struct request solo = *request;
    solo.threads = (whole_number){true, 1};
    covey_world *world = NULL;
    covey_rehearsal rehearsal = {0};
    stretch ticks;
    exit_status status = requested_stretch(request, trace, &ticks);
    if (status == STATUS_DONE)
        status = request_replay(&solo, trace, COVEY_TRACE_START, COVEY_TRACE_END, &world);
    if (status == STATUS_DONE)
        status = run_both(request, trace, ticks, covey_world_runtime(world), &rehearsal);
    covey_world_close(world);
    if (status == STATUS_DONE)
        status = conclude(request, ticks, &rehearsal);
    const covey_trace_facts *facts = covey_trace_facts_of(trace);
    if (status == STATUS_DONE && ticks.until > facts->last_tick)
        return complain(STATUS_FAILED, "the recorded run failed: %s", facts->failure);
    return status;
}
