/* Tables as spreadsheets and data frames save them: finds the header, and then picks the wanted
 * columns out of each row. The text is neither copied nor changed. */
#ifndef COVEY_SIM_IO_CSV_H
#define COVEY_SIM_IO_CSV_H

#include <covey/actor.h>
#include <string.h>

#include "sim/io/text_file.h"

#define COVEY_MAX_TITLE_LINES 100
#define COVEY_MAX_WANTED_COLUMNS 1024

/* Without its quotes and the space around it. A quote inside a quoted cell is still doubled. */
typedef struct covey_csv_cell {
    const char *text;
    size_t length;
    bool quoted;
} covey_csv_cell;

typedef struct covey_csv_column {
    const char *name; /* in lower case */
    bool required;
    bool numeric;
} covey_csv_column;

/* A copy of one remembers its place among the rows. */
typedef struct covey_csv {
    covey_reader *reader;
    const covey_source *source;
    const covey_csv_column *columns;
    size_t column_count;
    size_t places[COVEY_MAX_WANTED_COLUMNS];  /* where each is in a row, or SIZE_MAX */
    uint16_t order[COVEY_MAX_WANTED_COLUMNS]; /* those that have a place, from left to right */
    size_t placed;
    size_t width;   /* of the header, in cells */
    char delimiter; /* a space stands for any run of spaces and tabs */
    const char *next, *end;
    const char *last_row; /* the latest that was not blank */
    bool failed;
} covey_csv;

/* The header is the first line that has all the required columns. */
bool covey_csv_init(covey_csv *csv, covey_reader *reader, const covey_source *source,
                    const covey_csv_column *columns, size_t column_count);

typedef enum covey_csv_heading_kind {
    COVEY_HEADING_WANTED,
    COVEY_HEADING_IGNORED, /* its column is passed over */
    COVEY_HEADING_UNKNOWN
} covey_csv_heading_kind;

typedef struct covey_csv_header {
    covey_csv_cell wanted[COVEY_MAX_WANTED_COLUMNS];
    size_t count;           /* which may be more than there is room for */
    covey_csv_cell strange; /* the first such heading; its text is NULL if there is none */
} covey_csv_header;

/* For a table whose columns are not known beforehand. The header is the first line with wanted
 * headings and no strange ones, or else the one that comes nearest. The caller then gives the table
 * a column for each wanted heading. */
void covey_csv_init_classified(covey_csv *csv, covey_reader *reader, const covey_source *source,
                               covey_csv_heading_kind (*judge)(covey_csv_cell cell),
                               covey_csv_header *header);

static inline bool covey_csv_has(const covey_csv *csv, size_t column)
{
    return csv->places[column] != SIZE_MAX;
}

/* Fills in the cell of each wanted column that the table has, passing over blank rows and comments.
 * False at the end, or with `failed` set. */
bool covey_csv_next_row(covey_csv *csv, covey_csv_cell *cells);

/* After the last row: refuses it if it is a spreadsheet's total, which looks like any other. */
bool covey_csv_check_last_row(const covey_csv *csv);

/* In any case. */
bool covey_csv_cell_is_among(covey_csv_cell cell, const char *const *words, size_t count);
bool covey_csv_cell_is(covey_csv_cell cell, const char *text);

static inline bool covey_csv_cells_equal(covey_csv_cell a, covey_csv_cell b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

/* ---- For those who read a header ---- */

/* Stops at the delimiter or the line's end. False if the cell's quotes do not enclose it. */
bool covey_csv_take_cell(covey_csv *csv, covey_csv_cell *cell);
/* Steps to the row's next cell; or, returning false, to the next row. */
bool covey_csv_take_delimiter(covey_csv *csv);
void covey_csv_skip_line(covey_csv *csv);

/* Columns are placed from left to right. */
static inline void covey_csv_place(covey_csv *csv, size_t column, size_t place)
{
    csv->places[column] = place;
    csv->order[csv->placed++] = (uint16_t)column;
}

/* R's write.table numbers its rows in a first column that the header has no cell for. This moves
 * the places along if the rows are like that. */
void covey_csv_allow_for_row_numbers(covey_csv *csv);

#endif
