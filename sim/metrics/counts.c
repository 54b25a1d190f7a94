#include "sim/metrics/metrics.h"

double covey_measure_boids(const covey_world *world)
{
    return (double)covey_runtime_population(covey_world_runtime(world), covey_world_boids(world));
}

/* Only a boid with a goal can arrive, and no scenario can give it one. */
double covey_measure_arrived(const covey_world *world)
{
    (void)world;
    return 0;
}
