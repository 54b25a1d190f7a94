/* `covey path --queries`. */
#include <stdlib.h>

#include "sim/cli/common/number.h"
#include "sim/cli/common/progress.h"
#include "sim/cli/common/signals.h"
#include "sim/cli/navigate/load_map.h"

#define MOST_MISMATCHES_SHOWN 10

typedef struct answers {
    double *lengths; /* -1 for no path */
    size_t count, mismatches;
    progress progress;
} answers;

static bool note_length(void *user, const covey_route *route)
{
    answers *all = user;
    all->lengths[all->count++] = route->found ? route->length : -1;
    if (all->progress.is_shown)
        progress_update(&all->progress, all->count);
    return !is_interrupted();
}

static exit_status search(map_job *map_job, answers *all)
{
    const covey_chart *chart = map_job->chart;
    covey_search_order order = {.struct_size = sizeof order,
                                .trips = chart->trips,
                                .trip_count = chart->trip_count,
                                .changes = chart->changes,
                                .change_count = chart->change_count,
                                .flags = COVEY_PATH_LENGTH_ONLY,
                                .take = note_length,
                                .user = all};
    covey_error error;
    exit_status status = map_job_start(map_job, (uint32_t)map_job->args->threads.value);
    if (status != STATUS_DONE)
        return status;
    all->progress = progress_start_at(!map_job->args->quiet, "query", 0, chart->trip_count);
    covey_status searched = covey_atlas_search(map_job->atlas, &order, &error);
    map_job_stop(map_job);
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

static void count_mismatches(const covey_chart *chart, answers *all)
{
    for (size_t i = 0; i < all->count; i++) {
        if (covey_chart_agrees(chart, i, all->lengths[i]) ||
            ++all->mismatches > MOST_MISMATCHES_SHOWN)
            continue;
        covey_trip trip = chart->trips[i];
        report_error(STATUS_FAILED,
                     "query %zu, from %" PRIu32 ",%" PRIu32 " to %" PRIu32 ",%" PRIu32
                     ": found %s, but the file has %s",
                     i, covey_cell_x(trip.from), covey_cell_y(trip.from), covey_cell_x(trip.to),
                     covey_cell_y(trip.to), length_or_none(all->lengths[i]).text,
                     length_or_none(chart->lengths[i]).text);
    }
    if (all->mismatches > MOST_MISMATCHES_SHOWN)
        report_error(STATUS_FAILED, "and %zu more", all->mismatches - MOST_MISMATCHES_SHOWN);
}

static exit_status conclude(const map_job *map_job, answers *all)
{
    count_mismatches(map_job->chart, all);
    FILE *stream = map_job_summary_stream(map_job);
    if (map_job->args->json) {
        covey_json json = {.is_spaced = true};
        covey_json_begin_object(&json, NULL);
        covey_json_whole(&json, "queries", all->count);
        covey_json_whole(&json, "mismatches", all->mismatches);
        if (map_job_print_json(map_job, &json) != STATUS_DONE)
            return STATUS_FAILED;
    } else if (stream) {
        (void)fprintf(stream, "%s quer%s with %s mismatch%s", format_grouped(all->count).text,
                      all->count == 1 ? "y" : "ies", format_grouped(all->mismatches).text,
                      all->mismatches == 1 ? "" : "es");
        map_job_print_timing(map_job, stream);
    }
    if (is_interrupted())
        return report_error(STATUS_INTERRUPTED, "interrupted after %zu of %zu queries", all->count,
                            map_job->chart->trip_count);
    return all->mismatches ? STATUS_FAILED : STATUS_DONE;
}

static exit_status answer(map_job *map_job, answers *all)
{
    signals_defer();
    exit_status status = map_job_open_output(map_job, "query,length");
    if (status != STATUS_DONE)
        return status;
    status = search(map_job, all);
    if (map_job->out.path)
        write_lengths(&map_job->out, all);
    if (status == STATUS_DONE && all->count < map_job->chart->trip_count)
        status = STATUS_INTERRUPTED;
    status = map_job_close_output(map_job, status);
    return status == STATUS_DONE || status == STATUS_INTERRUPTED ? conclude(map_job, all) : status;
}

static exit_status work(map_job *map_job)
{
    answers all = {.lengths = calloc(map_job->chart->trip_count + 1, sizeof *all.lengths)};
    exit_status status =
        all.lengths ? answer(map_job, &all) : report_error(STATUS_FAILED, "out of memory");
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
    return map_job_run(args, work);
}
