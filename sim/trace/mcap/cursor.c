/* Walks the messages that match a query. */
#include "sim/trace/mcap/reader_reading.h"

#include <string.h>

struct covey_mcap_cursor {
    const covey_mcap_reader *reader;
    covey_mcap_chunk wanted; /* the query, as times and channels */
    covey_mcap_unpacker unpacker;
    size_t next_chunk;
    covey_mcap_span records; /* what is left of the chunk before that */
};

void covey_mcap_cursor_ask(covey_mcap_cursor *cursor, const covey_mcap_query *query)
{
    cursor->wanted = (covey_mcap_chunk){0};
    cursor->wanted.first_time = query ? query->from : 0;
    cursor->wanted.last_time = query ? query->until : UINT64_MAX;
    if (!query || !query->channels)
        memset(cursor->wanted.channels, 0xFF, sizeof cursor->wanted.channels);
    else
        for (size_t i = 0; i < query->channel_count; i++)
            if (query->channels[i] < MCAP_CHANNEL_SLOTS)
                covey_mcap_mark(cursor->wanted.channels, query->channels[i]);
}

covey_status covey_mcap_cursor_open(covey_mcap_cursor **opened, const covey_mcap_reader *reader,
                                    const covey_mcap_query *query, covey_error *error)
{
    covey_mcap_cursor *cursor = covey_allocate_zeroed(&reader->store.allocator, 1, sizeof *cursor);
    *opened = cursor;
    if (!cursor)
        return covey_mcap_no_room(reader, error);
    cursor->reader = reader;
    covey_mcap_unpacker_start(&cursor->unpacker, reader);
    covey_mcap_cursor_ask(cursor, query);
    return COVEY_OK;
}

void covey_mcap_cursor_close(covey_mcap_cursor *cursor)
{
    if (!cursor)
        return;
    covey_mcap_unpacker_release(&cursor->unpacker);
    covey_allocator allocator = cursor->unpacker.allocator;
    covey_release(&allocator, cursor);
}

static bool may_match(const covey_mcap_chunk *wanted, const covey_mcap_chunk *chunk)
{
    uint64_t shared = 0;
    for (size_t i = 0; i < MCAP_CHANNEL_SLOTS / 64; i++)
        shared |= wanted->channels[i] & chunk->channels[i];
    return shared && chunk->first_time <= wanted->last_time &&
           chunk->last_time >= wanted->first_time;
}

static bool agrees_with_index(const covey_mcap_chunk *found, const covey_mcap_chunk *listed)
{
    for (size_t i = 0; i < MCAP_CHANNEL_SLOTS / 64; i++)
        if (found->channels[i] & ~listed->channels[i])
            return false;
    return found->length == listed->length && found->first_time == listed->first_time &&
           found->last_time == listed->last_time;
}

/* Leaves the cursor at the start of a chunk, or past it if nothing there can match. After a failure
 * it is before the chunk, so that damage is never stepped over. */
static covey_status enter(covey_mcap_cursor *cursor, size_t number, covey_error *error)
{
    const covey_mcap_reader *reader = cursor->reader;
    const covey_mcap_chunk *listed = &reader->contents.chunks[number];
    cursor->next_chunk = number;
    cursor->records = (covey_mcap_span){0};
    if (may_match(&cursor->wanted, listed)) {
        covey_mcap_chunk_head head;
        covey_mcap_span records;
        covey_status status = covey_mcap_read_chunk_head(reader, listed->offset, &head, error);
        if (status ||
            (status = covey_mcap_unpack(reader, &cursor->unpacker, &head, &records, error)))
            return status;
        if (!agrees_with_index(&head.chunk, listed))
            return covey_mcap_damaged(reader, listed->offset, "a chunk is not what its index says",
                                      error);
        cursor->records = records;
    }
    cursor->next_chunk++;
    return COVEY_OK;
}

/* Leaves `message` alone if the chunk has no more that match. */
static bool next_in_chunk(covey_mcap_cursor *cursor, covey_mcap_message *message)
{
    const covey_mcap_chunk *wanted = &cursor->wanted;
    while (cursor->records.size) {
        unsigned opcode;
        covey_mcap_span record = covey_mcap_take_record(&cursor->records, &opcode);
        if (opcode != MCAP_MESSAGE)
            continue;
        covey_mcap_message found = covey_mcap_take_message(&record);
        if (covey_mcap_marked(wanted->channels, found.channel) &&
            found.time >= wanted->first_time && found.time <= wanted->last_time) {
            *message = found;
            return true;
        }
    }
    return false;
}

covey_status covey_mcap_next(covey_mcap_cursor *cursor, covey_mcap_message *message,
                             covey_error *error)
{
    *message = (covey_mcap_message){0};
    covey_status status = COVEY_OK;
    while (!status && !next_in_chunk(cursor, message) &&
           cursor->next_chunk < cursor->reader->contents.chunk_count)
        status = enter(cursor, cursor->next_chunk, error);
    return status;
}

covey_status covey_mcap_last(covey_mcap_cursor *cursor, covey_mcap_message *message,
                             covey_error *error)
{
    *message = (covey_mcap_message){0};
    size_t count = cursor->reader->contents.chunk_count;
    for (size_t number = count; number-- > 0;) {
        covey_status status = enter(cursor, number, error);
        if (status)
            return status;
        covey_mcap_span after = {0};
        while (next_in_chunk(cursor, message))
            after = cursor->records;
        cursor->records = after;
        if (message->channel)
            return COVEY_OK;
    }
    cursor->next_chunk = count;
    return COVEY_OK;
}
