/* Adds frames as a world runs, and thins them whenever they outgrow the page's budget. */
#include "sim/cli/view/html/frames.h"

#include <stdlib.h>

#define MIN_FRAMES_TO_HALVE 48
#define MAX_FRAMES 10000
#define FRAME_BYTES 280 /* roughly the size of a frame's JSON */
/* The log of routes may use the budget divided by this. */
#define ROUTE_PARTS_OF_THE_BUDGET 8

bool frame_store_init(frame_store *store, covey_world *world, uint64_t first, uint64_t every,
                      uint64_t budget)
{
    *store = (frame_store){.world = world,
                           .budget = budget,
                           .first = first,
                           .every = every,
                           .boid_every = 1,
                           .routes.max_size = budget / ROUTE_PARTS_OF_THE_BUDGET};
    return backdrop_cache_init(&store->cache, world);
}

static void clear_frame(frame_store *store, frame *frame)
{
    store->boid_bytes -= sample_size(&frame->sample, false);
    sample_clear(&frame->sample);
    backdrop_release(&store->cache, &frame->backdrop);
    free(frame->sent);
    free(frame->metrics);
}

void frame_store_clear(frame_store *store)
{
    for (size_t i = 0; i < store->count; i++)
        clear_frame(store, &store->frames[i]);
    covey_release(NULL, store->frames);
    boid_frame_clear(&store->scratch);
    backdrop_cache_clear(&store->cache);
    flows_clear(&store->flows, covey_world_runtime(store->world));
    routes_clear(&store->routes);
}

/* ---- Thinning ---- */

uint64_t frame_store_size(const frame_store *store, bool is_exact)
{
    uint64_t bytes = is_exact ? 0 : store->boid_bytes;
    for (size_t i = 0; is_exact && i < store->count; i++)
        bytes += sample_size(&store->frames[i].sample, true);
    bytes += store->cache.bytes + store->routes.log.size / 2;
    size_t metric_bytes = (1 + covey_world_usual_metrics(store->world)) * METRIC_BYTES;
    return bytes / 3 * 4 + store->count * (FRAME_BYTES + metric_bytes);
}

/* The latest frame is always kept, since it may be the run's last. */
static void halve_frames(frame_store *store)
{
    size_t kept = 0;
    store->every *= 2;
    for (size_t i = 0; i < store->count; i++) {
        if (i + 1 == store->count || (store->frames[i].tick - store->first) % store->every == 0)
            store->frames[kept++] = store->frames[i];
        else
            clear_frame(store, &store->frames[i]);
    }
    store->count = kept;
}

static void halve_boids(frame_store *store)
{
    store->boid_every *= 2;
    store->boid_bytes = 0;
    for (size_t i = 0; i < store->count; i++) {
        sample_thin(&store->frames[i].sample, store->boid_every);
        store->boid_bytes += sample_size(&store->frames[i].sample, false);
    }
}

/* Returns whether halving the boids would save much. */
static bool are_boids_the_bulk(const frame_store *store)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < store->count; i++) {
        sample common = store->frames[i].sample;
        for (size_t boid = 0; boid < store->frames[i].sample.count; boid++)
            common.count -= common.boids[boid].is_rare;
        bytes += sample_size(&common, false);
    }
    return 4 * bytes > frame_store_size(store, false) && store->boid_every <= UINT32_MAX / 2;
}

bool frame_store_thin(frame_store *store)
{
    if (store->count < MIN_FRAMES_TO_HALVE && are_boids_the_bulk(store))
        halve_boids(store);
    else if (store->count > 2)
        halve_frames(store);
    else
        return false;
    return true;
}

/* ---- Adding frames ---- */

static bool add_frame(frame_store *store, uint64_t tick)
{
    covey_world *world = store->world;
    if (!boid_frame_read(&store->scratch, world) ||
        !covey_reserve(NULL, &store->frames, &store->capacity, store->count + 1, sizeof(frame)))
        return false;
    size_t metric_count = covey_world_usual_metrics(world);
    frame made = {.tick = tick,
                  .metrics = calloc(metric_count, sizeof(double)),
                  .alive = store->scratch.count,
                  .focus = boid_frame_focus(&store->scratch, store->cache.info.size),
                  .sent = calloc(store->flows.count + 1, sizeof(double)),
                  .flow_count = store->flows.count};
    for (size_t i = 0; made.sent && i < made.flow_count; i++)
        made.sent[i] = (double)store->flows.items[i].count;
    bool is_made =
        made.sent && made.metrics &&
        covey_world_measure_many(world, NULL, metric_count, made.metrics, NULL) == COVEY_OK &&
        sample_init(&made.sample, world, &store->scratch, store->boid_every) &&
        backdrop_capture(&store->cache, &made.backdrop) &&
        routes_on_frame(&store->routes, world, &made.sample, (uint32_t)(tick - store->first));
    store->boid_bytes += sample_size(&made.sample, false);
    if (is_made)
        store->frames[store->count++] = made;
    else
        clear_frame(store, &made);
    return is_made;
}

/* Drops frames from the end if a trace has rolled back past them, or if they were kept only in case
 * they were the last. */
static void drop_stale_frames(frame_store *store, uint64_t tick)
{
    while (store->count) {
        frame *latest = &store->frames[store->count - 1];
        if (latest->tick >= tick)
            routes_forget_from(&store->routes, (uint32_t)(tick - store->first));
        else if ((latest->tick - store->first) % store->every == 0)
            return;
        clear_frame(store, latest);
        store->count--;
    }
}

bool frame_store_on_tick(frame_store *store, bool is_last)
{
    uint64_t tick = covey_world_tick(store->world);
    if (!store->flows.tap && !flows_init(&store->flows, covey_world_runtime(store->world)))
        return false;
    drop_stale_frames(store, tick);
    if (!is_last && (tick - store->first) % store->every)
        return true;
    if (store->flows.has_failed || !add_frame(store, tick))
        return false;
    while (store->count > MAX_FRAMES + 1 || frame_store_size(store, false) > store->budget)
        if (!frame_store_thin(store))
            break;
    return true;
}
