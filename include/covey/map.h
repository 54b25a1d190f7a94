/* The map, and the actor that keeps it.
 *
 * A map is a blob that never changes. Its keeper, "map/0", takes edits and publishes each new
 * version as its bulletin, where anyone may read it; searches that hold an older version go on
 * undisturbed. The keeper publishes at most once a tick, in phase 0, in the round after the first
 * edit. So the host's edits, which all arrive in the first round, are one version. Edits that come
 * too late wait for the next tick's, and edits that leave every cell as it was make none.
 *
 * The origin is the top left, and x is the column. */
#ifndef COVEY_MAP_H
#define COVEY_MAP_H

#include <covey/blob.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COVEY_MAX_MAP_SIDE 16384
#define COVEY_MAX_CLEARANCE 63

/* A cell is a byte: its cost, from 1 to COVEY_MAX_COST, plus COVEY_WALL if it is one. A wall keeps
 * the cost that it will have when it is opened. */
#define COVEY_MAX_COST 127
#define COVEY_WALL 128

/* A cell's place as one word, which is how blobs list cells. */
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

/* Of cells: a corner and a size. */
typedef struct covey_rectangle {
    uint32_t x, y, width, height;
} covey_rectangle;

typedef enum covey_edit_action {
    COVEY_EDIT_BLOCK = 0,
    COVEY_EDIT_OPEN = 1,
    COVEY_EDIT_COST = 2, /* walls stay walls */
    COVEY_EDIT_PASTE = 3
} covey_edit_action;

/* Changes a rectangle of cells, or as much of it as lies on the map. */
typedef struct covey_edit {
    uint32_t x, y, width, height;
    uint32_t action;  /* covey_edit_action */
    uint32_t cost;    /* for COVEY_EDIT_COST */
    covey_blob cells; /* for COVEY_EDIT_PASTE: a word for each cell, row by row */
} covey_edit;

COVEY_API extern const covey_layout covey_edit_type; /* covey_edit, to the keeper */
/* A signal from the keeper to the group COVEY_MAP_WATCHERS and to the flood, in the round after
 * the one in which it published. */
COVEY_API extern const covey_layout covey_map_changed_type;

#define COVEY_MAP_WATCHERS "map watchers"

#ifdef __cplusplus
}
#endif
#endif
