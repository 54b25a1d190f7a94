/* Unpacks a chunk, and checks all of it before any of it is used. */
#include "sim/trace/mcap/reader_reading.h"

#include <string.h>

/* zstd's best: a block of 128 KiB in four bytes. */
#define BEST_RATIO 32768

covey_status covey_mcap_read_chunk_head(const covey_mcap_reader *reader, uint64_t offset,
                                        covey_mcap_chunk_head *head, covey_error *error)
{
    *head = (covey_mcap_chunk_head){.chunk.offset = offset};
    unsigned char bytes[MCAP_CHUNK_HEAD_SIZE];
    uint64_t left = reader->contents.file_size - offset;
    size_t size = left < sizeof bytes ? (size_t)left : sizeof bytes;
    covey_status status = covey_mcap_read_at(reader, offset, bytes, size, error);
    if (status)
        return status;

    covey_mcap_span fields = {bytes, size, false};
    uint64_t opcode = covey_mcap_take(&fields, 1);
    head->chunk.length = MCAP_HEAD_SIZE + covey_mcap_take(&fields, 8);
    head->chunk.first_time = covey_mcap_take(&fields, 8);
    head->chunk.last_time = covey_mcap_take(&fields, 8);
    head->chunk.size = covey_mcap_take(&fields, 8);
    head->crc = (uint32_t)covey_mcap_take(&fields, 4);
    covey_mcap_span compression = covey_mcap_take_list(&fields);
    head->packed_size = covey_mcap_take(&fields, 8);
    head->packed_offset = offset + size - fields.size;
    head->compressed = compression.size > 0;

    if (opcode != MCAP_CHUNK || fields.overrun || head->packed_size > MCAP_LARGEST_CHUNK ||
        head->chunk.length != size - fields.size + head->packed_size ||
        head->chunk.size > MCAP_LARGEST_CHUNK ||
        head->chunk.size > head->packed_size * BEST_RATIO ||
        head->chunk.first_time > head->chunk.last_time)
        return covey_mcap_damaged(reader, offset, "a chunk's sizes or times are impossible", error);
    if (head->compressed && (compression.size != 4 || memcmp(compression.at, "zstd", 4) != 0))
        return covey_mcap_unsupported(reader, "a chunk compressed by something but zstd", error);
    return COVEY_OK;
}

void covey_mcap_unpacker_start(covey_mcap_unpacker *unpacker, const covey_mcap_reader *reader)
{
    *unpacker = (covey_mcap_unpacker){.allocator = reader->store.allocator};
    unpacker->packed.allocator = unpacker->records.allocator = &unpacker->allocator;
}

void covey_mcap_unpacker_release(covey_mcap_unpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->context);
    covey_mcap_buffer_release(&unpacker->packed);
    covey_mcap_buffer_release(&unpacker->records);
}

covey_mcap_message covey_mcap_take_message(covey_mcap_span *record)
{
    covey_mcap_message message = {.channel = (uint16_t)covey_mcap_take(record, 2)};
    covey_mcap_take(record, 4); /* its sequence number */
    message.time = covey_mcap_take(record, 8);
    covey_mcap_take(record, 8); /* when it was published */
    message.data = record->at;
    message.size = record->size;
    return message;
}

static bool survey(covey_mcap_span records, covey_mcap_chunk *chunk)
{
    uint64_t first = UINT64_MAX, last = 0;
    while (records.size) {
        unsigned opcode;
        covey_mcap_span record = covey_mcap_take_record(&records, &opcode);
        if (opcode != MCAP_MESSAGE)
            continue;
        covey_mcap_message message = covey_mcap_take_message(&record);
        if (record.overrun || !message.channel || message.channel > COVEY_MCAP_MOST_CHANNELS)
            return false;
        covey_mcap_mark(chunk->channels, message.channel);
        first = message.time < first ? message.time : first;
        last = message.time > last ? message.time : last;
    }
    return !records.overrun &&
           (first > last || (first == chunk->first_time && last == chunk->last_time));
}

covey_status covey_mcap_unpack(const covey_mcap_reader *reader, covey_mcap_unpacker *unpacker,
                               covey_mcap_chunk_head *head, covey_mcap_span *records,
                               covey_error *error)
{
    *records = (covey_mcap_span){0};
    covey_mcap_span span;
    covey_status status = covey_mcap_load(reader, head->packed_offset, head->packed_size,
                                          &unpacker->packed, &span, error);
    if (status)
        return status;
    size_t size = (size_t)head->chunk.size;
    if (head->compressed) {
        if (!unpacker->context)
            unpacker->context = covey_mcap_new_unpacker(&unpacker->allocator);
        if (!unpacker->context || !covey_mcap_make_room(&unpacker->records, size))
            return covey_mcap_no_room(reader, error);
        span.size = ZSTD_decompressDCtx(unpacker->context, unpacker->records.bytes, size, span.at,
                                        span.size);
        span.at = unpacker->records.bytes;
    }
    const char *fault = NULL;
    if (span.size != size)
        fault = "a chunk cannot be unpacked";
    else if (head->crc && head->crc != covey_mcap_crc(0, span.at, size))
        fault = "a chunk does not match its checksum";
    else if (!survey(span, &head->chunk))
        fault = "a chunk's messages are not what it says";
    if (fault)
        return covey_mcap_damaged(reader, head->chunk.offset, fault, error);
    *records = span;
    return COVEY_OK;
}
