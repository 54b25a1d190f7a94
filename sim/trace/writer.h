/* Writes records to a trace's file, for the recorder and for recovering a damaged trace. */
#ifndef COVEY_SIM_TRACE_WRITER_H
#define COVEY_SIM_TRACE_WRITER_H

#include "sim/trace/format.h"
#include "sim/trace/mcap/writer.h"

/* To start one, set `compresses_fast` and leave the rest as zeros. */
typedef struct covey_trace_writer {
    bool compresses_fast; /* trades size for speed, to keep up with captured messages */
    covey_mcap_writer *file;
    uint16_t channels[COVEY_TOPIC_COUNT];
} covey_trace_writer;

/* `name` names the descriptor in errors. `schema` is the JSON schema of the metrics. The caller
 * must close `file` with covey_mcap_writer_close(), even if this fails. */
covey_status covey_trace_writer_open(covey_trace_writer *writer, const covey_allocator *allocator,
                                     int descriptor, const char *name, covey_mcap_bytes schema,
                                     covey_error *error);

/* After a failure every call fails, and covey_mcap_writer_error() gives the reason. */
covey_status covey_trace_writer_add(covey_trace_writer *writer, covey_topic topic, uint64_t tick,
                                    const covey_mcap_bytes *parts, size_t count);

#endif
