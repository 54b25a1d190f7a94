#include "sim/metrics/metrics.h"

#include "sim/world.h"

double covey_measure_boids(const covey_world *world)
{
    return (double)covey_runtime_population(covey_world_runtime(world), covey_world_boids(world));
}

double covey_measure_arrived(const covey_world *world)
{
    return (double)covey_flocking_arrived(world->flocking);
}
