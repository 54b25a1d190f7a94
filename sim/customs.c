#include "sim/customs.h"

#include "sim/world.h"

static bool ends_its_reason(const covey_layout *layout, const covey_down *news)
{
    return (layout != &covey_down_type && layout != &covey_exit_type &&
            layout != &covey_restarted_type) ||
           memchr(news->reason, 0, sizeof news->reason);
}

/* A boid's group is in its state, in the flock's cache and in much of its mail. */
static bool admits_records(const void *officer, covey_id first, const covey_layout *layout,
                           const void *records, size_t count)
{
    const covey_world *world = officer;
    bool is_boid = first == covey_actor_id(covey_world_boids(world), covey_number_of(first));
    const covey_field *field = is_boid ? covey_field_called(layout, "group") : NULL;
    for (size_t i = 0; field && field->type == COVEY_U32 && i < count; i++) {
        uint32_t group;
        memcpy(&group, (const char *)records + i * layout->size + field->offset, sizeof group);
        if (group >= world->scenario.group_count)
            return false;
    }
    return ends_its_reason(layout, records);
}

/* The map's own loader has checked its size. */
static bool admits_bulletin(const void *officer, covey_id owner, covey_blob bulletin)
{
    const covey_world *world = officer;
    covey_id keeper = covey_world_keeper(world);
    return !keeper || owner != keeper ||
           covey_blob_object(covey_runtime_blobs(world->runtime), bulletin, &covey_map_blob);
}

covey_customs covey_customs_of(const covey_world *world)
{
    return (covey_customs){world, admits_records, admits_bulletin};
}

covey_status covey_world_take_in(covey_world *world, const void *bytes, size_t size)
{
    covey_customs customs = covey_customs_of(world);
    return covey_restore_through(&customs, world->runtime, bytes, size);
}

bool covey_are_on_map(const covey_world *world, const uint32_t *cells, size_t count)
{
    const covey_map *map = world->scenario.map;
    for (size_t i = 0; i < count; i++)
        if (!map || covey_cell_x(cells[i]) >= map->width || covey_cell_y(cells[i]) >= map->height)
            return false;
    return true;
}
