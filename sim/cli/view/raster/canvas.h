/* An image in memory, and the few antialiased shapes that a picture of a world needs. Shapes are
 * clipped to the image. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_CANVAS_H
#define COVEY_SIM_CLI_VIEW_RASTER_CANVAS_H

#include <stdio.h>

#include "sim/cli/common/output_file.h"
#include "sim/cli/view/palette.h"

typedef struct point {
    double x, y;
} point;

typedef struct canvas {
    uint32_t width, height;
    colour *pixels;
} canvas;

typedef struct pen {
    colour colour;
    double width;
    double opacity;
} pen;

/* Returns false if memory runs out. */
bool canvas_init(canvas *canvas, uint32_t width, uint32_t height);
void canvas_clear(canvas *canvas);

void canvas_fill(canvas *canvas, colour colour);
/* The line has round ends, so a line from a point to itself is a disc. */
void canvas_line(canvas *canvas, point from, point to, pen pen);
void canvas_ring(canvas *canvas, point centre, double radius, pen pen);
/* Fills the shape, and a border of half the pen's width around it. */
void canvas_quadrangle(canvas *canvas, const point corners[4], pen pen);

/* Reports an error if memory runs out. A failure to write is left in `output`. */
exit_status canvas_write_png(const canvas *canvas, output *output);
/* Writes three bytes for each pixel. A failure to write is left in `stream`. */
void canvas_write_raw(const canvas *canvas, FILE *stream);

#endif
