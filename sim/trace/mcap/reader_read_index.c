/* Fills in the contents of a finished file from its summary. */
#include "sim/trace/mcap/reader_reading.h"

typedef struct summary {
    covey_mcap_reader *reader;
    uint64_t start;
    covey_mcap_buffer buffer; /* for a record that an index points to */
    /* By opcode, where the last such record ended. Indexes must go forwards, or a small file could
     * name one large record many times. */
    uint64_t reached[MCAP_DATA_END];
} summary;

static covey_status damaged(const summary *summary, const char *what)
{
    return covey_mcap_damaged(summary->reader, summary->start, what, &summary->reader->error);
}

static covey_status advance(summary *summary, unsigned opcode, uint64_t offset, uint64_t length)
{
    if (offset < summary->reached[opcode] || offset > summary->start ||
        length > summary->start - offset || length < MCAP_HEAD_SIZE)
        return damaged(summary, "its index points outside its data");
    summary->reached[opcode] = offset + length;
    return COVEY_OK;
}

static covey_status follow(summary *summary, covey_mcap_span index, unsigned wanted)
{
    covey_mcap_reader *reader = summary->reader;
    uint64_t offset = covey_mcap_take(&index, 8);
    uint64_t length = covey_mcap_take(&index, 8);
    covey_mcap_span bytes;
    if (advance(summary, wanted, offset, length) ||
        covey_mcap_load(reader, offset, length, &summary->buffer, &bytes, &reader->error))
        return reader->error.status;
    unsigned opcode;
    covey_mcap_span record = covey_mcap_take_record(&bytes, &opcode);
    if (opcode != wanted || bytes.size)
        return covey_mcap_damaged(reader, offset, "a record is not what the index says",
                                  &reader->error);
    return covey_mcap_learn(reader, opcode, record, offset);
}

static covey_status take_chunk_index(summary *summary, covey_mcap_span index)
{
    covey_mcap_chunk chunk = {.first_time = covey_mcap_take(&index, 8)};
    chunk.last_time = covey_mcap_take(&index, 8);
    chunk.offset = covey_mcap_take(&index, 8);
    chunk.length = covey_mcap_take(&index, 8);
    covey_mcap_span offsets = covey_mcap_take_list(&index);
    covey_mcap_take(&index, 8);   /* the length of its message indexes */
    covey_mcap_take_list(&index); /* its compression */
    covey_mcap_take(&index, 8);   /* its size when compressed */
    chunk.size = covey_mcap_take(&index, 8);
    if (index.overrun)
        return damaged(summary, "a chunk's index is cut short");
    if (!offsets.size)
        return covey_mcap_unsupported(summary->reader, "no message indexes",
                                      &summary->reader->error);
    while (offsets.size) {
        uint64_t channel = covey_mcap_take(&offsets, 2);
        covey_mcap_take(&offsets, 8);
        /* No channel is numbered 0, so the chunk will be refused. */
        covey_mcap_mark(chunk.channels, channel < MCAP_CHANNEL_SLOTS ? (unsigned)channel : 0);
    }
    if (advance(summary, MCAP_CHUNK, chunk.offset, chunk.length))
        return summary->reader->error.status;
    return covey_mcap_add_chunk(summary->reader, &chunk);
}

static void take_statistics(covey_mcap_contents *contents, covey_mcap_span record)
{
    contents->messages = covey_mcap_take(&record, 8);
    covey_mcap_take_bytes(&record, 34); /* counts and times that the indexes give too */
    for (covey_mcap_span counts = covey_mcap_take_list(&record); counts.size;) {
        uint64_t channel = covey_mcap_take(&counts, 2);
        uint64_t count = covey_mcap_take(&counts, 8);
        if (channel < MCAP_CHANNEL_SLOTS)
            contents->channel_messages[channel] = count;
    }
}

/* Groups may come in any order, and channels must be known first, so there are two passes. */
static covey_status take_records(summary *summary, covey_mcap_span records, bool definitions)
{
    covey_mcap_reader *reader = summary->reader;
    while (records.size && !reader->error.status) {
        unsigned opcode;
        covey_mcap_span record = covey_mcap_take_record(&records, &opcode);
        if (records.overrun)
            return damaged(summary, "a record runs past the end of the summary");
        if (definitions != (opcode == MCAP_SCHEMA || opcode == MCAP_CHANNEL))
            continue;
        if (definitions)
            covey_mcap_learn(reader, opcode, record, summary->start);
        else if (opcode == MCAP_STATISTICS)
            take_statistics(&reader->contents, record);
        else if (opcode == MCAP_CHUNK_INDEX)
            take_chunk_index(summary, record);
        else if (opcode == MCAP_ATTACHMENT_INDEX)
            follow(summary, record, MCAP_ATTACHMENT);
        else if (opcode == MCAP_METADATA_INDEX)
            follow(summary, record, MCAP_METADATA);
    }
    return reader->error.status;
}

/* `bytes` runs from the start of the summary to the footer's checksum. */
static covey_status take_summary(summary *summary, covey_mcap_span bytes, uint64_t crc)
{
    if (crc && crc != covey_mcap_crc(0, bytes.at, bytes.size))
        return damaged(summary, "its index does not match its checksum");
    bytes.size -= MCAP_FOOTER_SIZE - 4;
    if (!take_records(summary, bytes, true))
        take_records(summary, bytes, false);
    return summary->reader->error.status;
}

covey_status covey_mcap_read_index(covey_mcap_reader *reader, bool *indexed)
{
    unsigned char bytes[MCAP_FOOTER_SIZE];
    uint64_t footer_at = reader->contents.file_size - MCAP_MAGIC_SIZE - sizeof bytes;
    if (covey_mcap_read_at(reader, footer_at, bytes, sizeof bytes, &reader->error))
        return reader->error.status;
    covey_mcap_span footer = {bytes + MCAP_HEAD_SIZE, sizeof bytes - MCAP_HEAD_SIZE, false};
    covey_mcap_buffer buffer = {.allocator = &reader->store.allocator};
    summary summary = {reader, covey_mcap_take(&footer, 8), buffer, {0}};
    covey_mcap_take(&footer, 8); /* where the summary's offsets start */
    *indexed = summary.start > 0;
    if (!*indexed)
        return COVEY_OK;
    if (summary.start > footer_at)
        return covey_mcap_damaged(reader, footer_at, "its footer points past the end",
                                  &reader->error);
    covey_mcap_span records;
    if (!covey_mcap_load(reader, summary.start, footer_at - summary.start + sizeof bytes - 4,
                         &buffer, &records, &reader->error))
        take_summary(&summary, records, covey_mcap_take(&footer, 4));
    covey_mcap_buffer_release(&buffer);
    covey_mcap_buffer_release(&summary.buffer);
    return reader->error.status;
}
