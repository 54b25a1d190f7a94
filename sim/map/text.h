/* Rows of cells that are written as a character each. */
#ifndef COVEY_SIM_MAP_TEXT_H
#define COVEY_SIM_MAP_TEXT_H

#include "sim/map/read_format.h"

typedef struct covey_alphabet {
    uint8_t cells[UINT8_MAX + 1]; /* 0 for a character that is none */
    const char *help;
} covey_alphabet;

/* Reads as many rows as the grid's height, or with 0 all that there are, and likewise holds them to
 * its width or to the first row's. They may all be indented alike, or have a comma, semicolon or
 * tab between their cells. */
bool covey_rows_read(covey_lines *lines, const covey_alphabet *alphabet, covey_grid *grid);

#endif
