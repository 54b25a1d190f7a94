/* A map and a field over it, sampled down to a size that can be shown. Pictures draw it here, and
 * pages draw it in web/draw/map_image.js. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_MAP_IMAGE_H
#define COVEY_SIM_CLI_VIEW_RASTER_MAP_IMAGE_H

#include "sim/cli/view/raster/camera.h"

#define UNREACHED 65535
#define NO_DIRECTION 8

typedef struct map_image {
    uint32_t map_width, map_height; /* in cells */
    uint32_t scale;                 /* the cells along each side of a sample */
    uint32_t width, height;         /* in samples */
    size_t count;                   /* the number of samples */
    double cell_size;
    uint8_t *cells;
    /* Three planes of `count` bytes: the high byte of each sample's distance, its low byte, and its
     * direction as in covey_way. Distances are scaled so that `farthest` becomes UNREACHED - 1. */
    uint8_t *field;
    double farthest;
} map_image;

/* The functions that take an image and return bool return false if memory runs out. */

bool map_image_init(map_image *image, uint32_t map_width, uint32_t map_height, double cell_size);
void map_image_clear(map_image *image);

/* Samples `rows` rows of the map. `first_row` must be a multiple of the scale. If `cells` is NULL,
 * the rows are open ground. */
void map_image_sample_cells(map_image *image, uint32_t first_row, uint32_t rows,
                            const uint8_t *cells);
bool map_image_sample_field(map_image *image, covey_way (*way)(void *source, uint32_t cell),
                            void *source);

/* These sample a world's map, and the field of one of its groups. */
bool map_image_read_map(map_image *image, covey_world *world);
bool map_image_read_field(map_image *image, covey_world *world, uint32_t group);

bool has_field(covey_world *world, uint32_t group);

/* Returns a number that changes whenever any of the world's fields does. */
uint64_t fields_digest(covey_world *world);

static inline uint32_t map_image_distance(const map_image *image, size_t sample)
{
    return (uint32_t)image->field[sample] << 8 | image->field[image->count + sample];
}

/* `heat` is the opacity of the field, and 0 leaves it out. */
void map_image_draw(const map_image *image, canvas *canvas, const camera *camera,
                    const palette *palette, double heat);

/* Adds the image's dimensions to a page's data, as `grid`. */
void map_image_write_grid(const map_image *image, covey_json *json);

#endif
