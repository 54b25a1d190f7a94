/* Files that a command writes, opened together so that a mistake in one harms none. */
#ifndef COVEY_SIM_COMMAND_OUTPUT_H
#define COVEY_SIM_COMMAND_OUTPUT_H

#include <covey/covey.h>
#include <sys/types.h>

#include "sim/command/exit.h"

/* Starts as zeros but for the option and the path. */
typedef struct output {
    const char *option; /* the one that asked for it, such as "--metrics" */
    const char *path;
    bool is_standard; /* it goes where standard output goes, by "-" or by another name */
    bool is_open, is_new;
    int descriptor;
    int failure; /* the errno of the first write that failed, after which none is tried */
    off_t written;
    char *buffer;
    size_t used, capacity;
    struct z_stream_s *gzip; /* if its name ends in .gz */
} output;

/* Empties and opens them all, or leaves every file as it was. None may be an input of the world, or
 * share a file with another. `standard_user` is an option that needs standard output, or NULL. */
exit_status outputs_open(output *outputs, size_t count, const covey_world *world,
                         const char *standard_user);
/* The same for a command with no world. `inputs` are the paths that it reads, and end in NULL. */
exit_status outputs_open_beside(output *outputs, size_t count, const char *const *inputs,
                                const char *standard_user);
/* Only refuses an output that is one of those inputs. */
exit_status output_check_inputs(const output *output, const char *const *inputs);
/* Says so if anything was lost. */
exit_status outputs_close(output *outputs, size_t count);

/* Whether what is written there is compressed, as its name asks. */
bool is_gzipped(const char *path);
/* Whether a path has that ending, in any case, before any ".gz". */
bool names_format(const char *path, const char *ending);

#define OUTPUT_LONGEST_ROW 65536

/* Room for one row. Rows are written whole, so a file that fills its disk does not end in a number
 * that has lost its last digits. */
char *output_begin_row(output *output);
/* Adds the newline at `end`. */
void output_end_row(output *output, char *end);
/* For a row of any length, written a piece at a time: room for `size` more bytes, or NULL after a
 * failure; and then how far they have been filled. */
char *output_room(output *output, size_t size);
void output_reach(output *output, const char *end);
/* Moves in the whole rows of a `draft`, which starts as zeros and has no file. */
void output_take_rows(output *output, struct output *draft);
/* Between rows. A compressed file lags behind until it is closed. */
void output_flush(output *output);

#endif
