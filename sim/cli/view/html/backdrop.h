/* A frame's backdrop is what lies behind its boids and seldom changes: the map, the fields and the
 * groups' rules. Frames share each part, by a reference count, for as long as it stays the same. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_BACKDROP_H
#define COVEY_SIM_CLI_VIEW_HTML_BACKDROP_H

#include "sim/cli/view/html/page.h"
#include "sim/cli/view/raster/map_image.h"

typedef struct backdrop_part backdrop_part;

typedef struct backdrop {
    backdrop_part *rules, *map;
    backdrop_part **fields; /* one for each group, or NULL if there is no map */
} backdrop;

/* Holds the latest parts, for the next backdrop to share. */
typedef struct backdrop_cache {
    covey_world *world;
    covey_world_info info;
    map_image image;
    backdrop latest;
    uint64_t fields_digest;
    uint64_t bytes; /* the size of all the parts that are still in use */
} backdrop_cache;

/* Returns false if memory runs out. Clear the cache even then. */
bool backdrop_cache_init(backdrop_cache *cache, covey_world *world);
void backdrop_cache_clear(backdrop_cache *cache);

/* Captures the world's current backdrop. Returns false if memory runs out. Release it even then. */
bool backdrop_capture(backdrop_cache *cache, backdrop *backdrop);
void backdrop_release(backdrop_cache *cache, backdrop *backdrop);

/* Adds a backdrop's keys to the frame that is being written. `before` is the previous frame's, or
 * NULL. A part that is new since then is added to the page's layers, or to the open array `rules`,
 * which has `rule_count` items. */
void backdrop_write(const backdrop_cache *cache, const backdrop *backdrop,
                    const struct backdrop *before, html_page *page, covey_json *rules,
                    size_t *rule_count);

#endif
