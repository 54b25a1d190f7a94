#include "sim/cli/view/raster/frame.h"

#include <math.h>
#include <stdlib.h>

void glimpse_release(glimpse *glimpse)
{
    free(glimpse->boids.ids);
    free(glimpse->boids.groups);
    free(glimpse->boids.positions);
    free(glimpse->boids.velocities);
    *glimpse = (struct glimpse){0};
}

static bool make_room(glimpse *glimpse, size_t count, uint32_t dimensions)
{
    size_t room = count + count / 4 + 1;
    glimpse_release(glimpse);
    glimpse->boids = (covey_boid_arrays){.struct_size = sizeof glimpse->boids,
                                         .capacity = room,
                                         .ids = calloc(room, sizeof(covey_id)),
                                         .groups = calloc(room, sizeof(uint32_t)),
                                         .positions = calloc(room, dimensions * sizeof(double)),
                                         .velocities = calloc(room, dimensions * sizeof(float))};
    glimpse->dimensions = dimensions;
    const covey_boid_arrays *boids = &glimpse->boids;
    if (boids->ids && boids->groups && boids->positions && boids->velocities)
        return true;
    glimpse_release(glimpse);
    return false;
}

bool glimpse_take(glimpse *glimpse, covey_world *world)
{
    size_t count;
    if (covey_world_count_boids(world, &count) != COVEY_OK)
        return false;
    if (count >= glimpse->boids.capacity &&
        !make_room(glimpse, count, covey_world_dimensions(world)))
        return false;
    return covey_world_read_boids(world, COVEY_NOBODY, &glimpse->boids, &glimpse->count) ==
           COVEY_OK;
}

void glimpse_position(const glimpse *glimpse, size_t index, double position[3])
{
    const double *own = &glimpse->boids.positions[index * glimpse->dimensions];
    position[0] = own[0];
    position[1] = own[1];
    position[2] = glimpse->dimensions == 3 ? own[2] : 0;
}

focus glimpse_focus(const glimpse *glimpse, const double size[3])
{
    double count = (double)glimpse->count, side = fmax(size[0], fmax(size[1], size[2])), at[3];
    if (!glimpse->count)
        return (focus){{size[0] / 2, size[1] / 2, size[2] / 2}, side / 2};
    focus found = {0};
    for (size_t i = 0; i < glimpse->count; i++) {
        glimpse_position(glimpse, i, at);
        for (int axis = 0; axis < 3; axis++)
            found.centre[axis] += at[axis] / count;
    }
    double mean = 0, most = 0;
    for (size_t i = 0; i < glimpse->count; i++) {
        double squared = 0;
        glimpse_position(glimpse, i, at);
        for (int axis = 0; axis < 3; axis++)
            squared += (at[axis] - found.centre[axis]) * (at[axis] - found.centre[axis]);
        mean += squared / count;
        most = fmax(most, squared);
    }
    found.reach = fmax(fmin(1.15 * sqrt(most), 2.2 * sqrt(mean)), side / 10);
    return found;
}
