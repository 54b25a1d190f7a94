/* A sweep's tables: its cases, with a column for each key, and its results. */
#include <covey/sweep.h>

#include <string.h>

#include "sim/io/c_locale.h"
#include "sim/io/sweep_table_headings.h"
#include "sim/scenario/keys.h"
#include "sim/io/csv_dialect_notation.h"
#include "sim/io/number.h"
#include "sim/io/diagnostics_suggestion.h"

#define MOST_MEBIBYTES 256
#define MOST_CASES 1000000
#define MOST_CELLS 30000000

struct covey_cases {
    covey_store store;
    const char *path;
    bool are_results;
    covey_column columns[COVEY_MAX_WANTED_COLUMNS]; /* in the file's order, like their roles */
    covey_column_role roles[COVEY_MAX_WANTED_COLUMNS];
    size_t shown[COVEY_MAX_WANTED_COLUMNS]; /* those that a caller sees, by role */
    size_t column_count;                    /* of those */
    size_t hash_column;                     /* of results, in the file's order */
    const char **values;                    /* row by row */
    size_t row_count, capacity;
};

/* ---- The header ---- */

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

static bool check_distinct(const covey_csv *csv, const covey_header *header)
{
    for (size_t i = 0; i < header->count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(csv->columns[earlier].name, csv->columns[i].name) == 0)
                return COVEY_REFUSE(csv->reader,
                                    covey_source_mark(csv->source, header->wanted[i].text),
                                    "the header has the column %s twice; remove one",
                                    covey_quote(csv->columns[i].name).text);
    return true;
}

static bool add_columns(covey_cases *cases, covey_csv *csv, const covey_header *header)
{
    char *names[COVEY_MAX_WANTED_COLUMNS];
    for (size_t i = 0; i < header->count; i++) {
        names[i] = text_of(csv->reader, header->wanted[i]);
        if (!names[i])
            return false;
        if (!cases->are_results)
            covey_heading_tidy(names[i]);
        bool is_text = !cases->are_results && covey_heading_is_label(names[i]);
        cases->columns[i] = (covey_column){names[i], true, !is_text};
    }
    csv->columns = cases->columns;
    csv->column_count = header->count;
    if (cases->are_results)
        covey_find_roles(csv, names, cases->roles);
    for (size_t i = 0; i < header->count; i++) {
        cases->hash_column = cases->roles[i] == COVEY_HASH_COLUMN ? i : cases->hash_column;
        cases->columns[i].numeric &=
            cases->roles[i] != COVEY_HASH_COLUMN && cases->roles[i] != COVEY_NOTE_COLUMN;
    }
    for (covey_column_role role = COVEY_KEY_COLUMN; role < COVEY_NOTE_COLUMN; role++)
        for (size_t i = 0; i < header->count; i++)
            if (cases->roles[i] == role)
                cases->shown[cases->column_count++] = i;
    return check_distinct(csv, header);
}

/* A title above the header is as good a header as any, so the search goes on below it. */
static bool find_results(covey_csv *csv, covey_reader *reader, const covey_source *source,
                         covey_header *header)
{
    covey_source rest = *source;
    for (int line = 0; line <= COVEY_MAX_TITLE_LINES && rest.text < rest.end; line++) {
        covey_csv_open_by(csv, reader, &rest, covey_judge_result, header);
        csv->source = source;
        if (header->count > COVEY_MAX_WANTED_COLUMNS)
            return COVEY_REFUSE(
                reader, covey_source_mark(source, rest.text),
                "this table has more than %d columns; sweep with --measure to choose fewer metrics",
                COVEY_MAX_WANTED_COLUMNS);
        if (covey_header_is_of_results(header))
            return true;
        rest.text += strcspn(rest.text, "\r\n");
        rest.text += strspn(rest.text, "\r\n");
    }
    return COVEY_REFUSE(
        reader, covey_source_mark(source, source->text),
        "this is not what 'covey sweep --out' writes, which has the columns seed, hash and "
        "ticks; a --summary will not do");
}

static bool read_header(covey_cases *cases, covey_csv *csv, covey_reader *reader,
                        const covey_source *source)
{
    covey_header header;
    if (!cases->are_results)
        covey_csv_open_by(csv, reader, source, covey_judge_case, &header);
    else if (!find_results(csv, reader, source, &header))
        return false;
    if (header.strange.text)
        return refuse_heading(csv, header.strange);
    if (header.count == 0 || header.count > COVEY_MAX_WANTED_COLUMNS)
        return COVEY_REFUSE(reader, covey_source_mark(source, source->text),
                            "a table of cases begins with a line of 1 to %d keys, such as "
                            "'dt,groups.birds.radius'",
                            COVEY_MAX_WANTED_COLUMNS);
    return add_columns(cases, csv, &header);
}

/* ---- Rows ---- */

/* R writes NA where it has no value, and quotes the word. */
static bool is_given(covey_cell cell)
{
    return cell.length && (cell.quoted || !covey_cell_is(cell, "NA"));
}

/* What is left of a calculation that went wrong, such as #DIV/0!, is no key's value. */
static bool is_failed_number(covey_cell cell)
{
    static const char *const words[] = {"nan", "inf", "-inf", "infinity", "-infinity", "n/a"};
    return cell.text[0] == '#' || covey_cell_is_among(cell, words, COVEY_COUNT(words));
}

/* A number that is already plain keeps its spelling, since a seed may have more digits than a
 * double. But among results 2 and 2.0 are one case, and a data frame turns one into the other. */
static const char *value_of(const covey_cases *cases, const covey_csv *csv,
                            covey_notation *notation, size_t index, covey_cell cell)
{
    const covey_column *column = &cases->columns[index];
    const char *text = text_of(csv->reader, cell);
    bool is_metric = cases->roles[index] >= COVEY_TICKS_COLUMN;
    bool is_key = !is_metric && !covey_heading_is_label(column->name);
    bool needs_number = is_metric || (is_key && is_failed_number(cell));
    if (!text || !column->numeric || (!needs_number && !covey_notation_fits(notation, cell)))
        return text;
    double number, plain;
    if (!covey_notation_read(notation, csv, column->name, cell, &number))
        return NULL;
    bool is_respelt = cases->are_results && is_key && strchr(text, '.');
    if (!is_respelt && covey_number_read(text, &plain) && plain == number)
        return text;
    return covey_reader_print(csv->reader, "%s", covey_number_phrase(number).text);
}

static bool check_room(const covey_cases *cases, const covey_csv *csv)
{
    bool has_too_many_cases = !cases->are_results && cases->row_count == MOST_CASES;
    if (!has_too_many_cases && (cases->row_count + 1) * cases->column_count <= MOST_CELLS)
        return true;
    return COVEY_REFUSE(csv->reader, covey_source_mark(csv->source, csv->last_row),
                        "this table is too long; the limit is %d %s, so split it",
                        has_too_many_cases ? MOST_CASES : MOST_CELLS,
                        has_too_many_cases ? "cases" : "cells");
}

static bool add_row(covey_cases *cases, const covey_csv *csv, covey_notation *notation,
                    const covey_cell *cells)
{
    const size_t width = cases->column_count;
    if (!check_room(cases, csv))
        return false;
    if (!covey_reserve(&cases->store.allocator, &cases->values, &cases->capacity,
                       (cases->row_count + 1) * width, sizeof *cases->values))
        return covey_reader_exhausted(csv->reader);
    const char **values = cases->values + cases->row_count++ * width;
    for (size_t i = 0; i < width; i++) {
        covey_cell cell = cells[cases->shown[i]];
        values[i] = is_given(cell) ? value_of(cases, csv, notation, cases->shown[i], cell) : NULL;
        if (is_given(cell) && !values[i])
            return false;
    }
    return true;
}

/* A row of results without a hash is no run, but a total or a line of units. */
static bool read_rows(covey_cases *cases, covey_csv *csv)
{
    covey_notation notation = covey_notation_of(*csv);
    for (covey_cell cells[COVEY_MAX_WANTED_COLUMNS]; covey_csv_row(csv, cells);)
        if ((!cases->are_results || is_given(cells[cases->hash_column])) &&
            !add_row(cases, csv, &notation, cells))
            return false;
    if (csv->failed || !covey_notation_check(&notation, csv) ||
        (!cases->are_results && !covey_csv_check_last_row(csv)))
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
    covey_status status = covey_with_standard_conventions(read_table, made, error);
    if (status == COVEY_OK)
        *cases = made;
    else
        covey_cases_close(made);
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

void covey_cases_close(covey_cases *cases)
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
    return column < cases->column_count ? cases->columns[cases->shown[column]].name : NULL;
}

const char *covey_cases_value(const covey_cases *cases, size_t row, size_t column)
{
    return row < cases->row_count && column < cases->column_count
               ? cases->values[row * cases->column_count + column]
               : NULL;
}
