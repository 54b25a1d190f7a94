#include "sim/host/cache.h"

#include "sim/host/api.h"

covey_status covey_desk_catch_up(covey_world *world)
{
    if (!world)
        return COVEY_ERROR_ARGUMENT;
    covey_desk *desk = &world->desk;
    uint64_t revision = covey_runtime_revision(world->runtime);
    if (desk->revision != revision) {
        desk->revision = revision;
        desk->gazetteer.is_made = desk->has_sums = false;
        covey_pending_clear(&desk->pending, &world->allocator);
    }
    return covey_pending_read(world) ? COVEY_OK : covey_call_out_of_memory(world);
}

void covey_desk_release(covey_desk *desk, const covey_allocator *allocator)
{
    covey_pending_release(&desk->pending, allocator);
    covey_gazetteer_release(&desk->gazetteer, allocator);
    covey_release(allocator, desk->sums);
    covey_release(allocator, desk->events);
}
