#include "sim/cli/view/raster/camera.h"

#include <math.h>

#define EYE_RADII 3.5
#define FILL 0.96
#define WINDOW_PIXELS 900

lens lens_framing(const canvas *canvas, const look *look, uint32_t dimensions,
                  const double centre[3], const double half[2], double radius)
{
    double width = canvas->width, height = canvas->height;
    lens flat = {.middle = {width / 2, height / 2},
                 .centre = {centre[0], centre[1], centre[2]},
                 .scale = FILL / 2 * fmin(width / half[0], height / half[1]),
                 .eye = 1,
                 .axes = {{1, 0, 0}, {0, 1, 0}},
                 .weight = fmax(sqrt(width * height) / WINDOW_PIXELS, 0.7)};
    if (dimensions == 2)
        return flat;
    double sy = sin(look->yaw * M_PI / 180), cy = cos(look->yaw * M_PI / 180);
    double sp = sin(look->pitch * M_PI / 180), cp = cos(look->pitch * M_PI / 180);
    return (lens){.middle = flat.middle,
                  .centre = {centre[0], centre[1], centre[2]},
                  .scale = FILL / 2 * fmin(width, height) / radius,
                  .eye = EYE_RADII * radius,
                  .axes = {{cy, sy, 0}, {sy * sp, -cy * sp, -cp}, {-sy * cp, cy * cp, -sp}},
                  .weight = flat.weight};
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

point lens_turn(const lens *lens, const double vector[3])
{
    return (point){dot(vector, lens->axes[0]), dot(vector, lens->axes[1])};
}

point lens_place(const lens *lens, const double position[3], double *nearness)
{
    const double offset[] = {position[0] - lens->centre[0], position[1] - lens->centre[1],
                             position[2] - lens->centre[2]};
    double away = lens->eye + dot(offset, lens->axes[2]);
    double near = away > lens->eye / 8 ? lens->eye / away : 0;
    point turned = lens_turn(lens, offset);
    if (nearness)
        *nearness = near;
    return (point){lens->middle.x + turned.x * lens->scale * near,
                   lens->middle.y + turned.y * lens->scale * near};
}

point lens_under(const lens *lens, point pixel)
{
    return (point){lens->centre[0] + (pixel.x - lens->middle.x) / lens->scale,
                   lens->centre[1] + (pixel.y - lens->middle.y) / lens->scale};
}

void lens_line(const lens *lens, canvas *canvas, const double from[3], const double to[3], pen pen)
{
    double near[2];
    point start = lens_place(lens, from, &near[0]), end = lens_place(lens, to, &near[1]);
    pen.width *= lens->weight;
    if (near[0] > 0 && near[1] > 0)
        canvas_line(canvas, start, end, pen);
}

void lens_goal(const lens *lens, canvas *canvas, const palette *palette, const double goal[3],
               double radius)
{
    double nearness, weight = lens->weight;
    point centre = lens_place(lens, goal, &nearness);
    const pen pens[] = {{palette->ground, 4.5 * weight, 1}, {palette->ink, 2 * weight, 1}};
    for (size_t i = 0; nearness > 0 && i < COVEY_COUNT(pens); i++) {
        canvas_ring(canvas, centre, fmax(radius * lens->scale * nearness, 7 * weight), pens[i]);
        canvas_ring(canvas, centre, weight, pens[i]);
    }
}
