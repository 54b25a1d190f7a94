/* A version of a map as it is stored, for the files that make one. */
#ifndef COVEY_ACTORS_MAP_VERSION_H
#define COVEY_ACTORS_MAP_VERSION_H

#include "actors/map/chunk.h"

typedef struct covey_map_version {
    covey_map map;
    atomic_size_t references;
    size_t fresh_chunks;   /* how many it does not share with the version before */
    uint32_t *first_piece; /* for each chunk, where its pieces begin in `regions`; then the end */
    uint32_t *regions;     /* for each piece */
    const covey_map_chunk *chunks[];
} covey_map_version;

/* One whose chunks are all NULL. It can be released at any stage. NULL if there is no memory. */
covey_map_version *covey_map_version_new(const covey_allocator *allocator, uint32_t width,
                                         uint32_t height);
/* Works out all that follows from the chunks. If there is no memory it releases the version, and
 * returns NULL. */
covey_map *covey_map_version_finish(covey_map_version *version, const covey_allocator *allocator);

/* As covey_map_new, but not yet finished. It shares the chunks that are the same in `like`, which
 * may be NULL. */
covey_map_version *covey_map_version_of_cells(const covey_allocator *allocator, uint32_t width,
                                              uint32_t height, const uint8_t *cells,
                                              const covey_map *like);

/* Joins the pieces of neighbouring chunks into regions. False if there is no memory. */
bool covey_map_version_find_regions(covey_map_version *version, const covey_allocator *allocator);

#endif
