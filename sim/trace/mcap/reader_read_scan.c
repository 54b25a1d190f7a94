/* Fills in the contents of a file that has no index, by walking from record to record. */
#include "sim/trace/mcap/reader_reading.h"

#include <covey/bytes.h>

#include <string.h>

typedef struct scan {
    covey_mcap_reader *reader;
    covey_mcap_unpacker unpacker;
    covey_mcap_buffer buffer;
    bool unpack_all;
    uint64_t counts[MCAP_CHANNEL_SLOTS]; /* of the messages in one chunk */
} scan;

typedef struct record_head {
    unsigned opcode;
    uint64_t offset, size;
    bool whole; /* the file holds all of the record */
} record_head;

static record_head read_head(const scan *scan, uint64_t offset)
{
    covey_mcap_reader *reader = scan->reader;
    unsigned char bytes[MCAP_HEAD_SIZE];
    uint64_t left = reader->contents.file_size - offset;
    record_head head = {.offset = offset};
    if (left < sizeof bytes ||
        covey_mcap_read_at(reader, offset, bytes, sizeof bytes, &reader->error))
        return head;
    head.opcode = bytes[0];
    head.size = covey_unpack(bytes + 1, 8);
    head.whole = head.size <= left - sizeof bytes;
    return head;
}

static uint64_t end_of(record_head head)
{
    return head.offset + MCAP_HEAD_SIZE + head.size;
}

static covey_mcap_span load(scan *scan, record_head head)
{
    covey_mcap_span record;
    if (covey_mcap_load(scan->reader, head.offset + MCAP_HEAD_SIZE, head.size, &scan->buffer,
                        &record, &scan->reader->error))
        return (covey_mcap_span){.overrun = true};
    return record;
}

/* After a power cut, a file may end in zeros where its last blocks never reached the disk. */
static bool only_zeros_from(const scan *scan, uint64_t offset)
{
    static const unsigned char zeros[4096];
    unsigned char block[sizeof zeros];
    for (uint64_t end = scan->reader->contents.file_size; offset < end; offset += sizeof block) {
        size_t size = end - offset < sizeof block ? (size_t)(end - offset) : sizeof block;
        if (covey_mcap_read_at(scan->reader, offset, block, size, NULL) ||
            memcmp(block, zeros, size) != 0)
            return false;
    }
    return true;
}

/* Learns what a chunk holds from the message indexes after it, which saves unpacking it. They have
 * no checksum and may be cut short, so this is false on the least doubt. */
static bool count_by_indexes(scan *scan, covey_mcap_chunk *chunk)
{
    uint64_t first = UINT64_MAX, last = 0;
    record_head head = read_head(scan, chunk->offset + chunk->length);
    for (; head.whole && head.opcode == MCAP_MESSAGE_INDEX; head = read_head(scan, end_of(head))) {
        covey_mcap_span record = load(scan, head);
        uint64_t channel = covey_mcap_take(&record, 2);
        covey_mcap_span entries = covey_mcap_take_list(&record);
        if (!entries.size || record.size || channel >= MCAP_CHANNEL_SLOTS ||
            !scan->reader->contents.channels[channel].topic || scan->counts[channel])
            return false;
        covey_mcap_mark(chunk->channels, (unsigned)channel);
        for (; entries.size; scan->counts[channel]++) {
            uint64_t time = covey_mcap_take(&entries, 8);
            covey_mcap_take(&entries, 8);
            first = time < first ? time : first;
            last = time > last ? time : last;
        }
    }
    return head.opcode == MCAP_CHUNK && first == chunk->first_time && last == chunk->last_time;
}

static covey_status count_by_unpacking(scan *scan, covey_mcap_chunk_head *head)
{
    covey_mcap_reader *reader = scan->reader;
    memset(scan->counts, 0, sizeof scan->counts);
    memset(head->chunk.channels, 0, sizeof head->chunk.channels);
    covey_mcap_span records;
    covey_mcap_unpack(reader, &scan->unpacker, head, &records, &reader->error);
    while (records.size && !reader->error.status) {
        unsigned opcode;
        covey_mcap_span record = covey_mcap_take_record(&records, &opcode);
        if (opcode == MCAP_MESSAGE)
            scan->counts[covey_mcap_take_message(&record).channel]++;
        else if (opcode == MCAP_SCHEMA || opcode == MCAP_CHANNEL)
            covey_mcap_learn(reader, opcode, record, head->chunk.offset);
    }
    return reader->error.status;
}

static covey_status take_chunk(scan *scan, uint64_t offset)
{
    covey_mcap_reader *reader = scan->reader;
    covey_mcap_chunk_head head;
    memset(scan->counts, 0, sizeof scan->counts);
    if (covey_mcap_read_chunk_head(reader, offset, &head, &reader->error))
        return reader->error.status;
    if (scan->unpack_all || !count_by_indexes(scan, &head.chunk))
        count_by_unpacking(scan, &head);
    if (reader->error.status || covey_mcap_add_chunk(reader, &head.chunk))
        return reader->error.status;
    for (unsigned channel = 1; channel < MCAP_CHANNEL_SLOTS; channel++) {
        reader->contents.channel_messages[channel] += scan->counts[channel];
        reader->contents.messages += scan->counts[channel];
    }
    return COVEY_OK;
}

/* A wrong length would step over chunks or pass for a cut, but an index gives its length twice. */
static covey_status check_index_length(const scan *scan, record_head head)
{
    covey_mcap_reader *reader = scan->reader;
    unsigned char bytes[MCAP_HEAD_SIZE + 6];
    if (reader->contents.file_size - head.offset >= sizeof bytes &&
        !covey_mcap_read_at(reader, head.offset, bytes, sizeof bytes, &reader->error) &&
        covey_unpack(bytes + sizeof bytes - 4, 4) + 6 != head.size)
        covey_mcap_damaged(reader, head.offset, "an index has the wrong length", &reader->error);
    return reader->error.status;
}

static covey_status take_record(scan *scan, record_head head)
{
    covey_mcap_reader *reader = scan->reader;
    switch (head.opcode) {
    case MCAP_CHUNK:
        return take_chunk(scan, head.offset);
    case MCAP_MESSAGE_INDEX:
        return check_index_length(scan, head);
    case MCAP_SCHEMA:
    case MCAP_CHANNEL:
    case MCAP_ATTACHMENT:
    case MCAP_METADATA: {
        covey_mcap_span record = load(scan, head);
        return reader->error.status ? reader->error.status
                                    : covey_mcap_learn(reader, head.opcode, record, head.offset);
    }
    case MCAP_MESSAGE:
        return covey_mcap_unsupported(reader, "a message outside any chunk", &reader->error);
    default:
        /* The format lets a reader skip these, but a chunk with a wrong opcode would be lost. */
        return covey_mcap_damaged(reader, head.offset, "a record is of an unknown kind",
                                  &reader->error);
    }
}

/* Tells a record that the end of the file cut short from one whose length is wrong. */
static void check_last_record(const scan *scan, record_head head)
{
    covey_mcap_reader *reader = scan->reader;
    covey_mcap_chunk_head chunk;
    if (reader->contents.finished || head.size > MCAP_LARGEST_CHUNK)
        covey_mcap_damaged(reader, head.offset, "a record is longer than it can be",
                           &reader->error);
    else if (head.opcode == MCAP_MESSAGE_INDEX)
        check_index_length(scan, head);
    else if (head.opcode == MCAP_CHUNK &&
             reader->contents.file_size - head.offset >= MCAP_CHUNK_HEAD_SIZE)
        covey_mcap_read_chunk_head(reader, head.offset, &chunk, &reader->error);
}

covey_status covey_mcap_scan(covey_mcap_reader *reader, uint64_t offset, bool unpack_all)
{
    scan scan = {reader, .buffer.allocator = &reader->store.allocator, .unpack_all = unpack_all};
    covey_mcap_unpacker_start(&scan.unpacker, reader);
    for (;;) {
        reader->contents.readable_size = offset;
        record_head head = read_head(&scan, offset);
        if (reader->error.status || (head.opcode == MCAP_DATA_END && head.size == 4) ||
            (!head.opcode && only_zeros_from(&scan, offset)))
            break;
        if (!head.whole)
            check_last_record(&scan, head);
        if (!head.whole || take_record(&scan, head))
            break;
        offset = end_of(head);
    }
    covey_mcap_unpacker_release(&scan.unpacker);
    covey_mcap_buffer_release(&scan.buffer);
    return reader->error.status;
}
