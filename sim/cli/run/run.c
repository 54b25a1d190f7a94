/* `covey run`. */
#include "sim/cli/run/run.h"

#include <inttypes.h>
#include <unistd.h>

#include "sim/cli/commands.h"
#include "sim/cli/signals.h"
#include "sim/cli/run/stats.h"
#include "sim/cli/run/loop.h"
#include "sim/cli/run/summary.h"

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
