#include "sim/world/query_grid.h"

#include <math.h>

#include "sim/world/world.h"

#define BOIDS_A_BUCKET 2
/* The cells are made finer while the typical boid has more company in its bucket than this. */
#define MOST_COMPANY 24
#define MOST_REFINEMENTS 4
/* Cells are counted no further from the origin, so that any position has one. */
#define FURTHEST_CELL 0x1p62

static int64_t cell_along(const covey_query_grid *self, int axis, double position)
{
    double cell = position * self->scale[axis];
    if (!(fabs(cell) < FURTHEST_CELL))
        return cell < 0 ? -(int64_t)FURTHEST_CELL : (int64_t)FURTHEST_CELL;
    int64_t whole = (int64_t)cell;
    return whole - (cell < (double)whole);
}

static size_t bucket_of_cell(const covey_query_grid *self, const int64_t cell[COVEY_MAX_AXES])
{
    size_t bucket = 0;
    for (int axis = COVEY_MAX_AXES - 1; axis >= 0; axis--)
        bucket = bucket * self->sides[axis] + ((size_t)cell[axis] & (self->sides[axis] - 1));
    return bucket;
}

/* ---- Making it ---- */

/* Keeps the cells near to square, and returns how many buckets there are. */
static size_t choose_grid(covey_query_grid *self, const covey_space *space, size_t boids)
{
    size_t buckets = 1;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        self->sides[axis] = 1;
        self->scale[axis] = axis < space->axes ? 1 / space->size[axis] : 0;
    }
    for (; buckets * BOIDS_A_BUCKET < boids; buckets *= 2) {
        int longest = 0;
        for (int axis = 1; axis < space->axes && axis < COVEY_MAX_AXES; axis++)
            longest = self->scale[axis] < self->scale[longest] ? axis : longest;
        self->sides[longest] *= 2;
        self->scale[longest] *= 2;
    }
    return buckets;
}

/* Counts the cache into `starts`, two places on; or with `files`, lists it by those one place on.
 */
static void deal(covey_world *world, bool files)
{
    covey_query_grid *self = &world->cache.grid;
    uint32_t dimensions = covey_world_dimensions(world);
    for (covey_span span = {0};
         covey_runtime_view(world->runtime, covey_world_flock(world), &span);) {
        for (uint32_t i = 0; i < span.count; i++) {
            covey_sighting3 seen = covey_sighting_at(span.records, i, dimensions);
            size_t bucket = bucket_of_cell(self, (const int64_t[]){cell_along(self, 0, seen.x),
                                                                   cell_along(self, 1, seen.y),
                                                                   cell_along(self, 2, seen.z)});
            if (files)
                self->entries[self->starts[bucket + 1]++] = (covey_query_entry){
                    {seen.x, seen.y, seen.z}, covey_number_of(span.first + i), seen.group};
            else
                self->starts[bucket + 2]++;
        }
    }
}

/* Leaves each bucket's start one place on, and returns the mean company of a boid. */
static uint64_t count_buckets(covey_world *world, size_t buckets, size_t boids)
{
    uint32_t *starts = world->cache.grid.starts;
    memset(starts, 0, (buckets + 2) * sizeof *starts);
    deal(world, false);
    uint64_t pairs = 0;
    for (size_t i = 2; i < buckets + 2; i++) {
        pairs += (uint64_t)starts[i] * starts[i];
        starts[i] += starts[i - 1];
    }
    return boids ? pairs / boids : 0;
}

static bool make(covey_world *world)
{
    covey_query_grid *self = &world->cache.grid;
    const covey_space *space = &world->scenario.space;
    size_t boids = 0;
    for (covey_span span = {0};
         covey_runtime_view(world->runtime, covey_world_flock(world), &span);)
        boids += span.count;
    size_t buckets = choose_grid(self, space, boids);
    if (!covey_reserve(&world->allocator, &self->entries, &self->entry_capacity, boids,
                       sizeof *self->entries) ||
        !covey_reserve(&world->allocator, &self->starts, &self->start_capacity, buckets + 2,
                       sizeof *self->starts))
        return false;
    uint64_t roles = count_buckets(world, buckets, boids);
    for (int tries = 0; roles > MOST_COMPANY && tries < MOST_REFINEMENTS; tries++) {
        for (; roles > MOST_COMPANY / 2; roles >>= space->axes)
            for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
                self->scale[axis] *= 2;
        roles = count_buckets(world, buckets, boids);
    }
    deal(world, true);
    return self->is_made = true;
}

/* ---- Searching it ---- */

typedef struct search {
    covey_world *world;
    const double *centre;
    double squared;
    uint32_t group;
} search;

static bool search_bucket(const search *asked, size_t bucket)
{
    covey_world *world = asked->world;
    covey_query_grid *self = &world->cache.grid;
    const covey_space *space = &world->scenario.space;
    for (uint32_t i = self->starts[bucket]; i < self->starts[bucket + 1]; i++) {
        const covey_query_entry *boid = &self->entries[i];
        if (asked->group != COVEY_EVERY_GROUP && boid->group != asked->group)
            continue;
        double squared = 0;
        for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
            double gap = fabs(boid->position[axis] - asked->centre[axis]);
            if (space->edges == COVEY_WRAP && 2 * gap > space->size[axis])
                gap = space->size[axis] - gap;
            squared += gap * gap;
        }
        if (squared > asked->squared ||
            !covey_will_live(world, covey_actor_id(covey_world_boids(world), boid->number)))
            continue;
        if (!covey_reserve(&world->allocator, &self->matches, &self->match_capacity,
                           self->match_count + 1, sizeof *self->matches))
            return false;
        self->matches[self->match_count++] = (covey_query_match){squared, boid->number};
    }
    return true;
}

bool covey_query_grid_search(covey_world *world, const double centre[COVEY_MAX_AXES], double radius,
                             uint32_t group)
{
    covey_query_grid *self = &world->cache.grid;
    if (!self->is_made && !make(world))
        return false;
    int64_t first[COVEY_MAX_AXES] = {0}, last[COVEY_MAX_AXES] = {0}, cell[COVEY_MAX_AXES];
    for (int axis = 0; axis < world->scenario.space.axes && axis < COVEY_MAX_AXES; axis++) {
        /* The margin outweighs any rounding, here or in a distance. */
        double reach = (radius + world->scenario.space.quantum) * (1 + 0x1p-40);
        first[axis] = cell_along(self, axis, centre[axis] - reach);
        last[axis] = cell_along(self, axis, centre[axis] + reach);
        if (last[axis] >= first[axis] + self->sides[axis])
            last[axis] = first[axis] + self->sides[axis] - 1;
    }
    const search asked = {world, centre, radius * radius, group};
    self->match_count = 0;
    for (cell[2] = first[2]; cell[2] <= last[2]; cell[2]++)
        for (cell[1] = first[1]; cell[1] <= last[1]; cell[1]++)
            for (cell[0] = first[0]; cell[0] <= last[0]; cell[0]++)
                if (!search_bucket(&asked, bucket_of_cell(self, cell)))
                    return false;
    return true;
}

void covey_query_grid_clear(covey_query_grid *grid, const covey_allocator *allocator)
{
    covey_release(allocator, grid->entries);
    covey_release(allocator, grid->starts);
    covey_release(allocator, grid->matches);
}
