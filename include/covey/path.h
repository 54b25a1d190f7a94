/* The messages of the path workers, which find a path between two cells. They are a pool called
 * "paths". <covey/pool.h> says when answers arrive, and how to cancel a request. */
#ifndef COVEY_PATH_H
#define COVEY_PATH_H

#include <covey/map.h>
#include <covey/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum covey_path_flag {
    COVEY_PATH_FOUR_NEIGHBOURS = 1, /* no diagonal steps */
    COVEY_PATH_PARTIAL = 2,         /* if the goal is out of reach, go as near to it as possible */
    COVEY_PATH_SMOOTH = 4,          /* give corners joined by straight lines, not every cell */
    COVEY_PATH_LENGTH_ONLY = 8      /* give no cells */
} covey_path_flag;

/* A request that has no map, an unknown flag or a clearance above COVEY_MAX_CLEARANCE causes an
 * error in the step in which its answer is due. */
typedef struct covey_path_request {
    covey_blob map;    /* the version to search, from the keeper's bulletin */
    uint32_t from, to; /* cell words */
    uint32_t flags;
    uint32_t clearance; /* use only cells with this clearance, as <covey/map.h> defines it */
    uint64_t tag;       /* comes back in the answer */
} covey_path_request;

/* There is no path from a start that is off the map or cannot be used. */
typedef struct covey_path_answer {
    uint64_t tag;
    uint64_t version; /* the map version that was searched */
    double length;    /* the cost of its steps or lines; 0 for no path */
    covey_blob cells; /* an array of cell words, with the start first; 0 for no path */
    uint32_t found;   /* 1 if it reaches the goal */
} covey_path_answer;

COVEY_API extern const covey_layout covey_path_request_type;
COVEY_API extern const covey_layout covey_path_answer_type;

#ifdef __cplusplus
}
#endif
#endif
