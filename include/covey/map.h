/* The map, and the actor that keeps it.
 *
 * A *map* is a grid of *cells*, each of which is a wall or has a cost to cross. The origin is at
 * the top left, and x is the column. A cell has a *clearance* of n if there is no wall within n
 * cells of it on any side.
 *
 * A map is a blob, so it never changes. The *keeper*, whose name is "map/0", takes edits and
 * publishes each new version of the map as its bulletin, where anyone may read it. A search that
 * holds an older version goes on undisturbed.
 *
 * The keeper publishes at most once a tick, in phase 0, in the round after the first edit arrives.
 * The host's edits all arrive in the first round, so they make one version. Edits that come too
 * late wait for the next tick's version, and edits that leave every cell as it was make no new
 * version. */
#ifndef COVEY_MAP_H
#define COVEY_MAP_H

#include <covey/blob.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COVEY_MAX_MAP_SIDE 16384
#define COVEY_MAX_CLEARANCE 63

/* A cell is one byte: its cost, from 1 to COVEY_MAX_COST, plus COVEY_WALL if it is a wall. So a
 * wall keeps the cost that it will have when it is opened. */
#define COVEY_MAX_COST 127
#define COVEY_WALL 128

/* A *cell word* is a cell's column and row packed into one number. Messages and blobs name cells in
 * this way. */
static inline uint32_t covey_cell_word(uint32_t x, uint32_t y)
{
    return y << 16 | x;
}

static inline uint32_t covey_cell_x(uint32_t word)
{
    return word & 0xffff;
}

static inline uint32_t covey_cell_y(uint32_t word)
{
    return word >> 16;
}

/* A rectangle of cells, given by its top left corner and its size. */
typedef struct covey_rectangle {
    uint32_t x, y, width, height;
} covey_rectangle;

typedef enum covey_edit_action {
    COVEY_EDIT_BLOCK = 0,
    COVEY_EDIT_OPEN = 1,
    COVEY_EDIT_COST = 2, /* walls stay walls */
    COVEY_EDIT_PASTE = 3
} covey_edit_action;

/* A message that changes a rectangle of cells, or as much of it as lies on the map. */
typedef struct covey_edit {
    uint32_t x, y, width, height;
    uint32_t action;  /* covey_edit_action */
    uint32_t cost;    /* for COVEY_EDIT_COST */
    covey_blob cells; /* for COVEY_EDIT_PASTE: a word for each cell, row by row */
} covey_edit;

COVEY_API extern const covey_layout covey_edit_type; /* covey_edit, to the keeper */
/* The keeper sends this signal to the group COVEY_MAP_WATCHERS and to the flood, in the round after
 * it has published a new version. */
COVEY_API extern const covey_layout covey_map_changed_type;

#define COVEY_MAP_WATCHERS "map watchers"

#ifdef __cplusplus
}
#endif
#endif
