/* How far apart the boids are: the distance to the nearest, and the clusters that they form. */
#include "sim/metrics/metrics.h"

#include <math.h>
#include <string.h>

#include "sim/metrics/kd_tree.h"
#include "sim/metrics/motion.h"
#include "sim/world/world.h"

#define USUAL_RADIUS 10

static size_t gather(const covey_world *world, uint32_t subject, covey_spot *spots)
{
    size_t count = 0;
    covey_batch batch;
    memset(&batch.cursor, 0, sizeof batch.cursor);
    while (covey_batch_next(&batch, world)) {
        if (subject != batch.group && subject != world->scenario.group_count)
            continue;
        for (uint32_t i = 0; i < batch.count; i++, count++)
            for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
                spots[count].at[axis] =
                    axis < world->scenario.space.axes ? batch.position[axis][i] : 0;
    }
    return count;
}

/* By default, as far as any group sees at the start. */
static double link_of(const covey_scenario *scenario)
{
    double furthest = 0;
    for (uint32_t i = 0; i < scenario->group_count; i++)
        if (isfinite(covey_sight_radius(&scenario->groups[i].options)))
            furthest = fmax(furthest, covey_sight_radius(&scenario->groups[i].options));
    return scenario->cluster_distance > 0 ? scenario->cluster_distance
           : furthest > 0                 ? furthest
                                          : USUAL_RADIUS;
}

/* `spots` has room for every boid twice. */
static bool search(const covey_world *world, covey_subject *subjects, uint32_t index,
                   covey_grove *grove, covey_spot *spots)
{
    covey_subject *subject = &subjects[index];
    if (!(subject->passes & (COVEY_FIND_NEAREST | COVEY_FIND_CLUSTERS)))
        return true;
    size_t count = gather(world, index, spots);
    if (count == 0)
        return true;
    if (!covey_grove_plant(grove, spots, count))
        return false;
    if (subject->passes & COVEY_FIND_NEAREST)
        subject->found.nearest_distance = covey_grove_mean_nearest(grove);
    if (subject->passes & COVEY_FIND_CLUSTERS)
        subject->found.clusters =
            (double)covey_grove_count_clusters(grove, link_of(&world->scenario), spots + count);
    return true;
}

bool covey_find_spacing(const covey_world *world, covey_subject *subjects)
{
    const covey_scenario *scenario = &world->scenario;
    size_t boids = (size_t)covey_runtime_population(world->runtime, covey_world_boids(world));
    if (boids == 0)
        return true;
    covey_grove grove = {.allocator = &world->allocator};
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
        grove.period[axis] = scenario->space.edges == COVEY_WRAP && axis < scenario->space.axes
                                 ? scenario->space.size[axis]
                                 : INFINITY;
    covey_spot *spots = covey_allocate(&world->allocator, boids, 2 * sizeof *spots);
    bool has_memory = spots != NULL;
    for (uint32_t subject = 0; has_memory && subject <= scenario->group_count; subject++)
        has_memory = search(world, subjects, subject, &grove, spots);
    covey_grove_release(&grove);
    covey_release(&world->allocator, spots);
    return has_memory;
}
