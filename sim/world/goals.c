/* Keeps goals usable as they are given, and tells the host's log when boids cannot reach them. */
#include "sim/world/goals.h"

#include <inttypes.h>

#include "actors/boid/walls.h"
#include "actors/map/breadth_first.h"
#include "actors/map/clearance.h"
#include "runtime/base/base.h"
#include "sim/host/api.h"

/* ---- One goal ---- */

static bool is_usable(const covey_world *world, const covey_map *map, const double *goal,
                      uint32_t clearance)
{
    const covey_placed_map ground = {map, &world->scenario.space, world->scenario.cell_size};
    uint32_t cell = covey_placed_map_cell(&ground, goal[0], goal[1]);
    return covey_map_is_clear(map, (int32_t)covey_cell_x(cell), (int32_t)covey_cell_y(cell),
                              clearance);
}

/* It looks on foot first, so that a goal which is too near a wall stays on its side of that wall.
 * False if there is no memory. */
static bool find_usable_cell(const covey_placed_map *ground, const covey_allocator *allocator,
                             const double *goal, uint32_t clearance, uint32_t *cell)
{
    const uint32_t open = covey_placed_map_is_open(ground, goal[0], goal[1])
                              ? covey_placed_map_cell(ground, goal[0], goal[1])
                              : covey_placed_map_nearest_open(ground, goal[0], goal[1]);
    *cell = open;
    if (open == COVEY_NO_CELL)
        return true;
    const covey_breadth_first_search search = {ground->map, ground->map, clearance, open};
    if (!covey_map_nearest_reachable(&search, allocator, cell))
        return false;
    if (*cell == COVEY_NO_CELL)
        (void)covey_map_nearest_clear(ground->map, (int32_t)covey_cell_x(open),
                                      (int32_t)covey_cell_y(open), clearance, COVEY_MAX_MAP_SIDE,
                                      cell);
    return true;
}

/* `owner` names whose goal it is. On a map with no usable cell at all, the goal stays. */
static covey_status move_goal(covey_world *world, const covey_map *map, double goal[],
                              uint32_t clearance, const char *owner)
{
    const covey_placed_map ground = {map, &world->scenario.space, world->scenario.cell_size};
    uint32_t cell;
    if (!find_usable_cell(&ground, &world->allocator, goal, clearance, &cell))
        return covey_world_out_of_memory(world);
    if (cell == COVEY_NO_CELL)
        return COVEY_OK;
    const double x = covey_placed_map_centre(&ground, covey_cell_x(cell));
    const double y = covey_placed_map_centre(&ground, covey_cell_y(cell));
    covey_log_line(world->runtime, COVEY_LOG_WARNING,
                   "the goal [%.12g, %.12g] of %s is %s, so it was moved to [%.12g, %.12g]",
                   goal[0], goal[1], owner,
                   covey_placed_map_is_open(&ground, goal[0], goal[1])
                       ? "too near a wall or an edge for its clearance"
                       : "in a wall",
                   x, y);
    goal[0] = x;
    goal[1] = y;
    return COVEY_OK;
}

/* The map of the next tick, or NULL if goals are not to be moved or the status is an error. */
static const covey_map *map_for_goals(covey_world *world, covey_status *status)
{
    *status = COVEY_OK;
    if (!world->scenario.map || (world->scenario.format1 & COVEY_FORMAT1_GOALS_STAY_IN_WALLS) ||
        (*status = covey_host_cache_update(world)) != COVEY_OK)
        return NULL;
    const covey_map *map = covey_pending_map(world);
    if (!map)
        *status = covey_world_out_of_memory(world);
    return map;
}

covey_status covey_move_own_goal(covey_world *world, covey_id boid, uint32_t group, double goal[])
{
    covey_status status;
    const covey_map *map = map_for_goals(world, &status);
    const uint32_t clearance = covey_flocking_options_now(world->flocking)->groups[group].clearance;
    if (!map || is_usable(world, map, goal, clearance))
        return status;
    covey_short_string owner = {0};
    covey_short_string_add(&owner, "boid/%" PRIu32, covey_number_of(boid));
    return move_goal(world, map, goal, clearance, owner.text);
}

/* ---- The groups' goals ---- */

/* A copy of some options, whose groups may come to point at moved goals in `store`. */
typedef struct revision {
    covey_world *world;
    covey_read_arena store;
    covey_flocking_options options;
    covey_group_options *groups;
    bool has_moved;
} revision;

static covey_status begin(revision *next, covey_world *world, const covey_flocking_options *options)
{
    *next = (revision){world, {.allocator = world->allocator}, .options = *options};
    const size_t size = options->group_count * sizeof *next->groups;
    next->groups = covey_read_arena_alloc(&next->store, size);
    if (!next->groups)
        return covey_world_out_of_memory(world);
    next->options.groups = memcpy(next->groups, options->groups, size);
    return COVEY_OK;
}

/* A goal that is usable on `excuse`, which may be NULL, is left alone too. */
static covey_status move_goals_of(revision *next, uint32_t index, const covey_map *excuse)
{
    covey_world *world = next->world;
    covey_group_options *group = &next->groups[index];
    covey_status status = COVEY_OK;
    const covey_map *map = group->goal_count ? map_for_goals(world, &status) : NULL;
    if (!map)
        return status;
    const size_t size = group->goal_count * COVEY_AXES * sizeof(double);
    double *goals = covey_read_arena_alloc(&next->store, size);
    if (!goals)
        return covey_world_out_of_memory(world);
    group->goals = memcpy(goals, group->goals, size);
    covey_short_string owner = {0};
    covey_short_string_add(&owner, "group %s",
                           covey_quote(world->scenario.groups[index].name).text);
    for (size_t i = 0; status == COVEY_OK && i < group->goal_count; i++) {
        double *goal = &goals[COVEY_AXES * i];
        if (is_usable(world, map, goal, group->clearance) ||
            (excuse && is_usable(world, excuse, goal, group->clearance)))
            continue;
        status = move_goal(world, map, goal, group->clearance, owner.text);
        next->has_moved = true;
    }
    return status;
}

static bool has_new_goals(const covey_group_options *group, const covey_group_options *before)
{
    return group->clearance != before->clearance || group->goals != before->goals ||
           group->goal_count != before->goal_count;
}

covey_status covey_change_with_usable_goals(covey_world *world,
                                            const covey_flocking_options *options)
{
    const covey_group_options *before = covey_flocking_options_now(world->flocking)->groups;
    revision next;
    covey_status status = begin(&next, world, options);
    for (uint32_t index = 0; status == COVEY_OK && index < options->group_count; index++)
        if (has_new_goals(&options->groups[index], &before[index]))
            status = move_goals_of(&next, index, NULL);
    if (status == COVEY_OK)
        status = covey_world_runtime_status(world,
                                            covey_flocking_change(world->flocking, &next.options));
    covey_read_arena_clear(&next.store);
    return status;
}

covey_status covey_move_initial_goals(covey_world *world)
{
    revision next;
    covey_status status = begin(&next, world, covey_flocking_options_now(world->flocking));
    for (uint32_t index = 0; status == COVEY_OK && index < next.options.group_count; index++)
        status = move_goals_of(&next, index, world->scenario.map);
    if (status == COVEY_OK && next.has_moved)
        status = covey_world_runtime_status(world,
                                            covey_flocking_change(world->flocking, &next.options));
    covey_read_arena_clear(&next.store);
    return status;
}

/* ---- Warnings ---- */

/* Logs one line for each group that has letters of that type. */
static void warn_of(const covey_world *world, const covey_letter *letters, size_t count,
                    const covey_layout *type, const char *what)
{
    size_t boids[COVEY_MAX_GROUPS] = {0};
    for (size_t i = 0; i < count; i++)
        if (letters[i].type == type)
            boids[((const covey_boid_news *)letters[i].data)->group % COVEY_MAX_GROUPS]++;
    for (uint32_t group = 0; group < world->scenario.group_count; group++)
        if (boids[group])
            covey_log_line(world->runtime, COVEY_LOG_WARNING,
                           "at tick %" PRIu64 ", %zu boid%s of group %s %s", letters->tick,
                           boids[group], boids[group] == 1 ? "" : "s",
                           covey_quote(world->scenario.groups[group].name).text, what);
}

void covey_warn_of_lost_boids(const covey_world *world, size_t first)
{
    size_t count;
    const covey_letter *letters = covey_runtime_inbox(world->runtime, &count);
    for (size_t end = first; world->scenario.map && first < count; first = end) {
        while (end < count && letters[end].tick == letters[first].tick)
            end++;
        warn_of(world, &letters[first], end - first, &covey_removed_type,
                "had a wall built on them with no way out, and left the world");
        warn_of(world, &letters[first], end - first, &covey_unreachable_type,
                "found no route to a goal");
    }
}
