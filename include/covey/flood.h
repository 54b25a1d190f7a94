/* The flood: a service that keeps fields of exact distances to goals, and answers for any cell.
 *
 * A field, new or repaired, takes effect in phase 0, ceil(map cells / cells_per_tick) ticks after
 * it was asked for or the map changed, and the one before it answers until then. A new request for
 * a field cancels its flood under way; edits queue one successor. */
#ifndef COVEY_FLOOD_H
#define COVEY_FLOOD_H

#include <covey/map.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fields are numbered by whoever asks for them. A group of boids uses its own number. */
#define COVEY_MAX_FIELDS 512

/* With no goals, it cancels any flood under way and drops the field. */
typedef struct covey_flood_request {
    uint32_t field;
    uint32_t neighbours; /* 4 or 8 */
    uint32_t clearance;  /* use only cells with no wall within this many on any side */
    covey_blob goals;    /* words, as covey_cell_word gives them; any that cannot be used is idle */
} covey_flood_request;

/* Asks a cell which way to go. */
typedef struct covey_where {
    uint32_t field;
    uint32_t cell; /* as covey_cell_word gives it */
} covey_where;

/* The reply. Only `reached` and `version` mean anything for a cell that was not reached. */
typedef struct covey_way {
    double distance;
    uint64_t version; /* of the map that the field was flooded on */
    uint32_t next;    /* the first of its best parents; a goal's is itself */
    uint8_t parents;  /* all of them: bit i is direction i of E, S, W, N, SE, SW, NW, NE */
    uint8_t reached;  /* 0 too while there is no such field */
} covey_way;

COVEY_API extern const covey_layout covey_flood_request_type;
COVEY_API extern const covey_layout covey_where_type;
COVEY_API extern const covey_layout covey_way_type;

#ifdef __cplusplus
}
#endif
#endif
