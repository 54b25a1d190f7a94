/* Names the actor and field in which a replay differs from its trace, which has only a hash of the
 * tick where that begins. What shows more is the next captured message, or the next snapshot. */
#include "sim/cli/trace/diff_finding.h"
#include "sim/cli/trace/trace_inspect.h"

/* A state that differs shows in the mail that it leads to, which is seldom long in coming. */
#define TICKS_OF_MAIL 100

static exit_status search_mail(finding *found, const request *request, const covey_trace *trace,
                               uint64_t tick)
{
    uint64_t last = whole_stretch(trace).until;
    witness witnesses[] = {{request, .trace = trace}, {request, trace, .is_this_build = true}};
    if (!has_usable_capture(trace))
        return STATUS_DONE;
    return compare_mail(found, witnesses,
                        (stretch){tick, last - tick > TICKS_OF_MAIL ? tick + TICKS_OF_MAIL : last});
}

/* False if it does not get there. */
static bool go_on_to(covey_world *world, uint64_t tick, covey_error *error)
{
    covey_status status = COVEY_OK;
    while ((status == COVEY_OK || status == COVEY_ERROR_DIFFERENCE) &&
           !covey_world_replay_has_ended(world))
        status = covey_world_step(world, 1);
    if (status != COVEY_OK)
        *error = *covey_world_error(world);
    return covey_world_tick(world) == tick &&
           covey_runtime_step(covey_world_runtime(world), 0) == COVEY_OK;
}

static exit_status search_snapshot(finding *found, const request *request, const covey_trace *trace,
                                   uint64_t tick)
{
    covey_world *recorded = NULL, *replayed = NULL;
    covey_error error = {0};
    uint64_t next;
    if (covey_trace_next_snapshot(trace, tick, &next, &error) != COVEY_OK)
        return complain_of(&error);
    bool has_both =
        next != COVEY_TRACE_END && replay_at(request, trace, next, &recorded, &error) == COVEY_OK &&
        replay_stretch(request, trace, (stretch){tick, next}, &replayed, &error) == COVEY_OK &&
        go_on_to(replayed, next, &error);
    exit_status status = check_resources(&error);
    if (status == STATUS_DONE && has_both)
        status = compare_states(found, (covey_runtime *[]){covey_world_runtime(recorded),
                                                           covey_world_runtime(replayed)});
    covey_world_close(recorded);
    covey_world_close(replayed);
    return status;
}

void explain_difference(const request *request, const covey_trace *trace, uint64_t tick)
{
    static const char *const names[] = {"the trace", "the replay"};
    const stretch whole = whole_stretch(trace);
    finding found = {0};
    if (tick < whole.from || tick > whole.until)
        return;
    exit_status status = search_mail(&found, request, trace, tick);
    if (status == STATUS_DONE && !found.is_made)
        status = search_snapshot(&found, request, trace, tick);
    if (status != STATUS_DONE) {
        finding_release(&found);
        return;
    }
    finding_print(&found, stderr, "covey: ", names);
    if (!found.is_made || (found.tick > tick && !has_usable_capture(trace)))
        complain(
            STATUS_FAILED,
            "%s; to come nearer, record it again with --capture messages or --snapshot-every 1",
            found.is_made ? "that is the next snapshot" : "the trace shows no more than that");
    finding_release(&found);
}
