/* A world's boids at one tick, copied out. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_FRAME_H
#define COVEY_SIM_CLI_VIEW_RASTER_FRAME_H

#include <covey/covey.h>

/* Starts as zeros, and can be taken again and again. */
typedef struct boid_frame {
    uint32_t dimensions;
    size_t count;
    covey_boid_arrays boids;
} boid_frame;

/* False if there is no memory. */
bool boid_frame_read(boid_frame *boid_frame, covey_world *world);
void boid_frame_clear(boid_frame *boid_frame);

/* With z = 0 in two dimensions. */
void boid_frame_position(const boid_frame *boid_frame, size_t index, double position[3]);

/* Where a camera in an open world looks. */
typedef struct focus {
    double centre[3];
    double reach; /* takes in all the boids but stragglers */
} focus;

/* `size` is the scenario's, which serves for a flock that is tiny or gone. */
focus boid_frame_focus(const boid_frame *boid_frame, const double size[3]);

#endif
