/* Writes a world's trace as it runs. recorder.c begins and ends it, and records.c fills it. */
#ifndef COVEY_SIM_TRACE_RECORDER_H
#define COVEY_SIM_TRACE_RECORDER_H

#include <covey/covey.h>

#include "runtime/base/os.h"
#include "runtime/snapshot/journal.h"
#include "sim/trace/mcap/writer.h"
#include "sim/trace/reader.h"

/* A trace's file as it is being written: MCAP, with a channel for each track. */

/* Starts as zeros but for `compresses_fast`. */
typedef struct covey_trace_writer {
    bool compresses_fast; /* it compresses less, to keep up with captured messages */
    covey_mcap_writer *file;
    uint16_t channels[COVEY_TOPIC_COUNT];
} covey_trace_writer;

/* Errors call the descriptor `name`. `schema` is that of the metrics. After a failure there may
 * still be a file to close. */
covey_status covey_trace_writer_open(covey_trace_writer *writing, const covey_allocator *allocator,
                                     int descriptor, const char *name, covey_mcap_bytes schema,
                                     covey_error *error);

/* A failure sticks, and is left in the file's writer. */
covey_status covey_trace_writer_add(covey_trace_writer *writing, covey_topic track, uint64_t tick,
                                    const covey_mcap_bytes *parts, size_t count);

typedef struct covey_capture_writer covey_capture_writer;

typedef struct covey_recorder {
    covey_world *world;
    covey_record_options options;
    covey_journal journal;
    covey_draft *file;             /* NULL if the host gave a descriptor */
    char *path;                    /* what the host called it */
    covey_capture_writer *capture; /* NULL unless messages are captured */
    covey_buffer draft;            /* the record that is being put together */
    uint64_t step, tick;           /* of the latest tick or rollback */
    uint64_t metrics_step;         /* the step of the latest row of metrics */
    bool is_at_failure, step_has_snapshot;
    uint64_t next_counts;   /* when they are next due, in nanoseconds */
    uint64_t *early_counts; /* of each type, when recording began */
    size_t early_type_count;

    covey_mutex lock; /* for the rest */
    covey_trace_writer writing;
    covey_error error; /* why it has stopped */
    atomic_bool has_stopped;
} covey_recorder;

/* ---- From any thread ---- */

/* Adds a record made of parts. A failure stops the recording, which keeps it. */
void covey_recorder_write(covey_recorder *recorder, covey_topic track, uint64_t tick,
                          const covey_mcap_bytes *parts, size_t count);
void covey_recorder_flush(covey_recorder *recorder);
/* Stops the recording for a reason that is not the file's, unless it has stopped. */
void covey_recorder_fail(covey_recorder *recorder, const covey_error *cause);

/* ---- Between ticks ---- */

/* The head, the files and the first snapshot. */
void covey_recorder_note_beginning(covey_recorder *recorder);
/* These two listen to the journal. */
void covey_recorder_note_tick(void *recorder);
void covey_recorder_note_rollback(void *recorder, const void *snapshot, size_t size);
/* The world's step has failed with this error. */
void covey_recorder_note_failure(covey_recorder *recorder, const covey_error *failure);
void covey_recorder_note_end(covey_recorder *recorder);

#endif
