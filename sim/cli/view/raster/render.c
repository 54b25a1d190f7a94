#include "sim/cli/view/raster/render.h"

#include <math.h>
#include <string.h>

#include "sim/cli/view/raster/boids.h"
#include "sim/cli/view/view.h"

#define HEAT_UNDER_BOIDS 0.33
#define FOCUS_EASING 0.1

static bool is_open(const painter *painter)
{
    return strcmp(painter->info.edges, "open") == 0;
}

bool painter_open(painter *painter, covey_world *world, const look *look, uint32_t field)
{
    *painter = (struct painter){
        .world = world, .look = look, .field = field, .info.struct_size = sizeof painter->info};
    const covey_world_info *info = &painter->info;
    if (covey_world_describe(world, &painter->info) != COVEY_OK)
        return false;
    uint32_t width, height;
    bool is_flat_box = info->dimensions == 2 && !is_open(painter);
    look_size(look, is_flat_box ? info->size[0] / info->size[1] : 4.0 / 3, &width, &height);
    return canvas_open(&painter->canvas, width, height) &&
           (!info->map_width ||
            (canvas_open(&painter->backdrop, width, height) &&
             relief_open(&painter->relief, info->map_width, info->map_height, info->cell_size)));
}

void painter_close(painter *painter)
{
    canvas_close(&painter->canvas);
    canvas_close(&painter->backdrop);
    relief_close(&painter->relief);
    glimpse_release(&painter->now);
    for (size_t i = 0; i < TRAIL_CORNERS; i++)
        glimpse_release(&painter->past[i]);
}

bool painter_watch(painter *painter)
{
    covey_world *world = painter->world;
    uint64_t tick = covey_world_tick(world), trail = painter->look->trail;
    bool is_crowded =
        covey_runtime_population(covey_world_runtime(world), covey_world_boids(world)) > MOST_DARTS;
    if (is_crowded || (painter->past_count && painter->past_ticks[0] >= tick))
        painter->past_count = 0; /* the second is a trace's rollback */
    while (painter->past_count && painter->past_ticks[painter->past_count - 1] + trail < tick)
        painter->past_count--;
    if (is_crowded || !trail || tick % ((trail - 1) / (TRAIL_CORNERS - 1) + 1))
        return true;
    glimpse spare = painter->past[TRAIL_CORNERS - 1];
    for (size_t i = TRAIL_CORNERS - 1; i > 0; i--) {
        painter->past[i] = painter->past[i - 1];
        painter->past_ticks[i] = painter->past_ticks[i - 1];
    }
    painter->past[0] = spare;
    painter->past_ticks[0] = tick;
    painter->past_count += painter->past_count < TRAIL_CORNERS;
    return glimpse_take(&painter->past[0], world);
}

/* An open world has no edges to fit, so the lens follows its boids. */
static void aim(painter *painter)
{
    const double *size = painter->info.size;
    focus wanted = {{size[0] / 2, size[1] / 2, size[2] / 2}, 0};
    double half[] = {size[0] / 2, size[1] / 2};
    wanted.reach = hypot(hypot(half[0], half[1]), size[2] / 2);
    if (is_open(painter)) {
        double before = painter->focus.reach;
        wanted = glimpse_focus(&painter->now, size);
        if (before > 0)
            wanted.reach = before + FOCUS_EASING * (wanted.reach - before);
        half[0] = half[1] = wanted.reach;
    }
    painter->focus = wanted;
    painter->lens = lens_framing(&painter->canvas, painter->look, painter->info.dimensions,
                                 wanted.centre, half, wanted.reach);
}

/* ---- Under the boids ---- */

static void draw_edges(painter *painter)
{
    const palette *palette = painter->look->palette;
    const double *size = painter->info.size;
    double corners[8][3];
    point floor[4];
    for (int i = 0; i < 8; i++) {
        corners[i][0] = (i + 1) & 2 ? size[0] : 0;
        corners[i][1] = i & 2 ? size[1] : 0;
        corners[i][2] = i & 4 ? size[2] : 0;
        if (i < 4)
            floor[i] = lens_place(&painter->lens, corners[i], NULL);
    }
    canvas_fill(&painter->canvas, palette->background);
    canvas_quadrangle(&painter->canvas, floor, (pen){palette->ground, 0, 1});
    for (int i = 0; i < (painter->info.dimensions == 3 ? 8 : 4); i++) {
        pen pen = {palette->grid, 1, 1};
        lens_line(&painter->lens, &painter->canvas, corners[i], corners[(i & 4) | (i + 1) % 4],
                  pen);
        if (i >= 4)
            lens_line(&painter->lens, &painter->canvas, corners[i], corners[i - 4], pen);
    }
}

/* The least of 1, 2 or 5 times a power of ten that is at least `length`. */
static double round_step(double length)
{
    double power = pow(10, floor(log10(length))), share = length / power;
    return power * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
}

/* It is fixed in the world, so that a flock that is followed can be seen to move. */
static void draw_graticule(painter *painter)
{
    const lens *lens = &painter->lens;
    double reach = painter->focus.reach;
    bool is_solid = painter->info.dimensions == 3;
    double half[] = {is_solid ? reach : lens->middle.x / lens->scale,
                     is_solid ? reach : lens->middle.y / lens->scale};
    double step = round_step(half[1] / 5), floor = is_solid ? lens->centre[2] - 0.6 * reach : 0;
    canvas_fill(&painter->canvas, painter->look->palette->ground);
    for (int axis = 0, other = 1; axis < 2; axis++, other--) {
        double from[3] = {[2] = floor}, to[3] = {[2] = floor};
        from[other] = lens->centre[other] - half[other];
        to[other] = lens->centre[other] + half[other];
        for (int64_t line = (int64_t)ceil((lens->centre[axis] - half[axis]) / step);
             (double)line * step <= lens->centre[axis] + half[axis]; line++) {
            from[axis] = to[axis] = (double)line * step;
            lens_line(lens, &painter->canvas, from, to,
                      (pen){painter->look->palette->grid, 1, 0.6});
        }
    }
}

static uint32_t field_to_show(const painter *painter)
{
    for (uint32_t group = 0; group < painter->info.group_count; group++)
        if ((painter->field == FIRST_FIELD || painter->field == group) &&
            has_field(painter->world, group))
            return group;
    return NO_FIELD;
}

static bool draw_map(painter *painter)
{
    const palette *palette = painter->look->palette;
    uint64_t digest = painter->field == NO_FIELD ? 0 : fields_digest(painter->world);
    if (!painter->has_backdrop || painter->map_version != painter->info.map_version ||
        painter->fields_digest != digest) {
        uint32_t field = field_to_show(painter);
        if (!relief_take_map_of(&painter->relief, painter->world) ||
            (field != NO_FIELD && !relief_take_field_of(&painter->relief, painter->world, field)))
            return false;
        canvas_fill(&painter->backdrop, palette->background);
        relief_draw(&painter->relief, &painter->backdrop, &painter->lens, palette,
                    field == NO_FIELD ? 0 : HEAT_UNDER_BOIDS);
    }
    painter->has_backdrop = true;
    painter->map_version = painter->info.map_version;
    painter->fields_digest = digest;
    memcpy(painter->canvas.pixels, painter->backdrop.pixels,
           sizeof(colour) * painter->canvas.width * painter->canvas.height);
    return true;
}

static void draw_landmarks(painter *painter)
{
    const palette *palette = painter->look->palette;
    double line[4];
    for (size_t i = 0; covey_world_gate(painter->world, i, line); i++)
        lens_line(&painter->lens, &painter->canvas, (double[]){line[0], line[1], 0},
                  (double[]){line[2], line[3], 0}, (pen){palette->ink, 1.5, 0.6});
    uint32_t dimensions = painter->info.dimensions;
    covey_group_info group = {.struct_size = sizeof group};
    for (uint32_t number = 0; number < painter->info.group_count; number++) {
        (void)covey_world_describe_group(painter->world, number, &group);
        for (size_t i = 0; i < group.goal_count; i++) {
            double goal[3] = {0};
            memcpy(goal, &group.goals[i * dimensions], dimensions * sizeof *goal);
            lens_goal(&painter->lens, &painter->canvas, palette, goal, group.goal_radius);
        }
    }
}

bool painter_paint(painter *painter)
{
    if (!glimpse_take(&painter->now, painter->world) ||
        covey_world_describe(painter->world, &painter->info) != COVEY_OK)
        return false;
    aim(painter);
    if (is_open(painter))
        draw_graticule(painter);
    else if (!painter->info.map_width)
        draw_edges(painter);
    else if (!draw_map(painter))
        return false;
    draw_landmarks(painter);
    return draw_darts(painter);
}

/* `covey view --out FILE.png`. */

typedef struct sitting {
    showing *showing;
    painter painter;
} sitting;

static exit_status watch(void *user, bool is_last)
{
    sitting *sitting = user;
    const showing *showing = sitting->showing;
    /* With stop_when, any tick may turn out to be the last. */
    bool is_near = !showing->request->viewing.tick.given ||
                   showing->last - covey_world_tick(showing->world) <= showing->look->trail;
    if ((is_near && !painter_watch(&sitting->painter)) ||
        (is_last && !painter_paint(&sitting->painter)))
        return complain(STATUS_FAILED, "out of memory");
    return STATUS_DONE;
}

exit_status show_as_picture(showing *showing, bool *is_made)
{
    uint32_t field;
    exit_status status = showing_field(showing, &field);
    if (status != STATUS_DONE)
        return status;
    sitting sitting = {.showing = showing};
    status = painter_open(&sitting.painter, showing->world, showing->look, field)
                 ? showing_run(showing, watch, &sitting)
                 : complain(STATUS_FAILED, "out of memory");
    if (status == STATUS_DONE)
        status = canvas_write_png(&sitting.painter.canvas, &showing->out);
    *is_made = status == STATUS_DONE;
    painter_close(&sitting.painter);
    return status;
}
