#include "actors/flocking.h"

#include "actors/angle.h"
#include "actors/boid.h"
#include "actors/flock.h"

/* The purpose of the draws that place a boid. It lies above the boid's own streams. */
#define PLACING COVEY_STREAMS

covey_status covey_flocking_new(covey_flocking **flocking, covey_runtime *runtime,
                                const covey_flocking_options *options, covey_error *error)
{
    *flocking = NULL;
    const covey_kernel *kernel;
    covey_status status = covey_kernel_choose(options->kernel, &kernel, error);
    if (status != COVEY_OK)
        return status;
    covey_flocking *rules =
        covey_allocate_zeroed(covey_runtime_allocator(runtime), 1, sizeof *rules);
    if (!rules)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    rules->runtime = runtime;
    rules->allocator = *covey_runtime_allocator(runtime);
    rules->kernel = kernel;
    covey_rules_derive(rules, options);

    status = covey_boid_register(rules);
    if (status == COVEY_OK)
        status = covey_flock_register(rules, options->poll_every);
    if (status != COVEY_OK) {
        covey_flocking_destroy(rules);
        return covey_error_set(error, status, "%s", covey_runtime_error(runtime)->message);
    }
    *flocking = rules;
    return COVEY_OK;
}

void covey_flocking_destroy(covey_flocking *flocking)
{
    if (flocking) {
        covey_allocator allocator = flocking->allocator;
        covey_release(&allocator, flocking);
    }
}

covey_id covey_flocking_boids(const covey_flocking *flocking)
{
    return flocking->boids;
}

covey_id covey_flocking_flock(const covey_flocking *flocking)
{
    return flocking->flock;
}

const char *covey_flocking_kernel(const covey_flocking *flocking)
{
    return flocking->kernel->name;
}

/* One that cannot be settled is left as it is, and fails at its first move. */
covey_status covey_flocking_add(covey_flocking *flocking, const covey_boid *boids, size_t count)
{
    covey_status status = COVEY_OK;
    for (size_t done = 0; done < count && status == COVEY_OK; done += COVEY_MAX_RUN) {
        covey_boid settled[COVEY_MAX_RUN];
        size_t some = count - done < COVEY_MAX_RUN ? count - done : COVEY_MAX_RUN;
        memcpy(settled, &boids[done], some * sizeof *settled);
        for (size_t i = 0; i < some; i++)
            covey_boid_settle(&flocking->space, &settled[i]);
        status = covey_runtime_spawn(flocking->runtime, flocking->boids, settled, some, NULL);
    }
    return status;
}

static covey_boid draw_boid(const covey_flocking *flocking, covey_id id, uint32_t group,
                            const double area[4])
{
    double draws[COVEY_AXES + 1];
    for (uint32_t i = 0; i < COVEY_COUNT(draws); i++)
        draws[i] = covey_random_unit(covey_runtime_random(flocking->runtime, id, PLACING, i));
    covey_direction heading = covey_direction_of(draws[COVEY_AXES]);
    double speed = flocking->groups[group].max_speed;
    return (covey_boid){.x = area[0] + draws[0] * area[2],
                        .y = area[1] + draws[1] * area[3],
                        .vx = (float)(speed * heading.x),
                        .vy = (float)(speed * heading.y),
                        .group = group};
}

covey_status covey_flocking_scatter(covey_flocking *flocking, uint32_t group, const double area[4],
                                    size_t count)
{
    covey_id next;
    covey_status status = covey_runtime_spawn(flocking->runtime, flocking->boids, NULL, 0, &next);
    for (size_t done = 0; done < count && status == COVEY_OK; done += COVEY_MAX_RUN) {
        covey_boid boids[COVEY_MAX_RUN];
        size_t some = count - done < COVEY_MAX_RUN ? count - done : COVEY_MAX_RUN;
        for (size_t i = 0; i < some; i++)
            boids[i] = draw_boid(flocking, next++, group, area);
        status = covey_flocking_add(flocking, boids, some);
    }
    return status;
}
