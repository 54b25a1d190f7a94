/* Messages, which stream through zstd into the open chunk, and the indexes that follow a chunk. */
#include "sim/trace/mcap/writer_writing.h"

#define PACKING_ROOM ((size_t)256 << 10)

static void pack(covey_mcap_writer *writer, const void *data, size_t size, ZSTD_EndDirective how)
{
    covey_mcap_buffer *packed = &writer->packed;
    ZSTD_inBuffer in = {data, size, 0};
    for (bool more = size || how == ZSTD_e_end; more && !writer->error.status;) {
        size_t left = 0;
        if (covey_mcap_make_room(packed, PACKING_ROOM)) {
            ZSTD_outBuffer out = {packed->bytes, packed->capacity, packed->size};
            left = ZSTD_compressStream2(writer->packer, &out, &in, how);
            packed->size = out.pos;
        }
        /* With sound parameters, zstd can fail in no other way. */
        if (packed->failed || ZSTD_isError(left))
            covey_mcap_lack_memory(writer);
        more = how == ZSTD_e_end ? left > 0 : in.pos < size;
    }
    writer->chunk_crc = covey_mcap_crc(writer->chunk_crc, data, size);
    writer->chunk.size += size;
}

static void widen(uint64_t *first, uint64_t *last, uint64_t time, bool is_first)
{
    if (is_first || time < *first)
        *first = time;
    if (is_first || time > *last)
        *last = time;
}

static covey_status enter(covey_mcap_writer *writer, uint16_t channel, uint64_t time)
{
    if (!covey_reserve(&writer->allocator, &writer->entries, &writer->entry_capacity,
                       writer->entry_count + 1, sizeof *writer->entries))
        return covey_mcap_lack_memory(writer);
    covey_mcap_chunk *chunk = &writer->chunk;
    widen(&chunk->first_time, &chunk->last_time, time, !writer->entry_count);
    widen(&writer->first_time, &writer->last_time, time, !writer->messages);
    covey_mcap_mark(chunk->channels, channel);
    writer->entries[writer->entry_count++] =
        (covey_mcap_entry){time, (uint32_t)chunk->size, channel};
    writer->messages++;
    return COVEY_OK;
}

covey_status covey_mcap_write_parts(covey_mcap_writer *writer, uint16_t channel, uint64_t time,
                                    const covey_mcap_bytes *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].size > COVEY_MCAP_LARGEST - size)
            return covey_mcap_refuse(writer, "a message of more than 1 GiB");
        size += parts[i].size;
    }
    if (!channel || channel > writer->channels.count)
        return covey_mcap_refuse(writer, "a message on a channel that has not been written");
    if (writer->file < 0)
        return covey_mcap_refuse(writer, "anything once it is finished");
    if (writer->error.status || enter(writer, channel, time))
        return writer->error.status;

    covey_mcap_buffer *head = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(head, MCAP_MESSAGE);
    covey_mcap_put(head, channel, 2);
    covey_mcap_put(head, writer->channel_messages[channel]++, 4);
    covey_mcap_put(head, time, 8); /* when it was logged */
    covey_mcap_put(head, time, 8); /* and published */
    covey_mcap_end(head, record, size);
    if (head->failed)
        return covey_mcap_lack_memory(writer);
    pack(writer, head->bytes, head->size, ZSTD_e_continue);
    head->size = 0;
    for (size_t i = 0; i < count; i++)
        pack(writer, parts[i].data, parts[i].size, ZSTD_e_continue);
    return writer->chunk.size < writer->chunk_size ? writer->error.status
                                                   : covey_mcap_flush(writer);
}

covey_status covey_mcap_write(covey_mcap_writer *writer, uint16_t channel, uint64_t time,
                              const void *data, size_t size)
{
    return covey_mcap_write_parts(writer, channel, time, &(covey_mcap_bytes){data, size}, 1);
}

static void emit_chunk(covey_mcap_writer *writer)
{
    covey_mcap_chunk *chunk = &writer->chunk;
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_CHUNK);
    covey_mcap_put(out, chunk->first_time, 8);
    covey_mcap_put(out, chunk->last_time, 8);
    covey_mcap_put(out, chunk->size, 8);
    covey_mcap_put(out, writer->chunk_crc, 4);
    covey_mcap_put_string(out, "zstd");
    covey_mcap_put(out, writer->packed.size, 8);
    covey_mcap_end(out, record, writer->packed.size);
    chunk->offset = writer->written;
    covey_mcap_emit_scratch(writer);
    covey_mcap_emit(writer, writer->packed.bytes, writer->packed.size);
    chunk->length = writer->written - chunk->offset;
}

static void put_message_index(covey_mcap_writer *writer, uint32_t channel)
{
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_MESSAGE_INDEX);
    covey_mcap_put(out, channel, 2);
    covey_mcap_length entries = covey_mcap_begin_list(out);
    for (size_t i = 0; i < writer->entry_count; i++)
        if (writer->entries[i].channel == channel) {
            covey_mcap_put(out, writer->entries[i].time, 8);
            covey_mcap_put(out, writer->entries[i].offset, 8);
        }
    covey_mcap_end(out, entries, 0);
    covey_mcap_end(out, record, 0);
}

/* The message indexes go to the file now, and the chunk's own index to the summary. */
static void emit_indexes(covey_mcap_writer *writer)
{
    const covey_mcap_chunk *chunk = &writer->chunk;
    covey_mcap_buffer *index = &writer->chunks.records;
    covey_mcap_length record = covey_mcap_begin_record(index, MCAP_CHUNK_INDEX);
    covey_mcap_put(index, chunk->first_time, 8);
    covey_mcap_put(index, chunk->last_time, 8);
    covey_mcap_put(index, chunk->offset, 8);
    covey_mcap_put(index, chunk->length, 8);
    covey_mcap_length offsets = covey_mcap_begin_list(index);
    for (uint32_t channel = 1; channel <= writer->channels.count; channel++)
        if (covey_mcap_marked(chunk->channels, channel)) {
            covey_mcap_put(index, channel, 2);
            covey_mcap_put(index, writer->written + writer->scratch.size, 8);
            put_message_index(writer, channel);
        }
    covey_mcap_end(index, offsets, 0);
    covey_mcap_put(index, writer->scratch.size, 8);
    covey_mcap_put_string(index, "zstd");
    covey_mcap_put(index, writer->packed.size, 8);
    covey_mcap_put(index, chunk->size, 8);
    covey_mcap_end(index, record, 0);
    writer->chunks.count++;
    covey_mcap_emit_scratch(writer);
}

covey_status covey_mcap_flush(covey_mcap_writer *writer)
{
    if (writer->error.status || !writer->entry_count)
        return writer->error.status;
    pack(writer, NULL, 0, ZSTD_e_end);
    emit_chunk(writer);
    emit_indexes(writer);
    covey_mcap_spool(writer);
    writer->chunk = (covey_mcap_chunk){0};
    writer->chunk_crc = 0;
    writer->entry_count = writer->packed.size = 0;
    return writer->error.status;
}
