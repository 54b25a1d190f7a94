/* The state of a world's recording. recorder.c has the public functions that start and end it. */
#ifndef COVEY_SIM_TRACE_RECORDER_H
#define COVEY_SIM_TRACE_RECORDER_H

#include <covey/covey.h>

#include "runtime/base/os.h"
#include "runtime/snapshot/journal.h"
#include "sim/trace/writer.h"

typedef struct covey_capture_writer covey_capture_writer;

typedef struct covey_recorder {
    covey_world *world;
    covey_record_options options;
    covey_journal journal;
    covey_draft *file;             /* NULL if the host gave a descriptor */
    char *path;                    /* the path as the host gave it */
    covey_capture_writer *capture; /* NULL unless messages are captured */
    covey_buffer record;           /* the record that is being built */
    uint64_t step, tick;           /* of the latest tick or rollback */
    uint64_t metrics_step;         /* the step of the latest row of metrics */
    bool is_at_failure, step_has_snapshot;
    uint64_t next_flush;      /* when the counts and a flush are next due, in nanoseconds */
    uint64_t *initial_counts; /* message counts by type when recording began */
    size_t initial_type_count;

    covey_mutex lock; /* guards the members below */
    covey_trace_writer writer;
    covey_error error; /* why the recording stopped */
    atomic_bool has_stopped;
} covey_recorder;

/* ---- From any thread ---- */

/* Adds a record made of `parts`. A failure stops the recording, and is kept in `error`. */
void covey_recorder_write(covey_recorder *recorder, covey_topic topic, uint64_t tick,
                          const covey_mcap_bytes *parts, size_t count);
/* Stops the recording, if it is still running, for a reason other than a file error. */
void covey_recorder_fail(covey_recorder *recorder, const covey_error *cause);

/* ---- Between ticks ---- */

/* Records that the world's step has failed with this error. */
void covey_recorder_note_failure(covey_recorder *recorder, const covey_error *failure);

/* ---- The tap that writes every message into the trace, in capture_write.c ---- */

/* Returns NULL if there is no memory. Any later failure stops the recorder. */
covey_capture_writer *covey_capture_writer_new(covey_runtime *runtime, covey_recorder *recorder);
/* `writer` may be NULL. */
void covey_capture_writer_destroy(covey_capture_writer *writer);

#endif
