/* How a version of a map is stored. Only the files that make versions include this. */
#ifndef COVEY_ACTORS_MAP_VERSION_H
#define COVEY_ACTORS_MAP_VERSION_H

#include "actors/map/chunk.h"

typedef struct covey_map_version {
    covey_map map;
    atomic_size_t references;
    size_t fresh_chunks; /* chunks that are not shared with the previous version */
    /* For each chunk, where its components begin in `regions`. One more entry marks the end. */
    uint32_t *first_component;
    uint32_t *regions; /* the region of each component */
    const covey_map_chunk *chunks[];
} covey_map_version;

/* Returns a version whose chunks are all NULL, or NULL if memory runs out. It can be released at
 * any stage of being filled in. */
covey_map_version *covey_map_version_new(const covey_allocator *allocator, uint32_t width,
                                         uint32_t height);
/* Derives the regions, costs and digest from the chunks. If memory runs out, it releases the
 * version and returns NULL. */
covey_map *covey_map_version_finish(covey_map_version *version, const covey_allocator *allocator);

#endif
