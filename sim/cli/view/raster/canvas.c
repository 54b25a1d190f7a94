/* Draws shapes, by shading each pixel according to how far its centre lies outside the shape, and
 * writes the image as PNG or raw pixels. */
#include "sim/cli/view/raster/canvas.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

#define PIXELS_AT_ONCE 4096

bool canvas_init(canvas *canvas, uint32_t width, uint32_t height)
{
    *canvas = (struct canvas){width, height, calloc((size_t)width * height, sizeof(colour))};
    return canvas->pixels;
}

void canvas_clear(canvas *canvas)
{
    free(canvas->pixels);
    canvas->pixels = NULL;
}

void canvas_fill(canvas *canvas, colour colour)
{
    for (size_t i = 0, count = (size_t)canvas->width * canvas->height; i < count; i++)
        canvas->pixels[i] = colour;
}

/* ---- Shapes ---- */

typedef struct box {
    uint32_t left, top, right, bottom;
} box;

static uint32_t clamp_to_side(double coordinate, uint32_t side)
{
    return coordinate > 0 ? (coordinate < side ? (uint32_t)coordinate : side) : 0;
}

static box box_around(const canvas *canvas, const point *points, size_t count, double margin)
{
    point low = points[0], high = points[0];
    for (size_t i = 1; i < count; i++) {
        low = (point){fmin(low.x, points[i].x), fmin(low.y, points[i].y)};
        high = (point){fmax(high.x, points[i].x), fmax(high.y, points[i].y)};
    }
    return (box){clamp_to_side(low.x - margin, canvas->width),
                 clamp_to_side(low.y - margin, canvas->height),
                 clamp_to_side(high.x + margin + 1, canvas->width),
                 clamp_to_side(high.y + margin + 1, canvas->height)};
}

static inline void shade(canvas *canvas, uint32_t x, uint32_t y, double distance, pen pen)
{
    double cover = 0.5 + pen.width / 2 - distance;
    colour *pixel = &canvas->pixels[(size_t)y * canvas->width + x];
    if (cover > 0)
        *pixel = colour_blend(*pixel, pen.colour, (cover < 1 ? cover : 1) * pen.opacity);
}

static inline double squared_distance(point at, point from, point to)
{
    double dx = to.x - from.x, dy = to.y - from.y, x = at.x - from.x, y = at.y - from.y;
    double length = dx * dx + dy * dy, along = x * dx + y * dy;
    double share = along <= 0 ? 0 : along >= length ? 1 : along / length;
    return (x - share * dx) * (x - share * dx) + (y - share * dy) * (y - share * dy);
}

void canvas_line(canvas *canvas, point from, point to, pen pen)
{
    double margin = pen.width / 2 + 0.5;
    box all = box_around(canvas, (point[]){from, to}, 2, margin);
    bool is_tall = fabs(to.y - from.y) > 2 * margin + 1;
    for (uint32_t y = all.top; y < all.bottom; y++) {
        /* A long slanting line crosses few of the pixels in its box, so each row gets its own
         * box. */
        point ends[] = {from, to};
        for (int i = 0; is_tall && i < 2; i++) {
            double share = (y + 0.5 + (i ? margin : -margin) - from.y) / (to.y - from.y);
            ends[i].x = from.x + fmin(fmax(share, 0), 1) * (to.x - from.x);
        }
        box row = is_tall ? box_around(canvas, ends, 2, margin) : all;
        for (uint32_t x = row.left; x < row.right; x++)
            shade(canvas, x, y, sqrt(squared_distance((point){x + 0.5, y + 0.5}, from, to)), pen);
    }
}

void canvas_ring(canvas *canvas, point centre, double radius, pen pen)
{
    box all = box_around(canvas, &centre, 1, radius + pen.width / 2 + 0.5);
    for (uint32_t y = all.top; y < all.bottom; y++)
        for (uint32_t x = all.left; x < all.right; x++)
            shade(canvas, x, y, fabs(hypot(x + 0.5 - centre.x, y + 0.5 - centre.y) - radius), pen);
}

static double signed_distance(point at, const point corners[4])
{
    double least = INFINITY;
    bool is_inside = false;
    for (int i = 0; i < 4; i++) {
        point a = corners[i], b = corners[(i + 1) % 4];
        double squared = squared_distance(at, a, b);
        least = squared < least ? squared : least;
        if ((a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x))
            is_inside = !is_inside;
    }
    return is_inside ? -sqrt(least) : sqrt(least);
}

void canvas_quadrangle(canvas *canvas, const point corners[4], pen pen)
{
    box all = box_around(canvas, corners, 4, pen.width / 2 + 0.5);
    for (uint32_t y = all.top; y < all.bottom; y++)
        for (uint32_t x = all.left; x < all.right; x++)
            shade(canvas, x, y, signed_distance((point){x + 0.5, y + 0.5}, corners), pen);
}

/* ---- Writing ---- */

static void pack_pixels(const colour *pixels, size_t count, unsigned char *bytes)
{
    for (size_t i = 0; i < count; i++) {
        bytes[3 * i] = (unsigned char)(pixels[i] >> 16);
        bytes[3 * i + 1] = (unsigned char)(pixels[i] >> 8);
        bytes[3 * i + 2] = (unsigned char)pixels[i];
    }
}

exit_status canvas_write_png(const canvas *canvas, output *output)
{
    size_t count = (size_t)canvas->width * canvas->height;
    unsigned char *bytes = malloc(3 * count);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = canvas->width,
                       .height = canvas->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *file = bytes ? malloc(size) : NULL;
    if (file)
        pack_pixels(canvas->pixels, count, bytes);
    bool is_made = file && png_image_write_to_memory(&image, file, &size, 0, bytes, 0, NULL);
    if (is_made)
        output_write(output, file, size);
    free(file);
    free(bytes);
    return is_made ? STATUS_DONE : report_error(STATUS_FAILED, "out of memory");
}

void canvas_write_raw(const canvas *canvas, FILE *stream)
{
    unsigned char bytes[3 * PIXELS_AT_ONCE];
    size_t count = (size_t)canvas->width * canvas->height;
    for (size_t done = 0; done < count && !ferror(stream); done += PIXELS_AT_ONCE) {
        size_t some = count - done < PIXELS_AT_ONCE ? count - done : PIXELS_AT_ONCE;
        pack_pixels(canvas->pixels + done, some, bytes);
        (void)fwrite(bytes, 3, some, stream);
    }
}
