/* `covey field`. */
#include <stdlib.h>

#include "sim/cli/commands.h"
#include "sim/cli/format/number.h"
#include "sim/cli/navigate/load_map.h"
#include "sim/cli/signals.h"
#include "sim/cli/view/navigation.h"
#include "sim/cli/warnings.h"

/* A smaller map is flooded sooner than a thread is started. */
#define FEWEST_CELLS_TO_SHARE 65536

static exit_status flood_from(survey *survey, const uint32_t *goals, turn_log *log)
{
    const request *request = survey->request;
    covey_flood_order order = {sizeof order,
                               goals,
                               request->goal_count,
                               .neighbours = (uint32_t)request->neighbours.value,
                               .clearance = (uint32_t)request->clearance.value,
                               .observe = log ? turn_log_add : NULL,
                               .user = log};
    bool is_small = !log && survey->chart->width * survey->chart->height < FEWEST_CELLS_TO_SHARE;
    exit_status status = survey_start(survey, is_small ? 1 : (uint32_t)request->threads.value);
    covey_error error;
    if (status == STATUS_DONE && covey_atlas_flood(survey->atlas, &order, &error) != COVEY_OK)
        return complain_of(&error);
    return status;
}

static exit_status flood(survey *survey, turn_log *log)
{
    const request *request = survey->request;
    uint32_t *goals = calloc(request->goal_count, sizeof *goals);
    exit_status status = goals ? STATUS_DONE : complain(STATUS_FAILED, "out of memory");
    for (size_t i = 0; i < request->goal_count && status == STATUS_DONE; i++)
        status = survey_cell(survey, "--goal", request->goals[i], true, &goals[i]);
    if (status == STATUS_DONE)
        status = flood_from(survey, goals, log);
    for (size_t i = 0; i < request->goal_count && status == STATUS_DONE; i++)
        if (!covey_atlas_way(survey->atlas, goals[i]).reached)
            warning("--goal %" PRIu32 ",%" PRIu32
                    " is too near a wall or an edge for --clearance, so nothing leads to it",
                    covey_cell_x(goals[i]), covey_cell_y(goals[i]));
    free(goals);
    return status;
}

static char *put_cell(char *text, uint32_t cell)
{
    text = decimal_of_whole(text, covey_cell_x(cell));
    *text++ = ',';
    return decimal_of_whole(text, covey_cell_y(cell));
}

static void write_cell(survey *survey, uint32_t cell)
{
    covey_way way = covey_atlas_way(survey->atlas, cell);
    if (!way.reached)
        return;
    char *text = put_cell(output_begin_row(&survey->out), cell);
    *text++ = ',';
    text = decimal_of_double(text, way.distance);
    *text++ = ',';
    output_end_row(&survey->out, put_cell(text, way.next));
}

static exit_status write_field(survey *survey)
{
    exit_status status = survey_open_out(survey, "x,y,distance,next_x,next_y");
    if (status != STATUS_DONE)
        return status;
    uint32_t y = 0;
    for (; y < survey->chart->height && !survey->out.failure && !is_interrupted(); y++)
        for (uint32_t x = 0; x < survey->chart->width; x++)
            write_cell(survey, covey_cell_word(x, y));
    bool is_cut_short = y < survey->chart->height && is_interrupted();
    status = survey_close_out(survey, is_cut_short ? STATUS_INTERRUPTED : STATUS_DONE);
    if (status != STATUS_FAILED && is_interrupted())
        return complain(STATUS_INTERRUPTED,
                        "interrupted after writing %" PRIu32 " of the map's %" PRIu32 " rows", y,
                        survey->chart->height);
    return status;
}

static void print_totals(const survey *survey, FILE *stream, covey_flood_totals totals)
{
    uint64_t visits = covey_atlas_progress(survey->atlas).visits;
    if (survey->request->json) {
        (void)fprintf(stream,
                      "{\"reached\": %" PRIu64 ", \"max\": %s, \"sum\": %s, \"visits\": %" PRIu64,
                      totals.reached, exactly(totals.max).text, exactly(totals.sum).text, visits);
        survey_print_effort(survey, stream);
        return;
    }
    (void)fprintf(stream, "%s cell%s reached", grouped(totals.reached).text,
                  plural(totals.reached));
    survey_print_effort(survey, stream);
    if (totals.reached)
        (void)fprintf(stream, "farthest  %.3f\nmean      %.3f\nvisits    %s\n", totals.max,
                      totals.sum / (double)totals.reached, grouped(visits).text);
    else
        (void)fprintf(stream, "no goal has that much clearance\n");
}

static exit_status write_out(survey *survey, const turn_log *log)
{
    if (survey->look.medium == MEDIUM_PAGE)
        return sketch_flood(survey, log);
    if (survey->look.medium == MEDIUM_PNG)
        return sketch_picture(survey, NULL);
    return survey->out.path ? write_field(survey) : STATUS_DONE;
}

static exit_status work(survey *survey)
{
    turn_log log = {.lock = PTHREAD_MUTEX_INITIALIZER};
    covey_flood_totals totals = {0};
    exit_status status = flood(survey, survey->look.medium == MEDIUM_PAGE ? &log : NULL);
    if (status == STATUS_DONE) {
        totals = covey_atlas_totals(survey->atlas);
        survey_stop(survey);
        status = write_out(survey, &log);
    }
    covey_release(NULL, log.turns);
    if (status == STATUS_DONE && survey_stream(survey))
        print_totals(survey, survey_stream(survey), totals);
    return status;
}

exit_status perform_field(const request *request)
{
    if (!request->map || !request->goal_count)
        return complain(STATUS_BAD_INPUT, "field needs %s, as in 'covey field town.map --goal 3,4'",
                        request->map ? "a goal" : "a map");
    return survey_perform(request, work);
}
