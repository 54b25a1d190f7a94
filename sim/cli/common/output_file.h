/* Files that a command writes, opened together so that a mistake in one harms none. */
#ifndef COVEY_SIM_CLI_COMMON_OUTPUT_FILE_H
#define COVEY_SIM_CLI_COMMON_OUTPUT_FILE_H

#include "sim/cli/common/args.h"

/* Starts as zeros but for the first three. */
typedef struct output {
    const char *option; /* the one that asked for it, such as "--metrics" */
    const char *path;
    bool is_whole;      /* a part of it is of no use, as with a picture */
    bool is_standard;   /* it goes where standard output goes, by "-" or by another name */
    covey_draft *draft; /* unless it does */
    int descriptor;
    int failure; /* the errno of the first write that failed, after which none is tried */
    char *buffer;
    size_t used, capacity;
    /* These count bytes: all that have been written, those up to the end of the latest whole tick,
     * which may still be in the buffer, and those up to the latest such end that is in the file. */
    uint64_t written, tick_end, written_tick_end;
    struct z_stream_s *gzip; /* if its name ends in .gz */
} output;

/* The files that a command reads: those on its command line, and any that a world or a list has. */
typedef struct input_files {
    const args *args;
    const covey_world *world;
    const char *const *paths; /* these end in NULL */
} input_files;

/* Opens them all, or leaves every file as it was. None may be a source, or share a file with
 * another. `standard_user` is an option that needs standard output, or NULL. From now on an
 * interrupt is only noted. */
exit_status outputs_open(output *outputs, size_t count, input_files input_files,
                         const char *standard_user);
/* They replace earlier files only if the `work` was done, and all were written. Returns `work`,
 * unless it was done or interrupted and they could not be written. */
exit_status outputs_close(output *outputs, size_t count, exit_status work);
/* Closes them, and leaves every file as it was before. */
void outputs_discard(output *outputs, size_t count);

/* Returns errno, or 0. A file that has no room for them all is left with none of the bytes. */
int write_fully(int descriptor, const char *bytes, size_t size);

bool is_dash(const char *path);
/* Whether what is written there is compressed, as its name asks. */
bool is_gzipped(const char *path);
/* Whether a path has that ending, in any case, before any ".gz". */
bool path_has_format(const char *path, const char *ending);

#define OUTPUT_MAX_ROW 65536

/* Room for one row. Rows are written whole, so a file that fills its disk does not end in a number
 * that has lost its last digits. */
char *output_begin_row(output *output);
/* Adds the newline at `end`. */
void output_end_row(output *output, char *end);
/* For a row of any length, written a piece at a time: room for `size` more bytes, or NULL after a
 * failure; and then how far they have been filled. */
char *output_reserve(output *output, size_t size);
void output_commit(output *output, const char *end);
/* Marks the end of a header or of a tick's rows. A file that fails is cut back to such a mark,
 * unless it is compressed, in which case its readers see that it is incomplete. */
void output_end_tick(output *output);
/* Moves in the whole rows of a `batch`, which starts as zeros and has no file. */
void output_take_rows(output *output, struct output *batch);
/* Bytes that are not rows. */
void output_write(output *output, const void *bytes, size_t size);
/* Between rows. A compressed file lags behind until it is closed. */
void output_flush(output *output);

#endif
