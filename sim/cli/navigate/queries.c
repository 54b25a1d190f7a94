/* `covey path --queries`. */
#include <stdlib.h>

#include "sim/cli/commands.h"
#include "sim/cli/format/number.h"
#include "sim/cli/navigate/load_map.h"
#include "sim/cli/run/progress.h"
#include "sim/cli/signals.h"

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

static exit_status search(survey *survey, answers *all)
{
    const covey_chart *chart = survey->chart;
    covey_search_order order = {.struct_size = sizeof order,
                                .trips = chart->trips,
                                .trip_count = chart->trip_count,
                                .changes = chart->changes,
                                .change_count = chart->change_count,
                                .flags = COVEY_PATH_LENGTH_ONLY,
                                .take = note_length,
                                .user = all};
    covey_error error;
    exit_status status = survey_start(survey, (uint32_t)survey->request->threads.value);
    if (status != STATUS_DONE)
        return status;
    all->progress = progress_start_at(!survey->request->quiet, "query", 0, chart->trip_count);
    covey_status searched = covey_atlas_search(survey->atlas, &order, &error);
    survey_stop(survey);
    progress_end(&all->progress);
    return searched == COVEY_OK ? STATUS_DONE : complain_of(&error);
}

static void write_lengths(output *out, const answers *all)
{
    for (size_t i = 0; i < all->count && !out->failure; i++) {
        char *text = decimal_of_whole(output_begin_row(out), i);
        *text++ = ',';
        output_end_row(out, decimal_of_double(text, all->lengths[i]));
    }
}

static figure length_or_none(double length)
{
    return length < 0 ? (figure){"no path"} : exactly(length);
}

static void count_mismatches(const covey_chart *chart, answers *all)
{
    for (size_t i = 0; i < all->count; i++) {
        if (covey_chart_agrees(chart, i, all->lengths[i]) ||
            ++all->mismatches > MOST_MISMATCHES_SHOWN)
            continue;
        covey_trip trip = chart->trips[i];
        complain(STATUS_FAILED,
                 "query %zu, from %" PRIu32 ",%" PRIu32 " to %" PRIu32 ",%" PRIu32
                 ": found %s, but the file has %s",
                 i, covey_cell_x(trip.from), covey_cell_y(trip.from), covey_cell_x(trip.to),
                 covey_cell_y(trip.to), length_or_none(all->lengths[i]).text,
                 length_or_none(chart->lengths[i]).text);
    }
    if (all->mismatches > MOST_MISMATCHES_SHOWN)
        complain(STATUS_FAILED, "and %zu more", all->mismatches - MOST_MISMATCHES_SHOWN);
}

static exit_status conclude(const survey *survey, answers *all)
{
    count_mismatches(survey->chart, all);
    FILE *stream = survey_stream(survey);
    if (stream && survey->request->json)
        (void)fprintf(stream, "{\"queries\": %zu, \"mismatches\": %zu", all->count,
                      all->mismatches);
    else if (stream)
        (void)fprintf(stream, "%s quer%s with %s mismatch%s", grouped(all->count).text,
                      all->count == 1 ? "y" : "ies", grouped(all->mismatches).text,
                      all->mismatches == 1 ? "" : "es");
    if (stream)
        survey_print_effort(survey, stream);
    if (is_interrupted())
        return complain(STATUS_INTERRUPTED, "interrupted after %zu of %zu queries", all->count,
                        survey->chart->trip_count);
    return all->mismatches ? STATUS_FAILED : STATUS_DONE;
}

static exit_status answer(survey *survey, answers *all)
{
    interrupts_defer();
    exit_status status = survey_open_out(survey, "query,length");
    if (status != STATUS_DONE)
        return status;
    status = search(survey, all);
    if (survey->out.path)
        write_lengths(&survey->out, all);
    if (status == STATUS_DONE && all->count < survey->chart->trip_count)
        status = STATUS_INTERRUPTED;
    status = survey_close_out(survey, status);
    return status == STATUS_DONE || status == STATUS_INTERRUPTED ? conclude(survey, all) : status;
}

static exit_status work(survey *survey)
{
    answers all = {.lengths = calloc(survey->chart->trip_count + 1, sizeof *all.lengths)};
    exit_status status =
        all.lengths ? answer(survey, &all) : complain(STATUS_FAILED, "out of memory");
    free(all.lengths);
    return status;
}

exit_status perform_queries(const request *request)
{
    const char *clash = request->from.text               ? "--from"
                        : request->to.text               ? "--to"
                        : request->partial               ? "--partial"
                        : request->smooth                ? "--smooth"
                        : request->clearance.value       ? "--clearance"
                        : request->neighbours.value != 8 ? "--neighbours 4"
                                                         : NULL;
    if (clash)
        return complain(STATUS_BAD_INPUT,
                        "%s does not go with --queries, whose file gives the cells and the lengths "
                        "of plain paths with 8 neighbours",
                        clash);
    return survey_perform(request, work);
}
