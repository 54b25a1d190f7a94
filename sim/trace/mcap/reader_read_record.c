/* Turns the records that describe a file into its contents. */
#include "sim/trace/mcap/reader_reading.h"

#include <string.h>

/* A record being read, which remembers whether memory ran out. */
typedef struct lesson {
    covey_mcap_reader *reader;
    covey_mcap_span fields;
    uint64_t offset;
    bool starved;
} lesson;

static const char *keep(lesson *lesson, covey_mcap_span bytes)
{
    char *copy = covey_store_take(&lesson->reader->store, bytes.size + 1);
    lesson->starved |= !copy;
    return copy && bytes.size ? memcpy(copy, bytes.at, bytes.size) : "";
}

static const char *keep_string(lesson *lesson)
{
    return keep(lesson, covey_mcap_take_list(&lesson->fields));
}

static covey_status damaged(const lesson *lesson, const char *what)
{
    return covey_mcap_damaged(lesson->reader, lesson->offset, what, &lesson->reader->error);
}

static covey_status conclude(const lesson *lesson)
{
    if (lesson->starved)
        return covey_mcap_no_room(lesson->reader, &lesson->reader->error);
    return lesson->fields.overrun ? damaged(lesson, "a record's fields do not fit in it")
                                  : COVEY_OK;
}

static covey_status check_id(const lesson *lesson, uint64_t id, uint64_t least)
{
    if (id >= least && id <= COVEY_MCAP_MOST_CHANNELS)
        return COVEY_OK;
    return covey_mcap_unsupported(lesson->reader, "a channel or schema numbered outside 1 to 255",
                                  &lesson->reader->error);
}

static covey_status learn_header(lesson *lesson)
{
    lesson->reader->contents.profile = keep_string(lesson);
    lesson->reader->contents.library = keep_string(lesson);
    return conclude(lesson);
}

static covey_status learn_schema(lesson *lesson)
{
    uint64_t id = covey_mcap_take(&lesson->fields, 2);
    covey_mcap_schema schema = {.name = keep_string(lesson)};
    schema.encoding = keep_string(lesson);
    covey_mcap_span definition = covey_mcap_take_list(&lesson->fields);
    schema.definition = (covey_mcap_bytes){keep(lesson, definition), definition.size};
    if (conclude(lesson) || check_id(lesson, id, 1))
        return lesson->reader->error.status;
    lesson->reader->contents.schemas[id] = schema;
    return COVEY_OK;
}

static covey_status learn_channel(lesson *lesson)
{
    covey_mcap_contents *contents = &lesson->reader->contents;
    uint64_t id = covey_mcap_take(&lesson->fields, 2);
    covey_mcap_channel channel = {.schema = (uint16_t)covey_mcap_take(&lesson->fields, 2)};
    channel.topic = keep_string(lesson);
    channel.encoding = keep_string(lesson);
    covey_mcap_take_list(&lesson->fields); /* its metadata */
    if (conclude(lesson) || check_id(lesson, id, 1) || check_id(lesson, channel.schema, 0))
        return lesson->reader->error.status;
    if (contents->channels[id].topic && strcmp(contents->channels[id].topic, channel.topic) != 0)
        return damaged(lesson, "two channels have one number");
    contents->channels[id] = channel;
    return COVEY_OK;
}

static covey_status learn_attachment(lesson *lesson)
{
    covey_mcap_reader *reader = lesson->reader;
    covey_mcap_contents *contents = &reader->contents;
    covey_mcap_span whole = lesson->fields, *fields = &lesson->fields;
    covey_mcap_take_bytes(fields, 16); /* its times */
    covey_mcap_attachment attachment = {.name = keep_string(lesson)};
    attachment.media_type = keep_string(lesson);
    covey_mcap_span content = covey_mcap_take_bytes(fields, covey_mcap_take(fields, 8));
    attachment.content = (covey_mcap_bytes){keep(lesson, content), content.size};
    size_t checked = whole.size - fields->size;
    uint64_t crc = covey_mcap_take(fields, 4);
    lesson->starved |= !covey_reserve(&reader->store.allocator, &contents->attachments,
                                      &reader->attachment_capacity, contents->attachment_count + 1,
                                      sizeof attachment);
    if (conclude(lesson))
        return reader->error.status;
    if (crc && crc != covey_mcap_crc(0, whole.at, checked))
        return damaged(lesson, "an attachment does not match its checksum");
    contents->attachments[contents->attachment_count++] = attachment;
    return COVEY_OK;
}

static covey_status learn_metadata(lesson *lesson)
{
    covey_mcap_reader *reader = lesson->reader;
    covey_mcap_contents *contents = &reader->contents;
    covey_mcap_metadata metadata = {.name = keep_string(lesson)};
    lesson->fields = covey_mcap_take_list(&lesson->fields);
    for (covey_mcap_span ahead = lesson->fields; ahead.size; metadata.count++) {
        covey_mcap_take_list(&ahead);
        covey_mcap_take_list(&ahead);
    }
    covey_mcap_pair *pairs = covey_store_take(&reader->store, metadata.count * sizeof *pairs);
    for (size_t i = 0; pairs && i < metadata.count; i++) {
        pairs[i].key = keep_string(lesson);
        pairs[i].value = keep_string(lesson);
    }
    metadata.pairs = pairs;
    lesson->starved |= !pairs || !covey_reserve(&reader->store.allocator, &contents->metadata,
                                                &reader->metadata_capacity,
                                                contents->metadata_count + 1, sizeof metadata);
    if (conclude(lesson))
        return reader->error.status;
    contents->metadata[contents->metadata_count++] = metadata;
    return COVEY_OK;
}

covey_status covey_mcap_learn(covey_mcap_reader *reader, unsigned opcode, covey_mcap_span record,
                              uint64_t offset)
{
    lesson lesson = {reader, record, offset, false};
    switch (opcode) {
    case MCAP_HEADER:
        return reader->contents.profile ? damaged(&lesson, "it has a second header")
                                        : learn_header(&lesson);
    case MCAP_SCHEMA:
        return learn_schema(&lesson);
    case MCAP_CHANNEL:
        return learn_channel(&lesson);
    case MCAP_ATTACHMENT:
        return learn_attachment(&lesson);
    case MCAP_METADATA:
        return learn_metadata(&lesson);
    default:
        return COVEY_OK;
    }
}

covey_status covey_mcap_add_chunk(covey_mcap_reader *reader, const covey_mcap_chunk *chunk)
{
    covey_mcap_contents *contents = &reader->contents;
    for (unsigned channel = 0; channel < MCAP_CHANNEL_SLOTS; channel++)
        if (covey_mcap_marked(chunk->channels, channel) && !contents->channels[channel].topic)
            return covey_mcap_damaged(reader, chunk->offset,
                                      "a chunk has messages on an unknown channel", &reader->error);
    if (!covey_reserve(&reader->store.allocator, &contents->chunks, &reader->chunk_capacity,
                       contents->chunk_count + 1, sizeof *chunk))
        return covey_mcap_no_room(reader, &reader->error);
    if (!contents->chunk_count || chunk->first_time < contents->first_time)
        contents->first_time = chunk->first_time;
    if (chunk->last_time > contents->last_time)
        contents->last_time = chunk->last_time;
    contents->chunks[contents->chunk_count++] = *chunk;
    return COVEY_OK;
}
