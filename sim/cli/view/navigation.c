#include "sim/cli/view/navigation.h"

#include <math.h>
#include <stdlib.h>

#include "sim/cli/format/number.h"
#include "sim/cli/view/html/page.h"
#include "sim/cli/view/map_image.h"

#define FULL_HEAT 0.9
#define NO_WORKER UINT8_MAX

static covey_way way_in_atlas(void *atlas, uint32_t cell)
{
    return covey_atlas_way(atlas, cell);
}

static bool take_relief(relief *relief, survey *survey, bool with_field)
{
    const covey_chart *chart = survey->chart;
    if (!relief_open(relief, chart->width, chart->height, 1))
        return false;
    relief_take_cells(relief, 0, chart->height, chart->cells);
    return !with_field || relief_take_field(relief, way_in_atlas, survey->atlas);
}

/* ---- Pictures ---- */

static void draw_route(canvas *canvas, const lens *lens, const palette *palette,
                       const covey_route *route)
{
    const pen pens[] = {{palette->ground, 6, 1}, {palette->groups[1], 3, 1}};
    for (size_t pass = 0; pass < COVEY_COUNT(pens); pass++)
        for (size_t i = 1; i < route->cell_count; i++) {
            uint32_t from = route->cells[i - 1], to = route->cells[i];
            lens_line(lens, canvas,
                      (double[]){covey_cell_x(from) + 0.5, covey_cell_y(from) + 0.5, 0},
                      (double[]){covey_cell_x(to) + 0.5, covey_cell_y(to) + 0.5, 0}, pens[pass]);
        }
}

static void draw_marks(canvas *canvas, const lens *lens, const palette *palette,
                       const request *request, const covey_route *route)
{
    const place *goals = route ? &request->to : request->goals;
    if (route) {
        double start[] = {(double)request->from.x + 0.5, (double)request->from.y + 0.5, 0};
        draw_route(canvas, lens, palette, route);
        lens_line(lens, canvas, start, start, (pen){palette->ground, 15, 1});
        lens_line(lens, canvas, start, start, (pen){palette->groups[0], 12, 1});
    }
    for (size_t i = 0; i < (route ? 1 : request->goal_count); i++)
        lens_goal(lens, canvas, palette,
                  (double[]){(double)goals[i].x + 0.5, (double)goals[i].y + 0.5, 0}, 0);
}

exit_status sketch_picture(survey *survey, const covey_route *route)
{
    const look *look = &survey->look;
    double half[] = {survey->chart->width / 2.0, survey->chart->height / 2.0, 0};
    uint32_t width, height;
    look_size(look, half[0] / half[1], &width, &height);
    relief relief = {0};
    canvas canvas = {0};
    exit_status status = take_relief(&relief, survey, !route) && canvas_open(&canvas, width, height)
                             ? survey_open_out(survey, NULL)
                             : complain(STATUS_FAILED, "out of memory");
    if (status == STATUS_DONE) {
        lens lens = lens_framing(&canvas, look, 2, half, half, 0);
        canvas_fill(&canvas, look->palette->background);
        relief_draw(&relief, &canvas, &lens, look->palette, route ? 0 : FULL_HEAT);
        draw_marks(&canvas, &lens, look->palette, survey->request, route);
        status = survey_close_out(survey, canvas_write_png(&canvas, &survey->out));
    }
    canvas_close(&canvas);
    relief_close(&relief);
    return status;
}

/* ---- The page ---- */

void turn_log_add(void *user, const covey_flood_turn *turn)
{
    turn_log *log = user;
    pthread_mutex_lock(&log->lock);
    if (covey_reserve(NULL, &log->turns, &log->capacity, log->count + 1, sizeof *turn))
        log->turns[log->count++] = *turn;
    else
        log->has_failed = true;
    pthread_mutex_unlock(&log->lock);
}

/* A sample goes to the first turn on its chunk that went as far as its distance. */
static void credit_turn(const relief *relief, const covey_flood_turn *turn, uint8_t *takers)
{
    uint32_t scale = relief->scale;
    double limit = relief->farthest > 0 ? turn->limit / relief->farthest * (UNREACHED - 1) + 1 : 1;
    for (size_t y = (turn->y + scale - 1) / scale;
         y * scale < turn->y + turn->side && y < relief->height; y++)
        for (size_t x = (turn->x + scale - 1) / scale;
             x * scale < turn->x + turn->side && x < relief->width; x++) {
            size_t sample = y * relief->width + x;
            if (takers[sample] == NO_WORKER && relief_distance(relief, sample) < limit)
                takers[sample] = (uint8_t)turn->worker;
        }
}

static void write_workers(const relief *relief, const turn_log *log, uint32_t workers, page *page)
{
    json_text *data = &page->data;
    uint8_t *takers = malloc(relief->count);
    double turns[COVEY_MAX_THREADS] = {0}, visits[COVEY_MAX_THREADS] = {0};
    data->has_failed |= !takers || log->has_failed;
    if (!takers)
        return;
    memset(takers, NO_WORKER, relief->count);
    for (size_t i = 0; i < log->count; i++) {
        credit_turn(relief, &log->turns[i], takers);
        turns[log->turns[i].worker]++;
        visits[log->turns[i].worker] += (double)log->turns[i].visits;
    }
    write_number(data, "takers", (double)page_add_deflated(page, takers, relief->count));
    free(takers);
    write_number(data, "chunk", log->count ? log->turns[0].side : relief->map_width);
    write_raw(data, "workers", "[");
    for (uint32_t worker = 0; worker < workers; worker++) {
        write_raw(data, NULL, "{");
        write_number(data, "turns", turns[worker]);
        write_number(data, "visits", visits[worker]);
        json_text_raw(data, "}");
    }
    json_text_raw(data, "]");
}

static void compose(survey *survey, const relief *relief, const turn_log *log, page *page)
{
    const request *request = survey->request;
    uint32_t workers = covey_runtime_threads(covey_atlas_runtime(survey->atlas));
    json_text *data = &page->data;
    page_begin(page, &survey->look, "flood", request->map);
    write_key(data, "grid");
    relief_write_grid(relief, data);
    write_number(data, "map", (double)page_add_deflated(page, relief->cells, relief->count));
    write_raw(data, "field", "{\"group\":0");
    write_number(data, "layer", (double)page_add_deflated(page, relief->field, 3 * relief->count));
    write_number(data, "farthest", relief->farthest);
    json_text_raw(data, "},\"goals\":[");
    for (size_t i = 0; i < request->goal_count; i++)
        write_numbers(
            data, NULL,
            (double[]){(double)request->goals[i].x + 0.5, (double)request->goals[i].y + 0.5}, 2);
    json_text_raw(data, "]");
    write_workers(relief, log, workers, page);

    char facts[200], notes[300];
    (void)snprintf(facts, sizeof facts,
                   "A flood from %zu goal%s · %" PRIu32 " × %" PRIu32 " cells · %" PRIu32
                   " worker%s",
                   request->goal_count, plural(request->goal_count), relief->map_width,
                   relief->map_height, workers, plural(workers));
    int length = snprintf(notes, sizeof notes, "%s",
                          "Whichever worker is free takes a chunk's next turn, so the colours "
                          "differ from run to run, while the distances never do.");
    if (relief->scale > 1)
        (void)snprintf(notes + length, sizeof notes - (size_t)length,
                       " The map is shown in blocks of %" PRIu32 " × %" PRIu32 " cells.",
                       relief->scale, relief->scale);
    page_end(page, facts, notes);
}

exit_status sketch_flood(survey *survey, const turn_log *log)
{
    relief relief;
    page page = {0};
    if (take_relief(&relief, survey, true))
        compose(survey, &relief, log, &page);
    else
        page.data.has_failed = true;
    exit_status status = survey_open_out(survey, NULL);
    if (status == STATUS_DONE)
        status = survey_close_out(survey, page_write(&page, &survey->out));
    page_release(&page);
    relief_close(&relief);
    return status;
}
