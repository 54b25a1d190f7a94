/* Any number of edits on their way to being one version. */
#ifndef COVEY_ACTORS_MAP_EDIT_H
#define COVEY_ACTORS_MAP_EDIT_H

#include "actors/map/map.h"

/* Starts as zeros but for `base`, which must outlast it, and `allocator`. */
typedef struct covey_map_edits {
    const covey_map *base;
    const covey_allocator *allocator;
    struct covey_chunk_cells **touched; /* for each chunk, its cells as edited, or NULL */
    bool exhausted;
} covey_map_edits;

/* What is wrong with an edit, or NULL. `cells` are the `count` words of its blob. */
const char *covey_edit_fault(const covey_edit *edit, const uint32_t *cells, size_t count);

/* Makes an edit that has no fault. */
void covey_map_edits_add(covey_map_edits *draft, const covey_edit *edit, const uint32_t *cells);
/* Makes an edit as it comes in a message, or else says what is wrong with it. */
const char *covey_map_edits_add_checked(covey_map_edits *draft, const covey_edit *edit,
                                        const covey_blobs *blobs);
/* Takes the cells of another map of the same size, in the chunks that the base does not share. */
void covey_map_edits_copy(covey_map_edits *draft, const covey_map *other);

/* Ends the draft. `*map` becomes the next version, or NULL if every cell is as it was. False if
 * memory ran out, now or earlier. */
bool covey_map_edits_finish(covey_map_edits *draft, covey_map **map);

#endif
