/* The calls that the soak test makes on its world in each tick. */
#include "tests/stress/soak_host.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#define MAYFLIES_A_TICK 64

enum {
    WALKERS,
    SCOUTS,
    MOTHS,
    BATS,
    MAYFLIES
};

static void must_have(covey_status status, const covey_error *error)
{
    if (status != COVEY_OK) {
        (void)fprintf(stderr, "soak: %s\n", error->message);
        exit(1);
    }
}

static void must(const soak_host *self, covey_status status)
{
    must_have(status, covey_world_error(self->world));
}

static void *allocate(void *user, size_t size, size_t alignment)
{
    void *block = aligned_alloc(alignment, size);
    ((soak_host *)user)->bytes += malloc_usable_size(block);
    return block;
}

static void release(void *user, void *block)
{
    ((soak_host *)user)->bytes -= malloc_usable_size(block);
    free(block);
}

void soak_host_init(soak_host *self, const char *scenario, uint32_t threads)
{
    covey_error error;
    covey_options options = {sizeof options, threads, .allocator = {allocate, release, self}};
    must_have(covey_world_open(&self->world, scenario, &options, &error), &error);
    must_have(covey_world_record(self->world, "/dev/null", NULL, &error), &error);
}

void soak_host_clear(soak_host *self)
{
    covey_error error;
    must_have(covey_world_end_trace(self->world, &error), &error);
    covey_world_close(self->world);
}

static covey_status direct(covey_world *world, covey_id boid)
{
    switch ((covey_number_of(boid) * UINT64_C(31) + covey_world_tick(world)) % 2003) {
    case 0:
        return covey_world_set_boid_goal(world, boid, (double[]){4.5, 60.5});
    case 1:
        return covey_world_set_boid_tag(world, boid, boid);
    case 2:
        return covey_runtime_crash(covey_world_runtime(world), boid);
    case 3:
        return covey_runtime_monitor(covey_world_runtime(world), boid);
    default:
        return COVEY_OK;
    }
}

/* Removes the oldest boids of a group that has too many. The bats stay to the end. */
static void limit_populations(soak_host *self)
{
    static const size_t most[] = {
        [WALKERS] = 150, [SCOUTS] = 40, [MOTHS] = 100, [BATS] = 6, [MAYFLIES] = 0};
    covey_id ids[1024];
    uint32_t groups[COVEY_COUNT(ids)];
    size_t count, seen[COVEY_COUNT(most)] = {0};
    covey_boid_arrays arrays = {sizeof arrays, COVEY_COUNT(ids), ids, .groups = groups};
    must(self, covey_world_read_boids(self->world, COVEY_NOBODY, &arrays, &count));
    while (count--)
        if (++seen[groups[count]] > most[groups[count]])
            must(self, covey_world_remove_boid(self->world, ids[count]));
        else if (groups[count] != BATS)
            must(self, direct(self->world, ids[count]));
}

static void change_world(soak_host *self)
{
    covey_world *world = self->world;
    uint64_t tick = covey_world_tick(world);
    uint32_t x = (uint32_t)(tick * 7 % 40), y = (uint32_t)(tick * 11 % 60);
    covey_path_options path = {sizeof path, .from_x = x, .from_y = y, .to_x = 90, .to_y = 60 - y};
    covey_id request;
    size_t near;
    must(self, covey_world_scatter_boids(world, MAYFLIES, NULL, NULL, MAYFLIES_A_TICK, NULL));
    must(self, covey_world_request_path(world, &path, &request));
    if (tick % 3 == 0)
        must(self, covey_world_cancel_path(world, request));
    if (tick % 7 == 0)
        must(self, covey_world_set_cost(world, (covey_rectangle){50 + x, y, 3, 3},
                                        (uint32_t)(1 + tick % 11 / 3)));
    if (tick % 53 == 0)
        must(self, covey_world_set_number(world, "groups.moths.radius", 3 + y % 3));
    must(self,
         covey_world_boids_within(world, (double[]){x, y}, 5, COVEY_EVERY_GROUP, NULL, &near));
}

void soak_host_run(soak_host *self, uint32_t ticks)
{
    while (ticks--) {
        const covey_step_event *events;
        size_t count;
        limit_populations(self);
        change_world(self);
        must(self, covey_world_step(self->world, 1));
        must(self, covey_world_events(self->world, &events, &count));
        for (size_t i = 0; i < count; i++)
            if (events[i].kind < COVEY_COUNT(self->events))
                self->events[events[i].kind]++;
    }
}

void soak_host_run_and_roll_back(soak_host *self, uint32_t ticks)
{
    void *saved;
    size_t size;
    must(self, covey_world_snapshot(self->world, &saved, &size));
    soak_host_run(self, ticks);
    must(self, covey_world_restore(self->world, saved, size));
    release(self, saved);
}
