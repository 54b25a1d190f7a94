/* Creates the MCAP channel of each topic, and decides which records get a chunk to themselves. */
#include "sim/trace/writer.h"

#include <stdio.h>

/* A record this large gets its own chunk, so readers of other topics need not decompress it. */
#define LARGE_RECORD ((size_t)256 << 10)

/* The zstd level for captured messages. They are mostly the low bytes of floats, on which a slower
 * level gains little. */
#define FAST_LEVEL (-20)

covey_status covey_trace_writer_open(covey_trace_writer *writer, const covey_allocator *allocator,
                                     int descriptor, const char *name, covey_mcap_bytes schema,
                                     covey_error *error)
{
    char library[64];
    (void)snprintf(library, sizeof library, "covey %s", covey_version());
    covey_mcap_writer_options options = {.allocator = allocator,
                                         .library = library,
                                         .level = writer->compresses_fast ? FAST_LEVEL : 0};
    covey_status status = covey_mcap_writer_open(&writer->file, descriptor, name, &options, error);
    if (status != COVEY_OK)
        return status;
    uint16_t schema_id = 0;
    status = covey_mcap_write_schema(
        writer->file, &(covey_mcap_schema){"covey.Metrics", "jsonschema", schema}, &schema_id);
    for (covey_topic topic = 0; topic < COVEY_TOPIC_COUNT && status == COVEY_OK; topic++) {
        bool is_json = topic == COVEY_TOPIC_METRICS;
        covey_mcap_channel channel = {covey_topic_name(topic), is_json ? "json" : "covey",
                                      is_json ? schema_id : 0};
        status = covey_mcap_write_channel(writer->file, &channel, &writer->channels[topic]);
    }
    return status == COVEY_OK ? COVEY_OK
                              : covey_error_set(error, status, "%s",
                                                covey_mcap_writer_error(writer->file)->message);
}

covey_status covey_trace_writer_add(covey_trace_writer *writer, covey_topic topic, uint64_t tick,
                                    const covey_mcap_bytes *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    bool stands_alone = size >= LARGE_RECORD && topic != COVEY_TOPIC_MESSAGES;
    if (stands_alone)
        (void)covey_mcap_flush(writer->file);
    covey_status status = covey_mcap_write_parts(writer->file, writer->channels[topic],
                                                 tick * COVEY_TICK_NANOSECONDS, parts, count);
    return stands_alone ? covey_mcap_flush(writer->file) : status;
}
