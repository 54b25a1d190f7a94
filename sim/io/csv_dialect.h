#ifndef COVEY_SIM_IO_CSV_DIALECT_H
#define COVEY_SIM_IO_CSV_DIALECT_H

#include "sim/io/csv.h"

/* Numbers in a table's cells, with a decimal point or a decimal comma.
 *
 * "1,234" alone could be either of two numbers, so the cells must agree on which mark it is. */

/* What the cells so far have shown. */
typedef struct covey_csv_notation {
    char thousands;       /* '.' or ',', if some cell of the table is written like 1,234.5 */
    char mark;            /* the decimal mark, once a cell has had one */
    covey_csv_cell first; /* that cell */
    bool is_certain;      /* some cell's mark could not have been grouping thousands */
} covey_csv_notation;

/* Before the first cell. It looks ahead through the rows, on its own copy of the table. */
covey_csv_notation covey_csv_detect_notation(covey_csv csv);

/* Whether the cell is a number at all, by either mark. */
bool covey_csv_is_number(const covey_csv_notation *notation, covey_csv_cell cell);

bool covey_csv_read_number(covey_csv_notation *notation, const covey_csv *csv, const char *column,
                           covey_csv_cell cell, double *number);

/* After the last cell: refuses the table if its commas could still mean either. */
bool covey_csv_check_notation(const covey_csv_notation *notation, const covey_csv *csv);

#endif
