/* `covey path --queries` answers a benchmark's queries, and checks the lengths against its file. */
#include <stdlib.h>

#include "sim/cli/common/number.h"
#include "sim/cli/common/progress.h"
#include "sim/cli/common/signals.h"
#include "sim/cli/navigate/map_job.h"

#define MAX_MISMATCHES_SHOWN 10

typedef struct answers {
    double *lengths; /* -1 for no path */
    size_t count, mismatches;
    progress progress;
} answers;

static bool on_route(void *user, const covey_route *route)
{
    answers *all = user;
    all->lengths[all->count++] = route->found ? route->length : -1;
    if (all->progress.is_shown)
        progress_update(&all->progress, all->count);
    return !is_interrupted();
}

static exit_status search(map_job *job, answers *all)
{
    const covey_chart *chart = job->chart;
    covey_search_order order = {.struct_size = sizeof order,
                                .trips = chart->trips,
                                .trip_count = chart->trip_count,
                                .changes = chart->changes,
                                .change_count = chart->change_count,
                                .flags = COVEY_PATH_LENGTH_ONLY,
                                .take = on_route,
                                .user = all};
    covey_error error;
    exit_status status = map_job_start(job, (uint32_t)job->args->threads.value);
    if (status != STATUS_DONE)
        return status;
    all->progress = progress_start_at(!job->args->quiet, "query", 0, chart->trip_count);
    covey_status searched = covey_atlas_search(job->atlas, &order, &error);
    map_job_stop(job);
    progress_end(&all->progress);
    return searched == COVEY_OK ? STATUS_DONE : report_library_error(&error);
}

static void write_lengths(output *out, const answers *all)
{
    for (size_t i = 0; i < all->count && !out->failure; i++) {
        char *text = covey_decimal_whole(output_begin_row(out), i);
        *text++ = ',';
        output_end_row(out, covey_decimal_double(text, all->lengths[i]));
    }
}

static number_text length_or_none(double length)
{
    return length < 0 ? (number_text){"no path"} : format_exact(length);
}

static void report_mismatches(const covey_chart *chart, answers *all)
{
    for (size_t i = 0; i < all->count; i++) {
        if (covey_chart_agrees(chart, i, all->lengths[i]) ||
            ++all->mismatches > MAX_MISMATCHES_SHOWN)
            continue;
        covey_trip trip = chart->trips[i];
        report_error(STATUS_FAILED,
                     "query %zu, from %" PRIu32 ",%" PRIu32 " to %" PRIu32 ",%" PRIu32
                     ": found %s, but the file has %s",
                     i, covey_cell_x(trip.from), covey_cell_y(trip.from), covey_cell_x(trip.to),
                     covey_cell_y(trip.to), length_or_none(all->lengths[i]).text,
                     length_or_none(chart->lengths[i]).text);
    }
    if (all->mismatches > MAX_MISMATCHES_SHOWN)
        report_error(STATUS_FAILED, "and %zu more", all->mismatches - MAX_MISMATCHES_SHOWN);
}

static exit_status print_results(const map_job *job, answers *all)
{
    report_mismatches(job->chart, all);
    FILE *stream = map_job_summary_stream(job);
    if (job->args->json) {
        covey_json json = {.is_spaced = true};
        covey_json_begin_object(&json, NULL);
        covey_json_whole(&json, "queries", all->count);
        covey_json_whole(&json, "mismatches", all->mismatches);
        if (map_job_print_json(job, &json) != STATUS_DONE)
            return STATUS_FAILED;
    } else if (stream) {
        (void)fprintf(stream, "%s quer%s with %s mismatch%s", format_grouped(all->count).text,
                      all->count == 1 ? "y" : "ies", format_grouped(all->mismatches).text,
                      all->mismatches == 1 ? "" : "es");
        map_job_print_timing(job, stream);
    }
    if (is_interrupted())
        return report_error(STATUS_INTERRUPTED, "interrupted after %zu of %zu queries", all->count,
                            job->chart->trip_count);
    return all->mismatches ? STATUS_FAILED : STATUS_DONE;
}

static exit_status search_and_write(map_job *job, answers *all)
{
    signals_defer();
    exit_status status = map_job_open_output(job, "query,length");
    if (status != STATUS_DONE)
        return status;
    status = search(job, all);
    if (job->out.path)
        write_lengths(&job->out, all);
    if (status == STATUS_DONE && all->count < job->chart->trip_count)
        status = STATUS_INTERRUPTED;
    status = map_job_close_output(job, status);
    return status == STATUS_DONE || status == STATUS_INTERRUPTED ? print_results(job, all) : status;
}

static exit_status answer_queries(map_job *job)
{
    answers all = {.lengths = calloc(job->chart->trip_count + 1, sizeof *all.lengths)};
    exit_status status =
        all.lengths ? search_and_write(job, &all) : report_error(STATUS_FAILED, "out of memory");
    free(all.lengths);
    return status;
}

exit_status perform_queries(const args *args)
{
    const char *clash = args->from.text               ? "--from"
                        : args->to.text               ? "--to"
                        : args->partial               ? "--partial"
                        : args->smooth                ? "--smooth"
                        : args->clearance.value       ? "--clearance"
                        : args->neighbours.value != 8 ? "--neighbours 4"
                                                      : NULL;
    if (clash)
        return report_error(
            STATUS_BAD_INPUT,
            "%s does not go with --queries, whose file gives the cells and the lengths "
            "of plain paths with 8 neighbours",
            clash);
    return map_job_run(args, answer_queries);
}
