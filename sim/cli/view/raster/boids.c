/* Projects the boids, and draws their trails and then their darts. */
#include "sim/cli/view/raster/boids.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHORTEST_DART 4

typedef struct dart {
    point at, heading; /* `heading` is shorter than 1 if it points to or from the eye */
    double nearness;
    colour colour;
} dart;

static dart project_boid(const renderer *renderer, size_t index)
{
    const boid_frame *now = &renderer->now;
    const palette *palette = renderer->style->palette;
    const float *own = &now->boids.velocities[index * now->dimensions];
    double position[3], velocity[] = {own[0], own[1], now->dimensions == 3 ? own[2] : 0};
    double speed = hypot(hypot(velocity[0], velocity[1]), velocity[2]);
    boid_frame_position(now, index, position);
    dart made = {.colour = palette->groups[now->boids.groups[index] % GROUP_COLOURS]};
    made.at = camera_project(&renderer->camera, position, &made.nearness);
    if (speed > 0 && isfinite(speed)) {
        point turned = camera_rotate(&renderer->camera, velocity);
        made.heading = (point){turned.x / speed, turned.y / speed};
        double turns = atan2(velocity[1], velocity[0]) / (2 * M_PI);
        if (renderer->style->by_heading)
            made.colour = colour_on_ramp(palette->headings, turns < 0 ? turns + 1 : turns);
    }
    return made;
}

/* Returns whether no wrapped edge lies between two points. */
static bool are_joined(const covey_world_info *info, const double a[3], const double b[3])
{
    for (uint32_t axis = 0; axis < info->dimensions; axis++)
        if (2 * fabs(a[axis] - b[axis]) >= info->size[axis] && strcmp(info->edges, "wrap") == 0)
            return false;
    return true;
}

/* `cursors` has an index into each past frame. Boids are drawn in order of id, so the indexes only
 * move forwards. */
static void draw_trail(renderer *renderer, size_t index, size_t *cursors, colour colour)
{
    covey_id id = renderer->now.boids.ids[index];
    double later[3], earlier[3];
    boid_frame_position(&renderer->now, index, later);
    for (size_t age = 0; age < renderer->past_count; age++) {
        const boid_frame *past = &renderer->past[age];
        while (cursors[age] < past->count && past->boids.ids[cursors[age]] < id)
            cursors[age]++;
        if (cursors[age] == past->count || past->boids.ids[cursors[age]] != id)
            return;
        boid_frame_position(past, cursors[age], earlier);
        double opacity = 0.36 * (1 - (double)age / (double)renderer->past_count);
        if (are_joined(&renderer->info, later, earlier))
            draw_line(&renderer->camera, &renderer->canvas, later, earlier,
                      (pen){colour, 0.9, opacity});
        memcpy(later, earlier, sizeof later);
    }
}

static void draw_dart(renderer *renderer, dart dart, double length)
{
    canvas *canvas = &renderer->canvas;
    double size = length * fmin(dart.nearness * dart.nearness, 2.5);
    double x = dart.at.x, y = dart.at.y, seen = hypot(dart.heading.x, dart.heading.y);
    pen pen = {dart.colour, 0, fmin(fmax(2.2 * dart.nearness - 1.2, 0.45), 1)};
    if (size < SHORTEST_DART || seen == 0) {
        pen.width = fmax(size * (seen == 0 ? 0.6 : 0.3), 0.7);
        canvas_line(canvas, dart.at,
                    (point){x - 0.7 * size * dart.heading.x, y - 0.7 * size * dart.heading.y}, pen);
        return;
    }
    double along = size * fmax(1, 0.5 / seen), across = DART_HALF_WIDTH * size / seen;
    point ahead = {along * dart.heading.x, along * dart.heading.y};
    point aside = {-across * dart.heading.y, across * dart.heading.x};
    const point corners[] = {
        {x + DART_TIP * ahead.x, y + DART_TIP * ahead.y},
        {x - DART_TAIL * ahead.x + aside.x, y - DART_TAIL * ahead.y + aside.y},
        {x - DART_NOTCH * ahead.x, y - DART_NOTCH * ahead.y},
        {x - DART_TAIL * ahead.x - aside.x, y - DART_TAIL * ahead.y - aside.y}};
    if (size > 7)
        canvas_quadrangle(canvas, corners,
                          (struct pen){renderer->style->palette->ground, 1.25, 0.8});
    canvas_quadrangle(canvas, corners, pen);
}

/* Darts shrink so that they stay apart, and so that they fit through a map's doors. */
static double dart_length(const renderer *renderer)
{
    const camera *camera = &renderer->camera;
    double pixels = (double)renderer->canvas.width * renderer->canvas.height;
    double longest = LONGEST_DART * camera->weight;
    if (renderer->info.map_width)
        longest = fmin(longest, fmax(renderer->info.cell_size * camera->scale, 7 * camera->weight));
    return fmin(0.45 * sqrt(pixels / (double)renderer->now.count), longest);
}

/* Darts that are equally near are ordered by position, so that the picture does not depend on the
 * sort. */
static int farthest_first(const void *first, const void *second)
{
    const dart *a = first, *b = second;
    if (a->nearness != b->nearness)
        return a->nearness < b->nearness ? -1 : 1;
    return a->at.x != b->at.x ? (a->at.x < b->at.x ? -1 : 1)
                              : (a->at.y > b->at.y) - (a->at.y < b->at.y);
}

bool draw_boids(renderer *renderer)
{
    size_t count = renderer->now.count, cursors[TRAIL_POINTS] = {0};
    dart *darts = calloc(count + 1, sizeof *darts);
    if (!darts)
        return false;
    for (size_t i = 0; i < count; i++) {
        darts[i] = project_boid(renderer, i);
        draw_trail(renderer, i, cursors, darts[i].colour);
    }
    if (renderer->now.dimensions == 3)
        qsort(darts, count, sizeof *darts, farthest_first);
    double length = count ? dart_length(renderer) : 0;
    for (size_t i = 0; i < count; i++)
        if (darts[i].nearness > 0)
            draw_dart(renderer, darts[i], length);
    free(darts);
    return true;
}
