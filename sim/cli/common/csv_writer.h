/* Writes CSV rows of any length, a cell at a time.
 *
 * A spreadsheet would run some text, such as =1+1, as a formula. Such text gets an apostrophe in
 * front. */
#ifndef COVEY_SIM_CLI_COMMON_CSV_WRITER_H
#define COVEY_SIM_CLI_COMMON_CSV_WRITER_H

#include "sim/cli/common/output_file.h"

/* Writes text, in quotes if it needs them. Text that is a number, such as -1, is left as it is. */
void csv_write_text(output *output, const char *text);

/* Writes a name from a scenario, followed by `ending`. The name is quoted unless it starts with a
 * letter or '_', and has only those, digits, '.' and '-'. */
void csv_write_name(output *output, const char *name, const char *ending);

void csv_write_whole(output *output, uint64_t whole);

/* Writes an empty cell for NaN. */
void csv_write_number(output *output, double number);

void csv_end_row(output *output);

/* Formats a name as csv_write_name() does, and returns the end. `next` must have space for the
 * ending, twice the length of the name, and CSV_NAME_EXTRA more bytes. */
char *csv_put_name(char *next, const char *name, const char *ending);
#define CSV_NAME_EXTRA 32

#endif
