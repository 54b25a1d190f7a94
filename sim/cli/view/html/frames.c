#include "sim/cli/view/html/frames.h"

#include <stdlib.h>

#define FEWEST_FRAMES_TO_HALVE 48
#define MOST_FRAMES 10000
#define FRAME_BYTES 280 /* of JSON, roughly */
#define ROUTE_PARTS_OF_THE_BUDGET 8

bool frame_store_init(frame_store *frame_store, covey_world *world, uint64_t first, uint64_t every,
                      uint64_t budget)
{
    *frame_store = (struct frame_store){.world = world,
                                        .budget = budget,
                                        .first = first,
                                        .every = every,
                                        .boid_every = 1,
                                        .routes.most = budget / ROUTE_PARTS_OF_THE_BUDGET};
    return backdrop_cache_init(&frame_store->backdrop_cache, world);
}

static void release_frame(frame_store *frame_store, frame *frame)
{
    frame_store->boid_bytes -= sample_size(&frame->sample, false);
    sample_clear(&frame->sample);
    backdrop_release(&frame_store->backdrop_cache, &frame->backdrop);
    free(frame->sent);
    free(frame->metrics);
}

void frame_store_clear(frame_store *frame_store)
{
    for (size_t i = 0; i < frame_store->count; i++)
        release_frame(frame_store, &frame_store->frames[i]);
    covey_release(NULL, frame_store->frames);
    boid_frame_clear(&frame_store->boid_frame);
    backdrop_cache_clear(&frame_store->backdrop_cache);
    flows_clear(&frame_store->flows, covey_world_runtime(frame_store->world));
    routes_clear(&frame_store->routes);
}

/* ---- Thinning ---- */

uint64_t frame_store_size(const frame_store *frame_store, bool is_exact)
{
    uint64_t bytes = is_exact ? 0 : frame_store->boid_bytes;
    for (size_t i = 0; is_exact && i < frame_store->count; i++)
        bytes += sample_size(&frame_store->frames[i].sample, true);
    bytes += frame_store->backdrop_cache.bytes + frame_store->routes.notes.size / 2;
    size_t metric_bytes = (1 + covey_world_usual_metrics(frame_store->world)) * METRIC_BYTES;
    return bytes / 3 * 4 + frame_store->count * (FRAME_BYTES + metric_bytes);
}

/* The latest stays, since it may be the run's last. */
static void halve_frames(frame_store *frame_store)
{
    size_t kept = 0;
    frame_store->every *= 2;
    for (size_t i = 0; i < frame_store->count; i++) {
        if (i + 1 == frame_store->count ||
            (frame_store->frames[i].tick - frame_store->first) % frame_store->every == 0)
            frame_store->frames[kept++] = frame_store->frames[i];
        else
            release_frame(frame_store, &frame_store->frames[i]);
    }
    frame_store->count = kept;
}

static void halve_boids(frame_store *frame_store)
{
    frame_store->boid_every *= 2;
    frame_store->boid_bytes = 0;
    for (size_t i = 0; i < frame_store->count; i++) {
        sample_thin(&frame_store->frames[i].sample, frame_store->boid_every);
        frame_store->boid_bytes += sample_size(&frame_store->frames[i].sample, false);
    }
}

/* Whether halving them would save much. */
static bool are_boids_the_bulk(const frame_store *frame_store)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < frame_store->count; i++) {
        sample common = frame_store->frames[i].sample;
        for (size_t boid = 0; boid < frame_store->frames[i].sample.count; boid++)
            common.count -= common.boids[boid].is_rare;
        bytes += sample_size(&common, false);
    }
    return 4 * bytes > frame_store_size(frame_store, false) &&
           frame_store->boid_every <= UINT32_MAX / 2;
}

bool frame_store_thin(frame_store *frame_store)
{
    if (frame_store->count < FEWEST_FRAMES_TO_HALVE && are_boids_the_bulk(frame_store))
        halve_boids(frame_store);
    else if (frame_store->count > 2)
        halve_frames(frame_store);
    else
        return false;
    return true;
}

/* ---- Watching ---- */

static bool add_frame(frame_store *frame_store, uint64_t tick)
{
    covey_world *world = frame_store->world;
    if (!boid_frame_read(&frame_store->boid_frame, world) ||
        !covey_reserve(NULL, &frame_store->frames, &frame_store->capacity, frame_store->count + 1,
                       sizeof(frame)))
        return false;
    size_t metric_count = covey_world_usual_metrics(world);
    frame made = {
        .tick = tick,
        .metrics = calloc(metric_count, sizeof(double)),
        .alive = frame_store->boid_frame.count,
        .focus = boid_frame_focus(&frame_store->boid_frame, frame_store->backdrop_cache.info.size),
        .sent = calloc(frame_store->flows.count + 1, sizeof(double)),
        .flow_count = frame_store->flows.count};
    for (size_t i = 0; made.sent && i < made.flow_count; i++)
        made.sent[i] = (double)frame_store->flows.items[i].count;
    bool is_made =
        made.sent && made.metrics &&
        covey_world_measure_many(world, NULL, metric_count, made.metrics, NULL) == COVEY_OK &&
        sample_init(&made.sample, world, &frame_store->boid_frame, frame_store->boid_every) &&
        backdrop_capture(&frame_store->backdrop_cache, &made.backdrop) &&
        routes_on_frame(&frame_store->routes, world, &made.sample,
                        (uint32_t)(tick - frame_store->first));
    frame_store->boid_bytes += sample_size(&made.sample, false);
    if (is_made)
        frame_store->frames[frame_store->count++] = made;
    else
        release_frame(frame_store, &made);
    return is_made;
}

/* A frame is out of place if a trace has rolled back past it, or if it was kept only in case it was
 * the last. */
static void drop_misplaced(frame_store *frame_store, uint64_t tick)
{
    while (frame_store->count) {
        frame *latest = &frame_store->frames[frame_store->count - 1];
        if (latest->tick >= tick)
            routes_forget_from(&frame_store->routes, (uint32_t)(tick - frame_store->first));
        else if ((latest->tick - frame_store->first) % frame_store->every == 0)
            return;
        release_frame(frame_store, latest);
        frame_store->count--;
    }
}

bool frame_store_on_tick(frame_store *frame_store, bool is_last)
{
    uint64_t tick = covey_world_tick(frame_store->world);
    if (!frame_store->flows.tap &&
        !flows_init(&frame_store->flows, covey_world_runtime(frame_store->world)))
        return false;
    drop_misplaced(frame_store, tick);
    if (!is_last && (tick - frame_store->first) % frame_store->every)
        return true;
    if (frame_store->flows.has_failed || !add_frame(frame_store, tick))
        return false;
    while (frame_store->count > MOST_FRAMES + 1 ||
           frame_store_size(frame_store, false) > frame_store->budget)
        if (!frame_store_thin(frame_store))
            break;
    return true;
}
