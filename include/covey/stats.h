/* Where the messages and the time go.
 *
 * These figures are of the work that this runtime has done. No hash or snapshot holds them, so a
 * restore does not turn them back. Counts of what is received, by type and by behaviour, and the
 * dead letters are always kept. Those marked "profiled" grow only while profiling is on.
 *
 * The structs' sizes are fixed. New fields will come out of `reserved`, which is zeros. */
#ifndef COVEY_STATS_H
#define COVEY_STATS_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Profiling reads the clock for each page of actors that has mail, and keeps two counts for each
 * actor. It changes no result. */
COVEY_API void covey_runtime_profile(covey_runtime *runtime, bool on);
COVEY_API bool covey_runtime_is_profiling(const covey_runtime *runtime);

typedef struct covey_traffic {
    uint64_t messages; /* received */
    uint64_t bytes;    /* in those, by the sizes of their layouts */
    uint64_t timers;   /* rung */
    uint64_t sent;     /* profiled: messages from it that were received; 0 for a member */
    uint64_t notes;    /* written by members of a service to one another */
    double seconds;    /* profiled: taking its mail, steps and requests, summed over the threads */
    uint64_t reserved[6];
} covey_traffic;

/* Each of these gives entry `index` of a list, and false after the last. */

/* Every type of message or timer, with its `messages`, `bytes` and `timers`. */
COVEY_API bool covey_stats_of_type(const covey_runtime *runtime, size_t index,
                                   const covey_layout **type, covey_traffic *traffic);

/* Every behaviour, service, pool and supervisor, in order of registering. */
COVEY_API bool covey_stats_of_behaviour(const covey_runtime *runtime, size_t index, covey_id *id,
                                        covey_traffic *traffic);

/* The members of a service, which vary with the threads; none for any other id. For a pool they are
 * its workers, after the calling thread, and `messages` is the requests that each has worked on. */
COVEY_API bool covey_stats_of_member(const covey_runtime *runtime, covey_id service, size_t index,
                                     covey_traffic *traffic);

/* How the time in ticks divides. It is always kept. */
typedef struct covey_teamwork {
    double seconds;
    /* The part of that in which only the calling thread had work: between rounds, in rounds that
     * were too small to share or had mail for one thread alone, and in waiting for a pool. */
    double serial_seconds;
    double parallel_seconds; /* the work done in the other part, summed over the threads */
    /* Serial over serial and parallel, or 1 if nothing was shared. No number of cores could be more
     * than its reciprocal times as fast as one. */
    double serial_share;
    uint64_t shared_tasks; /* rounds, and steps of services */
    uint64_t reserved[5];
} covey_teamwork;

COVEY_API void covey_stats_of_threads(const covey_runtime *runtime, covey_teamwork *teamwork);

typedef struct covey_busy_actor {
    covey_id actor;
    uint64_t received, sent; /* profiled; timers are left out */
    uint64_t reserved[2];
} covey_busy_actor;

/* Fills in the actors, living or not, that have received and sent the most messages: the busiest
 * first, and equals by id. Returns how many there are, up to `room`. */
COVEY_API size_t covey_stats_busiest(const covey_runtime *runtime, covey_busy_actor *actors,
                                     size_t room);

typedef enum covey_drop {
    COVEY_DROP_DEAD = 0,      /* the receiver had stopped or failed, or was yet to be spawned */
    COVEY_DROP_UNHANDLED = 1, /* it has no handler for the type */
    COVEY_DROP_UNKNOWN = 2,   /* the id means nothing here */
    COVEY_DROP_LOST = 3       /* by a lossy link; COVEY_DEAD_LETTERS leaves these out */
} covey_drop;

/* The reason in words, such as "the receiver was not alive"; NULL for any other number. */
COVEY_API const char *covey_drop_phrase(covey_drop why);

/* Mail of one type from one behaviour to another, that was dropped for one reason. */
typedef struct covey_dead_letters {
    const covey_layout *type;
    uint64_t count;
    uint64_t tick;     /* of the first */
    covey_id from, to; /* of the first; among those of one tick, the lowest receiver's */
    covey_drop why;
    uint64_t reserved[2];
} covey_dead_letters;

/* In order of their first ticks. */
COVEY_API bool covey_stats_of_dead_letters(const covey_runtime *runtime, size_t index,
                                           covey_dead_letters *letters);

#ifdef __cplusplus
}
#endif
#endif
