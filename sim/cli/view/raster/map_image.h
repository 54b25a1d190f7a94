/* A map and a field over it, sampled to a size that can be shown. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_MAP_IMAGE_H
#define COVEY_SIM_CLI_VIEW_RASTER_MAP_IMAGE_H

#include "sim/cli/view/raster/camera.h"

#define UNREACHED 65535
#define NO_DIRECTION 8

typedef struct map_image {
    uint32_t map_width, map_height; /* in cells */
    uint32_t scale;                 /* cells along the side of a sample */
    uint32_t width, height;         /* in samples */
    size_t count;
    double cell_size;
    uint8_t *cells;
    /* Three planes: each sample's distance as a high byte and as a low one, on a scale on which
     * UNREACHED - 1 is `farthest`, and its direction as in covey_way. */
    uint8_t *field;
    double farthest;
} map_image;

/* Each of these that returns false has found no memory. */

bool map_image_init(map_image *map_image, uint32_t map_width, uint32_t map_height,
                    double cell_size);
void map_image_clear(map_image *map_image);

/* Samples `rows` rows of the map, from one that is a multiple of the scale. NULL is open ground. */
void map_image_sample_cells(map_image *map_image, uint32_t first_row, uint32_t rows,
                            const uint8_t *cells);
bool map_image_sample_field(map_image *map_image, covey_way (*way)(void *source, uint32_t cell),
                            void *source);

/* The same from a world. */
bool map_image_read_map(map_image *map_image, covey_world *world);
bool map_image_read_field(map_image *map_image, covey_world *world, uint32_t group);
bool has_field(covey_world *world, uint32_t group);
/* Changes whenever any of the world's fields has. */
uint64_t fields_digest(covey_world *world);

static inline uint32_t map_image_distance(const map_image *map_image, size_t sample)
{
    return (uint32_t)map_image->field[sample] << 8 | map_image->field[map_image->count + sample];
}

/* `heat` is how strongly the field shows, from 0 for not at all. */
void map_image_draw(const map_image *map_image, canvas *canvas, const camera *camera,
                    const palette *palette, double heat);

void map_image_write_grid(const map_image *map_image, covey_json *json);

#endif
