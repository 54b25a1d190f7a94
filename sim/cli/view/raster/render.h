/* Paints a world as it now is, in the style of a page. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_RENDER_H
#define COVEY_SIM_CLI_VIEW_RASTER_RENDER_H

#include "sim/cli/view/map_image.h"
#include "sim/cli/view/raster/frame.h"

#define TRAIL_CORNERS 12
#define NO_FIELD UINT32_MAX
#define FIRST_FIELD (UINT32_MAX - 1)

typedef struct painter {
    covey_world *world;
    const look *look;
    uint32_t field; /* the group whose field is shown, or one of the two above */
    covey_world_info info;
    canvas canvas;
    lens lens;
    focus focus; /* in an open world; its reach is 0 until the first picture */

    relief relief;
    canvas backdrop; /* the map and the field as they were last drawn */
    uint64_t map_version, fields_digest;
    bool has_backdrop;

    glimpse now;
    glimpse past[TRAIL_CORNERS]; /* the latest first */
    uint64_t past_ticks[TRAIL_CORNERS];
    size_t past_count;
} painter;

/* Each of these is false if there is no memory. Close it even then. */
bool painter_open(painter *painter, covey_world *world, const look *look, uint32_t field);
/* For every tick, so that the boids leave trails. */
bool painter_watch(painter *painter);
bool painter_paint(painter *painter);
void painter_close(painter *painter);

#endif
