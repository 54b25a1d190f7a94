/* The file itself, and the records that lie outside chunks. */
#include "sim/trace/mcap/writer.h"

#include <errno.h>
#include <string.h>

#include "runtime/base/os_file.h"

/* The inside of a writer, which writer.c, write_chunk.c and write_summary.c share. */

typedef struct covey_mcap_entry {
    uint64_t time;
    uint32_t offset;
    uint16_t channel;
} covey_mcap_entry;

/* The summary's records of one opcode. */
typedef struct covey_mcap_group {
    covey_buffer records;
    uint32_t count;
} covey_mcap_group;

struct covey_mcap_writer {
    covey_allocator allocator;
    covey_error error;
    char *path;
    int file; /* -1 once finished */
    uint64_t written;
    uint32_t crc;         /* of the section being written */
    covey_buffer scratch; /* records on their way to the file */

    /* The open chunk. */
    ZSTD_CCtx *packer;
    covey_buffer packed;
    covey_mcap_chunk chunk;
    uint32_t chunk_crc;
    size_t chunk_size;
    covey_mcap_entry *entries;
    size_t entry_count, entry_capacity;

    /* What the summary will say. Chunk indexes grow with the run, so the older ones wait in a
     * nameless temporary file. */
    covey_mcap_group schemas, channels, chunks;
    int spool; /* -1 until it is needed */
    uint64_t spooled;
    uint64_t messages, first_time, last_time, channel_messages[MCAP_CHANNEL_SLOTS];
};

/* Each does nothing after a failure, and returns the writer's status. */
covey_status covey_mcap_emit(covey_mcap_writer *writer, const void *data, size_t size);
covey_status covey_mcap_emit_scratch(covey_mcap_writer *writer);
covey_status covey_mcap_lack_memory(covey_mcap_writer *writer);
covey_status covey_mcap_fail_to_write(covey_mcap_writer *writer, int number);
covey_status covey_mcap_refuse(covey_mcap_writer *writer, const char *what);

/* Moves the chunk indexes out of memory, if there are enough of them. */
void covey_mcap_spool(covey_mcap_writer *writer);

#define USUAL_CHUNK_SIZE ((size_t)4 << 20)
#define LARGEST_CHUNK_SIZE ((size_t)64 << 20)

covey_status covey_mcap_lack_memory(covey_mcap_writer *writer)
{
    if (writer->error.status)
        return writer->error.status;
    return covey_error_set(&writer->error, COVEY_ERROR_MEMORY, "%s: out of memory", writer->path);
}

covey_status covey_mcap_fail_to_write(covey_mcap_writer *writer, int number)
{
    if (writer->error.status)
        return writer->error.status;
    return covey_error_set(&writer->error, COVEY_ERROR_SYSTEM, "%s: cannot be written: %s",
                           writer->path, strerror(number));
}

covey_status covey_mcap_refuse(covey_mcap_writer *writer, const char *what)
{
    if (writer->error.status)
        return writer->error.status;
    return covey_error_set(&writer->error, COVEY_ERROR_ARGUMENT, "%s: cannot take %s", writer->path,
                           what);
}

covey_status covey_mcap_emit(covey_mcap_writer *writer, const void *data, size_t size)
{
    if (writer->file < 0)
        covey_mcap_refuse(writer, "anything once it is finished");
    if (writer->error.status)
        return writer->error.status;
    int failure = covey_file_write(writer->file, data, size);
    if (failure)
        return covey_mcap_fail_to_write(writer, failure);
    writer->crc = covey_mcap_crc(writer->crc, data, size);
    writer->written += size;
    return COVEY_OK;
}

covey_status covey_mcap_emit_scratch(covey_mcap_writer *writer)
{
    size_t size = writer->scratch.size;
    writer->scratch.size = 0;
    if (writer->scratch.failed)
        return covey_mcap_lack_memory(writer);
    return covey_mcap_emit(writer, writer->scratch.bytes, size);
}

static covey_status start(covey_mcap_writer *writer, int descriptor,
                          const covey_mcap_writer_options *options)
{
    writer->packer = covey_mcap_compressor_new(&writer->allocator);
    if (!writer->packer)
        return covey_mcap_lack_memory(writer);
    /* zstd takes a level that is out of range as the nearest that it has. */
    (void)ZSTD_CCtx_setParameter(writer->packer, ZSTD_c_compressionLevel,
                                 options->level ? options->level : 1);
    writer->chunk_size = options->chunk_size ? options->chunk_size : USUAL_CHUNK_SIZE;
    if (writer->chunk_size > LARGEST_CHUNK_SIZE)
        writer->chunk_size = LARGEST_CHUNK_SIZE;

    writer->file = covey_file_duplicate(descriptor);
    if (writer->file < 0)
        return covey_mcap_fail_to_write(writer, errno);
    covey_buffer *out = &writer->scratch;
    covey_buffer_put_bytes(out, MCAP_MAGIC, MCAP_MAGIC_SIZE);
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_HEADER);
    covey_buffer_put_string(out, options->profile);
    covey_buffer_put_string(out, options->library);
    covey_mcap_end(out, record, 0);
    return covey_mcap_emit_scratch(writer);
}

covey_status covey_mcap_writer_open(covey_mcap_writer **opened, int descriptor, const char *name,
                                    const covey_mcap_writer_options *options, covey_error *error)
{
    static const covey_mcap_writer_options usual;
    options = options ? options : &usual;
    *opened = NULL;
    size_t name_size = strlen(name) + 1;
    covey_mcap_writer *writer =
        covey_allocate_zeroed(options->allocator, 1, sizeof *writer + name_size);
    if (!writer)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "%s: out of memory", name);
    if (options->allocator)
        writer->allocator = *options->allocator;
    writer->path = memcpy(writer + 1, name, name_size);
    writer->file = writer->spool = -1;
    writer->scratch = writer->packed = (covey_buffer){.allocator = &writer->allocator};
    writer->schemas = writer->channels = writer->chunks =
        (covey_mcap_group){.records = writer->scratch};

    covey_status status = start(writer, descriptor, options);
    if (status) {
        covey_error_set(error, status, "%s", writer->error.message);
        covey_mcap_writer_close(writer);
        return status;
    }
    *opened = writer;
    return COVEY_OK;
}

void covey_mcap_writer_close(covey_mcap_writer *writer)
{
    if (!writer)
        return;
    if (writer->file >= 0)
        (void)covey_file_close(writer->file);
    if (writer->spool >= 0)
        (void)covey_file_close(writer->spool);
    ZSTD_freeCCtx(writer->packer);
    covey_buffer_clear(&writer->scratch);
    covey_buffer_clear(&writer->packed);
    covey_buffer_clear(&writer->schemas.records);
    covey_buffer_clear(&writer->channels.records);
    covey_buffer_clear(&writer->chunks.records);
    covey_allocator allocator = writer->allocator;
    covey_release(&allocator, writer->entries);
    covey_release(&allocator, writer);
}

const covey_error *covey_mcap_writer_error(const covey_mcap_writer *writer)
{
    return &writer->error;
}

/* Ends a schema or a channel, which the summary repeats as it is. */
static covey_status define(covey_mcap_writer *writer, covey_mcap_group *group,
                           covey_mcap_length record, uint16_t *id)
{
    covey_mcap_end(&writer->scratch, record, 0);
    covey_buffer_put_bytes(&group->records, writer->scratch.bytes, writer->scratch.size);
    if (group->count == COVEY_MCAP_MAX_CHANNELS)
        covey_mcap_refuse(writer, "more than 255 schemas or channels");
    *id = covey_mcap_emit_scratch(writer) ? 0 : (uint16_t)++group->count;
    return writer->error.status;
}

covey_status covey_mcap_write_schema(covey_mcap_writer *writer, const covey_mcap_schema *schema,
                                     uint16_t *id)
{
    covey_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_SCHEMA);
    covey_buffer_put(out, 2, writer->schemas.count + 1);
    covey_buffer_put_string(out, schema->name);
    covey_buffer_put_string(out, schema->encoding);
    covey_buffer_put(out, 4, schema->definition.size);
    covey_buffer_put_bytes(out, schema->definition.data, schema->definition.size);
    return define(writer, &writer->schemas, record, id);
}

covey_status covey_mcap_write_channel(covey_mcap_writer *writer, const covey_mcap_channel *channel,
                                      uint16_t *id)
{
    if (channel->schema > writer->schemas.count)
        covey_mcap_refuse(writer, "a channel whose schema has not been written");
    covey_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_CHANNEL);
    covey_buffer_put(out, 2, writer->channels.count + 1);
    covey_buffer_put(out, 2, channel->schema);
    covey_buffer_put_string(out, channel->topic);
    covey_buffer_put_string(out, channel->encoding);
    covey_buffer_put(out, 4, 0); /* no metadata */
    return define(writer, &writer->channels, record, id);
}

/* Messages, which stream through zstd into the open chunk, and the indexes that follow a chunk. */

#define PACKING_ROOM ((size_t)256 << 10)

static void pack(covey_mcap_writer *writer, const void *data, size_t size, ZSTD_EndDirective how)
{
    covey_buffer *packed = &writer->packed;
    ZSTD_inBuffer in = {data, size, 0};
    for (bool more = size || how == ZSTD_e_end; more && !writer->error.status;) {
        size_t left = 0;
        if (covey_buffer_reserve(packed, PACKING_ROOM)) {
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
        if (parts[i].size > COVEY_MCAP_MAX_SIZE - size)
            return covey_mcap_refuse(writer, "a message of more than 1 GiB");
        size += parts[i].size;
    }
    if (!channel || channel > writer->channels.count)
        return covey_mcap_refuse(writer, "a message on a channel that has not been written");
    if (writer->file < 0)
        return covey_mcap_refuse(writer, "anything once it is finished");
    if (writer->error.status || enter(writer, channel, time))
        return writer->error.status;

    covey_buffer *head = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(head, MCAP_MESSAGE);
    covey_buffer_put(head, 2, channel);
    covey_buffer_put(head, 4, writer->channel_messages[channel]++);
    covey_buffer_put(head, 8, time); /* when it was logged */
    covey_buffer_put(head, 8, time); /* and published */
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

static void emit_chunk(covey_mcap_writer *writer)
{
    covey_mcap_chunk *chunk = &writer->chunk;
    covey_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_CHUNK);
    covey_buffer_put(out, 8, chunk->first_time);
    covey_buffer_put(out, 8, chunk->last_time);
    covey_buffer_put(out, 8, chunk->size);
    covey_buffer_put(out, 4, writer->chunk_crc);
    covey_buffer_put_string(out, "zstd");
    covey_buffer_put(out, 8, writer->packed.size);
    covey_mcap_end(out, record, writer->packed.size);
    chunk->offset = writer->written;
    covey_mcap_emit_scratch(writer);
    covey_mcap_emit(writer, writer->packed.bytes, writer->packed.size);
    chunk->length = writer->written - chunk->offset;
}

static void put_message_index(covey_mcap_writer *writer, uint32_t channel)
{
    covey_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_MESSAGE_INDEX);
    covey_buffer_put(out, 2, channel);
    covey_mcap_length entries = covey_mcap_begin_list(out);
    for (size_t i = 0; i < writer->entry_count; i++)
        if (writer->entries[i].channel == channel) {
            covey_buffer_put(out, 8, writer->entries[i].time);
            covey_buffer_put(out, 8, writer->entries[i].offset);
        }
    covey_mcap_end(out, entries, 0);
    covey_mcap_end(out, record, 0);
}

/* The message indexes go to the file now, and the chunk's own index to the summary. */
static void emit_indexes(covey_mcap_writer *writer)
{
    const covey_mcap_chunk *chunk = &writer->chunk;
    covey_buffer *index = &writer->chunks.records;
    covey_mcap_length record = covey_mcap_begin_record(index, MCAP_CHUNK_INDEX);
    covey_buffer_put(index, 8, chunk->first_time);
    covey_buffer_put(index, 8, chunk->last_time);
    covey_buffer_put(index, 8, chunk->offset);
    covey_buffer_put(index, 8, chunk->length);
    covey_mcap_length offsets = covey_mcap_begin_list(index);
    for (uint32_t channel = 1; channel <= writer->channels.count; channel++)
        if (covey_mcap_marked(chunk->channels, channel)) {
            covey_buffer_put(index, 2, channel);
            covey_buffer_put(index, 8, writer->written + writer->scratch.size);
            put_message_index(writer, channel);
        }
    covey_mcap_end(index, offsets, 0);
    covey_buffer_put(index, 8, writer->scratch.size);
    covey_buffer_put_string(index, "zstd");
    covey_buffer_put(index, 8, writer->packed.size);
    covey_buffer_put(index, 8, chunk->size);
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

/* The end of a file: DataEnd, the summary, its offsets and the footer. */

#define SPOOL_BLOCK ((size_t)64 << 10)

/* Where there is no room for a temporary file, the indexes stay in memory and nothing is lost. */
void covey_mcap_spool(covey_mcap_writer *writer)
{
    covey_buffer *indexes = &writer->chunks.records;
    if (indexes->size < SPOOL_BLOCK)
        return;
    if (writer->spool < 0)
        writer->spool = covey_file_open_temporary();
    if (writer->spool >= 0 && !covey_file_seek(writer->spool, writer->spooled) &&
        !covey_file_write(writer->spool, indexes->bytes, indexes->size)) {
        writer->spooled += indexes->size;
        indexes->size = 0;
    }
}

static void emit_spooled(covey_mcap_writer *writer)
{
    for (uint64_t done = 0; done < writer->spooled && !writer->error.status;) {
        unsigned char block[4096];
        uint64_t left = writer->spooled - done;
        size_t size = left < sizeof block ? (size_t)left : sizeof block;
        int cause = covey_file_read_at(writer->spool, done, block, size);
        if (cause)
            covey_mcap_fail_to_write(writer, cause == COVEY_FILE_TOO_SHORT ? EIO : cause);
        else
            covey_mcap_emit(writer, block, size);
        done += size;
    }
}

/* Its Summary Offset record waits in the scratch buffer. */
static void emit_group(covey_mcap_writer *writer, covey_mcap_opcode opcode,
                       const covey_buffer *records)
{
    uint64_t start = writer->written;
    if (records->failed)
        covey_mcap_lack_memory(writer);
    if (opcode == MCAP_CHUNK_INDEX)
        emit_spooled(writer);
    covey_mcap_emit(writer, records->bytes, records->size);
    if (writer->written == start)
        return;
    covey_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_SUMMARY_OFFSET);
    covey_buffer_put(out, 1, opcode);
    covey_buffer_put(out, 8, start);
    covey_buffer_put(out, 8, writer->written - start);
    covey_mcap_end(out, record, 0);
}

static void emit_statistics(covey_mcap_writer *writer)
{
    covey_buffer out = {.allocator = &writer->allocator};
    covey_mcap_length record = covey_mcap_begin_record(&out, MCAP_STATISTICS);
    covey_buffer_put(&out, 8, writer->messages);
    covey_buffer_put(&out, 2, writer->schemas.count);
    covey_buffer_put(&out, 4, writer->channels.count);
    covey_buffer_put(&out, 4, 0); /* attachments */
    covey_buffer_put(&out, 4, 0); /* metadata records */
    covey_buffer_put(&out, 4, writer->chunks.count);
    covey_buffer_put(&out, 8, writer->first_time);
    covey_buffer_put(&out, 8, writer->last_time);
    covey_mcap_length counts = covey_mcap_begin_list(&out);
    for (uint32_t channel = 1; channel <= writer->channels.count; channel++) {
        covey_buffer_put(&out, 2, channel);
        covey_buffer_put(&out, 8, writer->channel_messages[channel]);
    }
    covey_mcap_end(&out, counts, 0);
    covey_mcap_end(&out, record, 0);
    emit_group(writer, MCAP_STATISTICS, &out);
    covey_buffer_clear(&out);
}

covey_status covey_mcap_finish(covey_mcap_writer *writer)
{
    if (covey_mcap_flush(writer))
        return writer->error.status;
    covey_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_DATA_END);
    covey_buffer_put(out, 4, writer->crc);
    covey_mcap_end(out, record, 0);
    covey_mcap_emit_scratch(writer);

    uint64_t summary_start = writer->written;
    writer->crc = 0;
    emit_group(writer, MCAP_SCHEMA, &writer->schemas.records);
    emit_group(writer, MCAP_CHANNEL, &writer->channels.records);
    emit_statistics(writer);
    emit_group(writer, MCAP_CHUNK_INDEX, &writer->chunks.records);

    record = covey_mcap_begin_record(out, MCAP_FOOTER);
    covey_buffer_put(out, 8, summary_start);
    covey_buffer_put(out, 8, writer->written);
    covey_mcap_end(out, record, 4);
    covey_mcap_emit_scratch(writer);
    covey_buffer_put(out, 4, writer->crc);
    covey_buffer_put_bytes(out, MCAP_MAGIC, MCAP_MAGIC_SIZE);
    if (covey_mcap_emit_scratch(writer))
        return writer->error.status;

    int failure = covey_file_close(writer->file);
    writer->file = -1;
    return failure ? covey_mcap_fail_to_write(writer, failure) : COVEY_OK;
}
