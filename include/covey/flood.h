/* The *flood* is a service that keeps *fields*. A field holds the exact distance from every cell of
 * the map to the nearest of some goals, so it can say which way to go from any cell.
 *
 * Flooding the map takes time. A new or repaired field takes effect in phase 0, ceil(map cells /
 * cells_per_tick) ticks after it was requested or the map changed. Until then the previous field
 * answers. A flood that is under way always finishes. Any requests and edits that come meanwhile
 * cause one more flood, with the latest goals and the latest map. */
#ifndef COVEY_FLOOD_H
#define COVEY_FLOOD_H

#include <covey/map.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whoever requests a field chooses its number. A group of boids uses the number of the group. */
#define COVEY_MAX_FLOOD_FIELDS 512

/* Requests a field. A request with no goals cancels any flood under way, and drops the field. */
typedef struct covey_flood_request {
    uint32_t field;
    uint32_t neighbours; /* 4 or 8 */
    uint32_t clearance;  /* use only cells with this clearance, as <covey/map.h> defines it */
    covey_blob goals;    /* an array of cell words; a goal that cannot be used is ignored */
} covey_flood_request;

/* Asks which way to go from a cell. */
typedef struct covey_where {
    uint32_t field;
    uint32_t cell; /* a cell word */
} covey_where;

/* The reply to a covey_where. If the flood did not reach the cell, only `reached` and `version`
 * mean anything. A cell's *parents* are the neighbouring cells that lie on a shortest way to a
 * goal. */
typedef struct covey_way {
    double distance;
    uint64_t version; /* the map version that the field was computed on */
    uint32_t next;    /* the first of its parents; for a goal, the cell itself */
    uint8_t parents;  /* bit i is set for a parent in direction i of E, S, W, N, SE, SW, NW, NE */
    uint8_t reached;  /* 1 if the flood reached the cell; 0 also if there is no such field */
} covey_way;

/* When a field takes effect, the flood sends this to its watcher. A world's flood has none. */
typedef struct covey_flooded {
    uint64_t version; /* the map version that the field was computed on */
    uint32_t field;
} covey_flooded;

COVEY_API extern const covey_layout covey_flood_request_type;
COVEY_API extern const covey_layout covey_where_type;
COVEY_API extern const covey_layout covey_way_type;
COVEY_API extern const covey_layout covey_flooded_type;

/* ---- For the host, between ticks. `flood` is the service's id. ---- */

typedef struct covey_flood_progress {
    bool in_effect;   /* the field is ready to answer queries */
    uint64_t version; /* the map version that the field was computed on */
    /* How many cells were expanded, or reopened by a repair, to make the field. This does not
     * depend on the number of threads, but restoring a snapshot can change it. */
    uint64_t visits;
    uint64_t due; /* the tick at which the flood under way takes effect; 0 if there is none */
    uint64_t reserved[2]; /* zeros; later versions take new fields from here */
} covey_flood_progress;

typedef struct covey_flood_totals {
    uint64_t reached;     /* cells, goals included */
    double max, sum;      /* the largest of their distances, and the total */
    uint64_t reserved[2]; /* zeros; later versions take new fields from here */
} covey_flood_totals;

/* The flood works on the map in square *chunks*. This describes one worker's turn on one chunk.
 * Later versions add fields at the end. */
typedef struct covey_flood_turn {
    uint32_t x, y, side; /* the chunk, in cells; it may reach beyond the map */
    uint32_t worker;     /* whichever worker was free, so it differs from run to run */
    double limit;        /* the turn expanded the cells whose distances were below this */
    uint64_t visits;
} covey_flood_turn;

/* An observer is called on the workers' threads, on several at once, but in order for each
 * chunk. */
typedef void covey_flood_observer(void *user, const covey_flood_turn *turn);

COVEY_API covey_flood_progress covey_flood_progress_of(covey_runtime *runtime, covey_id flood,
                                                       uint32_t field);
/* Returns totals over the field that is in effect, by reading every cell. Returns zeros if there is
 * no such field. */
COVEY_API covey_flood_totals covey_flood_totals_of(covey_runtime *runtime, covey_id flood,
                                                   uint32_t field);
/* Returns the reply that an actor would get to the same question. */
COVEY_API covey_way covey_flood_way(covey_runtime *runtime, covey_id flood, covey_where where);

#ifdef __cplusplus
}
#endif
#endif
