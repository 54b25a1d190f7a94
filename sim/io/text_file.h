/* The text of a scenario or of a file that it names. No other part of the library opens a file. */
#ifndef COVEY_SIM_IO_TEXT_FILE_H
#define COVEY_SIM_IO_TEXT_FILE_H

#include <covey/base.h>

#include "sim/io/diagnostics.h"

/* Starts as zeros, and needs releasing whether or not it could be filled. */
typedef struct covey_source {
    bool is_binary;       /* `text` to `end` are then the bytes as they are */
    const char *name;     /* for messages */
    const char *what;     /* likewise, if it is text but no scenario */
    const char *named_by; /* likewise, if a file other than the scenario names it */
    char *block;
    const char *text; /* within the block: no byte-order mark, no NUL but one at `end` */
    const char *end;
} covey_source;

/* Reads at most `mebibytes` from a path, or from standard input for "-", and adds the path to the
 * reader's inputs. A file that the reader was supplied with comes first. `named_at` is where the
 * scenario names the file, or NULL for the scenario. */
bool covey_source_read(covey_reader *reader, covey_source *source, const char *path,
                       uint32_t mebibytes, const covey_location *named_at);
/* The same, but it leaves the bytes undecoded. */
bool covey_source_read_bytes(covey_reader *reader, covey_source *source, const char *path,
                             uint32_t mebibytes, const covey_location *named_at);
/* Takes bytes from the host as if they had been read from a file of that name. */
bool covey_source_copy(covey_reader *reader, covey_source *source, const char *name,
                       uint32_t mebibytes, const char *bytes, size_t size);
void covey_source_clear(covey_reader *reader, covey_source *source);

/* The line and column of a place in the text. It counts them, so it is for errors only. */
covey_location covey_source_location(const covey_source *source, const char *place);

#endif
