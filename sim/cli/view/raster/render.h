/* Paints a world as it now is, in the style of a page. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_RENDER_H
#define COVEY_SIM_CLI_VIEW_RASTER_RENDER_H

#include "sim/cli/view/raster/frame.h"
#include "sim/cli/view/raster/map_image.h"

#define TRAIL_POINTS 12

typedef struct renderer {
    covey_world *world;
    const style *style;
    uint32_t field; /* the group whose field is shown, or one of the two above */
    covey_world_info info;
    canvas canvas;
    camera camera;
    focus focus; /* in an open world; its reach is 0 until the first picture */

    map_image map_image;
    canvas backdrop; /* the map and the field as they were last drawn */
    uint64_t map_version, fields_digest;
    bool has_backdrop;

    boid_frame now;
    boid_frame past[TRAIL_POINTS]; /* the latest first */
    uint64_t past_ticks[TRAIL_POINTS];
    size_t past_count;
} renderer;

/* Each of these is false if there is no memory. Close it even then. */
bool renderer_init(renderer *renderer, covey_world *world, const style *style, uint32_t field);
/* For every tick, so that the boids leave trails. */
bool renderer_on_tick(renderer *renderer);
bool renderer_draw(renderer *renderer);
void renderer_clear(renderer *renderer);

#endif
