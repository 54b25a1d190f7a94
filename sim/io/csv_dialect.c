/* Finding a table's header, and with it the delimiter and the places of the wanted columns. */
#include "sim/io/csv.h"

#include <string.h>

#define DELIMITERS ",;\t| "
#define LONGEST_HEADER 1048576

/* ---- Columns that are known beforehand ---- */

/* "V_x (m/s)" is the column vx. */
static bool names(covey_cell cell, const char *name)
{
    for (size_t i = 0; i < cell.length && !strchr("([", cell.text[i]); i++) {
        char letter = cell.text[i];
        if (strchr(" _-.'", letter))
            continue;
        if ((letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) != *name++)
            return false;
    }
    return !*name;
}

/* One line, taken as the header with one delimiter. */
typedef struct candidate {
    covey_csv csv;
    const char *line;
    size_t found;        /* how many of the required columns it has */
    bool has_index;      /* its first heading is the X that R gives to row numbers */
    covey_cell repeated; /* a wanted column's second heading, if there is one */
} candidate;

static void place_heading(candidate *candidate, covey_cell cell)
{
    covey_csv *csv = &candidate->csv;
    for (size_t i = 0; i < csv->column_count; i++) {
        if (!names(cell, csv->columns[i].name))
            continue;
        if (!covey_csv_has(csv, i)) {
            candidate->has_index |= csv->width <= 1 && !csv->placed && covey_cell_is(cell, "X");
            candidate->found += csv->columns[i].required;
            covey_csv_place(csv, i, csv->width);
        } else if (candidate->has_index && covey_cell_is(cell, "x")) {
            candidate->has_index = false;
            memmove(csv->order, csv->order + 1, --csv->placed * sizeof *csv->order);
            covey_csv_place(csv, i, csv->width);
        } else {
            candidate->repeated = cell;
        }
    }
    csv->width++;
}

/* NumPy writes its header as a comment, but a lone # heads a column of row numbers. */
static void begin_header(covey_csv *csv, char delimiter)
{
    csv->delimiter = delimiter;
    if (csv->next[0] == '#' && (delimiter == ' ' || csv->next[1] != delimiter))
        csv->next++;
}

static covey_csv table_in(covey_reader *reader, const covey_source *source)
{
    bool is_long = source->end - source->text > LONGEST_HEADER;
    return (covey_csv){reader, source, .next = source->text,
                       .end = is_long ? source->text + LONGEST_HEADER : source->end};
}

static candidate try_header(const covey_csv *from, char delimiter)
{
    candidate tried = {.csv = *from, .line = from->next};
    covey_csv *csv = &tried.csv;
    begin_header(csv, delimiter);
    do {
        covey_cell cell;
        if (!covey_csv_take_cell(csv, &cell))
            return (candidate){.csv = *from, .line = from->next};
        place_heading(&tried, cell);
    } while (covey_csv_take_delimiter(csv));
    return tried;
}

static bool refuse_header(const candidate *best)
{
    const covey_csv *csv = &best->csv;
    covey_phrase required = {0}, missing = {0};
    for (size_t i = 0; i < csv->column_count; i++) {
        if (!csv->columns[i].required)
            continue;
        covey_phrase_add(&required, "%s%s", required.text[0] ? "," : "", csv->columns[i].name);
        if (!covey_csv_has(csv, i))
            covey_phrase_add(&missing, "%s%s", missing.text[0] ? " or " : "", csv->columns[i].name);
    }
    covey_mark mark = covey_source_mark(csv->source, best->line);
    if (best->found == 0)
        return COVEY_REFUSE(csv->reader, mark,
                            "there is no header; name the columns in a first line such as '%s'",
                            required.text);
    return COVEY_REFUSE(csv->reader, mark, "the header has no column %s; it needs all of %s",
                        missing.text, required.text);
}

bool covey_csv_open(covey_csv *csv, covey_reader *reader, const covey_source *source,
                    const covey_column *columns, size_t column_count)
{
    *csv = table_in(reader, source);
    csv->columns = columns;
    csv->column_count = column_count;
    size_t required = 0;
    for (size_t i = 0; i < column_count; i++) {
        csv->places[i] = SIZE_MAX;
        required += columns[i].required;
    }
    candidate best = {.csv = *csv, .line = csv->next};
    for (int line = 0; line <= COVEY_MAX_TITLE_LINES && best.found < required; line++) {
        if (csv->next == csv->end)
            break;
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            candidate tried = try_header(csv, *delimiter);
            best = tried.found > best.found ? tried : best;
        }
        covey_csv_skip_line(csv);
    }
    if (best.found < required)
        return refuse_header(&best);
    if (best.repeated.text)
        return COVEY_REFUSE(reader, covey_source_mark(source, best.repeated.text),
                            "the header has the column %s twice; rename or remove one",
                            covey_quote_part(best.repeated.text, best.repeated.length).text);
    *csv = best.csv;
    csv->end = source->end;
    covey_csv_allow_for_row_numbers(csv);
    return true;
}

/* ---- Columns that are not ---- */

static covey_header judge_header(covey_csv *csv, char delimiter,
                                 covey_heading (*judge)(covey_cell cell))
{
    covey_header header = {0};
    begin_header(csv, delimiter);
    do {
        covey_cell cell;
        if (!covey_csv_take_cell(csv, &cell)) {
            memset(&header, 0, sizeof header);
            return header;
        }
        covey_heading heading = judge(cell);
        if (heading == COVEY_HEADING_STRANGE && !header.strange.text)
            header.strange = cell;
        if (heading == COVEY_HEADING_WANTED && header.count < COVEY_MAX_WANTED_COLUMNS) {
            header.wanted[header.count] = cell;
            covey_csv_place(csv, header.count, csv->width);
        }
        header.count += heading == COVEY_HEADING_WANTED;
        csv->width++;
    } while (covey_csv_take_delimiter(csv));
    return header;
}

/* A clean header beats any other, and then the wider wins. Any word beats a blank line. */
static size_t merit_of(const covey_header *header)
{
    bool is_clean = header->count > 0 && !header->strange.text;
    return (is_clean ? LONGEST_HEADER * 2 : 0) + header->count + (header->strange.text != NULL);
}

void covey_csv_open_by(covey_csv *csv, covey_reader *reader, const covey_source *source,
                       covey_heading (*judge)(covey_cell cell), covey_header *header)
{
    covey_csv line = *csv = table_in(reader, source);
    memset(header, 0, sizeof *header);
    for (int i = 0; i <= COVEY_MAX_TITLE_LINES && line.next < line.end;
         i++, covey_csv_skip_line(&line)) {
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            covey_csv tried = line;
            covey_header found = judge_header(&tried, *delimiter, judge);
            if (merit_of(&found) > merit_of(header)) {
                *header = found;
                *csv = tried;
            }
        }
        if (header->count > 0 && !header->strange.text)
            break;
    }
    csv->end = source->end;
    covey_csv_allow_for_row_numbers(csv);
}
