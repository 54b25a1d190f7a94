/* Statistics on where a runtime's messages and time go.
 *
 * The figures describe the work that this runtime has done. No hash or snapshot holds them, so a
 * restore does not reset them. The counts of messages received, by type and by behaviour, and of
 * dead letters are always kept. The fields marked "profiled" grow only while profiling is on.
 *
 * The sizes of these structs are fixed. Later versions take new fields from `reserved`, which is
 * zeros. */
#ifndef COVEY_STATS_H
#define COVEY_STATS_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Turns profiling on or off. Profiling reads the clock for each block of 256 actors that has
 * messages, and keeps two counts for each actor. It changes no result. */
COVEY_API void covey_runtime_profile(covey_runtime *runtime, bool on);
COVEY_API bool covey_runtime_is_profiling(const covey_runtime *runtime);

typedef struct covey_traffic {
    uint64_t messages; /* received */
    uint64_t bytes;    /* bytes in those messages, by the sizes of their layouts */
    uint64_t timers;   /* received */
    uint64_t sent;     /* profiled: messages it sent that were received; 0 for a member */
    uint64_t notes;    /* written by members of a service to one another */
    double seconds;    /* profiled: time spent on its mail, steps and requests, over all threads */
    uint64_t reserved[6];
} covey_traffic;

/* The next three functions each give entry `index` of a list, and return false after the last. */

/* Lists every type of message or timer, with its `messages`, `bytes` and `timers`. */
COVEY_API bool covey_stats_of_type(const covey_runtime *runtime, size_t index,
                                   const covey_layout **type, covey_traffic *traffic);

/* Lists every behaviour, service, pool and supervisor, in the order in which they were
 * registered. */
COVEY_API bool covey_stats_of_behaviour(const covey_runtime *runtime, size_t index, covey_id *id,
                                        covey_traffic *traffic);

/* Lists the members of a service, whose number depends on the threads. For a pool it lists the
 * calling thread and then the workers, and `messages` is how many requests each has worked on. For
 * any other id the list is empty. */
COVEY_API bool covey_stats_of_member(const covey_runtime *runtime, covey_id service, size_t index,
                                     covey_traffic *traffic);

/* How the time spent in ticks divides between one thread and many. This is kept even without
 * profiling. */
typedef struct covey_teamwork {
    double seconds;
    /* The part of `seconds` in which only the calling thread had work. That is the time between
     * rounds, in rounds that were too small to share or had messages for only one thread, and in
     * waiting for a pool. */
    double serial_seconds;
    double parallel_seconds; /* the work done in the remaining time, summed over the threads */
    /* This is serial_seconds / (serial_seconds + parallel_seconds), or 1 if nothing was shared. By
     * Amdahl's law, no number of cores can give a speed-up above its reciprocal. */
    double serial_share;
    uint64_t shared_tasks; /* how many rounds and steps of services were shared */
    uint64_t reserved[5];
} covey_teamwork;

COVEY_API void covey_stats_of_threads(const covey_runtime *runtime, covey_teamwork *teamwork);

typedef struct covey_busy_actor {
    covey_id actor;
    uint64_t received, sent; /* profiled; timers are left out */
    uint64_t reserved[2];
} covey_busy_actor;

/* Fills in the actors, living or not, that have received and sent the most messages. The busiest
 * comes first, and ties are in order of id. Returns how many it filled in, which is at most
 * `room`. */
COVEY_API size_t covey_stats_busiest(const covey_runtime *runtime, covey_busy_actor *actors,
                                     size_t room);

typedef enum covey_drop {
    COVEY_DROP_DEAD = 0,      /* the receiver had stopped or failed, or was yet to be spawned */
    COVEY_DROP_UNHANDLED = 1, /* it has no handler for the type */
    COVEY_DROP_UNKNOWN = 2,   /* the id means nothing here */
    COVEY_DROP_LOST = 3       /* the network lost it; COVEY_DEAD_LETTERS leaves these out */
} covey_drop;

/* Returns the reason in words, such as "the receiver was not alive", or NULL for an unknown
 * value. */
COVEY_API const char *covey_drop_phrase(covey_drop why);

/* The messages of one type, from one behaviour to another, that were dropped for one reason. */
typedef struct covey_dead_letters {
    const covey_layout *type;
    uint64_t count;
    uint64_t tick;     /* when the first of them was dropped */
    covey_id from, to; /* those of the first; ties in a tick go to the lowest receiver */
    covey_drop why;
    uint64_t reserved[2];
} covey_dead_letters;

/* Gives entry `index` of the list of dead letters, which is in order of their first ticks. Returns
 * false after the last. */
COVEY_API bool covey_stats_of_dead_letters(const covey_runtime *runtime, size_t index,
                                           covey_dead_letters *letters);

#ifdef __cplusplus
}
#endif
#endif
