/* Builds the query grid by a counting sort of the flock's cache, and searches it. */
#include "sim/world/query_grid.h"

#include <math.h>

#include "sim/world/world.h"

#define BOIDS_PER_BUCKET 2
/* The cells are made finer while the typical boid shares its bucket with more boids than this. */
#define MAX_CROWDING 24
#define MAX_REFINEMENTS 4
/* Cell coordinates are clamped to this, so that every position has a cell. */
#define FURTHEST_CELL 0x1p62

static int64_t cell_along(const covey_query_grid *grid, int axis, double position)
{
    double cell = position * grid->scale[axis];
    if (!(fabs(cell) < FURTHEST_CELL))
        return cell < 0 ? -(int64_t)FURTHEST_CELL : (int64_t)FURTHEST_CELL;
    int64_t whole = (int64_t)cell;
    return whole - (cell < (double)whole);
}

static size_t bucket_of_cell(const covey_query_grid *grid, const int64_t cell[COVEY_MAX_AXES])
{
    size_t bucket = 0;
    for (int axis = COVEY_MAX_AXES - 1; axis >= 0; axis--)
        bucket = bucket * grid->sides[axis] + ((size_t)cell[axis] & (grid->sides[axis] - 1));
    return bucket;
}

/* ---- Building ---- */

/* Chooses the grid's sides so that cells are nearly square. Returns the number of buckets. */
static size_t choose_grid(covey_query_grid *grid, const covey_space *space, size_t boids)
{
    size_t buckets = 1;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        grid->sides[axis] = 1;
        grid->scale[axis] = axis < space->axes ? 1 / space->size[axis] : 0;
    }
    for (; buckets * BOIDS_PER_BUCKET < boids; buckets *= 2) {
        int longest = 0;
        for (int axis = 1; axis < space->axes && axis < COVEY_MAX_AXES; axis++)
            longest = grid->scale[axis] < grid->scale[longest] ? axis : longest;
        grid->sides[longest] *= 2;
        grid->scale[longest] *= 2;
    }
    return buckets;
}

/* Makes one pass of the counting sort. The first counts the boids of bucket b in starts[b + 2]. The
 * second, which `places` them, advances starts[b + 1] from the start of bucket b to its end, which
 * is the start of the next. */
static void count_or_place(covey_world *world, bool places)
{
    covey_query_grid *grid = &world->cache.grid;
    uint32_t dimensions = covey_world_dimensions(world);
    for (covey_span span = {0};
         covey_runtime_view(world->runtime, covey_world_flock(world), &span);) {
        for (uint32_t i = 0; i < span.count; i++) {
            covey_sighting3 seen = covey_sighting_at(span.records, i, dimensions);
            size_t bucket = bucket_of_cell(grid, (const int64_t[]){cell_along(grid, 0, seen.x),
                                                                   cell_along(grid, 1, seen.y),
                                                                   cell_along(grid, 2, seen.z)});
            if (places)
                grid->entries[grid->starts[bucket + 1]++] = (covey_query_entry){
                    {seen.x, seen.y, seen.z}, covey_number_of(span.first + i), seen.group};
            else
                grid->starts[bucket + 2]++;
        }
    }
}

/* Leaves the start of bucket b in starts[b + 1]. Returns the mean, over all boids, of the number of
 * boids in the same bucket. */
static uint64_t count_buckets(covey_world *world, size_t buckets, size_t boids)
{
    uint32_t *starts = world->cache.grid.starts;
    memset(starts, 0, (buckets + 2) * sizeof *starts);
    count_or_place(world, false);
    uint64_t pairs = 0;
    for (size_t i = 2; i < buckets + 2; i++) {
        pairs += (uint64_t)starts[i] * starts[i];
        starts[i] += starts[i - 1];
    }
    return boids ? pairs / boids : 0;
}

static bool build(covey_world *world)
{
    covey_query_grid *grid = &world->cache.grid;
    const covey_space *space = &world->scenario.space;
    size_t boids = 0;
    for (covey_span span = {0};
         covey_runtime_view(world->runtime, covey_world_flock(world), &span);)
        boids += span.count;
    size_t buckets = choose_grid(grid, space, boids);
    if (!covey_reserve(&world->allocator, &grid->entries, &grid->entry_capacity, boids,
                       sizeof *grid->entries) ||
        !covey_reserve(&world->allocator, &grid->starts, &grid->start_capacity, buckets + 2,
                       sizeof *grid->starts))
        return false;
    uint64_t crowding = count_buckets(world, buckets, boids);
    for (int tries = 0; crowding > MAX_CROWDING && tries < MAX_REFINEMENTS; tries++) {
        for (; crowding > MAX_CROWDING / 2; crowding >>= space->axes)
            for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
                grid->scale[axis] *= 2;
        crowding = count_buckets(world, buckets, boids);
    }
    count_or_place(world, true);
    return grid->is_made = true;
}

/* ---- Searching ---- */

typedef struct search {
    covey_world *world;
    const double *centre;
    double squared;
    uint32_t group;
} search;

static bool search_bucket(const search *query, size_t bucket)
{
    covey_world *world = query->world;
    covey_query_grid *grid = &world->cache.grid;
    const covey_space *space = &world->scenario.space;
    for (uint32_t i = grid->starts[bucket]; i < grid->starts[bucket + 1]; i++) {
        const covey_query_entry *boid = &grid->entries[i];
        if (query->group != COVEY_EVERY_GROUP && boid->group != query->group)
            continue;
        double squared = 0;
        for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
            double gap = fabs(boid->position[axis] - query->centre[axis]);
            if (space->edges == COVEY_WRAP && 2 * gap > space->size[axis])
                gap = space->size[axis] - gap;
            squared += gap * gap;
        }
        if (squared > query->squared ||
            !covey_will_live(world, covey_actor_id(covey_world_boids(world), boid->number)))
            continue;
        if (!covey_reserve(&world->allocator, &grid->matches, &grid->match_capacity,
                           grid->match_count + 1, sizeof *grid->matches))
            return false;
        grid->matches[grid->match_count++] = (covey_query_match){squared, boid->number};
    }
    return true;
}

bool covey_query_grid_search(covey_world *world, const double centre[COVEY_MAX_AXES], double radius,
                             uint32_t group)
{
    covey_query_grid *grid = &world->cache.grid;
    if (!grid->is_made && !build(world))
        return false;
    int64_t first[COVEY_MAX_AXES] = {0}, last[COVEY_MAX_AXES] = {0}, cell[COVEY_MAX_AXES];
    for (int axis = 0; axis < world->scenario.space.axes && axis < COVEY_MAX_AXES; axis++) {
        /* The margin is larger than any rounding error, here or in a distance. */
        double reach = (radius + world->scenario.space.quantum) * (1 + 0x1p-40);
        first[axis] = cell_along(grid, axis, centre[axis] - reach);
        last[axis] = cell_along(grid, axis, centre[axis] + reach);
        if (last[axis] >= first[axis] + grid->sides[axis])
            last[axis] = first[axis] + grid->sides[axis] - 1;
    }
    const search query = {world, centre, radius * radius, group};
    grid->match_count = 0;
    for (cell[2] = first[2]; cell[2] <= last[2]; cell[2]++)
        for (cell[1] = first[1]; cell[1] <= last[1]; cell[1]++)
            for (cell[0] = first[0]; cell[0] <= last[0]; cell[0]++)
                if (!search_bucket(&query, bucket_of_cell(grid, cell)))
                    return false;
    return true;
}

void covey_query_grid_clear(covey_query_grid *grid, const covey_allocator *allocator)
{
    covey_release(allocator, grid->entries);
    covey_release(allocator, grid->starts);
    covey_release(allocator, grid->matches);
}
