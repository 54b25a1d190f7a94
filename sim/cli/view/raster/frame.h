/* A copy of a world's boids at one tick. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_FRAME_H
#define COVEY_SIM_CLI_VIEW_RASTER_FRAME_H

#include <covey/covey.h>

/* A frame starts as zeros, and can be read into again and again. */
typedef struct boid_frame {
    uint32_t dimensions;
    size_t count;
    covey_boid_arrays boids;
} boid_frame;

/* Returns false if memory runs out. */
bool boid_frame_read(boid_frame *frame, covey_world *world);
void boid_frame_clear(boid_frame *frame);

/* Gives z = 0 in a 2-D world. */
void boid_frame_position(const boid_frame *frame, size_t index, double position[3]);

/* Where the camera looks in an open world, which has no edges to fit. */
typedef struct focus {
    double centre[3];
    double reach; /* a radius that includes all the boids except stragglers */
} focus;

/* `size` is the scenario's size, which is used if the flock is tiny or has gone. */
focus boid_frame_focus(const boid_frame *frame, const double size[3]);

#endif
