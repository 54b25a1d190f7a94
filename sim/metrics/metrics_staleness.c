/* How far the flock's cache lags behind the boids. */
#include "sim/metrics/metrics.h"

#include "sim/world/world.h"

static void settle(covey_subject *subject)
{
    if (subject->entries)
        subject->found.cache_age = (double)subject->ages / (double)subject->entries;
}

void covey_find_ages(const covey_world *world, covey_subject *subjects)
{
    const uint32_t groups = world->scenario.group_count, axes = covey_world_dimensions(world);
    /* Entries keep the low 32 bits of their tick, and the difference wraps with them. */
    uint32_t now = (uint32_t)covey_world_tick(world);
    for (covey_span span = {0};
         covey_runtime_view(world->runtime, covey_world_flock(world), &span);) {
        for (uint32_t i = 0; i < span.count;) {
            uint32_t group = covey_sighting_at(span.records, i, axes).group, first = i;
            uint64_t ages = 0;
            for (; i < span.count && covey_sighting_at(span.records, i, axes).group == group; i++)
                ages += now - covey_sighting_at(span.records, i, axes).tick;
            covey_subject *subject = &subjects[group < groups ? group : groups];
            subject->ages += ages;
            subject->entries += i - first;
        }
    }
    for (uint32_t group = 0; group < groups; group++) {
        settle(&subjects[group]);
        subjects[groups].ages += subjects[group].ages;
        subjects[groups].entries += subjects[group].entries;
    }
    settle(&subjects[groups]);
}
