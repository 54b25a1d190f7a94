/* The file itself, and the records that lie outside chunks. */
#include "sim/trace/mcap/writer_writing.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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
    int failure = covey_mcap_write_all(writer->file, data, size);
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
    writer->packer = covey_mcap_new_packer(&writer->allocator);
    if (!writer->packer)
        return covey_mcap_lack_memory(writer);
    /* zstd takes a level that is out of range as the nearest that it has. */
    (void)ZSTD_CCtx_setParameter(writer->packer, ZSTD_c_compressionLevel,
                                 options->level ? options->level : 1);
    writer->chunk_size = options->chunk_size ? options->chunk_size : USUAL_CHUNK_SIZE;
    if (writer->chunk_size > LARGEST_CHUNK_SIZE)
        writer->chunk_size = LARGEST_CHUNK_SIZE;

    writer->file = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (writer->file < 0)
        return covey_mcap_fail_to_write(writer, errno);
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_put_bytes(out, MCAP_MAGIC, MCAP_MAGIC_SIZE);
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_HEADER);
    covey_mcap_put_string(out, options->profile);
    covey_mcap_put_string(out, options->library);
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
    writer->scratch = writer->packed = (covey_mcap_buffer){.allocator = &writer->allocator};
    writer->schemas = writer->channels = writer->chunks = writer->attachments = writer->metadata =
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
        (void)close(writer->file);
    if (writer->spool >= 0)
        (void)close(writer->spool);
    ZSTD_freeCCtx(writer->packer);
    covey_mcap_buffer_release(&writer->scratch);
    covey_mcap_buffer_release(&writer->packed);
    covey_mcap_buffer_release(&writer->schemas.records);
    covey_mcap_buffer_release(&writer->channels.records);
    covey_mcap_buffer_release(&writer->chunks.records);
    covey_mcap_buffer_release(&writer->attachments.records);
    covey_mcap_buffer_release(&writer->metadata.records);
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
    covey_mcap_put_bytes(&group->records, writer->scratch.bytes, writer->scratch.size);
    if (group->count == COVEY_MCAP_MOST_CHANNELS)
        covey_mcap_refuse(writer, "more than 255 schemas or channels");
    *id = covey_mcap_emit_scratch(writer) ? 0 : (uint16_t)++group->count;
    return writer->error.status;
}

covey_status covey_mcap_write_schema(covey_mcap_writer *writer, const covey_mcap_schema *schema,
                                     uint16_t *id)
{
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_SCHEMA);
    covey_mcap_put(out, writer->schemas.count + 1, 2);
    covey_mcap_put_string(out, schema->name);
    covey_mcap_put_string(out, schema->encoding);
    covey_mcap_put(out, schema->definition.size, 4);
    covey_mcap_put_bytes(out, schema->definition.data, schema->definition.size);
    return define(writer, &writer->schemas, record, id);
}

covey_status covey_mcap_write_channel(covey_mcap_writer *writer, const covey_mcap_channel *channel,
                                      uint16_t *id)
{
    if (channel->schema > writer->schemas.count)
        covey_mcap_refuse(writer, "a channel whose schema has not been written");
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_CHANNEL);
    covey_mcap_put(out, writer->channels.count + 1, 2);
    covey_mcap_put(out, channel->schema, 2);
    covey_mcap_put_string(out, channel->topic);
    covey_mcap_put_string(out, channel->encoding);
    covey_mcap_put(out, 0, 4); /* no metadata */
    return define(writer, &writer->channels, record, id);
}

/* Begins the index of the record that was written last, from `offset`. */
static covey_mcap_length begin_index(covey_mcap_writer *writer, covey_mcap_group *group,
                                     covey_mcap_opcode opcode, uint64_t offset)
{
    group->count++;
    covey_mcap_length record = covey_mcap_begin_record(&group->records, opcode);
    covey_mcap_put(&group->records, offset, 8);
    covey_mcap_put(&group->records, writer->written - offset, 8);
    return record;
}

static void put_no_times(covey_mcap_buffer *out)
{
    covey_mcap_put(out, 0, 8);
    covey_mcap_put(out, 0, 8);
}

covey_status covey_mcap_write_attachment(covey_mcap_writer *writer,
                                         const covey_mcap_attachment *attachment)
{
    covey_mcap_bytes content = attachment->content;
    if (content.size > COVEY_MCAP_LARGEST)
        return covey_mcap_refuse(writer, "an attachment of more than 1 GiB");
    uint64_t offset = writer->written;
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_ATTACHMENT);
    put_no_times(out);
    covey_mcap_put_string(out, attachment->name);
    covey_mcap_put_string(out, attachment->media_type);
    covey_mcap_put(out, content.size, 8);
    covey_mcap_end(out, record, content.size + 4);
    if (out->failed)
        return covey_mcap_lack_memory(writer);
    uint32_t crc = covey_mcap_crc(0, out->bytes + MCAP_HEAD_SIZE, out->size - MCAP_HEAD_SIZE);
    covey_mcap_emit_scratch(writer);
    covey_mcap_emit(writer, content.data, content.size);
    covey_mcap_put(out, covey_mcap_crc(crc, content.data, content.size), 4);
    covey_mcap_emit_scratch(writer);

    out = &writer->attachments.records;
    record = begin_index(writer, &writer->attachments, MCAP_ATTACHMENT_INDEX, offset);
    put_no_times(out);
    covey_mcap_put(out, content.size, 8);
    covey_mcap_put_string(out, attachment->name);
    covey_mcap_put_string(out, attachment->media_type);
    covey_mcap_end(out, record, 0);
    return writer->error.status;
}

covey_status covey_mcap_write_metadata(covey_mcap_writer *writer,
                                       const covey_mcap_metadata *metadata)
{
    uint64_t offset = writer->written;
    covey_mcap_buffer *out = &writer->scratch;
    covey_mcap_length record = covey_mcap_begin_record(out, MCAP_METADATA);
    covey_mcap_put_string(out, metadata->name);
    covey_mcap_length pairs = covey_mcap_begin_list(out);
    for (size_t i = 0; i < metadata->count; i++) {
        covey_mcap_put_string(out, metadata->pairs[i].key);
        covey_mcap_put_string(out, metadata->pairs[i].value);
    }
    covey_mcap_end(out, pairs, 0);
    covey_mcap_end(out, record, 0);
    covey_mcap_emit_scratch(writer);

    out = &writer->metadata.records;
    record = begin_index(writer, &writer->metadata, MCAP_METADATA_INDEX, offset);
    covey_mcap_put_string(out, metadata->name);
    covey_mcap_end(out, record, 0);
    return writer->error.status;
}
