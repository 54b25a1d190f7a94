/* The channels of a trace. docs/trace-format.md gives the records on each. */
#ifndef COVEY_SIM_TRACE_READER_CHANNELS_H
#define COVEY_SIM_TRACE_READER_CHANNELS_H

#include <stdint.h>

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

#endif
