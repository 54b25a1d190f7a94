/* Draws the boids in a picture, as web/boids.js does on a page. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_BOIDS_H
#define COVEY_SIM_CLI_VIEW_RASTER_BOIDS_H

#include "sim/cli/view/raster/render.h"

/* Draws each boid as a dart with a trail, or as a speck if the dart would be too small. Returns
 * false if memory runs out. */
bool draw_boids(renderer *renderer);

#endif
