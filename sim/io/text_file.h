/* Reads an input file into memory, from the disk or from a trace. It unpacks gzip, and turns text
 * into UTF-8. */
#ifndef COVEY_SIM_IO_TEXT_FILE_H
#define COVEY_SIM_IO_TEXT_FILE_H

#include "sim/io/reader.h"

/* The most title lines that a reader skips while it looks for a header. */
#define COVEY_MAX_TITLE_LINES 100

/* A file's contents. It starts as zeros, apart from `is_binary`, `what` and `named_by`, and needs
 * covey_source_clear() even if reading it failed. */
typedef struct covey_source {
    bool is_binary;       /* the bytes are unpacked but not decoded as text */
    const char *name;     /* what messages call the file */
    const char *what;     /* what messages call its contents, if it is not a scenario */
    const char *named_by; /* what messages call the file that names it, if not the scenario */
    char *block;
    const char *text; /* inside the block; no byte-order mark, and no NUL before `end` */
    const char *end;
} covey_source;

/* Reads at most `mebibytes` from a path, or from standard input for "-", and adds the path to the
 * reader's inputs. A file that was supplied to the reader is used in place of the disk's.
 * `named_at` is where another file names this one, or NULL if the user named it. */
bool covey_source_read(covey_reader *reader, covey_source *source, const char *path,
                       uint32_t mebibytes, const covey_location *named_at);
/* Decodes bytes in memory as if they had been read from a file called `name`. */
bool covey_source_copy(covey_reader *reader, covey_source *source, const char *name,
                       uint32_t mebibytes, const char *bytes, size_t size);
void covey_source_clear(covey_reader *reader, covey_source *source);

/* Returns the line and column of a place in the text. This counts from the start of the file, so
 * use it only for errors. */
covey_location covey_source_location(const covey_source *source, const char *place);

/* Like COVEY_REFUSE, with the location of the character at `place`. `file` points to a struct that
 * has a `reader` and a `source`, such as a covey_lines or a covey_csv. */
#define COVEY_REFUSE_AT(file, place, ...)                                                          \
    COVEY_REFUSE((file)->reader, covey_source_location((file)->source, place), __VA_ARGS__)

#endif
