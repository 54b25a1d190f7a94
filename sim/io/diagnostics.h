/* What the steps of reading a scenario share: its memory, and the way to refuse it.
 *
 * A function that takes a reader returns false or NULL once it has set the reader's error. */
#ifndef COVEY_SIM_IO_DIAGNOSTICS_H
#define COVEY_SIM_IO_DIAGNOSTICS_H

#include "actors/format1.h"
#include "sim/io/diagnostics_phrase.h"
#include "sim/io/diagnostics_store.h"

/* Where something was written. Lines and columns count from 1, and an override has neither. */
typedef struct covey_mark {
    const char *origin;
    size_t line, column;
} covey_mark;

/* A list of files: those that were read, in order, or those that stand in for the disk's. */
typedef struct covey_input {
    const char *path;
    const char *bytes; /* as they were before any decoding; NULL unless they were kept */
    size_t size;
    bool is_on_disk; /* or came from standard input */
    struct covey_input *next;
} covey_input;

typedef struct covey_reader {
    covey_store *store;
    covey_error *error; /* never NULL */
    covey_input *inputs;
    bool keeps_bytes;
    const covey_input *supplied; /* looked in before the disk */
    bool is_sealed;              /* the disk is not looked at */
    covey_format1 format1;       /* not 0 if the files come from a format 1 trace */
    size_t node_count;
} covey_reader;

void covey_complain(covey_reader *reader, covey_mark mark, const char *format, ...)
    COVEY_PRINTF(3, 4);

/* Sets an input error and is false. A macro, so that static analysis sees that it is. */
#define COVEY_REFUSE(reader, mark, ...) (covey_complain(reader, mark, __VA_ARGS__), false)

static inline bool covey_reader_exhausted(covey_reader *reader)
{
    covey_error_set(reader->error, COVEY_ERROR_MEMORY, "out of memory while reading the scenario");
    return false;
}

/* These last as long as the store. */
void *covey_reader_take(covey_reader *reader, size_t size);
char *covey_reader_print(covey_reader *reader, const char *format, ...) COVEY_PRINTF(2, 3);

#endif
