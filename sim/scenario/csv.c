#include "sim/scenario/csv.h"

#include <string.h>

#define DELIMITERS ",;\t| "
#define NO_BREAK_SPACE "\xc2\xa0"
#define LONGEST_HEADER 1048576

/* ---- Cells ---- */

static bool ends_line(const covey_csv *csv, const char *place)
{
    return place == csv->end || *place == '\n' || *place == '\r';
}

static bool is_delimiter(const covey_csv *csv, char character)
{
    return character == csv->delimiter || (csv->delimiter == ' ' && character == '\t');
}

/* How many bytes of padding there are at `place`, which is before the end: 0, 1 or 2. */
static size_t padding_at(const covey_csv *csv, const char *place)
{
    if (*place == ' ' || (*place == '\t' && csv->delimiter != '\t'))
        return 1;
    return place[0] == NO_BREAK_SPACE[0] && place[1] == NO_BREAK_SPACE[1] ? 2 : 0;
}

static const char *skip_padding(const covey_csv *csv, const char *place, const char *end)
{
    for (size_t padding; place < end && (padding = padding_at(csv, place)) > 0;)
        place += padding;
    return place < end ? place : end;
}

static covey_cell trimmed(const covey_csv *csv, const char *text, const char *end)
{
    for (;;) {
        if (end > text && padding_at(csv, end - 1) == 1)
            end -= 1;
        else if (end - text >= 2 && padding_at(csv, end - 2) == 2)
            end -= 2;
        else
            return (covey_cell){text, (size_t)(end - text), false};
    }
}

/* The quote that closes a cell, or NULL. */
static const char *closing_quote(const covey_csv *csv, const char *text)
{
    for (;;) {
        const char *quote = memchr(text, '"', (size_t)(csv->end - text));
        if (!quote || quote + 1 == csv->end || quote[1] != '"')
            return quote;
        text = quote + 2;
    }
}

/* Stops at the delimiter or the line's end. False if the cell's quotes do not enclose it. */
static bool take_cell(covey_csv *csv, covey_cell *cell)
{
    const char *text = skip_padding(csv, csv->next, csv->end), *end = text;
    if (text < csv->end && *text == '"') {
        *cell = (covey_cell){text, 0, true};
        end = closing_quote(csv, text + 1);
        if (!end)
            return false;
        *cell = (covey_cell){text + 1, (size_t)(end - text - 1), true};
        csv->next = csv->delimiter == ' ' ? end + 1 : skip_padding(csv, end + 1, csv->end);
        return ends_line(csv, csv->next) || is_delimiter(csv, *csv->next);
    }
    while (!ends_line(csv, end) && !is_delimiter(csv, *end))
        end++;
    csv->next = end;
    *cell = trimmed(csv, text, end);
    return true;
}

/* Steps to the row's next cell; or, returning false, to the next row. */
static bool take_delimiter(covey_csv *csv)
{
    if (csv->delimiter == ' ')
        csv->next = skip_padding(csv, csv->next, csv->end);
    if (!ends_line(csv, csv->next)) {
        csv->next += csv->delimiter != ' ';
        return true;
    }
    if (csv->next < csv->end && *csv->next == '\r')
        csv->next++;
    if (csv->next < csv->end && *csv->next == '\n')
        csv->next++;
    return false;
}

static void skip_line(covey_csv *csv)
{
    while (!ends_line(csv, csv->next))
        csv->next++;
    take_delimiter(csv);
}

bool covey_cell_is(covey_cell cell, const char *text)
{
    for (size_t i = 0; i < cell.length; i++, text++) {
        if (cell.text[i] != *text)
            return false;
        i += cell.quoted && *text == '"';
    }
    return !*text;
}

/* ---- The header ---- */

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
    covey_cell repeated; /* a wanted column's second heading, if there is one */
} candidate;

static void place_heading(candidate *candidate, covey_cell cell)
{
    covey_csv *csv = &candidate->csv;
    for (size_t i = 0; i < csv->column_count; i++) {
        if (!names(cell, csv->columns[i].name))
            continue;
        if (covey_csv_has(csv, i)) {
            candidate->repeated = cell;
        } else {
            csv->places[i] = csv->width;
            candidate->found += csv->columns[i].required;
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
        if (!take_cell(csv, &cell))
            return (candidate){.csv = *from, .line = from->next};
        place_heading(&tried, cell);
    } while (take_delimiter(csv));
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
        skip_line(csv);
    }
    if (best.found < required)
        return refuse_header(&best);
    if (best.repeated.text)
        return COVEY_REFUSE(reader, covey_source_mark(source, best.repeated.text),
                            "the header has the column %s twice; rename or remove one",
                            covey_quote_part(best.repeated.text, best.repeated.length).text);
    *csv = best.csv;
    csv->end = source->end;
    return true;
}

static covey_header judge_header(covey_csv *csv, char delimiter,
                                 covey_heading (*judge)(covey_cell cell))
{
    covey_header header = {0};
    begin_header(csv, delimiter);
    do {
        covey_cell cell;
        if (!take_cell(csv, &cell)) {
            memset(&header, 0, sizeof header);
            return header;
        }
        covey_heading heading = judge(cell);
        if (heading == COVEY_HEADING_STRANGE && !header.strange.text)
            header.strange = cell;
        if (heading == COVEY_HEADING_WANTED && header.count < COVEY_MAX_WANTED_COLUMNS) {
            header.wanted[header.count] = cell;
            csv->places[header.count] = csv->width;
        }
        header.count += heading == COVEY_HEADING_WANTED;
        csv->width++;
    } while (take_delimiter(csv));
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
    for (int i = 0; i <= COVEY_MAX_TITLE_LINES && line.next < line.end; i++, skip_line(&line)) {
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
}

/* ---- Rows ---- */

static bool starts_with_number_column(const covey_csv *csv)
{
    for (size_t i = 0; i < csv->column_count; i++)
        if (csv->places[i] == 0 && csv->columns[i].numeric)
            return true;
    return false;
}

/* Not every row that starts with # may be dropped: "#N/A" is a spreadsheet's error, and "#17" is a
 * label unless a number belongs there. */
static bool is_comment(const covey_csv *csv)
{
    const char *text = skip_padding(csv, csv->next, csv->end);
    if (*text != '#')
        return false;
    text += strspn(text, "#");
    if (*text == ' ' || !memchr(text, csv->delimiter, strcspn(text, "\r\n")))
        return true;
    return strspn(text, "+-.0123456789") > 0 && starts_with_number_column(csv);
}

static bool refuse_row(covey_csv *csv, const char *place, const char *complaint)
{
    csv->failed = true;
    return COVEY_REFUSE(csv->reader, covey_source_mark(csv->source, place), "%s", complaint);
}

/* Spreadsheets leave off empty cells at the end of a row, so only the wanted ones must be there. */
static bool check_width(covey_csv *csv, const char *row, size_t width)
{
    for (size_t i = 0; i < csv->column_count; i++) {
        if (covey_csv_has(csv, i) && csv->places[i] >= width) {
            covey_phrase complaint = {0};
            covey_phrase_add(&complaint,
                             "this row ends before the column %s; give it %zu cells like the "
                             "header, or remove it",
                             csv->columns[i].name, csv->width);
            return refuse_row(csv, row, complaint.text);
        }
    }
    return true;
}

static bool take_row(covey_csv *csv, covey_cell *cells, bool *is_blank)
{
    const char *row = csv->next;
    size_t width = 0;
    do {
        covey_cell cell;
        if (!take_cell(csv, &cell))
            return refuse_row(csv, cell.text,
                              "the quotes do not enclose this cell; close them, and double any "
                              "quote inside");
        if (cell.length && width >= csv->width)
            return refuse_row(csv, cell.text,
                              "this row has more cells than the header; name every column, and "
                              "quote any cell that holds the separator");
        *is_blank = *is_blank && cell.length == 0;
        for (size_t i = 0; i < csv->column_count; i++)
            if (csv->places[i] == width)
                cells[i] = cell;
        width++;
    } while (take_delimiter(csv));
    return *is_blank || check_width(csv, row, width);
}

bool covey_csv_row(covey_csv *csv, covey_cell *cells)
{
    while (csv->next < csv->end) {
        bool is_blank = true;
        if (is_comment(csv))
            skip_line(csv);
        else if (!take_row(csv, cells, &is_blank))
            return false;
        if (!is_blank)
            return true;
    }
    return false;
}
