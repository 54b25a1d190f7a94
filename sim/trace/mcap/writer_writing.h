/* The inside of a writer, which writer.c, write_chunk.c and write_summary.c share. */
#ifndef COVEY_SIM_TRACE_MCAP_WRITER_WRITING_H
#define COVEY_SIM_TRACE_MCAP_WRITER_WRITING_H

#include "sim/trace/mcap/mcap_file.h"
#include "sim/trace/mcap/mcap_packing.h"
#include "sim/trace/mcap/mcap_record.h"
#include "sim/trace/mcap/writer.h"

typedef struct covey_mcap_entry {
    uint64_t time;
    uint32_t offset;
    uint16_t channel;
} covey_mcap_entry;

/* The summary's records of one opcode. */
typedef struct covey_mcap_group {
    covey_mcap_buffer records;
    uint32_t count;
} covey_mcap_group;

struct covey_mcap_writer {
    covey_allocator allocator;
    covey_error error;
    char *path;
    int file; /* -1 once finished */
    uint64_t written;
    uint32_t crc;              /* of the section being written */
    covey_mcap_buffer scratch; /* records on their way to the file */

    /* The open chunk. */
    ZSTD_CCtx *packer;
    covey_mcap_buffer packed;
    covey_mcap_chunk chunk;
    uint32_t chunk_crc;
    size_t chunk_size;
    covey_mcap_entry *entries;
    size_t entry_count, entry_capacity;

    /* What the summary will say. Chunk indexes grow with the run, so the older ones wait in a
     * nameless temporary file. */
    covey_mcap_group schemas, channels, chunks, attachments, metadata;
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

#endif
