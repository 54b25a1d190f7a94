/* Pixels, and the few smooth shapes that a picture of a world needs. Whatever lies outside is cut.
 */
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

/* False if there is no memory. */
bool canvas_init(canvas *canvas, uint32_t width, uint32_t height);
void canvas_clear(canvas *canvas);

void canvas_fill(canvas *canvas, colour colour);
/* With round ends, so that from a point to itself it is a disc. */
void canvas_line(canvas *canvas, point from, point to, pen pen);
void canvas_ring(canvas *canvas, point centre, double radius, pen pen);
/* Fills four corners, and half the pen's width around them. */
void canvas_quadrangle(canvas *canvas, const point corners[4], pen pen);

/* Both leave a failure to write in the stream. The second writes three bytes a pixel. */
exit_status canvas_write_png(const canvas *canvas, output *output);
void canvas_write_raw(const canvas *canvas, FILE *stream);

#endif
