/* A walk over a trace's records. */
#include "sim/trace/reader.h"

#define STEP_AND_HASH 16

covey_status covey_trace_refuse(const covey_trace *trace, covey_track track, covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_INPUT,
                           "%s: the trace contradicts itself in %s; it was not written by covey",
                           trace->facts.path,
                           track < COVEY_TRACKS ? covey_topic_of(track) : "its steps");
}

covey_status covey_trace_advise(covey_status status, covey_error *error)
{
    if (status != COVEY_ERROR_INPUT || !error || !strstr(error->message, ": damaged at byte "))
        return status;
    covey_error damage = *error;
    return covey_error_set(error, status, "%s; 'covey trace recover' can save what comes before",
                           damage.message);
}

static uint64_t time_of(uint64_t tick)
{
    return tick > COVEY_MOST_TRACED_TICKS ? UINT64_MAX : tick * COVEY_TICK_NANOSECONDS;
}

static covey_mcap_query query_for(const covey_trace *trace, uint32_t tracks,
                                  uint16_t channels[COVEY_TRACKS])
{
    for (covey_track track = 0; track < COVEY_TRACKS; track++)
        channels[track] = tracks & COVEY_TRACK_BIT(track) ? trace->channels[track] : 0;
    return (covey_mcap_query){channels, COVEY_TRACKS, 0, UINT64_MAX};
}

covey_status covey_walk_open(covey_walk *walk, const covey_trace *trace, uint32_t tracks,
                             uint64_t from, uint64_t until, covey_error *error)
{
    uint16_t channels[COVEY_TRACKS];
    covey_mcap_query query = query_for(trace, tracks, channels);
    query.from = time_of(from);
    query.until = time_of(until);
    *walk = (covey_walk){.trace = trace};
    return covey_mcap_cursor_open(&walk->cursor, trace->reader, &query, error);
}

void covey_walk_widen(covey_walk *walk, uint32_t tracks)
{
    uint16_t channels[COVEY_TRACKS];
    covey_mcap_query query = query_for(walk->trace, tracks, channels);
    covey_mcap_cursor_ask(walk->cursor, &query);
}

void covey_walk_close(covey_walk *walk)
{
    covey_mcap_cursor_close(walk->cursor);
    walk->cursor = NULL;
}

typedef covey_status move(covey_mcap_cursor *cursor, covey_mcap_message *message,
                          covey_error *error);

static covey_status go(covey_walk *walk, move *move, covey_record *record, covey_error *error)
{
    covey_mcap_message message;
    *record = (covey_record){.track = COVEY_TRACKS};
    covey_status status = move(walk->cursor, &message, error);
    if (status != COVEY_OK || !message.channel)
        return covey_trace_advise(status, error);
    covey_track track = 0;
    while (walk->trace->channels[track] != message.channel)
        track++;
    *record = (covey_record){track, message.time / COVEY_TICK_NANOSECONDS, .data = message.data,
                             .size = message.size};
    if (!(COVEY_TRACK_BIT(track) & COVEY_STEPS))
        return COVEY_OK;
    if (record->size < STEP_AND_HASH)
        return covey_trace_refuse(walk->trace, track, error);
    record->step = covey_unpack(record->data, 8);
    record->hash = covey_unpack(record->data + 8, 8);
    record->data += STEP_AND_HASH;
    record->size -= STEP_AND_HASH;
    return COVEY_OK;
}

covey_status covey_walk_next(covey_walk *walk, covey_record *record, covey_error *error)
{
    return go(walk, covey_mcap_next, record, error);
}

covey_status covey_walk_last(covey_walk *walk, covey_record *record, covey_error *error)
{
    return go(walk, covey_mcap_last, record, error);
}

covey_status covey_trace_find(const covey_trace *trace, uint32_t tracks, uint64_t from,
                              uint64_t until, covey_record *record, covey_error *error)
{
    covey_walk walk;
    *record = (covey_record){.track = COVEY_TRACKS};
    covey_status status = covey_walk_open(&walk, trace, tracks, from, until, error);
    if (status == COVEY_OK)
        status = covey_walk_last(&walk, record, error);
    covey_walk_close(&walk);
    record->data = NULL;
    return status;
}

covey_mcap_bytes covey_record_whole(const covey_record *record)
{
    size_t before = COVEY_TRACK_BIT(record->track) & COVEY_STEPS ? STEP_AND_HASH : 0;
    return (covey_mcap_bytes){record->data - before, record->size + before};
}
