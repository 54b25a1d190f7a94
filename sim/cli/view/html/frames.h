/* The frames of a run, kept within a budget as they come, however long the run turns out to be.
 *
 * When they outgrow it, every other frame goes. If that would leave too few to play, every other
 * boid goes instead. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_FRAMES_H
#define COVEY_SIM_CLI_VIEW_HTML_FRAMES_H

#include "sim/cli/view/html/overlays.h"
#include "sim/cli/view/html/run_page.h"

#define METRIC_BYTES 12 /* of JSON for one value, roughly */

typedef struct frame {
    uint64_t tick;
    size_t alive;
    sample sample;
    focus focus;
    backdrop backdrop;
    double *sent; /* for each flow that there was by then */
    size_t flow_count;
    double *metrics; /* the usual ones */
} frame;

typedef struct frame_store {
    covey_world *world;
    uint64_t budget; /* in bytes of the page */
    uint64_t first, every;
    uint32_t boid_every;
    frame *frames;
    size_t count, capacity;
    uint64_t boid_bytes; /* of the frames, if they are not exact */
    boid_frame boid_frame;
    backdrop_cache backdrop_cache;
    flows flows;
    routes routes;
} frame_store;

/* These two are false if there is no memory. Close it even then. */
bool frame_store_init(frame_store *frame_store, covey_world *world, uint64_t first, uint64_t every,
                      uint64_t budget);
bool frame_store_on_tick(frame_store *frame_store, bool is_last);
void frame_store_clear(frame_store *frame_store);

/* Roughly what it would take on a page. */
uint64_t frame_store_size(const frame_store *frame_store, bool is_exact);
/* Halves the frames or the boids. False if there is nothing left to halve. */
bool frame_store_thin(frame_store *frame_store);

#endif
