/* A map and a field over it, sampled to a size that can be shown. */
#ifndef COVEY_SIM_CLI_VIEW_MAP_IMAGE_H
#define COVEY_SIM_CLI_VIEW_MAP_IMAGE_H

#include "sim/cli/view/raster/camera.h"

#define UNREACHED 65535
#define NO_DIRECTION 8

typedef struct relief {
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
} relief;

/* Each of these that returns false has found no memory. */

bool relief_open(relief *relief, uint32_t map_width, uint32_t map_height, double cell_size);
void relief_close(relief *relief);

/* Samples `rows` rows of the map, from one that is a multiple of the scale. NULL is open ground. */
void relief_take_cells(relief *relief, uint32_t first_row, uint32_t rows, const uint8_t *cells);
bool relief_take_field(relief *relief, covey_way (*way)(void *source, uint32_t cell), void *source);

/* The same from a world. */
bool relief_take_map_of(relief *relief, covey_world *world);
bool relief_take_field_of(relief *relief, covey_world *world, uint32_t group);
bool has_field(covey_world *world, uint32_t group);
/* Changes whenever any of the world's fields has. */
uint64_t fields_digest(covey_world *world);

static inline uint32_t relief_distance(const relief *relief, size_t sample)
{
    return (uint32_t)relief->field[sample] << 8 | relief->field[relief->count + sample];
}

/* `heat` is how strongly the field shows, from 0 for not at all. */
void relief_draw(const relief *relief, canvas *canvas, const lens *lens, const palette *palette,
                 double heat);

void relief_write_grid(const relief *relief, json_text *text);

#endif
