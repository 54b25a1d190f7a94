#include "sim/cli/view/html/frames.h"

#include <stdlib.h>

#define FEWEST_FRAMES_TO_HALVE 48
#define MOST_FRAMES 10000
#define FRAME_BYTES 280 /* of JSON, roughly */
#define ROUTE_PARTS_OF_THE_BUDGET 8

bool reel_open(reel *reel, covey_world *world, uint64_t first, uint64_t every, uint64_t budget)
{
    *reel = (struct reel){.world = world,
                          .budget = budget,
                          .first = first,
                          .every = every,
                          .boid_every = 1,
                          .routes.most = budget / ROUTE_PARTS_OF_THE_BUDGET};
    return workshop_open(&reel->workshop, world);
}

static void release_frame(reel *reel, frame *frame)
{
    reel->boid_bytes -= sample_size(&frame->sample, false);
    sample_release(&frame->sample);
    workshop_release(&reel->workshop, &frame->backdrop);
    free(frame->sent);
    free(frame->metrics);
}

void reel_close(reel *reel)
{
    for (size_t i = 0; i < reel->count; i++)
        release_frame(reel, &reel->frames[i]);
    covey_release(NULL, reel->frames);
    glimpse_release(&reel->glimpse);
    workshop_close(&reel->workshop);
    flows_release(&reel->flows, covey_world_runtime(reel->world));
    routes_release(&reel->routes);
}

/* ---- Thinning ---- */

uint64_t reel_size(const reel *reel, bool is_exact)
{
    uint64_t bytes = is_exact ? 0 : reel->boid_bytes;
    for (size_t i = 0; is_exact && i < reel->count; i++)
        bytes += sample_size(&reel->frames[i].sample, true);
    bytes += reel->workshop.bytes + reel->routes.notes.size / 2;
    size_t metric_bytes = (1 + covey_world_usual_metrics(reel->world)) * METRIC_BYTES;
    return bytes / 3 * 4 + reel->count * (FRAME_BYTES + metric_bytes);
}

/* The latest stays, since it may be the run's last. */
static void halve_frames(reel *reel)
{
    size_t kept = 0;
    reel->every *= 2;
    for (size_t i = 0; i < reel->count; i++) {
        if (i + 1 == reel->count || (reel->frames[i].tick - reel->first) % reel->every == 0)
            reel->frames[kept++] = reel->frames[i];
        else
            release_frame(reel, &reel->frames[i]);
    }
    reel->count = kept;
}

static void halve_boids(reel *reel)
{
    reel->boid_every *= 2;
    reel->boid_bytes = 0;
    for (size_t i = 0; i < reel->count; i++) {
        sample_thin(&reel->frames[i].sample, reel->boid_every);
        reel->boid_bytes += sample_size(&reel->frames[i].sample, false);
    }
}

/* Whether halving them would save much. */
static bool are_boids_the_bulk(const reel *reel)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < reel->count; i++) {
        sample common = reel->frames[i].sample;
        for (size_t boid = 0; boid < reel->frames[i].sample.count; boid++)
            common.count -= common.boids[boid].is_rare;
        bytes += sample_size(&common, false);
    }
    return 4 * bytes > reel_size(reel, false) && reel->boid_every <= UINT32_MAX / 2;
}

bool reel_thin(reel *reel)
{
    if (reel->count < FEWEST_FRAMES_TO_HALVE && are_boids_the_bulk(reel))
        halve_boids(reel);
    else if (reel->count > 2)
        halve_frames(reel);
    else
        return false;
    return true;
}

/* ---- Watching ---- */

static bool add_frame(reel *reel, uint64_t tick)
{
    covey_world *world = reel->world;
    if (!glimpse_take(&reel->glimpse, world) ||
        !covey_reserve(NULL, &reel->frames, &reel->capacity, reel->count + 1, sizeof(frame)))
        return false;
    size_t metric_count = covey_world_usual_metrics(world);
    frame made = {.tick = tick,
                  .metrics = calloc(metric_count, sizeof(double)),
                  .alive = reel->glimpse.count,
                  .focus = glimpse_focus(&reel->glimpse, reel->workshop.info.size),
                  .sent = calloc(reel->flows.count + 1, sizeof(double)),
                  .flow_count = reel->flows.count};
    for (size_t i = 0; made.sent && i < made.flow_count; i++)
        made.sent[i] = (double)reel->flows.items[i].count;
    bool is_made =
        made.sent && made.metrics &&
        covey_world_measure_many(world, NULL, metric_count, made.metrics, NULL) == COVEY_OK &&
        sample_take(&made.sample, world, &reel->glimpse, reel->boid_every) &&
        workshop_take(&reel->workshop, &made.backdrop) &&
        routes_watch(&reel->routes, world, &made.sample, (uint32_t)(tick - reel->first));
    reel->boid_bytes += sample_size(&made.sample, false);
    if (is_made)
        reel->frames[reel->count++] = made;
    else
        release_frame(reel, &made);
    return is_made;
}

/* A frame is out of place if a trace has rolled back past it, or if it was kept only in case it was
 * the last. */
static void drop_misplaced(reel *reel, uint64_t tick)
{
    while (reel->count) {
        frame *latest = &reel->frames[reel->count - 1];
        if (latest->tick >= tick)
            routes_forget_from(&reel->routes, (uint32_t)(tick - reel->first));
        else if ((latest->tick - reel->first) % reel->every == 0)
            return;
        release_frame(reel, latest);
        reel->count--;
    }
}

bool reel_watch(reel *reel, bool is_last)
{
    uint64_t tick = covey_world_tick(reel->world);
    if (!reel->flows.tap && !flows_start(&reel->flows, covey_world_runtime(reel->world)))
        return false;
    drop_misplaced(reel, tick);
    if (!is_last && (tick - reel->first) % reel->every)
        return true;
    if (reel->flows.has_failed || !add_frame(reel, tick))
        return false;
    while (reel->count > MOST_FRAMES + 1 || reel_size(reel, false) > reel->budget)
        if (!reel_thin(reel))
            break;
    return true;
}
