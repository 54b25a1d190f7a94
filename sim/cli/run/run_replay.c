/* `covey replay` and `covey resume`. */
#include <inttypes.h>
#include <string.h>

#include "sim/cli/commands.h"
#include "sim/cli/trace/trace_inspect.h"
#include "sim/cli/run/run.h"
#include "sim/cli/trace/trace.h"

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
