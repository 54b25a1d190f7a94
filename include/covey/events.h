/* What happened in a step, as an array to read after it. Nothing calls back into the host.
 *
 * An event is a message that an actor sent to COVEY_HOST. Events are the same on any threads, and
 * come again when the ticks are run again after a rollback. */
#ifndef COVEY_EVENTS_H
#define COVEY_EVENTS_H

#include <covey/boids.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions may add kinds, so pass over any that is unknown. */
typedef enum covey_event_kind {
    COVEY_EVENT_MAIL = 0,    /* any other message: `actor` sent `data` of that `type` */
    COVEY_EVENT_ARRIVED = 1, /* boid `actor` reached a goal, and has gone unless its group stays */
    COVEY_EVENT_CAUGHT = 2,  /* boid `actor` was caught by boid `other`, and has gone */
    COVEY_EVENT_PATH = 3,    /* request `actor` was answered */
    COVEY_EVENT_RESTARTED = 4, /* `actor` failed, and was restarted */
    /* A wall was built on boid `actor`, which had no open cell to walk to, and has gone. */
    COVEY_EVENT_REMOVED = 5,
    /* Boid `actor` has no route to any of its goals. This comes again only after it has had a route
     * in between, or has been given another goal of its own. */
    COVEY_EVENT_UNREACHABLE = 6
} covey_event_kind;

/* Fields that its kind does not use are 0. Its size is fixed: new fields will come out of
 * `reserved`. */
typedef struct covey_step_event {
    uint32_t kind;  /* covey_event_kind */
    uint32_t group; /* the boid's */
    uint64_t tick;
    covey_id actor, other;
    uint64_t tag;       /* the boid's, or the request's */
    double position[3]; /* the boid's */

    /* A path. One that is partial has cells, but is not `found`. */
    bool found;
    double length;
    const uint32_t *cells; /* as covey_cell_word gives them, the start first */
    size_t cell_count;

    /* The message itself, for every kind. */
    const covey_layout *type;
    const void *data;
    uint64_t reserved[6];
} covey_step_event;

/* The events of all the ticks of the latest covey_world_step, in order. They and what they point to
 * last until the next step or restore, whatever else the host does meanwhile. */
COVEY_API covey_status covey_world_events(covey_world *world, const covey_step_event **events,
                                          size_t *count);

/* ---- The messages behind them ---- */

/* From a boid, about itself. */
typedef struct covey_boid_news {
    uint64_t tag;
    covey_id other;
    double position[3];
    uint32_t group;
} covey_boid_news;

COVEY_API extern const covey_layout covey_arrival_type;     /* covey_boid_news */
COVEY_API extern const covey_layout covey_caught_type;      /* covey_boid_news */
COVEY_API extern const covey_layout covey_removed_type;     /* covey_boid_news */
COVEY_API extern const covey_layout covey_unreachable_type; /* covey_boid_news */

#ifdef __cplusplus
}
#endif
#endif
