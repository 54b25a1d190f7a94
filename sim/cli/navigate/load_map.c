#include "sim/cli/navigate/load_map.h"

#include <string.h>

#include "sim/cli/main.h"
#include "sim/cli/warnings.h"

/* A file with one of these endings would be taken for something other than the CSV in it. */
static const char *const misleading_endings[] = {".pgm", ".json", ".svg", ".jpg", ".jpeg", ".pdf"};

static exit_status check_ending(const request *request)
{
    const char *path = request->out, *ending = path ? strrchr(path, '.') : NULL;
    medium medium = medium_of(path);
    bool fits = medium == MEDIUM_NONE || (medium == MEDIUM_PNG && !request->queries) ||
                (medium == MEDIUM_PAGE && request->goal_count);
    for (size_t i = 0; ending && i < COVEY_COUNT(misleading_endings); i++)
        fits &= strcasecmp(ending, misleading_endings[i]) != 0;
    if (fits)
        return STATUS_DONE;
    return complain(STATUS_BAD_INPUT,
                    "--out writes CSV, which %s is not; name a .csv file%s, or pipe from '--out -'",
                    path, request->queries ? "" : ", a .png picture or an .html page");
}

exit_status survey_perform(const request *request, exit_status (*work)(survey *survey))
{
    survey survey = {.request = request, .out = {.option = "--out", .path = request->out}};
    covey_error error;
    if (check_ending(request) != STATUS_DONE || look_of(request, &survey.look) != STATUS_DONE)
        return STATUS_BAD_INPUT;
    heap_keep_freed_memory();
    covey_map_options options = {sizeof options, request->open_above.items,
                                 request->open_values.items, request->open_values.count};
    if (covey_chart_read_with(&survey.chart, request->map, request->queries, &options, NULL,
                              &error) != COVEY_OK)
        return complain_of(&error);
    exit_status status = work(&survey);
    covey_atlas_close(survey.atlas);
    covey_chart_close(survey.chart);
    return status;
}

exit_status survey_cell(const survey *survey, const char *option, place place, bool must_be_open,
                        uint32_t *cell)
{
    const covey_chart *chart = survey->chart;
    const char *map = strcmp(survey->request->map, "-") == 0 ? "the map" : survey->request->map;
    if (place.x < 0 || place.y < 0 || place.x >= chart->width || place.y >= chart->height)
        return complain(STATUS_BAD_INPUT,
                        "%s %s is outside %s, where x is from 0 to %" PRIu32
                        " and y from 0 to %" PRIu32,
                        option, place.text, map, chart->width - 1, chart->height - 1);
    if (must_be_open && chart->cells[place.y * chart->width + place.x] >= COVEY_WALL)
        return complain(STATUS_BAD_INPUT,
                        "%s %s is in a wall of %s; choose an open cell, with x as the column and y "
                        "as the row, from 0,0 at the top left",
                        option, place.text, map);
    *cell = covey_cell_word((uint32_t)place.x, (uint32_t)place.y);
    return STATUS_DONE;
}

exit_status survey_start(survey *survey, uint32_t threads)
{
    const covey_chart *chart = survey->chart;
    covey_runtime_options options = {.struct_size = sizeof options, .threads = threads};
    /* A page shows how the workers share a flood, so they do even where it is not worth it. */
    if (survey->look.medium == MEDIUM_PAGE)
        options.share_above = 1;
    covey_error error;
    survey->started = clock_seconds();
    if (covey_atlas_open(&survey->atlas, chart->width, chart->height, chart->cells, &options,
                         &error) != COVEY_OK)
        return complain_of(&error);
    return STATUS_DONE;
}

void survey_stop(survey *survey)
{
    survey->seconds = clock_seconds() - survey->started;
}

exit_status survey_open_out(survey *survey, const char *header)
{
    if (!survey->out.path)
        return STATUS_DONE;
    const request *request = survey->request;
    survey->out.is_whole = !header;
    exit_status status =
        outputs_open(&survey->out, 1, (sources){request, .paths = survey->chart->inputs},
                     request->json ? "--json" : NULL);
    if (status == STATUS_DONE && header)
        output_end_row(&survey->out, stpcpy(output_begin_row(&survey->out), header));
    return status;
}

exit_status survey_close_out(survey *survey, exit_status work)
{
    return outputs_close(&survey->out, survey->out.path != NULL, work);
}

FILE *survey_stream(const survey *survey)
{
    if (survey->request->quiet && !survey->request->json)
        return NULL;
    return survey->out.is_standard ? stderr : stdout;
}

void survey_print_effort(const survey *survey, FILE *stream)
{
    uint32_t threads = covey_runtime_threads(covey_atlas_runtime(survey->atlas));
    if (survey->request->json) {
        (void)fprintf(stream, ", \"seconds\": %.9f, \"threads\": %" PRIu32, survey->seconds,
                      threads);
        print_warnings_and_end_json(stream);
    } else {
        (void)fprintf(stream, " in %.3f ms on %" PRIu32 " thread%s\n", survey->seconds * 1e3,
                      threads, threads == 1 ? "" : "s");
    }
}
