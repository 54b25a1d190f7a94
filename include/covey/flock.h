/* The boid and the flock: their states, and the messages that they take and send.
 *
 *   phase  receiver    message             what it does
 *   MOVE   each boid   timer               moves
 *   POLL   the flock   timer               sends "poll" to all boids
 *          each boid   "poll"              replies "report"
 *          the flock   "report"            caches it
 *   ASK    each boid   timer               sends "ask" to the flock
 *          the flock   "ask"               replies "answer" from its cache
 *          each boid   "answer"            steers
 *          a predator  "wide_answer"       steers, and sends "catch" to any prey that it names
 *          the prey    "catch"             replies "fed", tells the host and the flock, and stops
 *          a predator  "fed"               starts its cooldown
 *          each boid   "late_answer"       with a network: keeps it, if its question is the latest
 *   STEER  each boid   timer               steers by what it kept in this tick
 *   any    the flock   "count"             replies "summary" from its cache
 *          each boid   "place"             takes that position and velocity
 *          each boid   covey_stop_type     sends "forget" to the flock, and stops
 *          the flock   "forget"            drops the sender's entry
 *
 * A boid with a goal on a map also asks the way when it thinks, of the flood or of a navigator of
 * its own, and hears the "way" just before the "answer" (see <covey/flood.h>).
 *
 * On a map, an answer leaves out the boids that are behind walls, except with `radius: all`.
 *
 * Any actor may send "ask", "count" and "place". Everything is in world units. An "ask" from
 * outside the world, which includes x = size on a wrapped axis, is an error that ends the run. */
#ifndef COVEY_FLOCK_H
#define COVEY_FLOCK_H

#include <covey/actor.h>

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum covey_phase {
    COVEY_PHASE_INPUTS = 0,
    COVEY_PHASE_MOVE = 1,
    COVEY_PHASE_POLL = 2,
    COVEY_PHASE_ASK = 3,
    COVEY_PHASE_STEER = 4 /* only with a network */
} covey_phase;

/* A boid's state. Its position is always a whole multiple of the world's resolution. */
typedef struct covey_boid {
    double x, y;
    float vx, vy;
    uint32_t group; /* counted from 0 in the scenario's order */
    uint32_t route; /* 0, or the flags below; with TO_CELL, the other bits are a cell word */
} covey_boid;

#define COVEY_ROUTE_TO_GOAL (1u << 15) /* it is heading straight for its nearest goal */
#define COVEY_ROUTE_TO_CELL (1u << 30) /* or for the centre of a cell */
#define COVEY_ROUTE_ARRIVED (1u << 31) /* it has reached one of its group's present goals */
#define COVEY_ROUTE_UNREACHABLE                                                                    \
    (1u << 14) /* it has goals, and is known to have no route to any                               \
                */

/* A boid as it was at some tick: a "report", an "ask", and an entry in the flock's cache. An "ask"
 * is answered by the rules of `group`, and leaves out the asker's own entry if it has one. */
typedef struct covey_sighting {
    double x, y;
    float vx, vy;
    uint32_t group;
    uint32_t tick; /* its low 32 bits */
} covey_sighting;

typedef struct covey_answer {
    uint32_t neighbours;
    float dx, dy;           /* the mean offset to them; with `radius: all`, to their centre */
    float vx, vy;           /* their mean velocity */
    float crowd_x, crowd_y; /* the sum of d / |d|^2 within the separation radius */
    uint32_t age;           /* of the oldest entry in the cache, in ticks */
} covey_answer;

/* What a boid is answered in place of that, in a world that is 3-D or in which some group has
 * another model, `flee`, `chase` or `catch`. Any other actor gets it only in 3-D, and in 2-D gets
 * its beginning as an "answer". The first numbers depend on the asker's model:
 *
 *           neighbours            dx, dy, dz           vx, vy, vz          crowd_x, _y, _z
 *   boids   as above              as above             as above            as above
 *   vicsek  as above              0                    the sum of their    x: what each term of
 *                                                      velocities          that sum was rounded to
 *   couzin  those that it lines   the sum of the unit  the sum of their    the sum of the unit
 *           up with               offsets to those     headings            offsets to those that
 *                                 that attract it                          repel it
 */
typedef struct covey_wide_answer {
    uint32_t neighbours;
    float dx, dy, vx, vy, crowd_x, crowd_y;
    uint32_t age;
    float dz, vz, crowd_z;
    uint32_t close;               /* couzin: how many repel it */
    float urge_x, urge_y, urge_z; /* the sum of the terms for `flee` and `chase` */
    uint32_t prey;                /* 1 + the number of the boid that it could catch; or 0 */
} covey_wide_answer;

/* What a boid is answered instead, once the world has had a `network`. Where it would have had a
 * plain answer, the rest of `answer` is zeros. */
typedef struct covey_late_answer {
    covey_wide_answer answer;
    uint32_t asked; /* the `tick` of the question */
} covey_late_answer;

/* What only some boids have. See covey_behaviour. Later versions add fields at the end, so step
 * from one to the next by the size of covey_runtime_annex_layout, and not by sizeof. */
typedef struct covey_boid_annex {
    uint64_t tag;       /* the host's */
    double goal[3];     /* with COVEY_OWN_GOAL, in place of its group's */
    covey_id navigator; /* which holds its path, once it has needed one */
    float speed;        /* with COVEY_OWN_SPEED, in place of its group's */
    uint32_t own;       /* these flags */
    uint64_t hungry_at; /* the first tick at which it may catch again */
    uint64_t asked;     /* the tick of the latest question whose "late_answer" it has taken */
    /* That answer, while it waits to steer. These mean nothing between ticks, and are no fields. */
    uint64_t kept_at;
    covey_wide_answer kept;
} covey_boid_annex;

#define COVEY_OWN_GOAL 1u
#define COVEY_OWN_SPEED 2u

typedef struct covey_catch {
    uint32_t group; /* the predator's */
} covey_catch;

typedef struct covey_fed {
    uint32_t cooldown; /* in ticks */
} covey_fed;

#define COVEY_EVERY_GROUP UINT32_MAX

typedef struct covey_count {
    uint32_t group; /* or COVEY_EVERY_GROUP */
} covey_count;

/* All zeros for an empty cache. */
typedef struct covey_summary {
    double x, y;   /* the centre of mass; on a wrapped axis, the circular mean */
    float vx, vy;  /* the mean velocity */
    uint32_t size; /* how many boids */
    uint32_t age;  /* as in an answer */
} covey_summary;

typedef struct covey_place {
    double x, y;
    float vx, vy;
} covey_place;

/* ---- 3-D worlds ----
 *
 * Their records begin as the 2-D ones do, and go on with z. Their messages have the same names. */

typedef struct covey_boid3 {
    double x, y;
    float vx, vy;
    uint32_t group, route;
    double z;
    float vz;
} covey_boid3;

typedef struct covey_sighting3 {
    double x, y;
    float vx, vy;
    uint32_t group, tick;
    double z;
    float vz;
} covey_sighting3;

typedef struct covey_summary3 {
    double x, y;
    float vx, vy;
    uint32_t size, age;
    double z;
    float vz;
} covey_summary3;

typedef struct covey_place3 {
    double x, y;
    float vx, vy;
    double z;
    float vz;
} covey_place3;

/* One of an array of states, such as a span's, from a world of 2 or 3 dimensions. In 2-D, z and vz
 * are 0. */
static inline covey_boid3 covey_boid_at(const void *boids, size_t index, uint32_t dimensions)
{
    covey_boid3 boid = {0, 0, 0, 0, 0, 0, 0, 0};
    if (dimensions == 3)
        memcpy(&boid, (const covey_boid3 *)boids + index, sizeof boid);
    else
        memcpy(&boid, (const covey_boid *)boids + index, sizeof(covey_boid));
    return boid;
}

/* Likewise for the flock's cache. */
static inline covey_sighting3 covey_sighting_at(const void *sightings, size_t index,
                                                uint32_t dimensions)
{
    covey_sighting3 sighting = {0, 0, 0, 0, 0, 0, 0, 0};
    if (dimensions == 3)
        memcpy(&sighting, (const covey_sighting3 *)sightings + index, sizeof sighting);
    else
        memcpy(&sighting, (const covey_sighting *)sightings + index, sizeof(covey_sighting));
    return sighting;
}

/* ---- The types ---- */

COVEY_API extern const covey_layout covey_poll_type;    /* a signal */
COVEY_API extern const covey_layout covey_report_type;  /* covey_sighting */
COVEY_API extern const covey_layout covey_forget_type;  /* a signal */
COVEY_API extern const covey_layout covey_ask_type;     /* covey_sighting */
COVEY_API extern const covey_layout covey_answer_type;  /* covey_answer */
COVEY_API extern const covey_layout covey_count_type;   /* covey_count */
COVEY_API extern const covey_layout covey_summary_type; /* covey_summary */
COVEY_API extern const covey_layout covey_place_type;   /* covey_place */

COVEY_API extern const covey_layout covey_wide_answer_type; /* covey_wide_answer */
COVEY_API extern const covey_layout covey_late_answer_type; /* covey_late_answer */
COVEY_API extern const covey_layout covey_catch_type;       /* covey_catch */
COVEY_API extern const covey_layout covey_fed_type;         /* covey_fed */

COVEY_API extern const covey_layout covey_report3_type;  /* covey_sighting3 */
COVEY_API extern const covey_layout covey_ask3_type;     /* covey_sighting3 */
COVEY_API extern const covey_layout covey_summary3_type; /* covey_summary3 */
COVEY_API extern const covey_layout covey_place3_type;   /* covey_place3 */

#ifdef __cplusplus
}
#endif
#endif
