/* Reads a whole trace, either to check it or to copy what can be recovered from it. */
#include "sim/trace/reader.h"
#include "sim/trace/writer.h"

#define ALL_TOPICS (COVEY_TOPIC_BIT(COVEY_TOPIC_COUNT) - 1)

covey_status covey_trace_check(covey_trace *trace, const covey_trace_channel **channels,
                               size_t *count, covey_error *error)
{
    if (!trace || !channels || !count)
        return covey_error_set(
            error, COVEY_ERROR_ARGUMENT,
            "checking needs a trace, and places for its channels and their count");
    for (covey_topic topic = 0; topic < COVEY_TOPIC_COUNT; topic++)
        trace->channel_totals[topic] = (covey_trace_channel){.name = covey_topic_name(topic)};
    covey_trace_cursor cursor;
    covey_trace_record record;
    covey_status status = covey_trace_cursor_open(&cursor, trace, ALL_TOPICS, 0, UINT64_MAX, error);
    while (status == COVEY_OK &&
           (status = covey_trace_cursor_next(&cursor, &record, error)) == COVEY_OK &&
           record.topic != COVEY_TOPIC_COUNT) {
        trace->channel_totals[record.topic].records++;
        trace->channel_totals[record.topic].bytes += covey_trace_record_bytes(&record).size;
    }
    covey_trace_cursor_close(&cursor);
    *channels = trace->channel_totals;
    *count = COVEY_TOPIC_COUNT;
    return status;
}

/* Inputs and messages after the last step belong to a tick that never ended, and are dropped,
 * unless the inputs are those of a proper ending. */
static bool is_kept(const covey_trace *trace, const covey_trace_record *record,
                    bool is_past_last_step)
{
    if (record->topic == COVEY_TOPIC_INPUTS || record->topic == COVEY_TOPIC_END)
        return !is_past_last_step || trace->has_ending;
    return !is_past_last_step || record->topic != COVEY_TOPIC_MESSAGES;
}

/* A failure to write is not returned, but stays in the writer. */
static covey_status copy_records(const covey_trace *trace, covey_trace_writer *writer,
                                 covey_error *error)
{
    covey_trace_cursor cursor;
    covey_trace_record record;
    bool is_past_last_step = false, is_written = true;
    covey_status status = covey_trace_cursor_open(&cursor, trace, ALL_TOPICS, 0, UINT64_MAX, error);
    while (status == COVEY_OK && is_written &&
           (status = covey_trace_cursor_next(&cursor, &record, error)) == COVEY_OK &&
           record.topic != COVEY_TOPIC_COUNT) {
        covey_mcap_bytes whole = covey_trace_record_bytes(&record);
        if (is_kept(trace, &record, is_past_last_step))
            is_written =
                covey_trace_writer_add(writer, record.topic, record.tick, &whole, 1) == COVEY_OK;
        is_past_last_step |=
            (COVEY_TOPIC_BIT(record.topic) & COVEY_STEP_TOPICS) && record.step == trace->last_step;
    }
    covey_trace_cursor_close(&cursor);
    static const unsigned char no_ending[9];
    if (status == COVEY_OK && !trace->has_ending)
        (void)covey_trace_writer_add(writer, COVEY_TOPIC_END, trace->facts.last_tick,
                                     &(covey_mcap_bytes){no_ending, sizeof no_ending}, 1);
    return status;
}

covey_status covey_trace_recover(const covey_trace *trace, int descriptor, const char *name,
                                 covey_error *error)
{
    if (!trace || descriptor < 0 || !name)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "recovering needs a trace, an open descriptor and a name for that");
    const covey_mcap_contents *contents = covey_mcap_contents_of(trace->reader);
    uint16_t schema = contents->channels[trace->channels[COVEY_TOPIC_METRICS]].schema;
    if (schema > COVEY_MCAP_MAX_CHANNELS || !contents->schemas[schema].name)
        return covey_trace_refuse(trace, COVEY_TOPIC_METRICS, error);
    covey_trace_writer writer = {0};
    covey_status status =
        covey_trace_writer_open(&writer, &trace->arena.allocator, descriptor, name,
                                contents->schemas[schema].definition, error);
    if (status == COVEY_OK)
        status = copy_records(trace, &writer, error);
    if (status == COVEY_OK && (status = covey_mcap_finish(writer.file)) != COVEY_OK)
        covey_error_set(error, status, "%s", covey_mcap_writer_error(writer.file)->message);
    covey_mcap_writer_close(writer.file);
    return status;
}
