/* Opens an MCAP file and lists its schemas, channels and chunks. A finished file has these in its
 * summary, and any other file is scanned. cursor.c reads the messages. */
#include "sim/trace/mcap/reader.h"

#include <covey/bytes.h>

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "runtime/base/os_file.h"

#define VERSION_AT 5 /* the place of the version's digit in the magic */

/* ---- Errors and reading ---- */

covey_status covey_mcap_damaged(const covey_mcap_reader *reader, uint64_t offset, const char *what,
                                covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_INPUT, "%s: damaged at byte %" PRIu64 ": %s",
                           reader->path, offset, what);
}

covey_status covey_mcap_unsupported(const covey_mcap_reader *reader, const char *what,
                                    covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_INPUT,
                           "%s: damaged, or an MCAP file that covey did not write: it has %s",
                           reader->path, what);
}

covey_status covey_mcap_out_of_memory(const covey_mcap_reader *reader, covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_MEMORY, "%s: out of memory", reader->path);
}

/* `cause` is an errno value or COVEY_FILE_TOO_SHORT. */
static covey_status unreadable(const covey_mcap_reader *reader, int cause, covey_error *error)
{
    bool lacks_resources = cause == EMFILE || cause == ENFILE || cause == ENOMEM;
    return covey_error_set(
        error, lacks_resources ? COVEY_ERROR_SYSTEM : COVEY_ERROR_INPUT, "%s: cannot be read: %s",
        reader->path, cause == COVEY_FILE_TOO_SHORT ? "it has become shorter" : strerror(cause));
}

covey_status covey_mcap_read_at(const covey_mcap_reader *reader, uint64_t offset, void *bytes,
                                size_t size, covey_error *error)
{
    int cause = covey_file_read_at(reader->file, offset, bytes, size);
    return cause ? unreadable(reader, cause, error) : COVEY_OK;
}

covey_status covey_mcap_load(const covey_mcap_reader *reader, uint64_t offset, uint64_t size,
                             covey_buffer *buffer, covey_cursor *loaded, covey_error *error)
{
    *loaded = (covey_cursor){0};
    uint64_t end = reader->contents.file_size;
    if (offset > end || size > end - offset || size > MCAP_MAX_CHUNK_SIZE)
        return covey_mcap_damaged(reader, offset, "a record is longer than it can be", error);
    if (!covey_buffer_reserve(buffer, (size_t)size))
        return covey_mcap_out_of_memory(reader, error);
    *loaded = (covey_cursor){buffer->bytes, (size_t)size, false};
    return covey_mcap_read_at(reader, offset, buffer->bytes, (size_t)size, error);
}

/* Reports damage that is found while the file is opened. */
static covey_status damaged(covey_mcap_reader *reader, uint64_t offset, const char *what)
{
    return covey_mcap_damaged(reader, offset, what, &reader->error);
}

/* ---- The records that describe a file ---- */

/* One record while it is parsed. */
typedef struct record_parser {
    covey_mcap_reader *reader;
    covey_cursor fields;
    uint64_t offset;
    bool out_of_memory;
} record_parser;

static const char *copy_bytes(record_parser *parser, covey_cursor bytes)
{
    char *copy = covey_read_arena_alloc(&parser->reader->arena, bytes.left + 1);
    parser->out_of_memory |= !copy;
    return copy && bytes.left ? memcpy(copy, bytes.at, bytes.left) : "";
}

static const char *copy_string(record_parser *parser)
{
    return copy_bytes(parser, covey_mcap_take_prefixed(&parser->fields));
}

static covey_status parser_status(const record_parser *parser)
{
    if (parser->out_of_memory)
        return covey_mcap_out_of_memory(parser->reader, &parser->reader->error);
    if (parser->fields.failed)
        return damaged(parser->reader, parser->offset, "a record's fields do not fit in it");
    return COVEY_OK;
}

static covey_status check_id(const record_parser *parser, uint64_t id, uint64_t least)
{
    if (id >= least && id <= COVEY_MCAP_MAX_CHANNELS)
        return COVEY_OK;
    return covey_mcap_unsupported(parser->reader, "a channel or schema numbered outside 1 to 255",
                                  &parser->reader->error);
}

static covey_status parse_header(record_parser *parser)
{
    parser->reader->contents.profile = copy_string(parser);
    parser->reader->contents.library = copy_string(parser);
    return parser_status(parser);
}

static covey_status parse_schema(record_parser *parser)
{
    uint64_t id = covey_cursor_get(&parser->fields, 2);
    covey_mcap_schema schema = {.name = copy_string(parser)};
    schema.encoding = copy_string(parser);
    covey_cursor definition = covey_mcap_take_prefixed(&parser->fields);
    schema.definition = (covey_mcap_bytes){copy_bytes(parser, definition), definition.left};
    if (parser_status(parser) || check_id(parser, id, 1))
        return parser->reader->error.status;
    parser->reader->contents.schemas[id] = schema;
    return COVEY_OK;
}

static covey_status parse_channel(record_parser *parser)
{
    covey_mcap_contents *contents = &parser->reader->contents;
    uint64_t id = covey_cursor_get(&parser->fields, 2);
    covey_mcap_channel channel = {.schema = (uint16_t)covey_cursor_get(&parser->fields, 2)};
    channel.topic = copy_string(parser);
    channel.encoding = copy_string(parser);
    covey_mcap_take_prefixed(&parser->fields); /* its metadata */
    if (parser_status(parser) || check_id(parser, id, 1) || check_id(parser, channel.schema, 0))
        return parser->reader->error.status;
    if (contents->channels[id].topic && strcmp(contents->channels[id].topic, channel.topic) != 0)
        return damaged(parser->reader, parser->offset, "two channels have one number");
    contents->channels[id] = channel;
    return COVEY_OK;
}

/* Covey has no use for attachments or metadata, which another tool may add. Their fields are still
 * checked, so that a chunk with a damaged opcode is not skipped as one of them. */
static covey_status skip_record(record_parser *parser, unsigned opcode)
{
    covey_cursor *fields = &parser->fields;
    bool is_attachment = opcode == MCAP_ATTACHMENT;
    covey_cursor_take(fields, is_attachment ? 16 : 0); /* two times */
    covey_mcap_take_prefixed(fields);                  /* the name */
    covey_mcap_take_prefixed(fields); /* the media type, or the pairs of metadata */
    if (is_attachment) {
        covey_cursor_take(fields, covey_cursor_get(fields, 8)); /* the contents */
        covey_cursor_take(fields, 4);                           /* their checksum */
    }
    return parser_status(parser);
}

/* Adds a header, a schema or a channel to the reader's contents. */
static covey_status parse_record(covey_mcap_reader *reader, unsigned opcode, covey_cursor record,
                                 uint64_t offset)
{
    record_parser parser = {reader, record, offset, false};
    switch (opcode) {
    case MCAP_HEADER:
        return reader->contents.profile ? damaged(reader, offset, "it has a second header")
                                        : parse_header(&parser);
    case MCAP_SCHEMA:
        return parse_schema(&parser);
    case MCAP_CHANNEL:
        return parse_channel(&parser);
    case MCAP_ATTACHMENT:
    case MCAP_METADATA:
        return skip_record(&parser, opcode);
    default:
        return COVEY_OK;
    }
}

static covey_status add_chunk(covey_mcap_reader *reader, const covey_mcap_chunk *chunk)
{
    covey_mcap_contents *contents = &reader->contents;
    for (unsigned channel = 0; channel < MCAP_CHANNEL_SLOTS; channel++)
        if (covey_mcap_marked(chunk->channels, channel) && !contents->channels[channel].topic)
            return damaged(reader, chunk->offset, "a chunk has messages on an unknown channel");
    if (!covey_reserve(&reader->arena.allocator, &contents->chunks, &reader->chunk_capacity,
                       contents->chunk_count + 1, sizeof *chunk))
        return covey_mcap_out_of_memory(reader, &reader->error);
    if (!contents->chunk_count || chunk->first_time < contents->first_time)
        contents->first_time = chunk->first_time;
    if (chunk->last_time > contents->last_time)
        contents->last_time = chunk->last_time;
    contents->chunks[contents->chunk_count++] = *chunk;
    return COVEY_OK;
}

/* ---- Reading the summary of a finished file ---- */

typedef struct summary {
    covey_mcap_reader *reader;
    uint64_t start;
    /* Where the previous chunk ended. The indexes must go forwards, or a small file could name one
     * large chunk many times. */
    uint64_t reached;
} summary;

static covey_status take_chunk_index(summary *summary, covey_cursor index)
{
    covey_mcap_chunk chunk = {.first_time = covey_cursor_get(&index, 8)};
    chunk.last_time = covey_cursor_get(&index, 8);
    chunk.offset = covey_cursor_get(&index, 8);
    chunk.length = covey_cursor_get(&index, 8);
    covey_cursor offsets = covey_mcap_take_prefixed(&index);
    covey_cursor_get(&index, 8);      /* the length of its message indexes */
    covey_mcap_take_prefixed(&index); /* its compression */
    covey_cursor_get(&index, 8);      /* its size when compressed */
    chunk.size = covey_cursor_get(&index, 8);
    if (index.failed)
        return damaged(summary->reader, summary->start, "a chunk's index is cut short");
    if (!offsets.left)
        return covey_mcap_unsupported(summary->reader, "no message indexes",
                                      &summary->reader->error);
    while (offsets.left) {
        uint64_t channel = covey_cursor_get(&offsets, 2);
        covey_cursor_get(&offsets, 8);
        /* No channel is numbered 0, so the chunk will be refused. */
        covey_mcap_mark(chunk.channels, channel < MCAP_CHANNEL_SLOTS ? (unsigned)channel : 0);
    }
    if (chunk.offset < summary->reached || chunk.offset > summary->start ||
        chunk.length > summary->start - chunk.offset || chunk.length < MCAP_HEAD_SIZE)
        return damaged(summary->reader, summary->start, "its index points outside its data");
    summary->reached = chunk.offset + chunk.length;
    return add_chunk(summary->reader, &chunk);
}

static void take_statistics(covey_mcap_contents *contents, covey_cursor record)
{
    contents->messages = covey_cursor_get(&record, 8);
    covey_cursor_take(&record, 34); /* counts and times that the indexes give too */
    for (covey_cursor counts = covey_mcap_take_prefixed(&record); counts.left;) {
        uint64_t channel = covey_cursor_get(&counts, 2);
        uint64_t count = covey_cursor_get(&counts, 8);
        if (channel < MCAP_CHANNEL_SLOTS)
            contents->channel_messages[channel] = count;
    }
}

/* The summary's groups may come in any order, but channels must be known before chunks. So this is
 * called twice, first with `definitions` true for the schemas and channels. */
static covey_status take_records(summary *summary, covey_cursor records, bool definitions)
{
    covey_mcap_reader *reader = summary->reader;
    while (records.left && !reader->error.status) {
        unsigned opcode;
        covey_cursor record = covey_mcap_take_record(&records, &opcode);
        if (records.failed)
            return damaged(reader, summary->start, "a record runs past the end of the summary");
        if (definitions != (opcode == MCAP_SCHEMA || opcode == MCAP_CHANNEL))
            continue;
        if (definitions)
            parse_record(reader, opcode, record, summary->start);
        else if (opcode == MCAP_STATISTICS)
            take_statistics(&reader->contents, record);
        else if (opcode == MCAP_CHUNK_INDEX)
            take_chunk_index(summary, record);
    }
    return reader->error.status;
}

/* `bytes` runs from the start of the summary to the footer's checksum. */
static covey_status take_summary(summary *summary, covey_cursor bytes, uint64_t crc)
{
    if (crc && crc != covey_mcap_crc(0, bytes.at, bytes.left))
        return damaged(summary->reader, summary->start, "its index does not match its checksum");
    bytes.left -= MCAP_FOOTER_SIZE - 4;
    if (!take_records(summary, bytes, true))
        take_records(summary, bytes, false);
    return summary->reader->error.status;
}

/* If the footer points to no summary, this clears `*indexed` and leaves the contents alone. */
static covey_status read_summary(covey_mcap_reader *reader, bool *indexed)
{
    unsigned char bytes[MCAP_FOOTER_SIZE];
    uint64_t footer_at = reader->contents.file_size - MCAP_MAGIC_SIZE - sizeof bytes;
    if (covey_mcap_read_at(reader, footer_at, bytes, sizeof bytes, &reader->error))
        return reader->error.status;
    covey_cursor footer = {bytes + MCAP_HEAD_SIZE, sizeof bytes - MCAP_HEAD_SIZE, false};
    covey_buffer buffer = {.allocator = &reader->arena.allocator};
    summary summary = {reader, covey_cursor_get(&footer, 8), 0};
    covey_cursor_get(&footer, 8); /* where the summary's offsets start */
    *indexed = summary.start > 0;
    if (!*indexed)
        return COVEY_OK;
    if (summary.start > footer_at)
        return damaged(reader, footer_at, "its footer points past the end");
    covey_cursor records;
    if (!covey_mcap_load(reader, summary.start, footer_at - summary.start + sizeof bytes - 4,
                         &buffer, &records, &reader->error))
        take_summary(&summary, records, covey_cursor_get(&footer, 4));
    covey_buffer_clear(&buffer);
    return reader->error.status;
}

/* ---- Scanning a file record by record ---- */

typedef struct scan {
    covey_mcap_reader *reader;
    covey_mcap_unpacker unpacker;
    covey_buffer buffer;
    bool unpack_all;
    uint64_t counts[MCAP_CHANNEL_SLOTS]; /* the messages on each channel in one chunk */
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

static covey_cursor load(scan *scan, record_head head)
{
    covey_cursor record;
    if (covey_mcap_load(scan->reader, head.offset + MCAP_HEAD_SIZE, head.size, &scan->buffer,
                        &record, &scan->reader->error))
        return (covey_cursor){.failed = true};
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

/* Counts a chunk's messages from the indexes after it, which saves decompressing it. They have no
 * checksum and may be cut short, so this returns false if anything about them is doubtful. */
static bool count_by_indexes(scan *scan, covey_mcap_chunk *chunk)
{
    uint64_t first = UINT64_MAX, last = 0;
    record_head head = read_head(scan, chunk->offset + chunk->length);
    for (; head.whole && head.opcode == MCAP_MESSAGE_INDEX; head = read_head(scan, end_of(head))) {
        covey_cursor record = load(scan, head);
        uint64_t channel = covey_cursor_get(&record, 2);
        covey_cursor entries = covey_mcap_take_prefixed(&record);
        if (!entries.left || record.left || channel >= MCAP_CHANNEL_SLOTS ||
            !scan->reader->contents.channels[channel].topic || scan->counts[channel])
            return false;
        covey_mcap_mark(chunk->channels, (unsigned)channel);
        for (; entries.left; scan->counts[channel]++) {
            uint64_t time = covey_cursor_get(&entries, 8);
            covey_cursor_get(&entries, 8);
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
    covey_cursor records;
    covey_mcap_unpack(reader, &scan->unpacker, head, &records, &reader->error);
    while (records.left && !reader->error.status) {
        unsigned opcode;
        covey_cursor record = covey_mcap_take_record(&records, &opcode);
        if (opcode == MCAP_MESSAGE)
            scan->counts[covey_mcap_take_message(&record).channel]++;
        else if (opcode == MCAP_SCHEMA || opcode == MCAP_CHANNEL)
            parse_record(reader, opcode, record, head->chunk.offset);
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
    if (reader->error.status || add_chunk(reader, &head.chunk))
        return reader->error.status;
    for (unsigned channel = 1; channel < MCAP_CHANNEL_SLOTS; channel++) {
        reader->contents.channel_messages[channel] += scan->counts[channel];
        reader->contents.messages += scan->counts[channel];
    }
    return COVEY_OK;
}

/* A message index with a wrong length would make the scan step over chunks, or look like the end of
 * a truncated file. The index gives its length twice, so the two are compared. */
static covey_status check_index_length(const scan *scan, record_head head)
{
    covey_mcap_reader *reader = scan->reader;
    unsigned char bytes[MCAP_HEAD_SIZE + 6];
    if (reader->contents.file_size - head.offset >= sizeof bytes &&
        !covey_mcap_read_at(reader, head.offset, bytes, sizeof bytes, &reader->error) &&
        covey_unpack(bytes + sizeof bytes - 4, 4) + 6 != head.size)
        damaged(reader, head.offset, "an index has the wrong length");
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
        covey_cursor record = load(scan, head);
        return reader->error.status ? reader->error.status
                                    : parse_record(reader, head.opcode, record, head.offset);
    }
    case MCAP_MESSAGE:
        return covey_mcap_unsupported(reader, "a message outside any chunk", &reader->error);
    default:
        /* The format lets a reader skip these, but a chunk with a wrong opcode would be lost. */
        return damaged(reader, head.offset, "a record is of an unknown kind");
    }
}

/* For a record that runs past the end of the file, this sets an error if its length is wrong, but
 * not if the file was merely cut short. */
static void check_last_record(const scan *scan, record_head head)
{
    covey_mcap_reader *reader = scan->reader;
    covey_mcap_chunk_head chunk;
    if (reader->contents.finished || head.size > MCAP_MAX_CHUNK_SIZE)
        damaged(reader, head.offset, "a record is longer than it can be");
    else if (head.opcode == MCAP_MESSAGE_INDEX)
        check_index_length(scan, head);
    else if (head.opcode == MCAP_CHUNK &&
             reader->contents.file_size - head.offset >= MCAP_CHUNK_HEAD_SIZE)
        covey_mcap_read_chunk_head(reader, head.offset, &chunk, &reader->error);
}

static covey_status scan_records(covey_mcap_reader *reader, uint64_t offset, bool unpack_all)
{
    scan scan = {reader, .buffer.allocator = &reader->arena.allocator, .unpack_all = unpack_all};
    covey_mcap_unpacker_init(&scan.unpacker, reader);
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
    covey_mcap_unpacker_clear(&scan.unpacker);
    covey_buffer_clear(&scan.buffer);
    return reader->error.status;
}

/* ---- Opening ---- */

static covey_status check_magic(covey_mcap_reader *reader, const unsigned char *bytes, size_t size)
{
    if (!memcmp(bytes, MCAP_MAGIC, size < MCAP_MAGIC_SIZE ? size : MCAP_MAGIC_SIZE))
        return COVEY_OK;
    bool newer = size > VERSION_AT && !memcmp(bytes, MCAP_MAGIC, VERSION_AT) &&
                 bytes[VERSION_AT] > '0' && bytes[VERSION_AT] <= '9';
    return covey_error_set(&reader->error, COVEY_ERROR_INPUT, "%s: %s", reader->path,
                           newer ? "a newer version of MCAP than this covey reads"
                                 : "not an MCAP file, and so not a trace");
}

/* Copies input that cannot seek, such as a pipe, to a temporary file. It stops at once if the input
 * does not start as MCAP. */
static covey_status spool(covey_mcap_reader *reader, int source)
{
    reader->file = covey_file_open_temporary();
    int failure = reader->file < 0 ? errno : 0;
    for (uint64_t *size = &reader->contents.file_size; !failure;) {
        unsigned char block[16384];
        ptrdiff_t count = covey_file_read(source, block, sizeof block);
        if (count <= 0)
            return count ? unreadable(reader, errno, &reader->error) : COVEY_OK;
        if (!*size && check_magic(reader, block, (size_t)count))
            return reader->error.status;
        failure = covey_file_write(reader->file, block, (size_t)count);
        *size += (uint64_t)count;
    }
    return covey_error_set(&reader->error, COVEY_ERROR_SYSTEM,
                           "%s: cannot be copied to a temporary file: %s", reader->path,
                           strerror(failure));
}

static covey_status open_file(covey_mcap_reader *reader)
{
    int source = strcmp(reader->path, "-") != 0 ? covey_file_open(reader->path)
                                                : covey_file_duplicate(COVEY_STANDARD_INPUT);
    reader->file = source;
    covey_file_info info;
    if (source < 0 || !covey_file_stat(source, &info))
        return unreadable(reader, errno, &reader->error);
    if (info.is_regular) {
        reader->contents.file_size = info.size;
        return COVEY_OK;
    }
    covey_status status = spool(reader, source);
    (void)covey_file_close(source);
    return status;
}

/* Sets `readable_size` to where the header ends. */
static covey_status read_header(covey_mcap_reader *reader)
{
    unsigned char bytes[MCAP_MAGIC_SIZE + MCAP_HEAD_SIZE];
    uint64_t file_size = reader->contents.file_size;
    covey_cursor head = {bytes, file_size < sizeof bytes ? (size_t)file_size : sizeof bytes, 0};
    if (covey_mcap_read_at(reader, 0, bytes, head.left, &reader->error) ||
        check_magic(reader, bytes, head.left))
        return reader->error.status;
    covey_cursor_take(&head, MCAP_MAGIC_SIZE);
    uint64_t opcode = covey_cursor_get(&head, 1);
    uint64_t size = covey_cursor_get(&head, 8);
    if (!head.failed && opcode != MCAP_HEADER)
        return damaged(reader, MCAP_MAGIC_SIZE, "it has no header");
    if (head.failed || (size > file_size - sizeof bytes && !reader->contents.finished))
        return covey_error_set(&reader->error, COVEY_ERROR_INPUT,
                               "%s: unfinished, and it ends before anything was recorded",
                               reader->path);
    covey_buffer buffer = {.allocator = &reader->arena.allocator};
    covey_cursor record;
    if (!covey_mcap_load(reader, sizeof bytes, size, &buffer, &record, &reader->error))
        parse_record(reader, MCAP_HEADER, record, MCAP_MAGIC_SIZE);
    covey_buffer_clear(&buffer);
    reader->contents.readable_size = sizeof bytes + size;
    return reader->error.status;
}

static covey_status look_for_footer(covey_mcap_reader *reader)
{
    unsigned char bytes[MCAP_FOOTER_SIZE + MCAP_MAGIC_SIZE];
    uint64_t size = reader->contents.file_size;
    if (size < MCAP_MAGIC_SIZE + sizeof bytes ||
        covey_mcap_read_at(reader, size - sizeof bytes, bytes, sizeof bytes, &reader->error))
        return reader->error.status;
    reader->contents.finished =
        bytes[0] == MCAP_FOOTER && !memcmp(bytes + MCAP_FOOTER_SIZE, MCAP_MAGIC, MCAP_MAGIC_SIZE);
    return COVEY_OK;
}

static covey_status read_contents(covey_mcap_reader *reader, bool salvage)
{
    covey_mcap_contents *contents = &reader->contents;
    bool indexed = false;
    if (open_file(reader) || look_for_footer(reader) || read_header(reader) ||
        (contents->finished && !salvage && read_summary(reader, &indexed)))
        return reader->error.status;
    covey_status status =
        indexed ? COVEY_OK : scan_records(reader, contents->readable_size, salvage);
    if (salvage && status == COVEY_ERROR_INPUT) {
        contents->damage = reader->error.message;
        contents->finished = false;
        return COVEY_OK;
    }
    if (contents->finished)
        contents->readable_size = contents->file_size;
    return status;
}

covey_status covey_mcap_reader_open(covey_mcap_reader **opened, const char *path,
                                    const covey_mcap_reader_options *options, covey_error *error)
{
    const covey_allocator *allocator = options ? options->allocator : NULL;
    *opened = NULL;
    size_t path_size = strlen(path) + 1;
    covey_mcap_reader *reader = covey_allocate_zeroed(allocator, 1, sizeof *reader + path_size);
    if (!reader)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "%s: out of memory", path);
    if (allocator)
        reader->arena.allocator = *allocator;
    reader->path = memcpy(reader + 1, path, path_size);
    covey_status status = read_contents(reader, options && options->salvage);
    if (status) {
        covey_error_set(error, status, "%s", reader->error.message);
        covey_mcap_reader_close(reader);
        return status;
    }
    *opened = reader;
    return COVEY_OK;
}

void covey_mcap_reader_close(covey_mcap_reader *reader)
{
    if (!reader)
        return;
    if (reader->file >= 0)
        (void)covey_file_close(reader->file);
    covey_allocator allocator = reader->arena.allocator;
    covey_read_arena_clear(&reader->arena);
    covey_release(&allocator, reader->contents.chunks);
    covey_release(&allocator, reader);
}

const covey_mcap_contents *covey_mcap_contents_of(const covey_mcap_reader *reader)
{
    return &reader->contents;
}

uint16_t covey_mcap_find_channel(const covey_mcap_reader *reader, const char *topic)
{
    const covey_mcap_channel *channels = reader->contents.channels;
    for (unsigned id = 1; id < MCAP_CHANNEL_SLOTS; id++)
        if (channels[id].topic && !strcmp(channels[id].topic, topic))
            return (uint16_t)id;
    return 0;
}
