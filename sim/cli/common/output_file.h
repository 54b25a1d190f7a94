/* The files that a command writes. They are opened together, so that a mistake in one harms none,
 * and each replaces an earlier file only once all of them are complete. */
#ifndef COVEY_SIM_CLI_COMMON_OUTPUT_FILE_H
#define COVEY_SIM_CLI_COMMON_OUTPUT_FILE_H

#include "sim/cli/common/args.h"

/* The caller sets the first three members, and leaves the rest zero. */
typedef struct output {
    const char *option; /* the option that asked for the file, such as "--metrics" */
    const char *path;
    bool must_be_complete; /* an incomplete file is of no use, as with a picture */
    bool is_standard;      /* it is standard output, whether named "-" or otherwise */
    covey_draft *draft;    /* NULL for standard output */
    int descriptor;
    int failure; /* the errno of the first write that failed, after which none is tried */
    char *buffer;
    size_t used, capacity;
    uint64_t written;          /* how many bytes have been written to the file */
    uint64_t tick_end;         /* the offset after the latest whole tick, which may be buffered */
    uint64_t written_tick_end; /* the latest `tick_end` that has been written to the file */
    struct z_stream_s *gzip;   /* NULL unless the name ends in .gz */
} output;

/* The files that a command reads, which no output may overwrite. */
typedef struct input_files {
    const args *args;         /* those named on the command line */
    const covey_world *world; /* those that the world read; may be NULL */
    const char *const *paths; /* any others, ending in NULL; may be NULL */
} input_files;

/* ---- Opening and closing ---- */

/* Opens all of the outputs, or leaves every file as it was. It refuses an output that is also an
 * input or another output. `stdout_option` names an option that needs standard output for itself,
 * or is NULL. This calls signals_defer(). */
exit_status outputs_open(output *outputs, size_t count, input_files inputs,
                         const char *stdout_option);

/* Closes the outputs. They replace earlier files only if all were written and `work`, the command's
 * status so far, is STATUS_DONE. Returns `work`, except that a failure to write turns STATUS_DONE
 * or STATUS_INTERRUPTED into STATUS_FAILED. */
exit_status outputs_close(output *outputs, size_t count, exit_status work);

/* Closes the outputs, and leaves every file as it was before. */
void outputs_discard(output *outputs, size_t count);

/* ---- Names ---- */

bool is_gzipped(const char *path);

/* Returns whether a path ends in `ending`, ignoring case and any ".gz" after it. */
bool path_has_format(const char *path, const char *ending);

/* ---- Writing ---- */

#define OUTPUT_MAX_ROW 65536

/* Returns space for one row of up to OUTPUT_MAX_ROW bytes. Only whole rows are written out, so a
 * file that fills its disk does not end in a number that has lost its last digits. */
char *output_begin_row(output *output);

/* Ends the row by adding a newline at `end`. */
void output_end_row(output *output, char *end);

/* These write a row of any length in pieces. output_reserve() returns space for `size` more bytes,
 * or NULL after a failure, and output_commit() says how far that space was filled. */
char *output_reserve(output *output, size_t size);
void output_commit(output *output, const char *end);

/* Marks the end of a header or of a tick's rows. A file that fails is cut back to the latest mark.
 * A compressed file is not cut, but its readers can see that it is incomplete. */
void output_end_tick(output *output);

/* Moves the rows in `batch` to the output. A batch is an output that starts as zeros and has no
 * file. */
void output_take_rows(output *output, struct output *batch);

/* Writes bytes that are not rows. */
void output_write(output *output, const void *bytes, size_t size);

/* Writes out the buffer, though zlib may hold some of it until the close. Call it between rows. */
void output_flush(output *output);

#endif
