#include "sim/cli/navigate/draw.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/os.h"
#include "sim/cli/common/number.h"
#include "sim/cli/view/html/page.h"
#include "sim/cli/view/raster/map_image.h"

#define FULL_HEAT 0.9
#define NO_WORKER UINT8_MAX

static covey_way way_in_atlas(void *atlas, uint32_t cell)
{
    return covey_atlas_way(atlas, cell);
}

static bool take_relief(map_image *map_image, map_job *map_job, bool with_field)
{
    const covey_chart *chart = map_job->chart;
    if (!map_image_init(map_image, chart->width, chart->height, 1))
        return false;
    map_image_sample_cells(map_image, 0, chart->height, chart->cells);
    return !with_field || map_image_sample_field(map_image, way_in_atlas, map_job->atlas);
}

/* ---- Pictures ---- */

static void draw_route(canvas *canvas, const camera *camera, const palette *palette,
                       const covey_route *route)
{
    const pen pens[] = {{palette->ground, 6, 1}, {palette->groups[1], 3, 1}};
    for (size_t pass = 0; pass < COVEY_COUNT(pens); pass++)
        for (size_t i = 1; i < route->cell_count; i++) {
            uint32_t from = route->cells[i - 1], to = route->cells[i];
            draw_line(camera, canvas,
                      (double[]){covey_cell_x(from) + 0.5, covey_cell_y(from) + 0.5, 0},
                      (double[]){covey_cell_x(to) + 0.5, covey_cell_y(to) + 0.5, 0}, pens[pass]);
        }
}

static void draw_marks(canvas *canvas, const camera *camera, const palette *palette,
                       const args *args, const covey_route *route)
{
    const cell_arg *goals = route ? &args->to : args->goals;
    if (route) {
        double start[] = {(double)args->from.x + 0.5, (double)args->from.y + 0.5, 0};
        draw_route(canvas, camera, palette, route);
        draw_line(camera, canvas, start, start, (pen){palette->ground, 15, 1});
        draw_line(camera, canvas, start, start, (pen){palette->groups[0], 12, 1});
    }
    for (size_t i = 0; i < (route ? 1 : args->goal_count); i++)
        draw_goal(camera, canvas, palette,
                  (double[]){(double)goals[i].x + 0.5, (double)goals[i].y + 0.5, 0}, 0);
}

exit_status write_map_picture(map_job *map_job, const covey_route *route)
{
    const style *style = &map_job->style;
    double half[] = {map_job->chart->width / 2.0, map_job->chart->height / 2.0, 0};
    uint32_t width, height;
    style_picture_size(style, half[0] / half[1], &width, &height);
    map_image map_image = {0};
    canvas canvas = {0};
    exit_status status =
        take_relief(&map_image, map_job, !route) && canvas_init(&canvas, width, height)
            ? map_job_open_output(map_job, NULL)
            : report_error(STATUS_FAILED, "out of memory");
    if (status == STATUS_DONE) {
        camera camera = camera_fit(&canvas, style, 2, half, half, 0);
        canvas_fill(&canvas, style->palette->background);
        map_image_draw(&map_image, &canvas, &camera, style->palette, route ? 0 : FULL_HEAT);
        draw_marks(&canvas, &camera, style->palette, map_job->args, route);
        status = map_job_close_output(map_job, canvas_write_png(&canvas, &map_job->out));
    }
    canvas_clear(&canvas);
    map_image_clear(&map_image);
    return status;
}

/* ---- The page ---- */

void turn_log_add(void *user, const covey_flood_turn *turn)
{
    turn_log *log = user;
    covey_mutex_lock(&log->lock);
    if (covey_reserve(NULL, &log->turns, &log->capacity, log->count + 1, sizeof *turn))
        log->turns[log->count++] = *turn;
    else
        log->has_failed = true;
    covey_mutex_unlock(&log->lock);
}

/* A sample goes to the first turn on its chunk that went as far as its distance. */
static void credit_turn(const map_image *map_image, const covey_flood_turn *turn, uint8_t *takers)
{
    uint32_t scale = map_image->scale;
    double limit =
        map_image->farthest > 0 ? turn->limit / map_image->farthest * (UNREACHED - 1) + 1 : 1;
    for (size_t y = (turn->y + scale - 1) / scale;
         y * scale < turn->y + turn->side && y < map_image->height; y++)
        for (size_t x = (turn->x + scale - 1) / scale;
             x * scale < turn->x + turn->side && x < map_image->width; x++) {
            size_t sample = y * map_image->width + x;
            if (takers[sample] == NO_WORKER && map_image_distance(map_image, sample) < limit)
                takers[sample] = (uint8_t)turn->worker;
        }
}

static void write_workers(const map_image *map_image, const turn_log *log, uint32_t workers,
                          page *page)
{
    covey_json *data = &page->data;
    uint8_t *takers = malloc(map_image->count);
    double turns[COVEY_MAX_THREADS] = {0}, visits[COVEY_MAX_THREADS] = {0};
    data->text.failed |= !takers || log->has_failed;
    if (!takers)
        return;
    memset(takers, NO_WORKER, map_image->count);
    for (size_t i = 0; i < log->count; i++) {
        credit_turn(map_image, &log->turns[i], takers);
        turns[log->turns[i].worker]++;
        visits[log->turns[i].worker] += (double)log->turns[i].visits;
    }
    covey_json_whole(data, "takers", page_add_deflated(page, takers, map_image->count));
    free(takers);
    covey_json_double(data, "chunk", log->count ? log->turns[0].side : map_image->map_width);
    covey_json_begin_array(data, "workers");
    for (uint32_t worker = 0; worker < workers; worker++) {
        covey_json_begin_object(data, NULL);
        covey_json_double(data, "turns", turns[worker]);
        covey_json_double(data, "visits", visits[worker]);
        covey_json_end(data);
    }
    covey_json_end(data);
}

static void compose(map_job *map_job, const map_image *map_image, const turn_log *log, page *page)
{
    const args *args = map_job->args;
    uint32_t workers = covey_runtime_threads(covey_atlas_runtime(map_job->atlas));
    covey_json *data = &page->data;
    page_init(page, &map_job->style, "flood", args->map);
    covey_json_key(data, "grid");
    map_image_write_grid(map_image, data);
    covey_json_whole(data, "map", page_add_deflated(page, map_image->cells, map_image->count));
    covey_json_begin_object(data, "field");
    covey_json_whole(data, "group", 0);
    covey_json_whole(data, "layer",
                     page_add_deflated(page, map_image->field, 3 * map_image->count));
    covey_json_double(data, "farthest", map_image->farthest);
    covey_json_end(data);
    covey_json_begin_array(data, "goals");
    for (size_t i = 0; i < args->goal_count; i++)
        covey_json_doubles(
            data, NULL, (double[]){(double)args->goals[i].x + 0.5, (double)args->goals[i].y + 0.5},
            2);
    covey_json_end(data);
    write_workers(map_image, log, workers, page);

    char facts[200], notes[300];
    (void)snprintf(facts, sizeof facts,
                   "A flood from %zu goal%s · %" PRIu32 " × %" PRIu32 " cells · %" PRIu32
                   " worker%s",
                   args->goal_count, plural(args->goal_count), map_image->map_width,
                   map_image->map_height, workers, plural(workers));
    int length = snprintf(notes, sizeof notes, "%s",
                          "Whichever worker is free takes a chunk's next turn, so the colours "
                          "differ from run to run, while the distances never do.");
    if (map_image->scale > 1)
        (void)snprintf(notes + length, sizeof notes - (size_t)length,
                       " The map is shown in blocks of %" PRIu32 " × %" PRIu32 " cells.",
                       map_image->scale, map_image->scale);
    page_end(page, facts, notes);
}

exit_status write_flood_page(map_job *map_job, const turn_log *log)
{
    map_image map_image;
    page page = {0};
    if (take_relief(&map_image, map_job, true))
        compose(map_job, &map_image, log, &page);
    else
        page.data.text.failed = true;
    exit_status status = map_job_open_output(map_job, NULL);
    if (status == STATUS_DONE)
        status = map_job_close_output(map_job, page_write(&page, &map_job->out));
    page_clear(&page);
    map_image_clear(&map_image);
    return status;
}
