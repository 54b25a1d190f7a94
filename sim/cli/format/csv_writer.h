/* A CSV row, written a cell at a time. It may be of any length. */
#ifndef COVEY_SIM_CLI_FORMAT_CSV_WRITER_H
#define COVEY_SIM_CLI_FORMAT_CSV_WRITER_H

#include "sim/cli/format/output_file.h"

/* Quoted if need be. A formula is written as a name is, and a number as it is. */
void cell_of_text(output *output, const char *text);
/* A name from a scenario, with an ending. One that a spreadsheet would run as a formula gets an
 * apostrophe in front. */
void cell_of_name(output *output, const char *name, const char *ending);
void cell_of_whole(output *output, uint64_t whole);
/* Empty for NaN. */
void cell_of_number(output *output, double number);
void cells_end_row(output *output);

/* Writes a name as cell_of_name does, where there is room for twice its length and NAME_ROOM more.
 * Returns the end. */
char *put_name(char *next, const char *name, const char *ending);
#define NAME_ROOM 32

#endif
