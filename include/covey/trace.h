/* Traces: a run as one file, which replays to the bit on any machine and any number of threads.
 *
 *     covey_world_record(world, "run.mcap", NULL, &error);
 *     ... step it, add boids, send, roll back ...
 *     covey_world_end_trace(world, &error);
 *
 *     covey_trace_open(&trace, "run.mcap", NULL, &error);
 *     covey_world_replay(&again, trace, COVEY_TRACE_START, COVEY_TRACE_END, NULL, &error);
 *     while (!covey_world_replay_has_ended(again) && covey_world_step(again, 1) == COVEY_OK)
 *         draw(again);
 *
 * A trace holds the scenario with its files, whatever the host did between ticks, each answer of a
 * pool, a hash a tick and periodic snapshots. It holds no code, and reading one opens no other
 * file.
 *
 * "At tick T" is just after T ran, before the host did anything more. If the host rolled back and
 * ran T again, it is the last time. */
#ifndef COVEY_TRACE_H
#define COVEY_TRACE_H

#include <covey/base.h>
#include <covey/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct covey_world covey_world;
typedef struct covey_options covey_options;

/* The format that this version writes. It reads all earlier ones. */
#define COVEY_TRACE_FORMAT 2

/* ---- Recording ---- */

/* Start from {.struct_size = sizeof(covey_record_options)}. A field left 0 takes its default. */
typedef struct covey_record_options {
    size_t struct_size;
    /* Ticks between snapshots, which is the most that seeking has to run. Default: 1,000. */
    uint64_t snapshot_every;
    /* Ticks between rows of metrics. Default: 1 for up to 1,000 actors, and further apart for more,
     * so that they take little of the time. */
    uint64_t metrics_every;
    /* Store every delivered message too. A replay can make them again without this. */
    bool capture_messages;
} covey_record_options;

/* Records the world, from the tick that it is at, into a draft as <covey/system.h> describes: an
 * earlier file is replaced only when the trace is finished. A path that is one of the world's
 * inputs is refused. `options` may be NULL. */
COVEY_API covey_status covey_world_record(covey_world *world, const char *path,
                                          const covey_record_options *options, covey_error *error);

/* The same into an open descriptor, which may be a pipe and which stays the caller's to close.
 * Errors call it `name`. */
COVEY_API covey_status covey_world_record_to(covey_world *world, int descriptor, const char *name,
                                             const covey_record_options *options,
                                             covey_error *error);

/* A recording that cannot be written stops, and what was written stays readable. The world's steps
 * go on regardless; this says whether that has happened, and why. */
COVEY_API covey_status covey_world_trace_status(const covey_world *world, covey_error *error);

/* Hands the finished ticks to the system, so that they outlive a crash. Steps do that twice a
 * second, so this is for a host that pauses, or fears a tick that never ends: while the recording
 * lasts, any thread may call it, even during a step. */
COVEY_API covey_status covey_world_flush_trace(covey_world *world, covey_error *error);

/* Finishes the file, and returns the first failure of the whole recording. Closing a world does the
 * same, and logs a failure as a warning. With no recording it does nothing. */
COVEY_API covey_status covey_world_end_trace(covey_world *world, covey_error *error);

/* ---- Reading ---- */

typedef struct covey_trace covey_trace;

/* Start from {.struct_size = sizeof(covey_trace_options)}. */
typedef struct covey_trace_options {
    size_t struct_size;
    covey_allocator allocator;
    /* Check the whole file now, and take it to end where any damage begins. */
    bool salvage;
} covey_trace_options;

/* A trace whose recording was cut short opens too, and ends at its last whole chunk. A file that is
 * no trace, or of a newer format, is COVEY_ERROR_INPUT; so is damage, when it is come upon. */
COVEY_API covey_status covey_trace_open(covey_trace **trace, const char *path,
                                        const covey_trace_options *options, covey_error *error);
/* Close the worlds that replay it first. NULL is allowed. */
COVEY_API void covey_trace_close(covey_trace *trace);

typedef struct covey_trace_file {
    const char *path; /* as the run named it */
    const void *bytes;
    size_t size;
} covey_trace_file;

typedef struct covey_trace_count {
    const char *name;
    uint64_t count;
} covey_trace_count;

/* It is the trace's, and later versions add fields at the end. */
typedef struct covey_trace_facts {
    const char *path;
    uint32_t format;
    const char *writer; /* such as "covey 0.1.0" */
    uint64_t size;      /* of the file, in bytes */

    /* The first is where recording began, unless the host rolled back to before that. */
    uint64_t first_tick, last_tick;
    uint64_t last_hash; /* at the last tick */
    uint64_t snapshots, snapshot_every, rollbacks;
    bool realtime, has_messages;
    bool finished;       /* false if the recording was cut short */
    const char *damage;  /* what salvage stopped at, or NULL */
    const char *failure; /* the error with which the tick after the last one failed, or NULL */

    const covey_trace_file *files; /* the scenario, and then each file that it names */
    size_t file_count;
    const char *const *overrides;
    size_t override_count;
    const covey_trace_count *messages; /* how many of each type were delivered while recording */
    size_t type_count;
    const covey_plugin_info *plugins; /* format 1 names none */
    size_t plugin_count;
} covey_trace_facts;

COVEY_API const covey_trace_facts *covey_trace_facts_of(const covey_trace *trace);

/* What one channel of the file holds. */
typedef struct covey_trace_channel {
    const char *name;
    uint64_t records, bytes; /* uncompressed */
} covey_trace_channel;

/* Reads the whole file and verifies every checksum. The channels are the trace's. */
COVEY_API covey_status covey_trace_check(covey_trace *trace, const covey_trace_channel **channels,
                                         size_t *count, covey_error *error);

/* The recorded hashes of `count` ticks, all from the first to the last. One that the host jumped
 * over, by restoring a later snapshot, has 0. */
COVEY_API covey_status covey_trace_hashes(const covey_trace *trace, uint64_t from, size_t count,
                                          uint64_t *hashes, covey_error *error);

/* The first tick at or after `from` that has a snapshot, where a replay can begin without running
 * anything; COVEY_TRACE_END if there is none. */
COVEY_API covey_status covey_trace_next_snapshot(const covey_trace *trace, uint64_t from,
                                                 uint64_t *tick, covey_error *error);

/* Writes all that is readable of a trace as a finished one, to a descriptor as above. */
COVEY_API covey_status covey_trace_recover(const covey_trace *trace, int descriptor,
                                           const char *name, covey_error *error);

/* ---- Running it again ---- */

/* In place of a tick. The end takes in what the host did after the last tick. */
#define COVEY_TRACE_START (UINT64_MAX - 1)
#define COVEY_TRACE_END UINT64_MAX

/* Start from {.struct_size = sizeof(covey_replay_options)}. */
typedef struct covey_replay_options {
    size_t struct_size;
    /* As for covey_world_open, or NULL. Limits that are left 0 are the recorded run's. */
    const covey_options *world;
    /* For a host that registered behaviours of its own: registers them again, in the same order,
     * with any supervisors. It need spawn and send nothing. Resuming makes two worlds, and calls it
     * for each in turn. A trace that has a behaviour which neither this nor the options supply is
     * COVEY_ERROR_INPUT. */
    covey_status (*set_up)(covey_world *world, void *user, covey_error *error);
    void *user;
} covey_replay_options;

/* Makes the recorded world at tick `from`, by way of the nearest snapshot. It takes no overrides.
 *
 * covey_world_step then gives it the recorded inputs and checks each tick's hash. A tick that
 * differs is COVEY_ERROR_DIFFERENCE, and the world is left at that tick. A tick that failed fails
 * again, with its own error. A step stops early after a rollback, and does nothing once the replay
 * has come to tick `until`. */
COVEY_API covey_status covey_world_replay(covey_world **world, const covey_trace *trace,
                                          uint64_t from, uint64_t until,
                                          const covey_replay_options *options, covey_error *error);

/* Whether a replay has come to its end. False for any other world. */
COVEY_API bool covey_world_replay_has_ended(const covey_world *world);

/* Makes an ordinary world that goes on from tick `from`, and no longer needs the trace. Overrides
 * branch it: `seed`, `ticks`, `stop_when`, `supervision` and `events` are replaced, and any other
 * key changes as it would by a `set` event at the next tick. An event that is past, and that the
 * recorded run did not have, is COVEY_ERROR_INPUT. */
COVEY_API covey_status covey_world_resume(covey_world **world, const covey_trace *trace,
                                          uint64_t from, const covey_replay_options *options,
                                          covey_error *error);

#ifdef __cplusplus
}
#endif
#endif
