/* A CSV row, written a cell at a time. It may be of any length. */
#ifndef COVEY_SIM_CLI_COMMON_CSV_WRITER_H
#define COVEY_SIM_CLI_COMMON_CSV_WRITER_H

#include "sim/cli/common/output_file.h"

/* Quoted if need be. A formula is written as a name is, and a number as it is. */
void csv_write_text(output *output, const char *text);
/* A name from a scenario, with an ending. One that a spreadsheet would run as a formula gets an
 * apostrophe in front. */
void csv_write_name(output *output, const char *name, const char *ending);
void csv_write_whole(output *output, uint64_t whole);
/* Empty for NaN. */
void csv_write_number(output *output, double number);
void csv_end_row(output *output);

/* Writes a name as csv_write_name does, where there is room for twice its length and CSV_NAME_EXTRA
 * more. Returns the end. */
char *csv_put_name(char *next, const char *name, const char *ending);
#define CSV_NAME_EXTRA 32

#endif
