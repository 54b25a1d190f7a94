/* The flood: a service that keeps fields of exact distances to goals, and answers for any cell.
 *
 * A field, new or repaired, takes effect in phase 0, ceil(map cells / cells_per_tick) ticks after
 * it was asked for or the map changed, and the one before it answers until then. A flood under way
 * always finishes. The requests and edits that come meanwhile make one successor, with the latest
 * goals and the latest map. */
#ifndef COVEY_FLOOD_H
#define COVEY_FLOOD_H

#include <covey/map.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fields are numbered by whoever asks for them. A group of boids uses its own number. */
#define COVEY_MAX_FLOOD_FIELDS 512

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

/* To the flood's watchers, when a field takes effect. */
typedef struct covey_flooded {
    uint64_t version; /* of the map that it was flooded on */
    uint32_t field;
} covey_flooded;

COVEY_API extern const covey_layout covey_flood_request_type;
COVEY_API extern const covey_layout covey_where_type;
COVEY_API extern const covey_layout covey_way_type;
COVEY_API extern const covey_layout covey_flooded_type;

/* ---- For the host, between ticks. `flood` is the service's id. ---- */

typedef struct covey_flood_progress {
    bool in_effect;   /* there is a field that answers */
    uint64_t version; /* of the map that it was flooded on */
    /* Cells expanded, or reopened by a repair, to make it. This does not depend on the threads, but
     * restoring a snapshot can change it. */
    uint64_t visits;
    uint64_t due; /* the tick at which the flood under way takes effect; 0 if there is none */
    uint64_t reserved[2]; /* zeros, which new fields will come out of */
} covey_flood_progress;

typedef struct covey_flood_totals {
    uint64_t reached;     /* cells, goals included */
    double max, sum;      /* of their distances */
    uint64_t reserved[2]; /* zeros, which new fields will come out of */
} covey_flood_totals;

/* One worker's turn on one chunk of the map. Later versions add fields at the end. */
typedef struct covey_flood_turn {
    uint32_t x, y, side; /* the chunk, in cells; it may reach beyond the map */
    uint32_t worker;     /* whichever was free, so it differs from run to run */
    double limit;        /* it took up the cells whose distances were below this */
    uint64_t visits;
} covey_flood_turn;

/* Called on the workers' threads, several at once, but in order for each chunk. */
typedef void covey_flood_observer(void *user, const covey_flood_turn *turn);

COVEY_API covey_flood_progress covey_flood_progress_of(covey_runtime *runtime, covey_id flood,
                                                       uint32_t field);
/* Reads the whole of the field in effect. Zeros if there is none. */
COVEY_API covey_flood_totals covey_flood_totals_of(covey_runtime *runtime, covey_id flood,
                                                   uint32_t field);
/* What an actor that asked would be told. */
COVEY_API covey_way covey_flood_way(covey_runtime *runtime, covey_id flood, covey_where where);

#ifdef __cplusplus
}
#endif
#endif
