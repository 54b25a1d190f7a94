/* The colours of a world, for pages and pictures alike. Groups have Okabe and Ito's colours, heat
 * changes steadily in lightness, and headings run blue to orange and dark to light, so that none of
 * them relies on telling red from green. */
#ifndef COVEY_SIM_CLI_VIEW_PALETTE_H
#define COVEY_SIM_CLI_VIEW_PALETTE_H

#include "sim/io/json_writer.h"

typedef uint32_t colour; /* 0xRRGGBB */

#define GROUP_COLOURS 7
#define RAMP_STOPS 5

typedef struct palette {
    colour background, ground, wall, cost, ink, grid;
    colour groups[GROUP_COLOURS];
    colour heat[RAMP_STOPS];     /* from the goal outwards */
    colour headings[RAMP_STOPS]; /* from +x through +y, and round to +x again */
} palette;

extern const palette light_palette, dark_palette;

colour colour_blend(colour under, colour over, double share);
/* `share` is from 0 to 1. */
colour colour_on_ramp(const colour stops[RAMP_STOPS], double share);
/* Of a byte as <covey/map.h> describes it. */
colour colour_of_cell(const palette *palette, uint8_t cell);

void palette_write(covey_json *json, const char *key, const palette *palette);

#endif
