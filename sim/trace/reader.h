/* An open trace, and a walk over its records. */
#ifndef COVEY_SIM_TRACE_READER_H
#define COVEY_SIM_TRACE_READER_H

#include <covey/covey.h>

#include <stdint.h>

#include "sim/io/diagnostics.h"
#include "sim/trace/mcap/reader.h"

/* The channels of a trace. docs/trace-format.md gives the records on each. */

typedef enum covey_track {
    COVEY_TRACK_HEAD,
    COVEY_TRACK_FILES,
    COVEY_TRACK_INPUTS,
    COVEY_TRACK_HASHES,
    COVEY_TRACK_SNAPSHOTS,
    COVEY_TRACK_ROLLBACKS,
    COVEY_TRACK_FAILURES,
    COVEY_TRACK_COUNTS,
    COVEY_TRACK_END,
    COVEY_TRACK_METRICS,
    COVEY_TRACK_MESSAGES,
    COVEY_TRACKS
} covey_track;

#define COVEY_TRACK_BIT(track) (1U << (track))

static inline const char *covey_topic_of(covey_track track)
{
    static const char *const topics[COVEY_TRACKS] = {
        "/covey/head",      "/covey/files",     "/covey/inputs",   "/covey/hashes",
        "/covey/snapshots", "/covey/rollbacks", "/covey/failures", "/covey/counts",
        "/covey/end",       "/covey/metrics",   "/covey/messages"};
    return topics[track];
}

/* A record's time is its tick in milliseconds, a scale on which viewers can plot a run. */
#define COVEY_TICK_NANOSECONDS 1000000
#define COVEY_MOST_TRACED_TICKS (UINT64_MAX / COVEY_TICK_NANOSECONDS - 1)

/* The tracks whose records begin with a step and a hash. A step is a tick that ran, a tick that
 * failed or a rollback. They are counted from the first snapshot, which is step 0. */
#define COVEY_LANDMARKS                                                                            \
    (COVEY_TRACK_BIT(COVEY_TRACK_SNAPSHOTS) | COVEY_TRACK_BIT(COVEY_TRACK_ROLLBACKS))
#define COVEY_STATES (COVEY_LANDMARKS | COVEY_TRACK_BIT(COVEY_TRACK_HASHES))
#define COVEY_STEPS (COVEY_STATES | COVEY_TRACK_BIT(COVEY_TRACK_FAILURES))

struct covey_trace {
    covey_store store; /* holds all that the facts point to */
    covey_mcap_reader *reader;
    uint16_t channels[COVEY_TRACKS]; /* 0 for one that the file lacks */
    covey_trace_facts facts;
    const covey_input *files;
    uint64_t max_rounds, max_mail_bytes;
    covey_format1 format1;
    uint64_t start_tick; /* at which recording began */
    uint64_t last_step;
    uint64_t last_good_step; /* which is not one that failed */
    bool has_ending; /* it holds what the host did after the last step, and a hash of that */
    covey_trace_channel tallies[COVEY_TRACKS];
};

typedef struct covey_record {
    covey_track track; /* COVEY_TRACKS once there are no more */
    uint64_t tick;
    uint64_t step, hash;       /* on the tracks of COVEY_STEPS; a failure's "hash" is its status */
    const unsigned char *data; /* what follows those; it lasts until the walk moves */
    size_t size;
} covey_record;

typedef struct covey_walk {
    const covey_trace *trace;
    covey_mcap_cursor *cursor;
} covey_walk;

/* Over the records of some tracks, given by their bits, from one tick to another inclusive. */
covey_status covey_walk_open(covey_walk *walk, const covey_trace *trace, uint32_t tracks,
                             uint64_t from, uint64_t until, covey_error *error);
/* One that is zeros, or that failed to open, is allowed. */
void covey_walk_close(covey_walk *walk);
covey_status covey_walk_next(covey_walk *walk, covey_record *record, covey_error *error);
/* Goes to the last record, searching from the end. */
covey_status covey_walk_last(covey_walk *walk, covey_record *record, covey_error *error);

/* From where the walk is, it takes these tracks at any tick. */
void covey_walk_widen(covey_walk *walk, uint32_t tracks);

/* The last record of some tracks between two ticks, without its data. */
covey_status covey_trace_find(const covey_trace *trace, uint32_t tracks, uint64_t from,
                              uint64_t until, covey_record *record, covey_error *error);

/* As it is stored, with any step and hash. */
covey_mcap_bytes covey_record_whole(const covey_record *record);

/* Passes on a status of the file's reader, and adds the remedy if that has found damage. */
covey_status covey_trace_advise(covey_status status, covey_error *error);

/* Says that a record makes no sense, though its checksum is right. */
covey_status covey_trace_refuse(const covey_trace *trace, covey_track track, covey_error *error);

#endif
