/* From the world to a canvas: flat with y downwards, or in perspective with z upwards. It frames a
 * world as a page first does. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_CAMERA_H
#define COVEY_SIM_CLI_VIEW_RASTER_CAMERA_H

#include "sim/cli/view/options.h"
#include "sim/cli/view/raster/canvas.h"

typedef struct camera {
    point middle;
    double centre[3];
    double scale;      /* pixels to a unit, at the centre */
    double eye;        /* its distance from the centre */
    double axes[3][3]; /* rightwards, downwards and away */
    double weight;     /* of lines and marks; 1 for a picture the size of a window */
} camera;

/* Fits a box, or in three dimensions a ball of that radius. */
camera camera_fit(const canvas *canvas, const style *style, uint32_t dimensions,
                  const double centre[3], const double half[2], double radius);

/* `nearness`, which may be NULL, becomes 1 at the centre and 0 behind the eye. */
point camera_project(const camera *camera, const double position[3], double *nearness);
/* How a vector looks, before any scale. */
point camera_rotate(const camera *camera, const double vector[3]);
/* The point of a flat world that lies under a pixel. */
point camera_unproject(const camera *camera, point pixel);

void draw_line(const camera *camera, canvas *canvas, const double from[3], const double to[3],
               pen pen);
void draw_goal(const camera *camera, canvas *canvas, const palette *palette, const double goal[3],
               double radius);

#endif
