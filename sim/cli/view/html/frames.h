/* Stores the frames of a run for a page, and keeps them within a budget however long the run turns
 * out to be.
 *
 * When the frames outgrow the budget, every second one is dropped. If that would leave too few to
 * play, every second boid is dropped instead. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_FRAMES_H
#define COVEY_SIM_CLI_VIEW_HTML_FRAMES_H

#include "sim/cli/view/html/backdrop.h"
#include "sim/cli/view/html/routes.h"
#include "sim/cli/view/html/traffic.h"

#define METRIC_BYTES 12 /* roughly the size of one value in JSON */

typedef struct frame {
    uint64_t tick;
    size_t alive; /* how many boids there were, including those not sampled */
    sample sample;
    focus focus;
    backdrop backdrop;
    double *sent; /* the messages so far in each of the first `flow_count` flows */
    size_t flow_count;
    double *metrics; /* the world's usual metrics */
} frame;

typedef struct frame_store {
    covey_world *world;
    uint64_t budget;       /* the greatest size of the page, in bytes */
    uint64_t first, every; /* the ticks first + n * every have frames, as does the last tick */
    uint32_t boid_every;   /* one boid in this many is kept */
    frame *frames;
    size_t count, capacity;
    uint64_t boid_bytes; /* the size of all the frames' boids, if they are rounded */
    boid_frame scratch;
    backdrop_cache cache;
    flows flows;
    routes routes;
} frame_store;

/* Returns false if memory runs out. Clear the store even then. */
bool frame_store_init(frame_store *store, covey_world *world, uint64_t first, uint64_t every,
                      uint64_t budget);
void frame_store_clear(frame_store *store);

/* Adds a frame if one is due. Call it after every tick. Returns false if memory runs out. */
bool frame_store_on_tick(frame_store *store, bool is_last);

/* Estimates how many bytes the frames would take on a page, with exact or rounded boids. */
uint64_t frame_store_size(const frame_store *store, bool is_exact);

/* Halves the frames or the boids. Returns false if there is nothing left to halve. */
bool frame_store_thin(frame_store *store);

#endif
