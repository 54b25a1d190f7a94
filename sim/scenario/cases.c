/* A sweep's tables: its cases, with a column for each key, and its results. */
#include <covey/sweep.h>

#include <string.h>
#include <strings.h>

#include "sim/conventions.h"
#include "sim/scenario/keys.h"
#include "sim/scenario/notation.h"
#include "sim/scenario/number.h"
#include "sim/scenario/suggestion.h"

#define MOST_MEBIBYTES 256

struct covey_cases {
    covey_store store;
    const char *path;
    bool are_results;
    size_t first_metric; /* from this column on, every cell must be a number */
    covey_column columns[COVEY_MAX_WANTED_COLUMNS];
    size_t column_count;
    const char **values; /* row by row */
    size_t row_count, capacity;
};

/* ---- Headings ---- */

static bool starts_with(covey_cell cell, const char *start)
{
    return cell.length >= strlen(start) && strncasecmp(cell.text, start, strlen(start)) == 0;
}

/* Only its first step is looked at. The scenario judges the rest, and knows the remedies. */
static bool is_key(covey_cell cell)
{
    for (size_t i = 0; i < covey_top_section.key_count; i++) {
        const char *name = covey_top_section.keys[i].name;
        size_t length = strlen(name);
        if (starts_with(cell, name) && (cell.length == length || cell.text[length] == '.'))
            return true;
    }
    return false;
}

static bool is_idle(covey_cell cell)
{
    /* Data frames and spreadsheets number their rows in such a column. */
    return cell.length == 0 || covey_cell_is(cell, "#") || starts_with(cell, "Unnamed:");
}

/* The line with the most cells wins, so a wrong delimiter must not make a clean header. */
static covey_heading judge_result(covey_cell cell)
{
    if (is_idle(cell))
        return COVEY_HEADING_IDLE;
    return !cell.quoted && strcspn(cell.text, ",;\t|") < cell.length ? COVEY_HEADING_STRANGE
                                                                     : COVEY_HEADING_WANTED;
}

static covey_heading judge(covey_cell cell)
{
    covey_heading heading = judge_result(cell);
    if (heading != COVEY_HEADING_WANTED)
        return heading;
    return is_key(cell) || starts_with(cell, COVEY_LABEL_PREFIX) ? COVEY_HEADING_WANTED
                                                                 : COVEY_HEADING_STRANGE;
}

static char *text_of(covey_reader *reader, covey_cell cell)
{
    char *text = covey_reader_take(reader, cell.length + 1), *next = text;
    for (size_t i = 0; text && i < cell.length; i++) {
        *next++ = cell.text[i];
        i += cell.quoted && cell.text[i] == '"';
    }
    return text;
}

static bool refuse_heading(const covey_csv *csv, covey_cell heading)
{
    const char *name = text_of(csv->reader, heading);
    if (!name)
        return false;
    covey_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < covey_top_section.key_count; i++)
        covey_suggestion_offer(&suggestion, covey_top_section.keys[i].name);
    covey_mark mark = covey_source_mark(csv->source, heading.text);
    if (suggestion.nearest)
        return COVEY_REFUSE(csv->reader, mark, "the column %s is not a key; %s",
                            covey_quote(name).text, covey_suggestion_phrase(&suggestion).text);
    return COVEY_REFUSE(csv->reader, mark,
                        "the column %s is not a key; head it with a whole path such as "
                        "groups.birds.radius, or with '%s%.40s' if it is only a label",
                        covey_quote(name).text, COVEY_LABEL_PREFIX, name);
}

static bool add_column(covey_cases *cases, const covey_csv *csv, covey_cell heading)
{
    char *name = text_of(csv->reader, heading);
    if (!name)
        return false;
    for (size_t i = 0; i < cases->column_count; i++)
        if (strcmp(cases->columns[i].name, name) == 0)
            return COVEY_REFUSE(csv->reader, covey_source_mark(csv->source, heading.text),
                                "the header has the column %s twice; remove one",
                                covey_quote(name).text);
    bool is_label = cases->are_results ? covey_cell_is(heading, "hash") : !is_key(heading);
    if (is_label && !cases->are_results)
        name[0] = COVEY_LABEL_PREFIX[0];
    cases->columns[cases->column_count++] = (covey_column){name, true, !is_label};
    return true;
}

/* A title above the header is as good a header as any, so the search goes on below it. */
static bool find_results(covey_cases *cases, covey_csv *csv, covey_reader *reader,
                         const covey_source *source, covey_header *header)
{
    covey_source rest = *source;
    for (int line = 0; line <= COVEY_MAX_TITLE_LINES && rest.text < rest.end; line++) {
        covey_csv_open_by(csv, reader, &rest, judge_result, header);
        csv->source = source;
        if (header->count > COVEY_MAX_WANTED_COLUMNS)
            return COVEY_REFUSE(
                reader, covey_source_mark(source, rest.text),
                "this table has more than %d columns; sweep with --measure to choose fewer metrics",
                COVEY_MAX_WANTED_COLUMNS);
        for (size_t i = 2; i < header->count; i++)
            if (covey_cell_is(header->wanted[i - 2], "seed") &&
                covey_cell_is(header->wanted[i - 1], "hash") &&
                covey_cell_is(header->wanted[i], "ticks")) {
                cases->first_metric = i;
                return true;
            }
        rest.text += strcspn(rest.text, "\r\n");
        rest.text += strspn(rest.text, "\r\n");
    }
    return COVEY_REFUSE(reader, covey_source_mark(source, source->text),
                        "this is not what 'covey sweep --out' writes, which has seed, hash and "
                        "ticks side by side; a --summary will not do");
}

static bool read_header(covey_cases *cases, covey_csv *csv, covey_reader *reader,
                        const covey_source *source)
{
    covey_header header;
    if (!cases->are_results)
        covey_csv_open_by(csv, reader, source, judge, &header);
    else if (!find_results(cases, csv, reader, source, &header))
        return false;
    if (header.strange.text)
        return refuse_heading(csv, header.strange);
    if (header.count == 0 || header.count > COVEY_MAX_WANTED_COLUMNS)
        return COVEY_REFUSE(reader, covey_source_mark(source, source->text),
                            "a table of cases begins with a line of 1 to %d keys, such as "
                            "'dt,groups.birds.radius'",
                            COVEY_MAX_WANTED_COLUMNS);
    for (size_t i = 0; i < header.count; i++)
        if (!add_column(cases, csv, header.wanted[i]))
            return false;
    csv->columns = cases->columns;
    csv->column_count = cases->column_count;
    return true;
}

/* ---- Rows ---- */

/* A number that is already plain keeps its spelling, since a seed may have more digits than a
 * double. */
static const char *value_of(const covey_csv *csv, covey_notation *notation,
                            const covey_column *column, bool is_metric, covey_cell cell)
{
    const char *text = text_of(csv->reader, cell);
    if (!text || !column->numeric || (!is_metric && !covey_notation_fits(notation, cell)))
        return text;
    double number, plain;
    if (!covey_notation_read(notation, csv, column->name, cell, &number))
        return NULL;
    if (covey_number_read(text, &plain) && plain == number)
        return text;
    return covey_reader_print(csv->reader, "%s", covey_number_phrase(number).text);
}

static bool read_rows(covey_cases *cases, covey_csv *csv)
{
    covey_notation notation = covey_notation_of(*csv);
    const size_t width = cases->column_count;
    for (covey_cell cells[COVEY_MAX_WANTED_COLUMNS]; covey_csv_row(csv, cells);) {
        if (!covey_reserve(&cases->store.allocator, &cases->values, &cases->capacity,
                           (cases->row_count + 1) * width, sizeof *cases->values))
            return covey_reader_exhausted(csv->reader);
        const char **values = cases->values + cases->row_count++ * width;
        for (size_t i = 0; i < width; i++) {
            /* R writes NA where it has no value, and quotes the word. */
            bool is_given = cells[i].length && (cells[i].quoted || !covey_cell_is(cells[i], "NA"));
            values[i] = is_given ? value_of(csv, &notation, &cases->columns[i],
                                            i >= cases->first_metric, cells[i])
                                 : NULL;
            if (is_given && !values[i])
                return false;
        }
    }
    if (csv->failed || !covey_notation_check(&notation, csv))
        return false;
    return cases->row_count > 0 ||
           COVEY_REFUSE(csv->reader, covey_source_mark(csv->source, csv->end), "%s",
                        cases->are_results
                            ? "there are no runs below the header"
                            : "there are no cases; add a row for each below the header");
}

static covey_status read_table(void *task, covey_error *error)
{
    covey_cases *cases = task;
    covey_error cause = {0};
    covey_reader reader = {.store = &cases->store, .error = &cause};
    covey_source source = {.what = cases->are_results ? "the results" : "the cases"};
    covey_csv csv;
    bool is_read = covey_source_read(&reader, &source, cases->path, MOST_MEBIBYTES, NULL) &&
                   read_header(cases, &csv, &reader, &source) && read_rows(cases, &csv);
    covey_source_release(&reader, &source);
    return is_read ? COVEY_OK : covey_error_set(error, cause.status, "%s", cause.message);
}

/* ---- The interface ---- */

static covey_status open_table(covey_cases **cases, const char *path, bool are_results,
                               const covey_allocator *allocator, covey_error *error)
{
    if (cases)
        *cases = NULL;
    if (!cases || !path)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "reading cases needs a path, and a place for them");
    covey_cases *made = covey_allocate_zeroed(allocator, 1, sizeof *made);
    if (!made)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the cases");
    if (allocator)
        made->store.allocator = *allocator;
    made->path = path;
    made->are_results = are_results;
    made->first_metric = SIZE_MAX;
    covey_status status = covey_with_standard_conventions(read_table, made, error);
    if (status == COVEY_OK)
        *cases = made;
    else
        covey_cases_free(made);
    return status;
}

covey_status covey_cases_read(covey_cases **cases, const char *path,
                              const covey_allocator *allocator, covey_error *error)
{
    return open_table(cases, path, false, allocator, error);
}

covey_status covey_results_read(covey_cases **results, const char *path,
                                const covey_allocator *allocator, covey_error *error)
{
    return open_table(results, path, true, allocator, error);
}

void covey_cases_free(covey_cases *cases)
{
    if (!cases)
        return;
    covey_allocator allocator = cases->store.allocator;
    covey_release(&allocator, cases->values);
    covey_store_release(&cases->store);
    covey_release(&allocator, cases);
}

size_t covey_cases_count(const covey_cases *cases)
{
    return cases->row_count;
}

const char *covey_cases_key(const covey_cases *cases, size_t column)
{
    return column < cases->column_count ? cases->columns[column].name : NULL;
}

const char *covey_cases_value(const covey_cases *cases, size_t row, size_t column)
{
    return row < cases->row_count && column < cases->column_count
               ? cases->values[row * cases->column_count + column]
               : NULL;
}
