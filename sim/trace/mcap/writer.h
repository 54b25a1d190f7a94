/* Writes an MCAP file from front to back, never seeking, so a pipe will do. One thread at a time.
 *
 * The first failure sticks: every later call returns it and writes nothing, so that a caller may
 * check only the last of several calls. What was written stays readable, as an unfinished file.
 * A failure to write is COVEY_ERROR_SYSTEM. */
#ifndef COVEY_SIM_TRACE_MCAP_WRITER_H
#define COVEY_SIM_TRACE_MCAP_WRITER_H

#include "sim/trace/mcap/mcap.h"

typedef struct covey_mcap_writer covey_mcap_writer;

typedef struct covey_mcap_writer_options {
    const covey_allocator *allocator; /* copied */
    const char *profile, *library;    /* for the header; NULL is "" */
    size_t chunk_size; /* a chunk ends once it holds this much, uncompressed; 0 is 4 MiB */
    int level;         /* zstd's, where negative is faster still; 0 is 1 */
} covey_mcap_writer_options;

/* Writes the header. The descriptor stays the caller's, and errors call it `name`. */
covey_status covey_mcap_writer_open(covey_mcap_writer **opened, int descriptor, const char *name,
                                    const covey_mcap_writer_options *options, covey_error *error);

/* Ends the last chunk and writes the summary and the footer. Nothing may be written afterwards. */
covey_status covey_mcap_finish(covey_mcap_writer *writer);

/* Without covey_mcap_finish() the file is left unfinished, and its open chunk is lost. */
void covey_mcap_writer_close(covey_mcap_writer *writer);

const covey_error *covey_mcap_writer_error(const covey_mcap_writer *writer);

/* These go to the file at once, and so before the chunk that is open. */
covey_status covey_mcap_write_schema(covey_mcap_writer *writer, const covey_mcap_schema *schema,
                                     uint16_t *id);
covey_status covey_mcap_write_channel(covey_mcap_writer *writer, const covey_mcap_channel *channel,
                                      uint16_t *id);

/* Adds a message, made of the parts one after another, which are compressed from where they lie.
 * `time` is in nanoseconds. A message is never split between chunks. */
covey_status covey_mcap_write_parts(covey_mcap_writer *writer, uint16_t channel, uint64_t time,
                                    const covey_mcap_bytes *parts, size_t count);

/* Ends the open chunk, if there is one, and hands it to the system: it then outlives a kill. A
 * flush on each side of a large message spares the readers of other channels from unpacking it. */
covey_status covey_mcap_flush(covey_mcap_writer *writer);

#endif
