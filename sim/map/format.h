/* The formats of a map. A new one is a file, and a line in the table in read.c. */
#ifndef COVEY_SIM_MAP_FORMAT_H
#define COVEY_SIM_MAP_FORMAT_H

#include <covey/map.h>

#include "sim/map/lines.h"

/* A byte for each cell, row by row. Whoever asked for it releases `cells`, even after a failure. */
typedef struct covey_grid {
    uint32_t width, height;
    uint8_t *cells;
} covey_grid;

#define COVEY_OPEN_CELL 1
#define COVEY_WALL_CELL (COVEY_WALL + 1)

typedef struct covey_map_format {
    bool is_text; /* its source is decoded first; otherwise that is the bytes as they are */
    bool (*recognises)(const covey_source *source);
    bool (*read)(covey_lines *file, covey_grid *grid);
} covey_map_format;

extern const covey_map_format covey_png_format, covey_raw_format, covey_raw_pgm_format,
    covey_plain_pgm_format, covey_moving_ai_format, covey_plain_text_format;

/* As covey_map_read, but only as far as the grid. */
bool covey_grid_read(covey_reader *reader, const char *name, const unsigned char *bytes,
                     size_t size, covey_grid *grid);

/* Makes room for the cells of a grid whose size is known. */
static inline bool covey_grid_allocate(covey_reader *reader, covey_grid *grid)
{
    grid->cells = covey_allocate(&reader->store->allocator, grid->width, grid->height);
    return grid->cells || covey_reader_exhausted(reader);
}

/* A pixel is a wall if it is nearer to black than to `white`. */
static inline uint8_t covey_cell_of_shade(uint64_t shade, uint64_t white)
{
    return 2 * shade < white ? COVEY_WALL_CELL : COVEY_OPEN_CELL;
}

/* One Moving AI map, from its header to its last row. Patch files hold many. */
bool covey_moving_ai_block(covey_lines *lines, covey_grid *grid);

#endif
