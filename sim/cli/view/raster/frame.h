/* A world's boids at one tick, copied out. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_FRAME_H
#define COVEY_SIM_CLI_VIEW_RASTER_FRAME_H

#include <covey/covey.h>

/* Starts as zeros, and can be taken again and again. */
typedef struct glimpse {
    uint32_t dimensions;
    size_t count;
    covey_boid_arrays boids;
} glimpse;

/* False if there is no memory. */
bool glimpse_take(glimpse *glimpse, covey_world *world);
void glimpse_release(glimpse *glimpse);

/* With z = 0 in two dimensions. */
void glimpse_position(const glimpse *glimpse, size_t index, double position[3]);

/* Where a camera in an open world looks. */
typedef struct focus {
    double centre[3];
    double reach; /* takes in all the boids but stragglers */
} focus;

/* `size` is the scenario's, which serves for a flock that is tiny or gone. */
focus glimpse_focus(const glimpse *glimpse, const double size[3]);

#endif
