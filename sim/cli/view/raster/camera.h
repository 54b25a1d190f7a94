/* From the world to a canvas: flat with y downwards, or in perspective with z upwards. It frames a
 * world as a page first does. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_CAMERA_H
#define COVEY_SIM_CLI_VIEW_RASTER_CAMERA_H

#include "sim/cli/view/raster/canvas.h"
#include "sim/cli/view/options.h"

typedef struct lens {
    point middle;
    double centre[3];
    double scale;      /* pixels to a unit, at the centre */
    double eye;        /* its distance from the centre */
    double axes[3][3]; /* rightwards, downwards and away */
    double weight;     /* of lines and marks; 1 for a picture the size of a window */
} lens;

/* Fits a box, or in three dimensions a ball of that radius. */
lens lens_framing(const canvas *canvas, const look *look, uint32_t dimensions,
                  const double centre[3], const double half[2], double radius);

/* `nearness`, which may be NULL, becomes 1 at the centre and 0 behind the eye. */
point lens_place(const lens *lens, const double position[3], double *nearness);
/* How a vector looks, before any scale. */
point lens_turn(const lens *lens, const double vector[3]);
/* The point of a flat world that lies under a pixel. */
point lens_under(const lens *lens, point pixel);

void lens_line(const lens *lens, canvas *canvas, const double from[3], const double to[3], pen pen);
void lens_goal(const lens *lens, canvas *canvas, const palette *palette, const double goal[3],
               double radius);

#endif
