/* Collects any number of edits to a map, and makes one new version from them. */
#ifndef COVEY_ACTORS_MAP_EDIT_H
#define COVEY_ACTORS_MAP_EDIT_H

#include "actors/map/map.h"

/* To start, set `base` and `allocator` and leave the rest zero. `base` must outlive the edits. */
typedef struct covey_map_edits {
    const covey_map *base;
    const covey_allocator *allocator;
    struct covey_chunk_cells **touched; /* for each chunk, its cells as edited, or NULL */
    bool out_of_memory;
} covey_map_edits;

/* Returns what is wrong with an edit, or NULL if it is valid. `cells` are the `count` words of its
 * blob. */
const char *covey_edit_fault(const covey_edit *edit, const uint32_t *cells, size_t count);

/* Applies an edit, which must be valid. */
void covey_map_edits_add(covey_map_edits *edits, const covey_edit *edit, const uint32_t *cells);
/* Checks an edit from a message. Applies it and returns NULL, or returns what is wrong with it. */
const char *covey_map_edits_add_checked(covey_map_edits *edits, const covey_edit *edit,
                                        const covey_blobs *blobs);
/* Copies the cells of another map of the same size, from the chunks that it does not share with the
 * base. */
void covey_map_edits_copy(covey_map_edits *edits, const covey_map *other);

/* Frees the edits, and sets `*map` to the next version, or to NULL if no cell has changed. Returns
 * false if memory ran out, now or earlier. */
bool covey_map_edits_finish(covey_map_edits *edits, covey_map **map);

#endif
