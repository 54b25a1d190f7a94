/* An open trace, and a walk over its records. */
#ifndef COVEY_SIM_TRACE_READER_H
#define COVEY_SIM_TRACE_READER_H

#include <covey/covey.h>

#include <stdint.h>

#include "sim/io/diagnostics.h"
#include "sim/trace/mcap/reader.h"

/* The channels of a trace. docs/reference/trace-format.md gives the records on each. */

typedef enum covey_topic {
    COVEY_TOPIC_HEAD,
    COVEY_TOPIC_FILES,
    COVEY_TOPIC_INPUTS,
    COVEY_TOPIC_HASHES,
    COVEY_TOPIC_SNAPSHOTS,
    COVEY_TOPIC_ROLLBACKS,
    COVEY_TOPIC_FAILURES,
    COVEY_TOPIC_COUNTS,
    COVEY_TOPIC_END,
    COVEY_TOPIC_METRICS,
    COVEY_TOPIC_MESSAGES,
    COVEY_TOPIC_COUNT
} covey_topic;

#define COVEY_TOPIC_BIT(track) (1U << (track))

static inline const char *covey_topic_name(covey_topic track)
{
    static const char *const topics[COVEY_TOPIC_COUNT] = {
        "/covey/head",      "/covey/files",     "/covey/inputs",   "/covey/hashes",
        "/covey/snapshots", "/covey/rollbacks", "/covey/failures", "/covey/counts",
        "/covey/end",       "/covey/metrics",   "/covey/messages"};
    return topics[track];
}

/* A record's time is its tick in milliseconds, a scale on which viewers can plot a run. */
#define COVEY_TICK_NANOSECONDS 1000000
#define COVEY_MAX_TRACED_TICKS (UINT64_MAX / COVEY_TICK_NANOSECONDS - 1)

/* The tracks whose records begin with a step and a hash. A step is a tick that ran, a tick that
 * failed or a rollback. They are counted from the first snapshot, which is step 0. */
#define COVEY_SNAPSHOT_TOPICS                                                                      \
    (COVEY_TOPIC_BIT(COVEY_TOPIC_SNAPSHOTS) | COVEY_TOPIC_BIT(COVEY_TOPIC_ROLLBACKS))
#define COVEY_STATE_TOPICS (COVEY_SNAPSHOT_TOPICS | COVEY_TOPIC_BIT(COVEY_TOPIC_HASHES))
#define COVEY_STEP_TOPICS (COVEY_STATE_TOPICS | COVEY_TOPIC_BIT(COVEY_TOPIC_FAILURES))

struct covey_trace {
    covey_read_arena store; /* holds all that the facts point to */
    covey_mcap_reader *reader;
    uint16_t channels[COVEY_TOPIC_COUNT]; /* 0 for one that the file lacks */
    covey_trace_facts facts;
    const covey_input_file *files;
    uint64_t max_rounds, max_mail_bytes;
    covey_format1 format1;
    uint64_t start_tick; /* at which recording began */
    uint64_t last_step;
    uint64_t last_good_step; /* which is not one that failed */
    bool has_ending; /* it holds what the host did after the last step, and a hash of that */
    covey_trace_channel tallies[COVEY_TOPIC_COUNT];
};

typedef struct covey_trace_record {
    covey_topic track; /* COVEY_TOPIC_COUNT once there are no more */
    uint64_t tick;
    uint64_t step, hash; /* on the tracks of COVEY_STEP_TOPICS; a failure's "hash" is its status */
    const unsigned char *data; /* what follows those; it lasts until the walk moves */
    size_t size;
} covey_trace_record;

typedef struct covey_trace_cursor {
    const covey_trace *trace;
    covey_mcap_cursor *cursor;
} covey_trace_cursor;

/* Over the records of some tracks, given by their bits, from one tick to another inclusive. */
covey_status covey_trace_cursor_open(covey_trace_cursor *walk, const covey_trace *trace,
                                     uint32_t tracks, uint64_t from, uint64_t until,
                                     covey_error *error);
/* One that is zeros, or that failed to open, is allowed. */
void covey_trace_cursor_close(covey_trace_cursor *walk);
covey_status covey_trace_cursor_next(covey_trace_cursor *walk, covey_trace_record *record,
                                     covey_error *error);
/* Goes to the last record, searching from the end. */
covey_status covey_trace_cursor_last(covey_trace_cursor *walk, covey_trace_record *record,
                                     covey_error *error);

/* From where the walk is, it takes these tracks at any tick. */
void covey_trace_cursor_set_topics(covey_trace_cursor *walk, uint32_t tracks);

/* The last record of some tracks between two ticks, without its data. */
covey_status covey_trace_find(const covey_trace *trace, uint32_t tracks, uint64_t from,
                              uint64_t until, covey_trace_record *record, covey_error *error);

/* As it is stored, with any step and hash. */
covey_mcap_bytes covey_trace_record_bytes(const covey_trace_record *record);

/* Passes on a status of the file's reader, and adds the remedy if that has found damage. */
covey_status covey_trace_add_remedy(covey_status status, covey_error *error);

/* Says that a record makes no sense, though its checksum is right. */
covey_status covey_trace_refuse(const covey_trace *trace, covey_topic track, covey_error *error);

#endif
