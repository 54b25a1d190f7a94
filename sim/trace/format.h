/* The constants of the trace format, which its writers and readers share. A trace is an MCAP file
 * with a channel for each topic. docs/reference/trace-format.md describes every record. */
#ifndef COVEY_SIM_TRACE_FORMAT_H
#define COVEY_SIM_TRACE_FORMAT_H

#include <covey/bytes.h>
#include <covey/reflect.h>

#include <stdint.h>

/* ---- Topics ---- */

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

#define COVEY_TOPIC_BIT(topic) (1U << (topic))

static inline const char *covey_topic_name(covey_topic topic)
{
    static const char *const topics[COVEY_TOPIC_COUNT] = {
        "/covey/head",      "/covey/files",     "/covey/inputs",   "/covey/hashes",
        "/covey/snapshots", "/covey/rollbacks", "/covey/failures", "/covey/counts",
        "/covey/end",       "/covey/metrics",   "/covey/messages"};
    return topics[topic];
}

/* In a record's time a tick counts as one millisecond, a scale on which viewers can plot a run. */
#define COVEY_TICK_NANOSECONDS 1000000
#define COVEY_MAX_TRACED_TICKS (UINT64_MAX / COVEY_TICK_NANOSECONDS - 1)

/* The records of COVEY_STEP_TOPICS begin with a step number and a hash. A step is a tick that ran,
 * a tick that failed or a rollback, and the first snapshot is step 0. In COVEY_STATE_TOPICS the
 * hash is that of the state, and in COVEY_SNAPSHOT_TOPICS a snapshot follows it. */
#define COVEY_SNAPSHOT_TOPICS                                                                      \
    (COVEY_TOPIC_BIT(COVEY_TOPIC_SNAPSHOTS) | COVEY_TOPIC_BIT(COVEY_TOPIC_ROLLBACKS))
#define COVEY_STATE_TOPICS (COVEY_SNAPSHOT_TOPICS | COVEY_TOPIC_BIT(COVEY_TOPIC_HASHES))
#define COVEY_STEP_TOPICS (COVEY_STATE_TOPICS | COVEY_TOPIC_BIT(COVEY_TOPIC_FAILURES))

/* ---- Captured messages ---- */

/* The first byte of a record of captured messages. Each tick begins with a legend, which lists the
 * names and layouts that its mail refers to, so that the tick can be read alone. */
enum {
    COVEY_CAPTURED_LEGEND = 0,
    COVEY_CAPTURED_MAIL = 1
};

/* The first byte of a list of ids. */
enum {
    COVEY_IDS_SAME = 0,
    COVEY_IDS_CONSECUTIVE = 1,
    COVEY_IDS_LISTED = 2
};

/* Messages are stored in byte planes, each with one byte of every message, because that compresses
 * better and faster. This returns the offset within a message of byte `plane` of a field, where
 * each element's bytes are numbered from the least significant. */
static inline size_t covey_plane_offset(const covey_field *field, uint32_t width, uint32_t plane)
{
    return field->offset + (COVEY_LITTLE_ENDIAN ? plane : plane ^ (width - 1));
}

#endif
