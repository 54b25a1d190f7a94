#include "sim/trace/recorder_writing.h"

#include <stdio.h>

/* A record of this size has a chunk to itself, which those who want other tracks need not unpack.
 */
#define LARGE_RECORD ((size_t)256 << 10)

/* Captured messages are mostly the low bytes of floats, on which a slower level gains little. */
#define HURRIED_LEVEL (-20)

static covey_status add_channels(covey_writing *writing, covey_mcap_bytes definition)
{
    uint16_t schema = 0;
    covey_status status = covey_mcap_write_schema(
        writing->file, &(covey_mcap_schema){"covey.Metrics", "jsonschema", definition}, &schema);
    for (covey_track track = 0; track < COVEY_TRACKS && status == COVEY_OK; track++) {
        bool is_json = track == COVEY_TRACK_METRICS;
        covey_mcap_channel channel = {covey_topic_of(track), is_json ? "json" : "covey",
                                      is_json ? schema : 0};
        status = covey_mcap_write_channel(writing->file, &channel, &writing->channels[track]);
    }
    return status;
}

covey_status covey_writing_open(covey_writing *writing, const covey_allocator *allocator,
                                int descriptor, const char *name, covey_mcap_bytes schema,
                                covey_error *error)
{
    char library[64];
    (void)snprintf(library, sizeof library, "covey %s", covey_version());
    covey_mcap_writer_options options = {.allocator = allocator,
                                         .library = library,
                                         .level = writing->is_hurried ? HURRIED_LEVEL : 0};
    covey_status status = covey_mcap_writer_open(&writing->file, descriptor, name, &options, error);
    if (status != COVEY_OK)
        return status;
    status = add_channels(writing, schema);
    return status == COVEY_OK ? COVEY_OK
                              : covey_error_set(error, status, "%s",
                                                covey_mcap_writer_error(writing->file)->message);
}

covey_status covey_writing_add(covey_writing *writing, covey_track track, uint64_t tick,
                               const covey_mcap_bytes *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    bool stands_alone = size >= LARGE_RECORD && track != COVEY_TRACK_MESSAGES;
    if (stands_alone)
        (void)covey_mcap_flush(writing->file);
    covey_status status = covey_mcap_write_parts(writing->file, writing->channels[track],
                                                 tick * COVEY_TICK_NANOSECONDS, parts, count);
    return stands_alone ? covey_mcap_flush(writing->file) : status;
}
