/* Reads an MCAP file that may be cut short, damaged or hostile: through its index if it has a
 * footer, and otherwise by a scan of the records' heads up to the last whole chunk.
 *
 * A bad file is COVEY_ERROR_INPUT: "PATH: not an MCAP file...", "PATH: damaged at byte N: ..." or,
 * if even the header is cut, "PATH: unfinished...". Any other unfinished file is no error. */
#ifndef COVEY_SIM_TRACE_MCAP_READER_H
#define COVEY_SIM_TRACE_MCAP_READER_H

#include "sim/io/read_arena.h"
#include "sim/trace/mcap/mcap.h"

typedef struct covey_mcap_reader covey_mcap_reader;
typedef struct covey_mcap_cursor covey_mcap_cursor;

typedef struct covey_mcap_reader_options {
    const covey_allocator *allocator; /* copied */
    /* Ignore the index, check every chunk now, and take the file to end where damage begins. */
    bool salvage;
} covey_mcap_reader_options;

/* All of it is the reader's, until that is closed. Strings end in a zero byte, and so do the
 * contents of attachments, beyond their size. Schemas and channels are indexed by id, and an id
 * that the file lacks has a NULL `name` or `topic`. */
typedef struct covey_mcap_contents {
    const char *profile, *library;
    bool finished;      /* it has a footer */
    const char *damage; /* what salvage stopped at, or NULL */
    uint64_t file_size, readable_size;
    uint64_t messages, first_time, last_time;
    covey_mcap_schema schemas[COVEY_MCAP_MAX_CHANNELS + 1];
    covey_mcap_channel channels[COVEY_MCAP_MAX_CHANNELS + 1];
    uint64_t channel_messages[COVEY_MCAP_MAX_CHANNELS + 1];
    covey_mcap_chunk *chunks;
    size_t chunk_count;
} covey_mcap_contents;

/* `options` may be NULL. The path "-" is standard input. A pipe is copied to a temporary file. */
covey_status covey_mcap_reader_open(covey_mcap_reader **reader, const char *path,
                                    const covey_mcap_reader_options *options, covey_error *error);
void covey_mcap_reader_close(covey_mcap_reader *reader);

const covey_mcap_contents *covey_mcap_contents_of(const covey_mcap_reader *reader);

/* 0 or NULL if there is none. */
uint16_t covey_mcap_find_channel(const covey_mcap_reader *reader, const char *topic);

/* ---- Messages ---- */

typedef struct covey_mcap_message {
    uint16_t channel; /* 0 once there are no more */
    uint64_t time;
    const void *data; /* unaligned; valid until its cursor moves or is closed */
    size_t size;
} covey_mcap_message;

typedef struct covey_mcap_query {
    const uint16_t *channels; /* NULL for all of them; a 0 among them matches nothing */
    size_t channel_count;
    uint64_t from, until; /* inclusive */
} covey_mcap_query;

/* A cursor unpacks only the chunks that may match, one at a time, and checks each before it gives
 * anything from it. A reader may have many at once. A NULL query matches everything. */
covey_status covey_mcap_cursor_open(covey_mcap_cursor **cursor, const covey_mcap_reader *reader,
                                    const covey_mcap_query *query, covey_error *error);
void covey_mcap_cursor_close(covey_mcap_cursor *cursor);

/* Changes the query from where the cursor is. */
void covey_mcap_cursor_set_query(covey_mcap_cursor *cursor, const covey_mcap_query *query);

/* The next match, in the order of writing. */
covey_status covey_mcap_next(covey_mcap_cursor *cursor, covey_mcap_message *message,
                             covey_error *error);

/* The last match in the order of writing, wherever the cursor is, which is then at its end. It
 * searches backwards: this finds the nearest snapshot at or before a time. */
covey_status covey_mcap_last(covey_mcap_cursor *cursor, covey_mcap_message *message,
                             covey_error *error);

/* The inside of a reader, which reader.c, read_*.c and cursor.c share. */

struct covey_mcap_reader {
    covey_read_arena store; /* strings and attachments; it also holds the allocator */
    const char *path;
    int file;
    covey_mcap_contents contents;
    size_t chunk_capacity;
    covey_error error; /* while opening; afterwards, the damage that salvage found */
};

/* ---- Failures and bytes (reader.c) ---- */

covey_status covey_mcap_damaged(const covey_mcap_reader *reader, uint64_t offset, const char *what,
                                covey_error *error);
covey_status covey_mcap_unsupported(const covey_mcap_reader *reader, const char *what,
                                    covey_error *error);
covey_status covey_mcap_out_of_memory(const covey_mcap_reader *reader, covey_error *error);

covey_status covey_mcap_read_at(const covey_mcap_reader *reader, uint64_t offset, void *bytes,
                                size_t size, covey_error *error);
/* Reads into the buffer, in place of what it held, after checking the size. */
covey_status covey_mcap_load(const covey_mcap_reader *reader, uint64_t offset, uint64_t size,
                             covey_buffer *buffer, covey_cursor *span, covey_error *error);

/* ---- Records outside chunks (read_record.c) ---- */

/* Adds a header, schema, channel, attachment or metadata to the contents, and ignores any other. */
covey_status covey_mcap_learn(covey_mcap_reader *reader, unsigned opcode, covey_cursor record,
                              uint64_t offset);
covey_status covey_mcap_add_chunk(covey_mcap_reader *reader, const covey_mcap_chunk *chunk);

/* ---- Chunks (read_chunk.c) ---- */

typedef struct covey_mcap_chunk_head {
    covey_mcap_chunk chunk; /* without its channels */
    uint32_t crc;
    bool compressed;
    uint64_t packed_offset, packed_size;
} covey_mcap_chunk_head;

#define MCAP_CHUNK_HEAD_SIZE (MCAP_HEAD_SIZE + 44) /* if it says "zstd" */

covey_status covey_mcap_read_chunk_head(const covey_mcap_reader *reader, uint64_t offset,
                                        covey_mcap_chunk_head *head, covey_error *error);

/* It must stay where it is from covey_mcap_unpacker_init() on. */
typedef struct covey_mcap_unpacker {
    covey_allocator allocator;
    ZSTD_DCtx *context;
    covey_buffer packed, records;
} covey_mcap_unpacker;

void covey_mcap_unpacker_init(covey_mcap_unpacker *unpacker, const covey_mcap_reader *reader);
void covey_mcap_unpacker_clear(covey_mcap_unpacker *unpacker);

/* Gives records that are whole and match their checksum, and notes the messages' channels in
 * `head`. Each message is within the chunk's times. */
covey_status covey_mcap_unpack(const covey_mcap_reader *reader, covey_mcap_unpacker *unpacker,
                               covey_mcap_chunk_head *head, covey_cursor *records,
                               covey_error *error);

covey_mcap_message covey_mcap_take_message(covey_cursor *record);

/* ---- The two ways to fill in the contents ---- */

/* `indexed` is false, and the contents untouched, if the footer points to no summary. */
covey_status covey_mcap_read_index(covey_mcap_reader *reader, bool *indexed);
covey_status covey_mcap_scan(covey_mcap_reader *reader, uint64_t offset, bool unpack_all);

#endif
