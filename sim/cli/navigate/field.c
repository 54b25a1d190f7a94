/* `covey field` floods a map from some goals, and gives each cell's distance and next step. */
#include <stdlib.h>

#include "runtime/base/os.h"
#include "sim/cli/common/command.h"
#include "sim/cli/common/number.h"
#include "sim/cli/common/signals.h"
#include "sim/cli/common/warnings.h"
#include "sim/cli/navigate/draw.h"
#include "sim/cli/navigate/map_job.h"

/* Flooding a smaller map takes less time than starting a thread. */
#define MIN_CELLS_TO_SHARE 65536

/* ---- Flooding ---- */

static exit_status flood_from(map_job *job, const uint32_t *goals, turn_log *log)
{
    const args *args = job->args;
    covey_flood_order order = {sizeof order,
                               goals,
                               args->goal_count,
                               .neighbours = (uint32_t)args->neighbours.value,
                               .clearance = (uint32_t)args->clearance.value,
                               .observe = log ? turn_log_add : NULL,
                               .user = log};
    bool is_small = !log && job->chart->width * job->chart->height < MIN_CELLS_TO_SHARE;
    exit_status status = map_job_start(job, is_small ? 1 : (uint32_t)args->threads.value);
    covey_error error;
    if (status == STATUS_DONE && covey_atlas_flood(job->atlas, &order, &error) != COVEY_OK)
        return report_library_error(&error);
    return status;
}

static exit_status flood(map_job *job, turn_log *log)
{
    const args *args = job->args;
    uint32_t *goals = calloc(args->goal_count, sizeof *goals);
    if (!goals)
        return report_error(STATUS_FAILED, "out of memory");
    exit_status status = STATUS_DONE;
    for (size_t i = 0; i < args->goal_count && status == STATUS_DONE; i++)
        status = map_job_find_cell(job, "--goal", args->goals[i], true, &goals[i]);
    if (status == STATUS_DONE)
        status = flood_from(job, goals, log);
    for (size_t i = 0; i < args->goal_count && status == STATUS_DONE; i++)
        if (!covey_atlas_way(job->atlas, goals[i]).reached)
            warning("--goal %" PRIu32 ",%" PRIu32
                    " is too near a wall or an edge for --clearance, so nothing leads to it",
                    covey_cell_x(goals[i]), covey_cell_y(goals[i]));
    free(goals);
    return status;
}

/* ---- Output ---- */

static char *put_cell(char *text, uint32_t cell)
{
    text = covey_decimal_whole(text, covey_cell_x(cell));
    *text++ = ',';
    return covey_decimal_whole(text, covey_cell_y(cell));
}

static void write_cell(map_job *job, uint32_t cell)
{
    covey_way way = covey_atlas_way(job->atlas, cell);
    if (!way.reached)
        return;
    char *text = put_cell(output_begin_row(&job->out), cell);
    *text++ = ',';
    text = covey_decimal_double(text, way.distance);
    *text++ = ',';
    output_end_row(&job->out, put_cell(text, way.next));
}

static exit_status write_field(map_job *job)
{
    exit_status status = map_job_open_output(job, "x,y,distance,next_x,next_y");
    if (status != STATUS_DONE)
        return status;
    uint32_t y = 0;
    for (; y < job->chart->height && !job->out.failure && !is_interrupted(); y++)
        for (uint32_t x = 0; x < job->chart->width; x++)
            write_cell(job, covey_cell_word(x, y));
    bool is_cut_short = y < job->chart->height && is_interrupted();
    status = map_job_close_output(job, is_cut_short ? STATUS_INTERRUPTED : STATUS_DONE);
    if (status != STATUS_FAILED && is_interrupted())
        return report_error(STATUS_INTERRUPTED,
                            "interrupted after writing %" PRIu32 " of the map's %" PRIu32 " rows",
                            y, job->chart->height);
    return status;
}

static exit_status print_json(const map_job *job, covey_flood_totals totals)
{
    covey_json json = {.is_spaced = true};
    covey_json_begin_object(&json, NULL);
    covey_json_whole(&json, "reached", totals.reached);
    covey_json_double(&json, "max", totals.max);
    covey_json_double(&json, "sum", totals.sum);
    covey_json_whole(&json, "visits", covey_atlas_progress(job->atlas).visits);
    return map_job_print_json(job, &json);
}

static void print_text(const map_job *job, FILE *stream, covey_flood_totals totals)
{
    uint64_t visits = covey_atlas_progress(job->atlas).visits;

    (void)fprintf(stream, "%s cell%s reached", format_grouped(totals.reached).text,
                  plural(totals.reached));
    map_job_print_timing(job, stream);
    if (totals.reached)
        (void)fprintf(stream, "farthest  %.3f\nmean      %.3f\nvisits    %s\n", totals.max,
                      totals.sum / (double)totals.reached, format_grouped(visits).text);
    else
        (void)fprintf(stream, "no goal has that much clearance\n");
}

static exit_status write_out(map_job *job, const turn_log *log)
{
    if (job->style.format == VIEW_HTML)
        return write_flood_page(job, log);
    if (job->style.format == VIEW_PNG)
        return write_map_picture(job, NULL);
    return job->out.path ? write_field(job) : STATUS_DONE;
}

/* ---- The command ---- */

static exit_status flood_and_report(map_job *job)
{
    turn_log log = {.lock = COVEY_MUTEX_INIT};
    covey_flood_totals totals = {0};
    exit_status status = flood(job, job->style.format == VIEW_HTML ? &log : NULL);
    if (status == STATUS_DONE) {
        totals = covey_atlas_totals(job->atlas);
        map_job_stop(job);
        status = write_out(job, &log);
    }
    covey_release(NULL, log.turns);
    if (status == STATUS_DONE && job->args->json)
        return print_json(job, totals);
    if (status == STATUS_DONE && map_job_summary_stream(job))
        print_text(job, map_job_summary_stream(job), totals);
    return status;
}

static exit_status perform_field(const args *args)
{
    if (!args->map || !args->goal_count)
        return report_error(STATUS_BAD_INPUT,
                            "field needs %s, as in 'covey field town.map --goal 3,4'",
                            args->map ? "a goal" : "a map");
    return map_job_run(args, flood_and_report);
}

/* clang-format off */
const command field_command = {
    .name = "field",
    .perform = perform_field,
    .usage = "MAP --goal X,Y [OPTION...]",
    .help = "Find every cell's distance from the nearest goal",
    .operand = &map_operand,
    .options = OPTIONS(
        OPTION("goal", 0, "X,Y", take_goal,
            .help = "flood from the cell in column X and row Y; repeatable"),
        &neighbours_option, &clearance_option, &open_above_option, &open_values_option,
        OPTION("out", 0, "FILE", take_string, INTO(out),
            .help = "write each cell's way as CSV, a picture (.png) or a page (.html)"),
        &size_option, &theme_option, &threads_option, &json_option,
        COMMON_OPTIONS),
};
/* clang-format on */
