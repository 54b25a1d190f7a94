/* `covey path` finds one path and prints it. With --queries, the work is done in queries.c
 * instead. */
#include "sim/cli/common/command.h"
#include "sim/cli/common/number.h"
#include "sim/cli/navigate/draw.h"
#include "sim/cli/navigate/map_job.h"

#define LINE_WIDTH 80

static exit_status print_json(const map_job *job, const covey_route *route)
{
    covey_json json = {.is_spaced = true};
    covey_json_begin_object(&json, NULL);
    covey_json_bool(&json, "found", route->found);
    covey_json_double(&json, "length", route->cell_count ? route->length : -1);
    covey_json_begin_array(&json, "path");
    for (size_t i = 0; i < route->cell_count; i++)
        json_write_cell(&json, NULL, route->cells[i]);
    covey_json_end(&json);
    return map_job_print_json(job, &json);
}

static void print_cells(FILE *stream, const covey_route *route)
{
    const int longest = sizeof " 16383,16383";
    for (size_t i = 0; i < route->cell_count; (void)fputc('\n', stream))
        for (int width = 0; i < route->cell_count && width + longest <= LINE_WIDTH; i++)
            width += fprintf(stream, "%s%" PRIu32 ",%" PRIu32, width ? " " : "",
                             covey_cell_x(route->cells[i]), covey_cell_y(route->cells[i]));
}

static void print_text(const map_job *job, FILE *stream, const covey_route *route)
{
    size_t count = route->cell_count;
    if (count)
        (void)fprintf(stream, "%s of length %.3f through %s %s%s, found",
                      route->found ? "a path" : "no path, but a partial one", route->length,
                      format_grouped(count).text, job->args->smooth ? "corner" : "cell",
                      plural(count));
    else
        (void)fputs("no path, as found", stream);
    map_job_print_timing(job, stream);
    print_cells(stream, route);
}

typedef struct search {
    map_job *job;
    exit_status status;
} search;

static bool on_route(void *user, const covey_route *route)
{
    search *search = user;
    map_job *job = search->job;
    map_job_stop(job);
    if (job->out.path)
        search->status = write_map_picture(job, route);
    if (search->status == STATUS_DONE && job->args->json)
        search->status = print_json(job, route);
    else if (search->status == STATUS_DONE && map_job_summary_stream(job))
        print_text(job, map_job_summary_stream(job), route);
    return true;
}

static exit_status search_and_report(map_job *job)
{
    const args *args = job->args;
    covey_trip trip = {0};
    exit_status status = map_job_find_cell(job, "--from", args->from, true, &trip.from);
    if (status == STATUS_DONE)
        status = map_job_find_cell(job, "--to", args->to, false, &trip.to);
    /* One worker does the whole of a search, so more threads would only take time to start. */
    if (status == STATUS_DONE)
        status = map_job_start(job, 1);
    search search = {job, status};
    covey_search_order order = {
        .struct_size = sizeof order,
        .trips = &trip,
        .trip_count = 1,
        .flags = (args->neighbours.value == 4 ? COVEY_PATH_FOUR_NEIGHBOURS : 0U) |
                 (args->partial ? COVEY_PATH_PARTIAL : 0U) |
                 (args->smooth ? COVEY_PATH_SMOOTH : 0U),
        .clearance = (uint32_t)args->clearance.value,
        .take = on_route,
        .user = &search};
    covey_error error;
    if (status == STATUS_DONE && covey_atlas_search(job->atlas, &order, &error) != COVEY_OK)
        return report_library_error(&error);
    return search.status;
}

static exit_status perform_path(const args *args)
{
    if (args->queries)
        return perform_queries(args);
    if (!args->map || !args->from.text || !args->to.text)
        return report_error(
            STATUS_BAD_INPUT,
            "path needs %s, as in 'covey path town.map --from 1,2 --to 3,4'; or else "
            "--queries FILE.scen",
            !args->map         ? "a map"
            : !args->from.text ? "--from"
                               : "--to");
    if (args->out && view_format_of(args->out) != VIEW_PNG)
        return report_error(STATUS_BAD_INPUT,
                            "--out draws one path as a .png; to keep its cells, redirect --json");
    return map_job_run(args, search_and_report);
}

/* clang-format off */
const command path_command = {
    .name = "path",
    .perform = perform_path,
    .usage = "MAP --from X,Y --to X,Y [OPTION...]\n"
             "       covey path [MAP] --queries FILE.scen [OPTION...]",
    .help = "Find a cheapest path, or answer a file of queries",
    .operand = &map_operand,
    .options = OPTIONS(
        OPTION("from", 0, "X,Y", take_cell, INTO(from),
            .help = "start at the cell in column X and row Y"),
        OPTION("to", 0, "X,Y", take_cell, INTO(to),
            .help = "end at this cell"),
        &neighbours_option,
        OPTION("partial", 0, NULL, take_flag, INTO(partial),
            .help = "if the goal is out of reach, go as near as can be"),
        OPTION("smooth", 0, NULL, take_flag, INTO(smooth),
            .help = "give corners joined by straight lines, not every cell"),
        &clearance_option, &open_above_option, &open_values_option,
        OPTION("queries", 0, "FILE", take_string, INTO(queries),
            .help = "answer a .scen file's queries, and check them against it"),
        OPTION("out", 0, "FILE", take_string, INTO(out),
            .help = "draw the path (.png), or write each query's length as CSV"),
        &size_option, &theme_option, &threads_option, &json_option,
        COMMON_OPTIONS),
};
/* clang-format on */
