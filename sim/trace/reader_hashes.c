/* What a trace says of its ticks without any being run. */
#include <inttypes.h>
#include <string.h>

#include "sim/trace/reader.h"

covey_status covey_trace_hashes(const covey_trace *trace, uint64_t from, size_t count,
                                uint64_t *hashes, covey_error *error)
{
    if (!trace || !hashes || !count)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "reading hashes needs a trace, and room for one or more");
    const covey_trace_facts *facts = &trace->facts;
    if (from < facts->first_tick || from > facts->last_tick || count - 1 > facts->last_tick - from)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "%s holds only ticks %" PRIu64 " to %" PRIu64, facts->path,
                               facts->first_tick, facts->last_tick);
    memset(hashes, 0, count * sizeof *hashes);
    covey_record record;
    covey_walk walk = {0};
    covey_status status = COVEY_OK;
    /* Only the tick at which recording began has its hash on a snapshot alone, and the others are
     * not worth unpacking. */
    const uint64_t start = trace->start_tick;
    if (start >= from && start - from < count) {
        status = covey_trace_find(trace, COVEY_STATES, start, start, &record, error);
        hashes[start - from] = status == COVEY_OK ? record.hash : 0;
    }
    if (status == COVEY_OK)
        status =
            covey_walk_open(&walk, trace, COVEY_STATES & ~COVEY_TRACK_BIT(COVEY_TRACK_SNAPSHOTS),
                            from, from + count - 1, error);
    while (status == COVEY_OK && (status = covey_walk_next(&walk, &record, error)) == COVEY_OK &&
           record.track != COVEY_TRACKS)
        if (record.tick - from < count)
            hashes[record.tick - from] = record.hash;
    covey_walk_close(&walk);
    return status;
}

covey_status covey_trace_next_snapshot(const covey_trace *trace, uint64_t from, uint64_t *tick,
                                       covey_error *error)
{
    if (!trace || !tick)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "finding a snapshot needs a trace, and a place for its tick");
    covey_record record = {.track = COVEY_TRACKS};
    covey_walk walk = {0};
    covey_status status =
        covey_walk_open(&walk, trace, COVEY_LANDMARKS, from, trace->facts.last_tick, error);
    if (status == COVEY_OK)
        status = covey_walk_next(&walk, &record, error);
    *tick = status == COVEY_OK && record.track != COVEY_TRACKS ? record.tick : COVEY_TRACE_END;
    covey_walk_close(&walk);
    return status;
}
