/* Measures a world at the end of its run, and prints the summary. */
#include "sim/cli/run/summary.h"

#include <inttypes.h>
#include <math.h>

#include "sim/cli/common/number.h"
#include "sim/cli/common/warnings.h"
#include "sim/cli/run/stats.h"

typedef struct summary {
    uint64_t ticks, messages, hash, unanswered, restarts;

    const pacer *pacer;
    uint32_t threads;
    const char *kernel;
    run_span span;
    double boids, polarisation, arrived, unreachable;
    bool has_goals;
} summary;

static exit_status print_json(FILE *stream, const summary *run, const covey_runtime *runtime)
{
    covey_json json = {.is_spaced = true};
    covey_json_begin_object(&json, NULL);
    covey_json_whole(&json, "ticks", run->ticks);
    covey_json_double(&json, "boids", run->boids);
    covey_json_whole(&json, "messages", run->messages);
    json_write_hash(&json, "hash", run->hash);
    json_write_seconds(&json, "seconds", run->span.seconds);
    covey_json_whole(&json, "threads", run->threads);
    covey_json_string(&json, "kernel", run->kernel);
    covey_json_double(&json, "polarisation", run->polarisation);
    covey_json_double(&json, "arrived", run->arrived);
    covey_json_whole(&json, "restarts", run->restarts);
    covey_json_double(&json, "unreachable", run->unreachable);
    if (run->pacer) {
        covey_json_double(&json, "realtime", run->pacer->hertz);
        covey_json_whole(&json, "late_frames", run->pacer->late);
        json_write_seconds(&json, "median_tick_seconds", pacer_percentile(run->pacer, 50));
        json_write_seconds(&json, "p99_tick_seconds", pacer_percentile(run->pacer, 99));
        json_write_seconds(&json, "worst_tick_seconds", run->pacer->worst);
        covey_json_whole(&json, "unanswered", run->unanswered);
    }
    if (covey_runtime_is_profiling(runtime)) {
        covey_json_key(&json, "stats");
        json.is_spaced = false;
        write_stats(&json, NULL, runtime);
    }
    return print_json_result(stream, &json);
}

static void print_realtime(FILE *stream, const summary *run)
{
    const pacer *pacer = run->pacer;
    (void)fprintf(stream, "late frames   %s of %s at %.12g Hz\n", format_grouped(pacer->late).text,
                  format_grouped(pacer->ticks).text, pacer->hertz);
    (void)fprintf(stream, "tick time     median %.3f ms, 99th percentile %.3f ms, worst %.3f ms\n",
                  1e3 * pacer_percentile(pacer, 50), 1e3 * pacer_percentile(pacer, 99),
                  1e3 * pacer->worst);
    (void)fprintf(stream, "unanswered    %s path request%s\n", format_grouped(run->unanswered).text,
                  plural(run->unanswered));
}

static void print_text(FILE *stream, const summary *run)
{
    uint64_t boids = (uint64_t)run->boids;
    const run_span *span = &run->span;
    (void)fprintf(stream, "%s boid%s, ", format_grouped(boids).text, plural(boids));
    if (span->first_tick > 0)
        (void)fprintf(stream, "ticks %s to %s", format_grouped(span->first_tick).text,
                      format_grouped(run->ticks).text);
    else
        (void)fprintf(stream, "%s tick%s", format_grouped(run->ticks).text, plural(run->ticks));
    (void)fprintf(stream, " in %.3f s on %" PRIu32 " thread%s (%s)\n", span->seconds, run->threads,
                  plural(run->threads), run->kernel);
    (void)fprintf(stream, "messages      %s", format_grouped(run->messages).text);
    if (run->messages > span->earlier_messages && span->seconds > 0)
        (void)fprintf(stream, " (%.1f million a second)",
                      (double)(run->messages - span->earlier_messages) / span->seconds / 1e6);
    (void)fprintf(stream, "\npolarisation  %.4f\n", run->polarisation);
    if (run->has_goals || run->arrived > 0)
        (void)fprintf(stream, "arrived       %s\n",
                      format_grouped((uint64_t)fmin(run->arrived, 0x1p63)).text);
    if (run->unreachable > 0)
        (void)fprintf(stream, "unreachable   %s\n",
                      format_grouped((uint64_t)run->unreachable).text);
    if (run->restarts > 0)
        (void)fprintf(stream, "restarts      %s\n", format_grouped(run->restarts).text);
    if (run->pacer)
        print_realtime(stream, run);
    (void)fprintf(stream, "hash          %016" PRIx64 "\n", run->hash);
}

static bool any_group_has_goals(covey_world *world)
{
    covey_group_info group = {.struct_size = sizeof group};
    for (uint32_t i = 0; covey_world_group_name(world, i); i++)
        if (covey_world_describe_group(world, i, &group) == COVEY_OK && group.goal_count)
            return true;
    return false;
}

exit_status print_summary(FILE *stream, covey_world *world, run_span span, const pacer *pacer,
                          bool as_json)
{
    const covey_runtime *runtime = covey_world_runtime(world);
    summary run = {.ticks = covey_world_tick(world),
                   .messages = covey_runtime_count(runtime, COVEY_MESSAGES),
                   .hash = covey_world_hash(world),
                   .unanswered = covey_runtime_unanswered(runtime),
                   .restarts = covey_runtime_restarts(runtime, COVEY_NOBODY),
                   .pacer = pacer,
                   .threads = covey_runtime_threads(runtime),
                   .kernel = covey_world_kernel(world),
                   .span = span,
                   .has_goals = any_group_has_goals(world)};
    covey_error error;
    if (covey_world_measure(world, "boids", &run.boids, &error) != COVEY_OK ||
        covey_world_measure(world, "polarisation", &run.polarisation, &error) != COVEY_OK ||
        covey_world_measure(world, "arrived", &run.arrived, &error) != COVEY_OK ||
        covey_world_measure(world, "unreachable", &run.unreachable, &error) != COVEY_OK)
        return report_library_error(&error);
    if (as_json)
        return print_json(stream, &run, runtime);
    print_text(stream, &run);
    if (covey_runtime_is_profiling(runtime))
        print_stats(stream, runtime);
    return STATUS_DONE;
}
