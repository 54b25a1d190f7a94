/* Some of a world's boids at one tick, packed for a page, with what the flock's cache has of them.
 */
#ifndef COVEY_SIM_CLI_VIEW_HTML_SAMPLE_H
#define COVEY_SIM_CLI_VIEW_HTML_SAMPLE_H

#include "sim/cli/view/html/page.h"
#include "sim/cli/view/raster/frame.h"

/* A group that is no larger is shown whole, so that a few hawks are not thinned away. */
#define SMALL_GROUP 200

typedef struct sampled_boid {
    uint32_t number;
    uint8_t group;
    bool is_rare;                    /* of a small group */
    int32_t age;                     /* of its cached entry; -1 for none */
    uint32_t position[3], cached[3]; /* in steps from the origin */
    float velocity[3];
} sampled_boid;

typedef struct sample {
    sampled_boid *boids;
    size_t count;
    uint32_t dimensions;
    double origin[3], step;
    bool is_stale; /* the cache differs from the boids */
} sample;

/* Takes those whose numbers are multiples of `every`. False if there is no memory. */
bool sample_init(sample *sample, covey_world *world, const boid_frame *boid_frame, uint32_t every);
void sample_thin(sample *sample, uint32_t every);
void sample_clear(sample *sample);

/* What its layers take before base64, but for its roster. */
uint64_t sample_size(const sample *sample, bool is_exact);

/* Adds its layers, and its keys to the frame that is being written. `roster` is the layer of the
 * sample `before`, which may be NULL, and becomes this one's. */
void sample_write(const sample *sample, const struct sample *before, size_t *roster, bool is_exact,
                  page *page);

#endif
