/* Helpers for the tests of the calls that a host makes on a world. */
#include "tests/sim/support/host_fixture.h"

covey_id add_boid(covey_world *world, uint32_t group, const double position[3], uint64_t tag)
{
    covey_boid_options boid = {sizeof boid, .tag = tag, .group = group};
    memcpy(boid.position, position, sizeof boid.position);
    covey_id id;
    DO(world, covey_world_add_boid(world, &boid, &id));
    return id;
}

covey_boid_info read_boid(covey_world *world, covey_id boid)
{
    covey_boid_info info = {.struct_size = sizeof info};
    DO(world, covey_world_read_boid(world, boid, &info));
    return info;
}

size_t count_boids(covey_world *world)
{
    size_t count;
    DO(world, covey_world_count_boids(world, &count));
    return count;
}

covey_step_event await_event(covey_world *world, covey_event_kind kind, uint64_t last_tick)
{
    for (;;) {
        ck_assert_msg(covey_world_tick(world) < last_tick, "no event of kind %d came", kind);
        DO(world, covey_world_step(world, 1));
        const covey_step_event *events;
        size_t count;
        DO(world, covey_world_events(world, &events, &count));
        for (size_t i = 0; i < count; i++)
            if (events[i].kind == kind)
                return events[i];
    }
}

size_t count_events(covey_world *world, covey_event_kind kind)
{
    const covey_step_event *events;
    size_t count, found = 0;
    DO(world, covey_world_events(world, &events, &count));
    for (size_t i = 0; i < count; i++)
        found += events[i].kind == kind;
    return found;
}
