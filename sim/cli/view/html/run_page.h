#ifndef COVEY_SIM_CLI_VIEW_HTML_RUN_PAGE_H
#define COVEY_SIM_CLI_VIEW_HTML_RUN_PAGE_H

#include "sim/cli/view/html/page.h"
#include "sim/cli/view/raster/map_image.h"

/* What lies behind the boids of a frame and seldom changes: the map, the fields and the groups'
 * rules. Frames share each part for as long as it stays the same. */

typedef struct backdrop_part backdrop_part;

typedef struct backdrop {
    backdrop_part *rules, *map;
    backdrop_part **fields; /* by group, or NULL */
} backdrop;

/* Makes backdrops, and keeps count of their bytes. */
typedef struct backdrop_cache {
    covey_world *world;
    covey_world_info info;
    map_image map_image;
    backdrop latest;
    uint64_t fields_digest;
    uint64_t bytes; /* of all the parts that are still held */
} backdrop_cache;

/* These two are false if there is no memory, and leave something to release even then. */
bool backdrop_cache_init(backdrop_cache *backdrop_cache, covey_world *world);
bool backdrop_capture(backdrop_cache *backdrop_cache, backdrop *backdrop);
void backdrop_release(backdrop_cache *backdrop_cache, backdrop *backdrop);
void backdrop_cache_clear(backdrop_cache *backdrop_cache);

/* Adds its keys to the frame that is being written. A part that the backdrop `before` did not have
 * is added to the page's layers, or to the array of `rules`, which has `rule_count` items. */
void backdrop_write(const backdrop_cache *backdrop_cache, const backdrop *backdrop,
                    const struct backdrop *before, page *page, covey_json *rules,
                    size_t *rule_count);

#endif
