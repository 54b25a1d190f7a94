#include "actors/flood/plan.h"

#include "actors/map/clearance.h"

#include <string.h>
#include <xxhash.h>

bool covey_flood_rules_are_valid(uint32_t neighbours, uint32_t clearance)
{
    return (neighbours == 4 || neighbours == 8) && clearance <= COVEY_MAX_CLEARANCE;
}

covey_flood_spec *covey_flood_spec_new(const covey_allocator *allocator, uint32_t neighbours,
                                       uint32_t clearance, size_t goal_count)
{
    covey_flood_spec *aim =
        covey_allocate(allocator, 1, sizeof *aim + goal_count * sizeof *aim->goals);
    if (!aim)
        return NULL;
    atomic_init(&aim->references, 1);
    aim->neighbours = neighbours;
    aim->clearance = clearance;
    aim->goal_count = goal_count;
    return aim;
}

bool covey_flood_specs_equal(const covey_flood_spec *one, const covey_flood_spec *other)
{
    return one->neighbours == other->neighbours && one->clearance == other->clearance &&
           one->goal_count == other->goal_count &&
           memcmp(one->goals, other->goals, one->goal_count * sizeof *one->goals) == 0;
}

uint64_t covey_flood_plan_digest(covey_flood_plan plan)
{
    const covey_flood_spec *aim = plan.aim;
    const uint64_t seed = plan.map->digest + ((uint64_t)aim->neighbours << 32 | aim->clearance);
    return XXH3_64bits_withSeed(aim->goals, aim->goal_count * sizeof *aim->goals, seed);
}

covey_flood_plan covey_flood_plan_retain(covey_flood_plan plan)
{
    if (plan.aim) {
        atomic_fetch_add_explicit(&plan.aim->references, 1, memory_order_relaxed);
        covey_map_retain(plan.map);
    }
    return plan;
}

void covey_flood_plan_release(covey_flood_plan *plan, const covey_allocator *allocator)
{
    if (plan->aim && atomic_fetch_sub(&plan->aim->references, 1) == 1)
        covey_release(allocator, plan->aim);
    covey_map_release(plan->map, allocator);
    *plan = (covey_flood_plan){0};
}

bool covey_flood_plan_admits(covey_flood_plan plan, uint32_t cell)
{
    uint32_t x = covey_cell_x(cell), y = covey_cell_y(cell);
    return x < plan.map->width && y < plan.map->height &&
           covey_map_is_clear(plan.map, (int32_t)x, (int32_t)y, plan.aim->clearance);
}
