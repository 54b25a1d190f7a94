/* What the steps of reading a scenario share: its memory, and the way to refuse it.
 *
 * A function that takes a reader returns false or NULL once it has set the reader's error. */
#ifndef COVEY_SIM_IO_DIAGNOSTICS_H
#define COVEY_SIM_IO_DIAGNOSTICS_H

#include <covey/base.h>

#include "actors/format1.h"

/* Short pieces of text for messages. They are passed by value, so making one cannot fail. */

/* Starts as zeros. What does not fit is cut off. */
typedef struct covey_short_string {
    char text[400];
} covey_short_string;

void covey_short_string_add(covey_short_string *phrase, const char *format, ...) COVEY_PRINTF(2, 3);

/* A user's text in quotes: shortened, and with nothing in it that a terminal would act on. */
covey_short_string covey_quote(const char *text);
covey_short_string covey_quote_part(const char *text, size_t length);

/* Many small allocations that are all freed together. */

/* Starts as zeros but for the allocator. */
typedef struct covey_read_arena {
    covey_allocator allocator;
    struct covey_read_arena_block *latest;
} covey_read_arena;

/* Zeroed and aligned for any type; NULL if there is no room. */
void *covey_read_arena_alloc(covey_read_arena *store, size_t size);
void covey_read_arena_clear(covey_read_arena *store);

/* Where something was written. Lines and columns count from 1, and an override has neither. */
typedef struct covey_location {
    const char *origin;
    size_t line, column;
} covey_location;

/* A list of files: those that were read, in order, or those that stand in for the disk's. */
typedef struct covey_input_file {
    const char *path;
    const char *bytes; /* as they were before any decoding; NULL unless they were kept */
    size_t size;
    bool is_on_disk; /* or came from standard input */
    struct covey_input_file *next;
} covey_input_file;

typedef struct covey_reader {
    covey_read_arena *store;
    covey_error *error; /* never NULL */
    covey_input_file *inputs;
    bool keeps_bytes;
    const covey_input_file *supplied; /* looked in before the disk */
    bool is_supplied_only;            /* the disk is not looked at */
    covey_format1 format1;            /* not 0 if the files come from a format 1 trace */
    size_t node_count;
} covey_reader;

void covey_reader_set_error(covey_reader *reader, covey_location mark, const char *format, ...)
    COVEY_PRINTF(3, 4);

/* Sets an input error and is false. A macro, so that static analysis sees that it is. */
#define COVEY_REFUSE(reader, mark, ...) (covey_reader_set_error(reader, mark, __VA_ARGS__), false)

static inline bool covey_reader_out_of_memory(covey_reader *reader)
{
    covey_error_set(reader->error, COVEY_ERROR_MEMORY, "out of memory while reading the scenario");
    return false;
}

/* These last as long as the store. */
void *covey_reader_alloc(covey_reader *reader, size_t size);
char *covey_reader_format(covey_reader *reader, const char *format, ...) COVEY_PRINTF(2, 3);

/* What to say about a word that is not known: the nearest that is, or else all of them. */

/* Starts as zeros but for `word`. */
typedef struct covey_suggestion {
    const char *word;
    const char *nearest; /* NULL while none is near enough to have been meant */
    size_t distance;
    covey_short_string known;
} covey_suggestion;

/* Offers one known word, which must outlive the suggestion. */
void covey_suggestion_add(covey_suggestion *suggestion, const char *known);

/* "did you mean 'radius'?", or "choose from a, b, c". */
covey_short_string covey_suggestion_text(const covey_suggestion *suggestion);

#endif
