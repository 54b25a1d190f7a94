/* Passes over the whole of a trace: to check it, and to copy it. */
#include "sim/trace/reader.h"
#include "sim/trace/recorder.h"

#define EVERY_TRACK (COVEY_TOPIC_BIT(COVEY_TOPIC_COUNT) - 1)

covey_status covey_trace_check(covey_trace *trace, const covey_trace_channel **channels,
                               size_t *count, covey_error *error)
{
    if (!trace || !channels || !count)
        return covey_error_set(
            error, COVEY_ERROR_ARGUMENT,
            "checking needs a trace, and places for its channels and their count");
    for (covey_topic track = 0; track < COVEY_TOPIC_COUNT; track++)
        trace->tallies[track] = (covey_trace_channel){.name = covey_topic_name(track)};
    covey_trace_cursor walk;
    covey_trace_record record;
    covey_status status = covey_trace_cursor_open(&walk, trace, EVERY_TRACK, 0, UINT64_MAX, error);
    while (status == COVEY_OK &&
           (status = covey_trace_cursor_next(&walk, &record, error)) == COVEY_OK &&
           record.track != COVEY_TOPIC_COUNT) {
        trace->tallies[record.track].records++;
        trace->tallies[record.track].bytes += covey_trace_record_bytes(&record).size;
    }
    covey_trace_cursor_close(&walk);
    *channels = trace->tallies;
    *count = COVEY_TOPIC_COUNT;
    return status;
}

/* Inputs and messages after the last step are those of a tick that never ended. */
static bool is_kept(const covey_trace *trace, const covey_trace_record *record,
                    bool is_past_last_step)
{
    if (record->track == COVEY_TOPIC_INPUTS || record->track == COVEY_TOPIC_END)
        return !is_past_last_step || trace->has_ending;
    return !is_past_last_step || record->track != COVEY_TOPIC_MESSAGES;
}

/* A failure to write is left in the writer. */
static covey_status copy_records(const covey_trace *trace, covey_trace_writer *writing,
                                 covey_error *error)
{
    covey_trace_cursor walk;
    covey_trace_record record;
    bool is_past_last_step = false, is_written = true;
    covey_status status = covey_trace_cursor_open(&walk, trace, EVERY_TRACK, 0, UINT64_MAX, error);
    while (status == COVEY_OK && is_written &&
           (status = covey_trace_cursor_next(&walk, &record, error)) == COVEY_OK &&
           record.track != COVEY_TOPIC_COUNT) {
        covey_mcap_bytes whole = covey_trace_record_bytes(&record);
        if (is_kept(trace, &record, is_past_last_step))
            is_written =
                covey_trace_writer_add(writing, record.track, record.tick, &whole, 1) == COVEY_OK;
        is_past_last_step |=
            (COVEY_TOPIC_BIT(record.track) & COVEY_STEP_TOPICS) && record.step == trace->last_step;
    }
    covey_trace_cursor_close(&walk);
    static const unsigned char no_ending[9];
    if (status == COVEY_OK && !trace->has_ending)
        (void)covey_trace_writer_add(writing, COVEY_TOPIC_END, trace->facts.last_tick,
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
    covey_trace_writer writing = {0};
    covey_status status =
        covey_trace_writer_open(&writing, &trace->store.allocator, descriptor, name,
                                contents->schemas[schema].definition, error);
    if (status == COVEY_OK)
        status = copy_records(trace, &writing, error);
    if (status == COVEY_OK && (status = covey_mcap_finish(writing.file)) != COVEY_OK)
        covey_error_set(error, status, "%s", covey_mcap_writer_error(writing.file)->message);
    covey_mcap_writer_close(writing.file);
    return status;
}
