#include "sim/cli/run/summary.h"

#include <inttypes.h>
#include <math.h>

#include "sim/cli/format/number.h"
#include "sim/cli/run/stats.h"
#include "sim/cli/warnings.h"

typedef struct summary {
    uint64_t ticks, messages, hash, unanswered, restarts;
    const char *stats; /* as JSON, or NULL */
    const pacer *pacer;
    uint32_t threads;
    const char *kernel;
    run_span run_span;
    double boids, polarisation, arrived, unreachable;
    bool has_goals;
} summary;

static void print_json(FILE *stream, const summary *run)
{
    (void)fprintf(
        stream,
        "{\"ticks\": %" PRIu64 ", \"boids\": %s, \"messages\": %" PRIu64 ", \"hash\": \"%016" PRIx64
        "\", \"seconds\": %.9f, \"threads\": %" PRIu32
        ", \"kernel\": \"%s\", \"polarisation\": %s, \"arrived\": %s, \"restarts\": %" PRIu64,
        run->ticks, format_exact(run->boids).text, run->messages, run->hash, run->run_span.seconds,
        run->threads, run->kernel, format_exact(run->polarisation).text,
        format_exact(run->arrived).text, run->restarts);
    (void)fprintf(stream, ", \"unreachable\": %s", format_exact(run->unreachable).text);
    if (run->pacer)
        (void)fprintf(stream,
                      ", \"realtime\": %s, \"late_frames\": %" PRIu64
                      ", \"median_tick_seconds\": %.9f, \"p99_tick_seconds\": %.9f"
                      ", \"worst_tick_seconds\": %.9f, \"unanswered\": %" PRIu64,
                      format_exact(run->pacer->hertz).text, run->pacer->late,
                      pacer_percentile(run->pacer, 50), pacer_percentile(run->pacer, 99),
                      run->pacer->worst, run->unanswered);
    if (run->stats)
        (void)fprintf(stream, ", \"stats\": %s", run->stats);
    print_warnings_and_end_json(stream);
}

static void print_pace(FILE *stream, const summary *run)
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
    const run_span *run_span = &run->run_span;
    (void)fprintf(stream, "%s boid%s, ", format_grouped(boids).text, plural(boids));
    if (run_span->first_tick > 0)
        (void)fprintf(stream, "ticks %s to %s", format_grouped(run_span->first_tick).text,
                      format_grouped(run->ticks).text);
    else
        (void)fprintf(stream, "%s tick%s", format_grouped(run->ticks).text, plural(run->ticks));
    (void)fprintf(stream, " in %.3f s on %" PRIu32 " thread%s (%s)\n", run_span->seconds,
                  run->threads, plural(run->threads), run->kernel);
    (void)fprintf(stream, "messages      %s", format_grouped(run->messages).text);
    if (run->messages > run_span->earlier_messages && run_span->seconds > 0)
        (void)fprintf(stream, " (%.1f million a second)",
                      (double)(run->messages - run_span->earlier_messages) / run_span->seconds /
                          1e6);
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
        print_pace(stream, run);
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

exit_status print_summary(FILE *stream, covey_world *world, run_span run_span, const pacer *pacer,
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
                   .run_span = run_span,
                   .has_goals = any_group_has_goals(world)};
    covey_error error;
    if (covey_world_measure(world, "boids", &run.boids, &error) != COVEY_OK ||
        covey_world_measure(world, "polarisation", &run.polarisation, &error) != COVEY_OK ||
        covey_world_measure(world, "arrived", &run.arrived, &error) != COVEY_OK ||
        covey_world_measure(world, "unreachable", &run.unreachable, &error) != COVEY_OK)
        return report_library_error(&error);
    json_text stats = {0};
    if (covey_runtime_is_profiling(runtime) && as_json) {
        json_text_stats(&stats, runtime);
        run.stats = json_text_view(&stats);
    }
    bool has_failed = stats.has_failed;
    if (!has_failed)
        (as_json ? print_json : print_text)(stream, &run);
    if (covey_runtime_is_profiling(runtime) && !as_json)
        print_stats(stream, runtime);
    json_text_release(&stats);
    return has_failed ? report_error(STATUS_FAILED, "out of memory for the statistics")
                      : STATUS_DONE;
}
