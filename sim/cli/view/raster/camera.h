/* Projects the world onto a canvas. A 2-D world is flat, with y downwards, and a 3-D world is in
 * perspective, with z upwards. The view matches a page's initial view, which web/draw/camera.js
 * sets. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_CAMERA_H
#define COVEY_SIM_CLI_VIEW_RASTER_CAMERA_H

#include "sim/cli/view/options.h"
#include "sim/cli/view/raster/canvas.h"

typedef struct camera {
    point middle;      /* the middle of the canvas */
    double centre[3];  /* the point of the world that is shown there */
    double scale;      /* pixels per world unit, at the centre */
    double eye;        /* the distance from the centre to the eye */
    double axes[3][3]; /* the directions rightwards, downwards and away */
    double weight;     /* scales lines and marks, and is 1 for a picture of 900 x 900 pixels */
} camera;

/* Returns a camera that shows a rectangle whose sides are twice `half`, or in 3-D a ball of
 * `radius`. */
camera camera_fit(const canvas *canvas, const style *style, uint32_t dimensions,
                  const double centre[3], const double half[2], double radius);

/* Returns the pixel at which a position appears. Unless `nearness` is NULL, it is set to the
 * magnification, which is 1 at the centre and 0 behind the eye. */
point camera_project(const camera *camera, const double position[3], double *nearness);

/* Returns the direction in which a vector points on the canvas, without scaling it. */
point camera_rotate(const camera *camera, const double vector[3]);

/* Returns the point of a 2-D world that lies under a pixel. */
point camera_unproject(const camera *camera, point pixel);

/* These take positions in the world. */
void draw_line(const camera *camera, canvas *canvas, const double from[3], const double to[3],
               pen pen);
void draw_goal(const camera *camera, canvas *canvas, const palette *palette, const double goal[3],
               double radius);

#endif
