/* Copies a world's boids, and finds the centre and reach of the flock. */
#include "sim/cli/view/raster/frame.h"

#include <math.h>
#include <stdlib.h>

void boid_frame_clear(boid_frame *frame)
{
    free(frame->boids.ids);
    free(frame->boids.groups);
    free(frame->boids.positions);
    free(frame->boids.velocities);
    *frame = (boid_frame){0};
}

static bool reallocate(boid_frame *frame, size_t count, uint32_t dimensions)
{
    size_t room = count + count / 4 + 1;
    boid_frame_clear(frame);
    frame->boids = (covey_boid_arrays){.struct_size = sizeof frame->boids,
                                       .capacity = room,
                                       .ids = calloc(room, sizeof(covey_id)),
                                       .groups = calloc(room, sizeof(uint32_t)),
                                       .positions = calloc(room, dimensions * sizeof(double)),
                                       .velocities = calloc(room, dimensions * sizeof(float))};
    frame->dimensions = dimensions;
    const covey_boid_arrays *boids = &frame->boids;
    if (boids->ids && boids->groups && boids->positions && boids->velocities)
        return true;
    boid_frame_clear(frame);
    return false;
}

bool boid_frame_read(boid_frame *frame, covey_world *world)
{
    size_t count;
    if (covey_world_count_boids(world, &count) != COVEY_OK)
        return false;
    if (count >= frame->boids.capacity && !reallocate(frame, count, covey_world_dimensions(world)))
        return false;
    return covey_world_read_boids(world, COVEY_NOBODY, &frame->boids, &frame->count) == COVEY_OK;
}

void boid_frame_position(const boid_frame *frame, size_t index, double position[3])
{
    const double *own = &frame->boids.positions[index * frame->dimensions];
    position[0] = own[0];
    position[1] = own[1];
    position[2] = frame->dimensions == 3 ? own[2] : 0;
}

focus boid_frame_focus(const boid_frame *frame, const double size[3])
{
    double count = (double)frame->count, side = fmax(size[0], fmax(size[1], size[2])), at[3];
    if (!frame->count)
        return (focus){{size[0] / 2, size[1] / 2, size[2] / 2}, side / 2};
    focus found = {0};
    for (size_t i = 0; i < frame->count; i++) {
        boid_frame_position(frame, i, at);
        for (int axis = 0; axis < 3; axis++)
            found.centre[axis] += at[axis] / count;
    }
    double mean = 0, most = 0;
    for (size_t i = 0; i < frame->count; i++) {
        double squared = 0;
        boid_frame_position(frame, i, at);
        for (int axis = 0; axis < 3; axis++)
            squared += (at[axis] - found.centre[axis]) * (at[axis] - found.centre[axis]);
        mean += squared / count;
        most = fmax(most, squared);
    }
    found.reach = fmax(fmin(1.15 * sqrt(most), 2.2 * sqrt(mean)), side / 10);
    return found;
}
