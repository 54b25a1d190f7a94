#include "sim/metrics/motion_batch.h"

#include "sim/world/world.h"

/* Takes boids from the cursor's span while they are of the batch's group. */
static inline void take(covey_batch *batch, uint32_t group, uint32_t axes)
{
    uint32_t index = batch->cursor.index, end = batch->cursor.span.count, count = batch->count;
    for (; index < end && count < COVEY_BATCH_SIZE; index++, count++) {
        covey_boid3 boid = covey_boid_at(batch->cursor.span.records, index, axes);
        if (boid.group != group)
            break;
        batch->position[0][count] = boid.x;
        batch->position[1][count] = boid.y;
        batch->velocity[0][count] = boid.vx;
        batch->velocity[1][count] = boid.vy;
        if (axes == 3) {
            batch->position[2][count] = boid.z;
            batch->velocity[2][count] = boid.vz;
        }
    }
    batch->cursor.index = index;
    batch->count = count;
}

static bool has_boid(covey_batch *batch, const covey_world *world)
{
    while (!batch->cursor.is_done && batch->cursor.index == batch->cursor.span.count) {
        batch->cursor.is_done =
            !covey_runtime_view(world->runtime, covey_world_boids(world), &batch->cursor.span);
        batch->cursor.index = 0;
    }
    return !batch->cursor.is_done;
}

static uint32_t next_group(const covey_batch *batch, uint32_t axes)
{
    return covey_boid_at(batch->cursor.span.records, batch->cursor.index, axes).group;
}

bool covey_batch_next(covey_batch *batch, const covey_world *world)
{
    batch->count = 0;
    if (!has_boid(batch, world))
        return false;
    uint32_t axes = (uint32_t)world->scenario.space.axes, group = next_group(batch, axes);
    do {
        /* Apart, so that each is compiled for its own layout. */
        if (axes == 3)
            take(batch, group, 3);
        else
            take(batch, group, 2);
    } while (batch->count < COVEY_BATCH_SIZE && has_boid(batch, world) &&
             next_group(batch, axes) == group);
    batch->group = group < world->scenario.group_count ? group : world->scenario.group_count;
    return true;
}
