/* `covey path`, for one path. */
#include "sim/cli/commands.h"
#include "sim/cli/format/number.h"
#include "sim/cli/navigate/load_map.h"
#include "sim/cli/view/navigation.h"

#define LINE_WIDTH 80

static void print_json(const survey *survey, FILE *stream, const covey_route *route)
{
    (void)fprintf(stream, "{\"found\": %s, \"length\": %s, \"path\": [",
                  route->found ? "true" : "false",
                  exactly(route->cell_count ? route->length : -1).text);
    for (size_t i = 0; i < route->cell_count; i++)
        (void)fprintf(stream, "%s[%" PRIu32 ", %" PRIu32 "]", i ? ", " : "",
                      covey_cell_x(route->cells[i]), covey_cell_y(route->cells[i]));
    (void)fputc(']', stream);
    survey_print_effort(survey, stream);
}

static void print_cells(FILE *stream, const covey_route *route)
{
    const int longest = sizeof " 16383,16383";
    for (size_t i = 0; i < route->cell_count; (void)fputc('\n', stream))
        for (int width = 0; i < route->cell_count && width + longest <= LINE_WIDTH; i++)
            width += fprintf(stream, "%s%" PRIu32 ",%" PRIu32, width ? " " : "",
                             covey_cell_x(route->cells[i]), covey_cell_y(route->cells[i]));
}

static void print_text(const survey *survey, FILE *stream, const covey_route *route)
{
    size_t count = route->cell_count;
    if (count)
        (void)fprintf(stream, "%s of length %.3f through %s %s%s, found",
                      route->found ? "a path" : "no path, but a partial one", route->length,
                      grouped(count).text, survey->request->smooth ? "corner" : "cell",
                      plural(count));
    else
        (void)fputs("no path, as found", stream);
    survey_print_effort(survey, stream);
    print_cells(stream, route);
}

typedef struct search {
    survey *survey;
    exit_status status;
} search;

static bool take_route(void *user, const covey_route *route)
{
    search *search = user;
    survey *survey = search->survey;
    survey_stop(survey);
    if (survey->out.path)
        search->status = sketch_picture(survey, route);
    if (search->status == STATUS_DONE && survey_stream(survey))
        (survey->request->json ? print_json : print_text)(survey, survey_stream(survey), route);
    return true;
}

static exit_status work(survey *survey)
{
    const request *request = survey->request;
    covey_trip trip = {0};
    exit_status status = survey_cell(survey, "--from", request->from, true, &trip.from);
    if (status == STATUS_DONE)
        status = survey_cell(survey, "--to", request->to, false, &trip.to);
    /* A search is one worker's, so another thread would only have to be started. */
    if (status == STATUS_DONE)
        status = survey_start(survey, 1);
    search search = {survey, status};
    covey_search_order order = {
        .struct_size = sizeof order,
        .trips = &trip,
        .trip_count = 1,
        .flags = (request->neighbours.value == 4 ? COVEY_PATH_FOUR_NEIGHBOURS : 0U) |
                 (request->partial ? COVEY_PATH_PARTIAL : 0U) |
                 (request->smooth ? COVEY_PATH_SMOOTH : 0U),
        .clearance = (uint32_t)request->clearance.value,
        .take = take_route,
        .user = &search};
    covey_error error;
    if (status == STATUS_DONE && covey_atlas_search(survey->atlas, &order, &error) != COVEY_OK)
        return complain_of(&error);
    return search.status;
}

exit_status perform_path(const request *request)
{
    if (request->queries)
        return perform_queries(request);
    if (!request->map || !request->from.text || !request->to.text)
        return complain(STATUS_BAD_INPUT,
                        "path needs %s, as in 'covey path town.map --from 1,2 --to 3,4'; or else "
                        "--queries FILE.scen",
                        !request->map         ? "a map"
                        : !request->from.text ? "--from"
                                              : "--to");
    if (request->out && medium_of(request->out) != MEDIUM_PNG)
        return complain(STATUS_BAD_INPUT,
                        "--out draws one path as a .png; to keep its cells, redirect --json");
    return survey_perform(request, work);
}
