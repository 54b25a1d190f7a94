/* Works out how a spreadsheet or a data frame has saved a table: where its header is, what
 * separates its cells, and whether its numbers have a decimal point or a decimal comma. */
#ifndef COVEY_SIM_IO_CSV_DIALECT_H
#define COVEY_SIM_IO_CSV_DIALECT_H

#include "sim/io/csv.h"

/* ---- The header ---- */

/* Starts reading a table below its header, the first line with all the required columns. */
bool covey_csv_init(covey_csv *csv, covey_reader *reader, const covey_source *source,
                    const covey_csv_column *columns, size_t column_count);

typedef enum covey_csv_heading_kind {
    COVEY_HEADING_WANTED,
    COVEY_HEADING_IGNORED,
    COVEY_HEADING_UNKNOWN
} covey_csv_heading_kind;

typedef struct covey_csv_header {
    covey_csv_cell wanted[COVEY_MAX_WANTED_COLUMNS];
    size_t count;           /* how many headings are wanted; may exceed the array's length */
    covey_csv_cell unknown; /* the first unknown heading; its text is NULL if there is none */
} covey_csv_header;

/* Starts reading a table whose columns are not known beforehand. The header is the first line that
 * has wanted headings and no unknown ones, or else the line that comes nearest to that. The caller
 * must then set `csv->columns`, with a column for each wanted heading. */
void covey_csv_init_classified(covey_csv *csv, covey_reader *reader, const covey_source *source,
                               covey_csv_heading_kind (*classify)(covey_csv_cell cell),
                               covey_csv_header *header);

/* Call this after the last row. It refuses that row if its label shows it to be a spreadsheet's
 * total, which would otherwise be read as data. */
bool covey_csv_check_last_row(const covey_csv *csv);

/* ---- Numbers ---- */

/* What the cells so far have shown about how numbers are written. By itself "1,234" could be either
 * of two numbers, so all the cells must agree on the decimal mark. */
typedef struct covey_csv_notation {
    char thousands;       /* '.' or ',', if some cell of the table is written like 1,234.5 */
    char mark;            /* the decimal mark, once a cell has had one */
    covey_csv_cell first; /* the first cell that had it */
    bool is_certain;      /* some cell's mark could not have been a thousands separator */
} covey_csv_notation;

/* Call this before the first row. It looks ahead through the rows for a thousands separator. */
covey_csv_notation covey_csv_detect_notation(covey_csv csv);

/* True if the cell is a number with either decimal mark. */
bool covey_csv_is_number(const covey_csv_notation *notation, covey_csv_cell cell);

/* Refuses a cell that is not a number, or whose mark differs from that of the cells before. */
bool covey_csv_read_number(covey_csv_notation *notation, const covey_csv *csv, const char *column,
                           covey_csv_cell cell, double *number);

/* Call this after the last row. It refuses the table if its commas could still mark either decimals
 * or thousands. */
bool covey_csv_check_notation(const covey_csv_notation *notation, const covey_csv *csv);

#endif
