/* Writes an MCAP file from front to back. It never seeks, so the file may be a pipe. Only one
 * thread may use a writer at a time.
 *
 * After a failure every call returns the same status and writes nothing, so a caller need only
 * check the last of several calls. What was written stays readable, as an unfinished file. A
 * failure to write is COVEY_ERROR_SYSTEM. */
#ifndef COVEY_SIM_TRACE_MCAP_WRITER_H
#define COVEY_SIM_TRACE_MCAP_WRITER_H

#include "sim/trace/mcap/mcap.h"

typedef struct covey_mcap_writer covey_mcap_writer;

typedef struct covey_mcap_writer_options {
    const covey_allocator *allocator; /* copied */
    const char *profile, *library;    /* for the header; NULL means "" */
    size_t chunk_size;                /* uncompressed bytes at which a chunk ends; 0 means 4 MiB */
    int level;                        /* zstd's level; negative is faster, and 0 means 1 */
} covey_mcap_writer_options;

/* Writes the header. The caller still owns the descriptor, and `name` names it in errors. */
covey_status covey_mcap_writer_open(covey_mcap_writer **opened, int descriptor, const char *name,
                                    const covey_mcap_writer_options *options, covey_error *error);

/* Ends the last chunk and writes the summary and the footer. Nothing may be written afterwards. */
covey_status covey_mcap_finish(covey_mcap_writer *writer);

/* Without covey_mcap_finish() the file is left unfinished, and its open chunk is lost. */
void covey_mcap_writer_close(covey_mcap_writer *writer);

const covey_error *covey_mcap_writer_error(const covey_mcap_writer *writer);

/* These write to the file at once, and so come before the chunk that is open. */
covey_status covey_mcap_write_schema(covey_mcap_writer *writer, const covey_mcap_schema *schema,
                                     uint16_t *id);
covey_status covey_mcap_write_channel(covey_mcap_writer *writer, const covey_mcap_channel *channel,
                                      uint16_t *id);

/* Adds a message that consists of the parts, which are compressed without being copied. `time` is
 * in nanoseconds. A message is never split between chunks. */
covey_status covey_mcap_write_parts(covey_mcap_writer *writer, uint16_t channel, uint64_t time,
                                    const covey_mcap_bytes *parts, size_t count);

/* Ends any open chunk and gives it to the operating system, so that it survives if the process is
 * killed. A flush before and after a large message saves readers of other channels from
 * decompressing it. */
covey_status covey_mcap_flush(covey_mcap_writer *writer);

#endif
