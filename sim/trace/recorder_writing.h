/* A trace's file as it is being written: MCAP, with a channel for each track. */
#ifndef COVEY_SIM_TRACE_RECORDER_WRITING_H
#define COVEY_SIM_TRACE_RECORDER_WRITING_H

#include "sim/trace/mcap/writer.h"
#include "sim/trace/reader_channels.h"

/* Starts as zeros but for `is_hurried`. */
typedef struct covey_writing {
    bool is_hurried; /* it compresses less, to keep up with captured messages */
    covey_mcap_writer *file;
    uint16_t channels[COVEY_TRACKS];
} covey_writing;

/* Errors call the descriptor `name`. `schema` is that of the metrics. After a failure there may
 * still be a file to close. */
covey_status covey_writing_open(covey_writing *writing, const covey_allocator *allocator,
                                int descriptor, const char *name, covey_mcap_bytes schema,
                                covey_error *error);

/* A failure sticks, and is left in the file's writer. */
covey_status covey_writing_add(covey_writing *writing, covey_track track, uint64_t tick,
                               const covey_mcap_bytes *parts, size_t count);

#endif
