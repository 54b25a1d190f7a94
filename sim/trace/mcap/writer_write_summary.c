/* The end of a file: DataEnd, the summary, its offsets and the footer. */
#include "sim/trace/mcap/writer_writing.h"

#include <errno.h>
#include <unistd.h>

#define SPOOL_BLOCK ((size_t)64 << 10)

/* Where there is no room for a temporary file, the indexes stay in memory and nothing is lost. */
void covey_mcap_spool(covey_mcap_writer *writer)
{
    covey_mcap_buffer *indexes = &writer->chunks.records;
    if (indexes->size < SPOOL_BLOCK)
        return;
    if (writer->spool < 0)
        writer->spool = covey_mcap_temporary_file();
    if (writer->spool >= 0 && lseek(writer->spool, (off_t)writer->spooled, SEEK_SET) >= 0 &&
        !covey_mcap_write_all(writer->spool, indexes->bytes, indexes->size)) {
        writer->spooled += indexes->size;
        indexes->size = 0;
    }
}

static void emit_spooled(covey_mcap_writer *writer)
{
    for (uint64_t done = 0; done < writer->spooled && !writer->error.status;) {
        unsigned char block[4096];
        uint64_t left = writer->spooled - done;
        ssize_t count = pread(writer->spool, block,
                              left < sizeof block ? (size_t)left : sizeof block, (off_t)done);
        if (count > 0) {
            covey_mcap_emit(writer, block, (size_t)count);
            done += (uint64_t)count;
        } else if (count == 0 || errno != EINTR) {
            covey_mcap_fail_to_write(writer, count ? errno : EIO);
        }
    }
}

/* Its Summary Offset record waits in the scratch buffer. */
static void emit_group(covey_mcap_writer *writer, covey_mcap_opcode opcode,
                       const covey_mcap_buffer *records)
{
    uint64_t start = writer->written;
    if (records->failed)
        covey_mcap_lack_memory(writer);
    if (opcode == MCAP_CHUNK_INDEX)
        emit_spooled(writer);
    covey_mcap_emit(writer, records->bytes, records->size);
    if (writer->written == start)
        return;
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_SUMMARY_OFFSET);
    covey_mcap_put(out, opcode, 1);
    covey_mcap_put(out, start, 8);
    covey_mcap_put(out, writer->written - start, 8);
    covey_mcap_end(out, record, 0);
}

static void emit_statistics(covey_mcap_writer *writer)
{
    covey_mcap_buffer out = {.allocator = &writer->allocator};
    covey_mcap_length record = covey_mcap_begin_record(&out, MCAP_STATISTICS);
    covey_mcap_put(&out, writer->messages, 8);
    covey_mcap_put(&out, writer->schemas.count, 2);
    covey_mcap_put(&out, writer->channels.count, 4);
    covey_mcap_put(&out, writer->attachments.count, 4);
    covey_mcap_put(&out, writer->metadata.count, 4);
    covey_mcap_put(&out, writer->chunks.count, 4);
    covey_mcap_put(&out, writer->first_time, 8);
    covey_mcap_put(&out, writer->last_time, 8);
    covey_mcap_length counts = covey_mcap_begin_list(&out);
    for (uint32_t channel = 1; channel <= writer->channels.count; channel++) {
        covey_mcap_put(&out, channel, 2);
        covey_mcap_put(&out, writer->channel_messages[channel], 8);
    }
    covey_mcap_end(&out, counts, 0);
    covey_mcap_end(&out, record, 0);
    emit_group(writer, MCAP_STATISTICS, &out);
    covey_mcap_buffer_release(&out);
}

covey_status covey_mcap_finish(covey_mcap_writer *writer)
{
    if (covey_mcap_flush(writer))
        return writer->error.status;
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_DATA_END);
    covey_mcap_put(out, writer->crc, 4);
    covey_mcap_end(out, record, 0);
    covey_mcap_emit_scratch(writer);

    uint64_t summary_start = writer->written;
    writer->crc = 0;
    emit_group(writer, MCAP_SCHEMA, &writer->schemas.records);
    emit_group(writer, MCAP_CHANNEL, &writer->channels.records);
    emit_statistics(writer);
    emit_group(writer, MCAP_CHUNK_INDEX, &writer->chunks.records);
    emit_group(writer, MCAP_ATTACHMENT_INDEX, &writer->attachments.records);
    emit_group(writer, MCAP_METADATA_INDEX, &writer->metadata.records);

    record = covey_mcap_begin_record(out, MCAP_FOOTER);
    covey_mcap_put(out, summary_start, 8);
    covey_mcap_put(out, writer->written, 8);
    covey_mcap_end(out, record, 4);
    covey_mcap_emit_scratch(writer);
    covey_mcap_put(out, writer->crc, 4);
    covey_mcap_put_bytes(out, MCAP_MAGIC, MCAP_MAGIC_SIZE);
    if (covey_mcap_emit_scratch(writer))
        return writer->error.status;

    /* A network file system may report a full disk only now. */
    int failure = close(writer->file) && errno != EINTR ? errno : 0;
    writer->file = -1;
    return failure ? covey_mcap_fail_to_write(writer, failure) : COVEY_OK;
}
