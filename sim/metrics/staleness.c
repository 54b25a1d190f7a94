/* How far the flock's cache lags behind the boids. */
#include "sim/metrics/metrics.h"

double covey_measure_cache_age(const covey_world *world)
{
    const covey_runtime *runtime = covey_world_runtime(world);
    /* Entries keep the low 32 bits of their tick, and the difference wraps with them. */
    uint32_t now = (uint32_t)covey_world_tick(world);
    uint64_t ages = 0, entries = 0;
    for (covey_span span = {0}; covey_runtime_view(runtime, covey_world_flock(world), &span);) {
        const covey_sighting *sightings = span.records;
        for (uint32_t i = 0; i < span.count; i++)
            ages += now - sightings[i].tick;
        entries += span.count;
    }
    return entries ? (double)ages / (double)entries : 0;
}
