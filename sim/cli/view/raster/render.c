/* Draws a whole picture: it aims the camera, and draws the ground, the gates and goals, and then
 * the boids. `covey view --out FILE.png` is at the end. */
#include "sim/cli/view/raster/render.h"

#include <math.h>
#include <string.h>

#include "sim/cli/view/raster/boids.h"
#include "sim/cli/view/viewer.h"

#define FOCUS_EASING 0.1

static bool is_open(const renderer *renderer)
{
    return strcmp(renderer->info.edges, "open") == 0;
}

bool renderer_init(renderer *renderer, covey_world *world, const style *style, uint32_t field)
{
    *renderer = (struct renderer){
        .world = world, .style = style, .field = field, .info.struct_size = sizeof renderer->info};
    const covey_world_info *info = &renderer->info;
    if (covey_world_describe(world, &renderer->info) != COVEY_OK)
        return false;
    uint32_t width, height;
    bool is_flat_box = info->dimensions == 2 && !is_open(renderer);
    style_picture_size(style, is_flat_box ? info->size[0] / info->size[1] : 4.0 / 3, &width,
                       &height);
    return canvas_init(&renderer->canvas, width, height) &&
           (!info->map_width ||
            (canvas_init(&renderer->backdrop, width, height) &&
             map_image_init(&renderer->image, info->map_width, info->map_height, info->cell_size)));
}

void renderer_clear(renderer *renderer)
{
    canvas_clear(&renderer->canvas);
    canvas_clear(&renderer->backdrop);
    map_image_clear(&renderer->image);
    boid_frame_clear(&renderer->now);
    for (size_t i = 0; i < TRAIL_POINTS; i++)
        boid_frame_clear(&renderer->past[i]);
}

bool renderer_on_tick(renderer *renderer)
{
    covey_world *world = renderer->world;
    uint64_t tick = covey_world_tick(world), trail = renderer->style->trail;
    bool is_crowded =
        covey_runtime_population(covey_world_runtime(world), covey_world_boids(world)) > MAX_DARTS;
    if (is_crowded || (renderer->past_count && renderer->past_ticks[0] >= tick))
        renderer->past_count = 0; /* If the tick has gone back, a trace has rolled back. */
    while (renderer->past_count && renderer->past_ticks[renderer->past_count - 1] + trail < tick)
        renderer->past_count--;
    if (is_crowded || !trail || tick % ((trail - 1) / (TRAIL_POINTS - 1) + 1))
        return true;
    boid_frame spare = renderer->past[TRAIL_POINTS - 1];
    for (size_t i = TRAIL_POINTS - 1; i > 0; i--) {
        renderer->past[i] = renderer->past[i - 1];
        renderer->past_ticks[i] = renderer->past_ticks[i - 1];
    }
    renderer->past[0] = spare;
    renderer->past_ticks[0] = tick;
    renderer->past_count += renderer->past_count < TRAIL_POINTS;
    return boid_frame_read(&renderer->past[0], world);
}

/* An open world has no edges to fit, so the camera follows its boids. */
static void aim_camera(renderer *renderer)
{
    const double *size = renderer->info.size;
    focus wanted = {{size[0] / 2, size[1] / 2, size[2] / 2}, 0};
    double half[] = {size[0] / 2, size[1] / 2};
    wanted.reach = hypot(hypot(half[0], half[1]), size[2] / 2);
    if (is_open(renderer)) {
        double before = renderer->focus.reach;
        wanted = boid_frame_focus(&renderer->now, size);
        if (before > 0)
            wanted.reach = before + FOCUS_EASING * (wanted.reach - before);
        half[0] = half[1] = wanted.reach;
    }
    renderer->focus = wanted;
    renderer->camera = camera_fit(&renderer->canvas, renderer->style, renderer->info.dimensions,
                                  wanted.centre, half, wanted.reach);
}

/* ---- Under the boids ---- */

static void draw_edges(renderer *renderer)
{
    const palette *palette = renderer->style->palette;
    const double *size = renderer->info.size;
    double corners[8][3];
    point floor[4];
    for (int i = 0; i < 8; i++) {
        corners[i][0] = (i + 1) & 2 ? size[0] : 0;
        corners[i][1] = i & 2 ? size[1] : 0;
        corners[i][2] = i & 4 ? size[2] : 0;
        if (i < 4)
            floor[i] = camera_project(&renderer->camera, corners[i], NULL);
    }
    canvas_fill(&renderer->canvas, palette->background);
    canvas_quadrangle(&renderer->canvas, floor, (pen){palette->ground, 0, 1});
    for (int i = 0; i < (renderer->info.dimensions == 3 ? 8 : 4); i++) {
        pen pen = {palette->grid, 1, 1};
        draw_line(&renderer->camera, &renderer->canvas, corners[i], corners[(i & 4) | (i + 1) % 4],
                  pen);
        if (i >= 4)
            draw_line(&renderer->camera, &renderer->canvas, corners[i], corners[i - 4], pen);
    }
}

/* Returns the smallest of 1, 2 or 5 times a power of ten that is at least `length`. */
static double round_step(double length)
{
    double power = pow(10, floor(log10(length))), share = length / power;
    return power * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
}

/* The grid is fixed in the world, so that a flock which the camera follows can be seen to move. */
static void draw_grid(renderer *renderer)
{
    const camera *camera = &renderer->camera;
    double reach = renderer->focus.reach;
    bool is_3d = renderer->info.dimensions == 3;
    double half[] = {is_3d ? reach : camera->middle.x / camera->scale,
                     is_3d ? reach : camera->middle.y / camera->scale};
    double step = round_step(2 * half[1] / GRID_LINES),
           floor = is_3d ? camera->centre[2] - GRID_DEPTH * reach : 0;
    canvas_fill(&renderer->canvas, renderer->style->palette->ground);
    for (int axis = 0, other = 1; axis < 2; axis++, other--) {
        double from[3] = {[2] = floor}, to[3] = {[2] = floor};
        from[other] = camera->centre[other] - half[other];
        to[other] = camera->centre[other] + half[other];
        for (int64_t line = (int64_t)ceil((camera->centre[axis] - half[axis]) / step);
             (double)line * step <= camera->centre[axis] + half[axis]; line++) {
            from[axis] = to[axis] = (double)line * step;
            draw_line(camera, &renderer->canvas, from, to,
                      (pen){renderer->style->palette->grid, 1, 0.6});
        }
    }
}

static uint32_t field_to_show(const renderer *renderer)
{
    for (uint32_t group = 0; group < renderer->info.group_count; group++)
        if ((renderer->field == FIRST_FIELD || renderer->field == group) &&
            has_field(renderer->world, group))
            return group;
    return NO_FIELD;
}

static bool draw_map(renderer *renderer)
{
    const palette *palette = renderer->style->palette;
    uint64_t digest = renderer->field == NO_FIELD ? 0 : fields_digest(renderer->world);
    if (!renderer->has_backdrop || renderer->map_version != renderer->info.map_version ||
        renderer->fields_digest != digest) {
        uint32_t field = field_to_show(renderer);
        if (!map_image_read_map(&renderer->image, renderer->world) ||
            (field != NO_FIELD && !map_image_read_field(&renderer->image, renderer->world, field)))
            return false;
        canvas_fill(&renderer->backdrop, palette->background);
        map_image_draw(&renderer->image, &renderer->backdrop, &renderer->camera, palette,
                       field == NO_FIELD ? 0 : HEAT_UNDER_BOIDS);
    }
    renderer->has_backdrop = true;
    renderer->map_version = renderer->info.map_version;
    renderer->fields_digest = digest;
    memcpy(renderer->canvas.pixels, renderer->backdrop.pixels,
           sizeof(colour) * renderer->canvas.width * renderer->canvas.height);
    return true;
}

static void draw_gates_and_goals(renderer *renderer)
{
    const palette *palette = renderer->style->palette;
    double line[4];
    for (size_t i = 0; covey_world_gate(renderer->world, i, line); i++)
        draw_line(&renderer->camera, &renderer->canvas, (double[]){line[0], line[1], 0},
                  (double[]){line[2], line[3], 0}, (pen){palette->ink, 1.5, 0.6});
    uint32_t dimensions = renderer->info.dimensions;
    covey_group_info group = {.struct_size = sizeof group};
    for (uint32_t number = 0; number < renderer->info.group_count; number++) {
        (void)covey_world_describe_group(renderer->world, number, &group);
        for (size_t i = 0; i < group.goal_count; i++) {
            double goal[3] = {0};
            memcpy(goal, &group.goals[i * dimensions], dimensions * sizeof *goal);
            draw_goal(&renderer->camera, &renderer->canvas, palette, goal, group.goal_radius);
        }
    }
}

bool renderer_draw(renderer *renderer)
{
    if (!boid_frame_read(&renderer->now, renderer->world) ||
        covey_world_describe(renderer->world, &renderer->info) != COVEY_OK)
        return false;
    aim_camera(renderer);
    if (is_open(renderer))
        draw_grid(renderer);
    else if (!renderer->info.map_width)
        draw_edges(renderer);
    else if (!draw_map(renderer))
        return false;
    draw_gates_and_goals(renderer);
    return draw_boids(renderer);
}

/* ---- covey view --out FILE.png ---- */

typedef struct picture_job {
    viewer *viewer;
    renderer renderer;
} picture_job;

static exit_status on_tick(void *user, bool is_last)
{
    picture_job *job = user;
    const viewer *viewer = job->viewer;
    /* With stop_when, any tick may turn out to be the last. */
    bool is_near = !viewer->args->view.tick.given ||
                   viewer->last - covey_world_tick(viewer->world) <= viewer->style->trail;
    if ((is_near && !renderer_on_tick(&job->renderer)) ||
        (is_last && !renderer_draw(&job->renderer)))
        return report_error(STATUS_FAILED, "out of memory");
    return STATUS_DONE;
}

exit_status view_as_picture(viewer *viewer, bool *is_made)
{
    uint32_t field;
    exit_status status = viewer_field(viewer, &field);
    if (status != STATUS_DONE)
        return status;
    picture_job job = {.viewer = viewer};
    status = renderer_init(&job.renderer, viewer->world, viewer->style, field)
                 ? viewer_run(viewer, on_tick, &job)
                 : report_error(STATUS_FAILED, "out of memory");
    if (status == STATUS_DONE)
        status = canvas_write_png(&job.renderer.canvas, &viewer->out);
    *is_made = status == STATUS_DONE;
    renderer_clear(&job.renderer);
    return status;
}
