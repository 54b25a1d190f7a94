/* The actor runtime, from outside: create it, register behaviours, step it and look at it.
 *
 * One thread at a time may call these, apart from covey_runtime_post, and never from inside a
 * callback. Only covey_runtime_destroy may be given a NULL runtime. */
#ifndef COVEY_RUNTIME_H
#define COVEY_RUNTIME_H

#include <covey/actor.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct covey_runtime covey_runtime;

#define COVEY_MAX_THREADS 64
#define COVEY_MAX_BEHAVIOURS 255

/* Start from {.struct_size = sizeof(covey_runtime_options)}. A field left 0 takes its default. */
typedef struct covey_runtime_options {
    size_t struct_size;
    uint64_t seed;
    /* The caller's included. Default: the processors available. With 1, no thread is started and
     * no socket is opened, except for a pool in real time. */
    uint32_t threads;
    /* A round expected to take fewer nanoseconds stays on the calling thread, and any other is for
     * all the threads. Default: the runtime times what pays as it goes, and keeps no more threads
     * at work than there are processors. */
    uint32_t share_above;
    uint64_t max_rounds;     /* in one phase. Default: 10 million */
    uint64_t max_mail_bytes; /* sent in one round, or waiting with a delay. Default: 4 GiB */
    covey_allocator allocator;
    /* A step never waits for a pool's answer, so results depend on how fast its workers are. */
    bool realtime;
    covey_log log;
} covey_runtime_options;

COVEY_API covey_status covey_runtime_new(covey_runtime **runtime,
                                         const covey_runtime_options *options, covey_error *error);
COVEY_API void covey_runtime_destroy(covey_runtime *runtime);

/* Why the latest call that failed did so. */
COVEY_API const covey_error *covey_runtime_error(const covey_runtime *runtime);
/* For a layer above the runtime whose own allocation has failed: records that, and returns it. */
COVEY_API covey_status covey_runtime_out_of_memory(covey_runtime *runtime);
COVEY_API const covey_allocator *covey_runtime_allocator(const covey_runtime *runtime);
COVEY_API uint32_t covey_runtime_threads(const covey_runtime *runtime);

/* ---- Setting up, and acting between ticks ---- */

/* Adds a behaviour. Its name, layouts, handlers and `settings` must outlive the runtime. `kind`
 * becomes the group of all its living actors, which also names the behaviour in other calls. */
COVEY_API covey_status covey_runtime_register(covey_runtime *runtime,
                                              const covey_behaviour *behaviour,
                                              const void *settings, covey_id *kind);

/* Makes known a type that nothing handles, such as one that only the host receives. It can then be
 * sent with a delay, and found by name. */
COVEY_API covey_status covey_runtime_add_type(covey_runtime *runtime, const covey_layout *type);

/* Creates `count` actors at once, from an array of states or from zeros for NULL. Their ids count
 * up from `*first`, which may be NULL. */
COVEY_API covey_status covey_runtime_spawn(covey_runtime *runtime, covey_id kind,
                                           const void *states, size_t count, covey_id *first);

/* Sends from COVEY_HOST, for phase 0 of the next tick. To stop an actor, send covey_stop_type. */
COVEY_API covey_status covey_runtime_send(covey_runtime *runtime, covey_id to,
                                          const covey_layout *type, const void *data);

/* The same from any thread, at any time, even during a step. It enters at the next tick boundary,
 * and a trace says which that was. Until then no hash or snapshot covers it, and a restore leaves
 * it waiting. The type must outlive the runtime and hold no blob; one that nothing handles is a
 * dead letter. */
COVEY_API covey_status covey_runtime_post(covey_runtime *runtime, covey_id to,
                                          const covey_layout *type, const void *data,
                                          covey_error *error);

COVEY_API covey_status covey_runtime_set_timer(covey_runtime *runtime, covey_timer timer);
COVEY_API void covey_runtime_cancel_timer(covey_runtime *runtime, covey_id target,
                                          const covey_layout *type);

/* Finds the group of this name, or makes an empty one. Actors of any behaviour may join it, and
 * leave it when they stop. Mail for a group goes to those who are in it when it is delivered. */
COVEY_API covey_status covey_runtime_group(covey_runtime *runtime, const char *name,
                                           covey_id *group);
COVEY_API covey_status covey_runtime_join(covey_runtime *runtime, covey_id group, covey_id actor);
COVEY_API covey_status covey_runtime_leave(covey_runtime *runtime, covey_id group, covey_id actor);

/* Runs that many ticks. After a failure the tick is half done, and every later step fails in the
 * same way until a snapshot is restored. */
COVEY_API covey_status covey_runtime_step(covey_runtime *runtime, uint32_t ticks);
/* The same, but the inbox keeps what it already holds. */
COVEY_API covey_status covey_runtime_step_on(covey_runtime *runtime, uint32_t ticks);

/* ---- Looking ---- */

/* A message that an actor sent to COVEY_HOST. */
typedef struct covey_letter {
    uint64_t tick; /* at which it arrived */
    covey_id from;
    const covey_layout *type;
    const void *data;
} covey_letter;

/* What the host was sent in the latest step, in the order in which an actor would have had it. It
 * lasts, with any blobs in it, until the next step or restore. No hash or snapshot covers it. */
COVEY_API const covey_letter *covey_runtime_inbox(const covey_runtime *runtime, size_t *count);

/* Walks in order over what the host has sent for the next tick, from a `*place` of 0. A walk that
 * has ended can go on after more is sent, for as long as the revision is the same. */
COVEY_API bool covey_runtime_outbox(const covey_runtime *runtime, size_t *place,
                                    covey_message *message);

/* A number that changes when a tick delivers anything or a snapshot is restored, and seldom
 * otherwise. It tells whether something that was worked out from the runtime is out of date. */
COVEY_API uint64_t covey_runtime_revision(const covey_runtime *runtime);

/* The last tick that ran; 0 at the start. */
COVEY_API uint64_t covey_runtime_tick(const covey_runtime *runtime);

typedef enum covey_counter {
    COVEY_MESSAGES = 0,     /* delivered; a send to a group counts once for each receiver */
    COVEY_TIMERS = 1,       /* likewise */
    COVEY_DEAD_LETTERS = 2, /* for an actor that was dead or had no handler */
    COVEY_ROUNDS = 3,
    COVEY_FRAMES = 4 /* batches taken from sockets. Alone of these, it varies from run to run */
} covey_counter;

COVEY_API uint64_t covey_runtime_count(const covey_runtime *runtime, covey_counter counter);

/* How many living actors a group has. */
COVEY_API uint64_t covey_runtime_population(const covey_runtime *runtime, covey_id group);

/* A living actor's state, or NULL. It is valid until the runtime is next changed. */
COVEY_API const void *covey_runtime_state(const covey_runtime *runtime, covey_id actor);

/* Likewise its annex. NULL also stands for all zeros. Where a span's first actor has one, those of
 * the others follow it. */
COVEY_API const void *covey_runtime_annex(const covey_runtime *runtime, covey_id actor);

/* Records that belong to consecutive ids. */
typedef struct covey_span {
    covey_id first;
    uint32_t count;
    const void *records;
} covey_span;

/* Walks in id order over the states of a kind, or over the ledger of a service:
 *
 *     for (covey_span span = {0}; covey_runtime_view(runtime, kind, &span);) ...
 */
COVEY_API bool covey_runtime_view(const covey_runtime *runtime, covey_id kind_or_service,
                                  covey_span *span);

/* Writes a name such as "boid/17", "flock" or "host" into `name`, and returns `name`. */
COVEY_API const char *covey_runtime_name(const covey_runtime *runtime, covey_id id, char *name,
                                         size_t size);

/* Draw number `counter` of an actor's stream, alive or not, without advancing anything. Purposes
 * below COVEY_STREAMS are the streams of covey_random. A callback may call this too. */
COVEY_API uint64_t covey_runtime_random(const covey_runtime *runtime, covey_id actor,
                                        uint32_t purpose, uint64_t counter);

/* Covers the tick, states, annexes, ledgers, random counters, groups, timers, delayed mail,
 * bulletins and unanswered requests, by the names of their behaviours and fields. A field that is
 * zero adds nothing, and nor does a behaviour that has never had an actor. */
COVEY_API uint64_t covey_runtime_hash(const covey_runtime *runtime);

/* ---- Snapshots ---- */

/* Saves what the hash covers, with the seed and the counters, as portable bytes that do not depend
 * on the threads. Free them with covey_release and the runtime's allocator. */
COVEY_API covey_status covey_runtime_snapshot(covey_runtime *runtime, void **bytes, size_t *size);

/* Returns to a snapshot. The runtime needs the behaviours that the snapshot names, and may have
 * more of them, more fields and any number of threads. A snapshot that is damaged or does not fit
 * is COVEY_ERROR_INPUT and changes nothing. */
COVEY_API covey_status covey_runtime_restore(covey_runtime *runtime, const void *bytes,
                                             size_t size);

#ifdef __cplusplus
}
#endif
#endif
