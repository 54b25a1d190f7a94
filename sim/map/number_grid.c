/* Reads a map that is a table with a number for each cell, as Tiled, NumPy and spreadsheets save
 * one. No convention says which numbers are open ground, so the user lists them, and every other
 * number is a wall. */
#include <math.h>
#include <string.h>

#include "sim/io/csv_dialect.h"
#include "sim/io/number.h"
#include "sim/map/read.h"

/* The comma is tried last, because in a row with any of the others it is a decimal mark. */
#define DELIMITERS "\t;|,"
#define MAX_VALUES_LISTED 8
/* Tiled keeps a tile's flips in the top four bits of a 32-bit number, which may be signed. */
#define TILE_ID_MASK 0x0fffffff
/* A first row that is shorter than this may count up from 0 by chance. */
#define MIN_NUMBERED_COLUMNS 5

typedef struct table {
    covey_csv csv;
    covey_csv_notation notation;
    bool is_packed; /* each digit is a cell, with nothing between them */
    const covey_map_rules *rules;

    /* The latest number and what it became. Most numbers are the same as the one before. */
    covey_csv_cell latest;
    double value;
    uint8_t cell;

    double values[MAX_VALUES_LISTED + 1]; /* the first distinct values, sorted */
    size_t value_count;
    bool has_open_cell;
} table;

/* ---- Values ---- */

static double tile_id_of(double value)
{
    bool has_flips = fabs(value) > TILE_ID_MASK / 2.0 && value >= INT32_MIN && value <= UINT32_MAX;
    return has_flips ? (double)((uint32_t)(int64_t)value & TILE_ID_MASK) : value;
}

static bool is_among(double value, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] == value)
            return true;
    return false;
}

static void note_value(table *self, double value)
{
    if (self->value_count == COVEY_COUNT(self->values) ||
        is_among(value, self->values, self->value_count))
        return;
    size_t place = self->value_count++;
    for (; place > 0 && self->values[place - 1] > value; place--)
        self->values[place] = self->values[place - 1];
    self->values[place] = value;
}

static bool read_value(table *self, covey_csv_cell cell)
{
    if (self->latest.text && covey_csv_cells_equal(cell, self->latest))
        return true;
    if (!covey_csv_read_number(&self->notation, &self->csv, "a cell", cell, &self->value))
        return false;
    const covey_map_rules *rules = self->rules;
    double id = tile_id_of(self->value);
    bool is_open = is_among(self->value, rules->open_values, rules->open_value_count) ||
                   is_among(id, rules->open_values, rules->open_value_count);
    self->latest = cell;
    self->cell = is_open ? COVEY_OPEN_CELL : COVEY_WALL_CELL;
    self->has_open_cell |= is_open;
    note_value(self, id);
    return true;
}

static covey_short_string list_values(const table *self)
{
    covey_short_string text = {0};
    for (size_t i = 0; i < self->value_count; i++) {
        const char *before = i + 1 == self->value_count ? " and " : ", ";
        covey_short_string_add(&text, "%s%s", i ? before : "",
                               i < MAX_VALUES_LISTED ? covey_number_text(self->values[i]).text
                                                     : "others");
    }
    return text;
}

/* ---- Rows ---- */

typedef struct row {
    const char *start;
    uint32_t width; /* 0 for a blank row */
    bool counts_up; /* its values are 0, 1, 2 and so on */
    double greatest;
} row;

static bool take_cell(table *self, covey_csv_cell *cell)
{
    covey_csv *csv = &self->csv;
    if (self->is_packed)
        csv->next += strspn(csv->next, " \t");
    if (self->is_packed && *csv->next >= '0' && *csv->next <= '9') {
        *cell = (covey_csv_cell){csv->next++, 1, false};
        return true;
    }
    return covey_csv_take_cell(csv, cell) ||
           COVEY_REFUSE_AT(csv, cell->text, "the quotes do not enclose this cell; close them");
}

/* Reads a row into `cells`, or only checks it if that is NULL. A row may end in empty cells. */
static bool take_row(table *self, row *taken, uint8_t *cells)
{
    *taken = (row){self->csv.next, .counts_up = true};
    const char *empty = NULL;
    do {
        covey_csv_cell cell;
        if (!take_cell(self, &cell))
            return false;
        if (!cell.length) {
            empty = empty ? empty : cell.text;
            continue;
        }
        if (empty)
            return COVEY_REFUSE_AT(
                &self->csv, empty,
                "this cell is empty; give every cell a number, and save the table "
                "without headings or an index");
        if (taken->width == COVEY_MAX_MAP_SIDE)
            return COVEY_REFUSE_AT(&self->csv, cell.text,
                                   "the map is too large; the limit is %d cells in a row",
                                   COVEY_MAX_MAP_SIDE);
        if (!read_value(self, cell))
            return false;
        taken->counts_up &= self->value == taken->width;
        taken->greatest = fmax(taken->greatest, self->value);
        if (cells)
            cells[taken->width] = self->cell;
        taken->width++;
    } while (covey_csv_take_delimiter(&self->csv));
    return true;
}

static bool has_number(covey_csv line)
{
    for (covey_csv_cell cell; covey_csv_take_cell(&line, &cell);) {
        if (covey_csv_is_number(&(covey_csv_notation){0}, cell))
            return true;
        if (!covey_csv_take_delimiter(&line))
            break;
    }
    return false;
}

/* Skips any title, comments and headings, and takes the delimiter from the first row. */
static bool find_first_row(table *self)
{
    covey_lines lines = covey_lines_of(self->csv.reader, self->csv.source);
    covey_string_view line;
    for (int count = 0; count <= COVEY_MAX_TITLE_LINES && covey_lines_next(&lines, &line);
         count++) {
        covey_string_view text = covey_view_trim(line);
        size_t length = covey_view_length(text);
        const char *delimiter = DELIMITERS;
        while (*delimiter && !memchr(text.text, *delimiter, length))
            delimiter++;
        self->csv.delimiter = (char)(*delimiter ? *delimiter : ' ');
        self->csv.next = line.text;
        self->is_packed = strspn(text.text, "0123456789") == length;
        /* A spreadsheet's error, such as #N/A, starts a row and not a comment. */
        bool is_comment = text.text[0] == '#' && (text.text[1] == ' ' || text.text[1] == '#');
        bool is_prose = !*delimiter && !strchr("+-.0123456789\"", *text.text);
        if (self->is_packed || (!is_comment && !is_prose && has_number(self->csv)))
            return true;
    }
    return COVEY_REFUSE_AT(
        &self->csv, self->csv.source->text,
        "open_values or --open-values is for a grid of numbers, and this file has "
        "no row of them; leave that out for a map of . and #");
}

/* Checks every row and finds the size of the map, before any memory is allocated. */
static bool measure(table *self, covey_map_grid *grid)
{
    row first, next;
    if (!find_first_row(self) || !take_row(self, &first, NULL))
        return false;
    double greatest = 0;
    for (grid->height = 1; self->csv.next < self->csv.end; grid->height += next.width != 0) {
        if (!take_row(self, &next, NULL))
            return false;
        if (next.width && next.width != first.width)
            return COVEY_REFUSE_AT(
                &self->csv, next.start,
                "this row has %u cell%s, but the first has %u; the map is ragged "
                "or truncated, and every row must be as long",
                next.width, next.width == 1 ? "" : "s", first.width);
        if (next.width && grid->height == COVEY_MAX_MAP_SIDE)
            return COVEY_REFUSE_AT(&self->csv, next.start,
                                   "the map is too large; the limit is %d rows",
                                   COVEY_MAX_MAP_SIDE);
        greatest = fmax(greatest, next.greatest);
    }
    grid->width = first.width;
    self->csv.next = first.start;
    /* pandas numbers the columns of a frame that has no headings. */
    bool is_heading =
        first.counts_up && first.width >= MIN_NUMBERED_COLUMNS && grid->height > 1 && greatest <= 1;
    return !is_heading || COVEY_REFUSE_AT(&self->csv, first.start,
                                          "this row seems to number the columns; remove it");
}

/* ---- The format ---- */

static table table_of(covey_reader *reader, const covey_source *source,
                      const covey_map_rules *rules)
{
    return (table){{reader, source, .end = source->end}, .rules = rules};
}

static bool read_map(covey_lines *file, const covey_map_rules *rules, covey_map_grid *grid)
{
    table self = table_of(file->reader, file->source, rules);
    if (!measure(&self, grid))
        return false;
    if (!self.has_open_cell)
        return COVEY_REFUSE_AT(
            file, self.csv.next,
            "no cell has a value from open_values or --open-values; this grid has "
            "%s",
            list_values(&self).text);
    if (!covey_map_grid_allocate(file->reader, grid))
        return false;
    row taken;
    for (uint8_t *cells = grid->cells; self.csv.next < self.csv.end; cells += taken.width)
        if (!take_row(&self, &taken, cells))
            return false;
    return true;
}

void covey_number_grid_explain(const covey_lines *file)
{
    covey_reader trial = {.arena = file->reader->arena, .error = &(covey_error){0}};
    table self = table_of(&trial, file->source, &(covey_map_rules){0});
    if (measure(&self, &(covey_map_grid){0}))
        covey_reader_set_error(
            file->reader, covey_source_location(file->source, self.csv.next),
            "this is a grid of numbers, with %s; say which are open ground, as in "
            "'open_values: [%s]' under a scenario's world, or the option --open-values "
            "%s",
            list_values(&self).text, covey_number_text(self.values[0]).text,
            covey_number_text(self.values[0]).text);
}

const covey_map_format covey_number_grid_format = {
    "a grid of numbers", .read = read_map, .is_text = true, .options = COVEY_OPEN_VALUES_OPTION,
    .required = COVEY_OPEN_VALUES_OPTION};
