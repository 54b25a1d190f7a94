/* `covey run`. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "sim/cli/args.h"
#include "sim/cli/commands.h"
#include "sim/cli/run/loop.h"
#include "sim/cli/run/stats.h"
#include "sim/cli/run/summary.h"
#include "sim/cli/signals.h"
#include "sim/cli/trace/trace.h"

/* What `run`, `replay` and `resume` do once they have a world. */

/* Steps it to its end with the outputs that were asked for, and prints the summary. If the world
 * fails, that is for the caller to report, and is left in `failure`; with NULL it is reported here.
 */
exit_status run_world(const request *request, covey_world *world, covey_error *failure);

static exit_status conclude(const request *request, covey_world *world, stint stint,
                            const pace *pace, FILE *stream)
{
    exit_status status = STATUS_DONE;
    if (request->json || !request->quiet)
        status = print_summary(stream, world, stint, pace, request->json);
    else if (request->stats)
        print_stats(stream, covey_world_runtime(world));
    if (status == STATUS_DONE && is_interrupted())
        return complain(STATUS_INTERRUPTED, "interrupted at tick %" PRIu64 " of %" PRIu64,
                        covey_world_tick(world), covey_world_final_tick(world));
    return status;
}

exit_status run_world(const request *request, covey_world *world, covey_error *failure)
{
    interrupts_defer();
    covey_runtime_profile(covey_world_runtime(world), request->stats);
    recording recording;
    exit_status status = check_room_to_step();
    if (status == STATUS_DONE)
        status = recording_open(&recording, request, world);
    if (status != STATUS_DONE)
        return status;

    /* A table on standard output has it to itself, and a bar would be drawn among its rows. */
    bool is_taken = recording_uses_standard_output(&recording);
    progress progress = progress_start(!request->quiet && !(is_taken && isatty(STDOUT_FILENO)),
                                       covey_world_final_tick(world));
    pace frames = {.hertz = request->realtime};
    pace *pace = request->realtime > 0 ? &frames : NULL;
    stint stint = {.first_tick = covey_world_tick(world),
                   .earlier_messages =
                       covey_runtime_count(covey_world_runtime(world), COVEY_MESSAGES)};
    outcome outcome = step_to_the_end(world, &recording, &progress, pace);
    stint.seconds = outcome.seconds;
    progress_end(&progress);

    if (outcome.error.status != COVEY_OK && request->stats)
        print_stats(stderr, covey_world_runtime(world));
    if (failure)
        *failure = outcome.error;
    if (outcome.error.status != COVEY_OK)
        status = failure ? STATUS_FAILED : complain(STATUS_FAILED, "%s", outcome.error.message);
    else if (!outcome.is_over && is_interrupted())
        status = STATUS_INTERRUPTED;
    status = recording_close(&recording, status);
    if (status != STATUS_DONE && status != STATUS_INTERRUPTED)
        return status;
    return conclude(request, world, stint, pace, is_taken ? stderr : stdout);
}

exit_status perform_run(const request *request)
{
    if (!request->scenario)
        return complain(STATUS_BAD_INPUT, "run needs a scenario, as in 'covey run flock.yaml'");
    covey_world *world;
    exit_status status = request_open_world(request, &world);
    if (status == STATUS_DONE)
        status = run_world(request, world, NULL);
    covey_world_close(world);
    return status;
}

/* `covey replay` and `covey resume`. */

static uint64_t tick_or(whole_number tick, uint64_t otherwise)
{
    return tick.given ? tick.value : otherwise;
}

static exit_status report(const request *request, const covey_trace *trace,
                          const covey_error *failure, uint64_t tick)
{
    const covey_trace_facts *facts = covey_trace_facts_of(trace);
    if (facts->failure && strcmp(failure->message, facts->failure) == 0) {
        complain(STATUS_FAILED, "%s", failure->message);
        return complain(STATUS_FAILED, "the recorded run failed in the same way");
    }
    exit_status status = complain_of(failure);
    if (failure->status == COVEY_ERROR_DIFFERENCE)
        explain_difference(request, trace, tick);
    return status;
}

static exit_status replay_world(const request *request, const covey_trace *trace)
{
    covey_world *world;
    covey_error failure = {0};
    exit_status status =
        request_replay(request, trace, tick_or(request->from_tick, COVEY_TRACE_START),
                       tick_or(request->until_tick, COVEY_TRACE_END), &world);
    if (status != STATUS_DONE)
        return status;
    status = run_world(request, world, &failure);
    uint64_t tick = covey_world_tick(world);
    covey_world_close(world);
    return failure.status == COVEY_OK ? status : report(request, trace, &failure, tick);
}

exit_status perform_replay(const request *request)
{
    covey_trace *trace;
    exit_status status = request_open_trace(request->trace, &trace);
    if (status == STATUS_DONE)
        status = (request->actor ? replay_alone : replay_world)(request, trace);
    covey_trace_close(trace);
    return status;
}

static exit_status check_ticks(const request *request, const covey_world *world)
{
    uint64_t tick = covey_world_tick(world), last = covey_world_final_tick(world);
    if (last > tick || (last == tick && request->ticks.given))
        return STATUS_DONE;
    return complain(STATUS_BAD_INPUT,
                    "the run would go on from tick %" PRIu64 " but stop at tick %" PRIu64
                    "; --ticks is the tick to stop at, as in --ticks %" PRIu64,
                    tick, last, tick + (request->ticks.given ? last : 1000));
}

exit_status perform_resume(const request *request)
{
    covey_trace *trace;
    exit_status status = request_open_trace(request->trace, &trace);
    if (status != STATUS_DONE)
        return status;
    covey_options options = request_options(request);
    covey_replay_options replay = {.struct_size = sizeof replay, .world = &options};
    covey_world *world;
    covey_error error;
    if (covey_world_resume(&world, trace, tick_or(request->from_tick, COVEY_TRACE_END), &replay,
                           &error) != COVEY_OK)
        status = complain_of(&error);
    covey_trace_close(trace);
    if (status == STATUS_DONE)
        status = check_ticks(request, world);
    if (status == STATUS_DONE)
        status = run_world(request, world, NULL);
    covey_world_close(world);
    return status;
}
