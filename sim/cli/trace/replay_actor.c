/* `covey replay --actor` runs one actor on its recorded mail, with no other actor running.
 *
 * A child process replays the whole run, and sends the actor's scenes down a pipe. The parent
 * rehearses them. A debugger stays with the parent, where only that actor's handlers are ever
 * called. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/cli/common/number.h"
#include "sim/cli/common/warnings.h"
#include "sim/cli/trace/message_source.h"
#include "sim/cli/trace/trace.h"

/* ---- The child ---- */

typedef struct scene_sender {
    message_visitor visitor;
    covey_id actor;
    FILE *pipe;
} scene_sender;

static void send_scene(void *user, const void *scene, size_t size)
{
    scene_sender *self = user;
    if (fwrite(&size, sizeof size, 1, self->pipe) == 1)
        (void)fwrite(scene, 1, size, self->pipe);
}

static exit_status follow_actor(message_visitor *visitor, covey_runtime *runtime)
{
    scene_sender *self = (scene_sender *)visitor;
    covey_tap *tap;
    if (covey_runtime_follow(runtime, self->actor, send_scene, self, &tap) != COVEY_OK)
        return report_library_error(covey_runtime_error(runtime));
    return STATUS_DONE;
}

static bool has_lost_parent(message_visitor *visitor)
{
    scene_sender *self = (scene_sender *)visitor;
    struct pollfd end = {.fd = fileno(self->pipe)};
    return fflush(self->pipe) != 0 || ferror(self->pipe) || poll(&end, 1, 0) > 0;
}

/* The child ignores SIGINT, because a debugger's interrupt reaches it too and must not end it. */
static _Noreturn void run_child(const args *args, const covey_trace *trace, tick_range ticks,
                                covey_id actor, int descriptor)
{
    (void)signal(SIGINT, SIG_IGN);
    scene_sender self = {
        {follow_actor, .is_done = has_lost_parent}, actor, fdopen(descriptor, "w")};
    exit_status status = self.pipe ? visit_messages(args, trace, ticks, &self.visitor)
                                   : report_error(STATUS_FAILED, "out of memory");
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
        return report_error(STATUS_FAILED, "out of memory");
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
               : report_error(STATUS_FAILED, "%s", covey_runtime_error(runtime)->message);
}

static exit_status wait_for_child(pid_t child)
{
    int wait_status = 0;
    while (waitpid(child, &wait_status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(wait_status))
        return report_error(STATUS_FAILED,
                            "the whole run, which makes the mail, ended on a signal: %s",
                            strsignal(WTERMSIG(wait_status)));
    return (exit_status)WEXITSTATUS(wait_status);
}

static exit_status run_both(const args *args, const covey_trace *trace, tick_range ticks,
                            covey_runtime *runtime, covey_rehearsal *rehearsal)
{
    covey_id actor;
    covey_error error;
    int ends[2];
    if (covey_runtime_find(runtime, args->actor, &actor, &error) != COVEY_OK)
        return report_library_error(&error);
    if (pipe(ends) != 0)
        return report_error(STATUS_FAILED, "cannot make a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        run_child(args, trace, ticks, actor, ends[1]);
    }
    int cause = errno;
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return report_error(STATUS_FAILED, "cannot start a process: %s", strerror(cause));
    }
    exit_status status = rehearse_all(runtime, ends[0], rehearsal);
    exit_status child_status = wait_for_child(child);
    return status == STATUS_DONE ? child_status : status;
}

static exit_status print_json(const char *actor, const covey_rehearsal *rehearsal)
{
    covey_json json = {.is_spaced = true};
    covey_json_begin_object(&json, NULL);
    covey_json_string(&json, "actor", actor);
    covey_json_whole(&json, "first_tick", rehearsal->first_tick);
    covey_json_whole(&json, "ticks", rehearsal->last_tick);
    covey_json_whole(&json, "received", rehearsal->received);
    covey_json_whole(&json, "sent", rehearsal->sent);
    return print_json_result(stdout, &json);
}

static exit_status print_result(const args *args, tick_range ticks,
                                const covey_rehearsal *rehearsal)
{
    if (!rehearsal->rounds)
        return report_error(
            STATUS_BAD_INPUT,
            "%s has no mail from tick %" PRIu64 " to %" PRIu64
            ", so there is nothing to run; 'covey trace state' says whether it is alive",
            args->actor, ticks.from, ticks.until);
    if (args->json)
        return print_json(args->actor, rehearsal);
    if (!args->quiet)
        printf("%s ran alone from tick %" PRIu64 " to %" PRIu64 ": it received %s and sent %s, all "
               "as in the whole run\n",
               args->actor, rehearsal->first_tick, rehearsal->last_tick,
               format_grouped(rehearsal->received).text, format_grouped(rehearsal->sent).text);
    return STATUS_DONE;
}

exit_status replay_actor(const args *args, const covey_trace *trace)
{
    if (args->trajectory || args->metrics || args->stats)
        return report_error(
            STATUS_BAD_INPUT,
            "--actor runs no world to measure; leave out --trajectory, --metrics and "
            "--stats");
    /* A world with one thread starts no others, so the process can still be forked. */
    struct args one_thread = *args;
    one_thread.threads = (whole_arg){true, 1};
    covey_world *world = NULL;
    covey_rehearsal rehearsal = {0};
    tick_range ticks;
    exit_status status = requested_tick_range(args, trace, &ticks);
    if (status == STATUS_DONE)
        status = open_replay(&one_thread, trace, COVEY_TRACE_START, COVEY_TRACE_END, &world);
    if (status == STATUS_DONE)
        status = run_both(args, trace, ticks, covey_world_runtime(world), &rehearsal);
    covey_world_close(world);
    if (status == STATUS_DONE)
        status = print_result(args, ticks, &rehearsal);
    const covey_trace_facts *facts = covey_trace_facts_of(trace);
    if (status == STATUS_DONE && ticks.until > facts->last_tick)
        return report_error(STATUS_FAILED, "the recorded run failed: %s", facts->failure);
    return status;
}
