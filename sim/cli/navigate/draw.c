/* Draws a field or a path as a picture, and writes the data of a flood's page. */
#include "sim/cli/navigate/draw.h"

#include <math.h>
#include <stdlib.h>

#include "sim/cli/common/number.h"
#include "sim/cli/view/html/page.h"
#include "sim/cli/view/raster/map_image.h"
#include "sim/io/short_string.h"

#define FULL_HEAT 0.9
#define NO_WORKER UINT8_MAX

static covey_way way_in_atlas(void *atlas, uint32_t cell)
{
    return covey_atlas_way(atlas, cell);
}

static bool sample_atlas(map_image *image, map_job *job, bool with_field)
{
    const covey_chart *chart = job->chart;
    if (!map_image_init(image, chart->width, chart->height, 1))
        return false;
    map_image_sample_cells(image, 0, chart->height, chart->cells);
    return !with_field || map_image_sample_field(image, way_in_atlas, job->atlas);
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

static void draw_route_and_goals(canvas *canvas, const camera *camera, const palette *palette,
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

exit_status write_map_picture(map_job *job, const covey_route *route)
{
    const style *style = &job->style;
    double half[] = {job->chart->width / 2.0, job->chart->height / 2.0, 0};
    uint32_t width, height;
    style_picture_size(style, half[0] / half[1], &width, &height);
    map_image image = {0};
    canvas canvas = {0};
    exit_status status = sample_atlas(&image, job, !route) && canvas_init(&canvas, width, height)
                             ? map_job_open_output(job, NULL)
                             : report_error(STATUS_FAILED, "out of memory");
    if (status == STATUS_DONE) {
        camera camera = camera_fit(&canvas, style, 2, half, half, 0);
        canvas_fill(&canvas, style->palette->background);
        map_image_draw(&image, &canvas, &camera, style->palette, route ? 0 : FULL_HEAT);
        draw_route_and_goals(&canvas, &camera, style->palette, job->args, route);
        status = map_job_close_output(job, canvas_write_png(&canvas, &job->out));
    }
    canvas_clear(&canvas);
    map_image_clear(&image);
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

/* Credits the turn's worker with each sample in the chunk that it was the first to reach. */
static void credit_turn(const map_image *image, const covey_flood_turn *turn,
                        uint8_t *workers_by_sample)
{
    uint32_t scale = image->scale;
    double limit = image->farthest > 0 ? turn->limit / image->farthest * (UNREACHED - 1) + 1 : 1;
    for (size_t y = (turn->y + scale - 1) / scale;
         y * scale < turn->y + turn->side && y < image->height; y++)
        for (size_t x = (turn->x + scale - 1) / scale;
             x * scale < turn->x + turn->side && x < image->width; x++) {
            size_t sample = y * image->width + x;
            if (workers_by_sample[sample] == NO_WORKER && map_image_distance(image, sample) < limit)
                workers_by_sample[sample] = (uint8_t)turn->worker;
        }
}

static void write_workers(const map_image *image, const turn_log *log, uint32_t workers,
                          html_page *page)
{
    covey_json *data = &page->data;
    uint8_t *workers_by_sample = malloc(image->count);
    double turns[COVEY_MAX_THREADS] = {0}, visits[COVEY_MAX_THREADS] = {0};
    data->text.failed |= !workers_by_sample || log->has_failed;
    if (!workers_by_sample)
        return;
    memset(workers_by_sample, NO_WORKER, image->count);
    for (size_t i = 0; i < log->count; i++) {
        credit_turn(image, &log->turns[i], workers_by_sample);
        turns[log->turns[i].worker]++;
        visits[log->turns[i].worker] += (double)log->turns[i].visits;
    }
    covey_json_whole(data, "takers", page_add_deflated(page, workers_by_sample, image->count));
    free(workers_by_sample);
    covey_json_double(data, "chunk", log->count ? log->turns[0].side : image->map_width);
    covey_json_begin_array(data, "workers");
    for (uint32_t worker = 0; worker < workers; worker++) {
        covey_json_begin_object(data, NULL);
        covey_json_double(data, "turns", turns[worker]);
        covey_json_double(data, "visits", visits[worker]);
        covey_json_end(data);
    }
    covey_json_end(data);
}

static void write_page_data(map_job *job, const map_image *image, const turn_log *log,
                            html_page *page)
{
    const args *args = job->args;
    uint32_t workers = covey_runtime_threads(covey_atlas_runtime(job->atlas));
    covey_json *data = &page->data;
    page_init(page, &job->style, "flood", args->map);
    map_image_write_grid(image, data);
    covey_json_whole(data, "map", page_add_deflated(page, image->cells, image->count));
    covey_json_begin_object(data, "field");
    covey_json_whole(data, "group", 0);
    covey_json_whole(data, "layer", page_add_deflated(page, image->field, 3 * image->count));
    covey_json_double(data, "farthest", image->farthest);
    covey_json_end(data);
    covey_json_begin_array(data, "goals");
    for (size_t i = 0; i < args->goal_count; i++)
        covey_json_doubles(
            data, NULL, (double[]){(double)args->goals[i].x + 0.5, (double)args->goals[i].y + 0.5},
            2);
    covey_json_end(data);
    write_workers(image, log, workers, page);

    covey_short_string facts = covey_short_printf(
        "A flood from %zu goal%s · %" PRIu32 " × %" PRIu32 " cells · %" PRIu32 " worker%s",
        args->goal_count, plural(args->goal_count), image->map_width, image->map_height, workers,
        plural(workers));
    covey_short_string notes = {
        "Whichever worker is free takes a chunk's next turn, so the colours "
        "differ from run to run, while the distances never do."};
    if (image->scale > 1)
        covey_short_string_add(&notes,
                               " The map is shown in blocks of %" PRIu32 " × %" PRIu32 " cells.",
                               image->scale, image->scale);
    page_end(page, facts.text, notes.text);
}

exit_status write_flood_page(map_job *job, const turn_log *log)
{
    map_image image;
    html_page page = {0};
    if (sample_atlas(&image, job, true))
        write_page_data(job, &image, log, &page);
    else
        page.data.text.failed = true;
    exit_status status = map_job_open_output(job, NULL);
    if (status == STATUS_DONE)
        status = map_job_close_output(job, page_write(&page, &job->out));
    page_clear(&page);
    map_image_clear(&image);
    return status;
}
