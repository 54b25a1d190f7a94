/* The boids in a picture: darts with trails, or specks where there are too many for that. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_BOIDS_H
#define COVEY_SIM_CLI_VIEW_RASTER_BOIDS_H

#include "sim/cli/view/raster/render.h"

#define MAX_DARTS 6000

/* False if there is no memory. */
bool draw_boids(renderer *renderer);

#endif
