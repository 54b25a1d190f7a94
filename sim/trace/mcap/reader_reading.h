/* The inside of a reader, which reader.c, read_*.c and cursor.c share. */
#ifndef COVEY_SIM_TRACE_MCAP_READER_READING_H
#define COVEY_SIM_TRACE_MCAP_READER_READING_H

#include "sim/trace/mcap/mcap_file.h"
#include "sim/trace/mcap/mcap_packing.h"
#include "sim/trace/mcap/reader.h"
#include "sim/trace/mcap/mcap_record.h"
#include "sim/io/diagnostics_store.h"

struct covey_mcap_reader {
    covey_store store; /* strings and attachments; it also holds the allocator */
    const char *path;
    int file;
    covey_mcap_contents contents;
    size_t attachment_capacity, metadata_capacity, chunk_capacity;
    covey_error error; /* while opening; afterwards, the damage that salvage found */
};

/* ---- Failures and bytes (reader.c) ---- */

covey_status covey_mcap_damaged(const covey_mcap_reader *reader, uint64_t offset, const char *what,
                                covey_error *error);
covey_status covey_mcap_unsupported(const covey_mcap_reader *reader, const char *what,
                                    covey_error *error);
covey_status covey_mcap_no_room(const covey_mcap_reader *reader, covey_error *error);

covey_status covey_mcap_read_at(const covey_mcap_reader *reader, uint64_t offset, void *bytes,
                                size_t size, covey_error *error);
/* Reads into the buffer, in place of what it held, after checking the size. */
covey_status covey_mcap_load(const covey_mcap_reader *reader, uint64_t offset, uint64_t size,
                             covey_mcap_buffer *buffer, covey_mcap_span *span, covey_error *error);

/* ---- Records outside chunks (read_record.c) ---- */

/* Adds a header, schema, channel, attachment or metadata to the contents, and ignores any other. */
covey_status covey_mcap_learn(covey_mcap_reader *reader, unsigned opcode, covey_mcap_span record,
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

/* It must stay where it is from covey_mcap_unpacker_start() on. */
typedef struct covey_mcap_unpacker {
    covey_allocator allocator;
    ZSTD_DCtx *context;
    covey_mcap_buffer packed, records;
} covey_mcap_unpacker;

void covey_mcap_unpacker_start(covey_mcap_unpacker *unpacker, const covey_mcap_reader *reader);
void covey_mcap_unpacker_release(covey_mcap_unpacker *unpacker);

/* Gives records that are whole and match their checksum, and notes the messages' channels in
 * `head`. Each message is within the chunk's times. */
covey_status covey_mcap_unpack(const covey_mcap_reader *reader, covey_mcap_unpacker *unpacker,
                               covey_mcap_chunk_head *head, covey_mcap_span *records,
                               covey_error *error);

covey_mcap_message covey_mcap_take_message(covey_mcap_span *record);

/* ---- The two ways to fill in the contents ---- */

/* `indexed` is false, and the contents untouched, if the footer points to no summary. */
covey_status covey_mcap_read_index(covey_mcap_reader *reader, bool *indexed);
covey_status covey_mcap_scan(covey_mcap_reader *reader, uint64_t offset, bool unpack_all);

#endif
