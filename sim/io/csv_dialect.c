/* Finding a table's header, and with it the delimiter and the places of the wanted columns. */
#include "sim/io/csv_dialect.h"

#include <string.h>

#include "sim/io/csv.h"
#include "sim/io/number.h"

#define DELIMITERS ",;\t| "
#define LONGEST_HEADER 1048576

/* ---- Columns that are known beforehand ---- */

/* "V_x (m/s)" is the column vx. */
static bool names(covey_csv_cell cell, const char *name)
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
    size_t found;            /* how many of the required columns it has */
    bool has_index;          /* its first heading is the X that R gives to row numbers */
    covey_csv_cell repeated; /* a wanted column's second heading, if there is one */
} candidate;

static void place_heading(candidate *candidate, covey_csv_cell cell)
{
    covey_csv *csv = &candidate->csv;
    for (size_t i = 0; i < csv->column_count; i++) {
        if (!names(cell, csv->columns[i].name))
            continue;
        if (!covey_csv_has(csv, i)) {
            candidate->has_index |= csv->width <= 1 && !csv->placed && covey_csv_cell_is(cell, "X");
            candidate->found += csv->columns[i].required;
            covey_csv_place(csv, i, csv->width);
        } else if (candidate->has_index && covey_csv_cell_is(cell, "x")) {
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
        covey_csv_cell cell;
        if (!covey_csv_take_cell(csv, &cell))
            return (candidate){.csv = *from, .line = from->next};
        place_heading(&tried, cell);
    } while (covey_csv_take_delimiter(csv));
    return tried;
}

static bool refuse_header(const candidate *best)
{
    const covey_csv *csv = &best->csv;
    covey_short_string required = {0}, missing = {0};
    for (size_t i = 0; i < csv->column_count; i++) {
        if (!csv->columns[i].required)
            continue;
        covey_short_string_add(&required, "%s%s", required.text[0] ? "," : "",
                               csv->columns[i].name);
        if (!covey_csv_has(csv, i))
            covey_short_string_add(&missing, "%s%s", missing.text[0] ? " or " : "",
                                   csv->columns[i].name);
    }
    covey_location mark = covey_source_location(csv->source, best->line);
    if (best->found == 0)
        return COVEY_REFUSE(csv->reader, mark,
                            "there is no header; name the columns in a first line such as '%s'",
                            required.text);
    return COVEY_REFUSE(csv->reader, mark, "the header has no column %s; it needs all of %s",
                        missing.text, required.text);
}

bool covey_csv_init(covey_csv *csv, covey_reader *reader, const covey_source *source,
                    const covey_csv_column *columns, size_t column_count)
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
        return COVEY_REFUSE(reader, covey_source_location(source, best.repeated.text),
                            "the header has the column %s twice; rename or remove one",
                            covey_quote_part(best.repeated.text, best.repeated.length).text);
    *csv = best.csv;
    csv->end = source->end;
    covey_csv_allow_for_row_numbers(csv);
    return true;
}

/* ---- Columns that are not ---- */

static covey_csv_header judge_header(covey_csv *csv, char delimiter,
                                     covey_csv_heading_kind (*judge)(covey_csv_cell cell))
{
    covey_csv_header header = {0};
    begin_header(csv, delimiter);
    do {
        covey_csv_cell cell;
        if (!covey_csv_take_cell(csv, &cell)) {
            memset(&header, 0, sizeof header);
            return header;
        }
        covey_csv_heading_kind heading = judge(cell);
        if (heading == COVEY_HEADING_UNKNOWN && !header.strange.text)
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
static size_t merit_of(const covey_csv_header *header)
{
    bool is_clean = header->count > 0 && !header->strange.text;
    return (is_clean ? LONGEST_HEADER * 2 : 0) + header->count + (header->strange.text != NULL);
}

void covey_csv_init_classified(covey_csv *csv, covey_reader *reader, const covey_source *source,
                               covey_csv_heading_kind (*judge)(covey_csv_cell cell),
                               covey_csv_header *header)
{
    covey_csv line = *csv = table_in(reader, source);
    memset(header, 0, sizeof *header);
    for (int i = 0; i <= COVEY_MAX_TITLE_LINES && line.next < line.end;
         i++, covey_csv_skip_line(&line)) {
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            covey_csv tried = line;
            covey_csv_header found = judge_header(&tried, *delimiter, judge);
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

#define DIGITS "0123456789"

/* A cell on its way to being a plain number. */
typedef struct spelling {
    char text[COVEY_MAX_NUMBER_LENGTH + 1];
    char mark;      /* the decimal mark that it has or implies, or 0 */
    char thousands; /* the point or comma that grouped its digits, or 0 */
    bool is_certain;
} spelling;

/* What typesetting and spreadsheets put in place of a minus, a space and an apostrophe. */
static char plain_form(const char **next, const char *end)
{
    static const struct {
        const char *typeset;
        char plain;
    } forms[] = {{"\xe2\x88\x92", '-'}, {"\xe2\x80\x93", '-'}, {"\xc2\xa0", ' '},
                 {"\xe2\x80\xaf", ' '}, {"\xe2\x80\x89", ' '}, {"\xe2\x80\x99", '\''}};
    for (size_t i = 0; (unsigned char)**next >= 0x80 && i < sizeof forms / sizeof *forms; i++) {
        size_t length = strlen(forms[i].typeset);
        if ((size_t)(end - *next) >= length && memcmp(*next, forms[i].typeset, length) == 0) {
            *next += length;
            return forms[i].plain;
        }
    }
    return *(*next)++;
}

static bool copy_plain(covey_csv_cell cell, char *text)
{
    size_t length = 0;
    for (const char *next = cell.text, *end = next + cell.length; next < end;) {
        char plain = plain_form(&next, end);
        if (length == COVEY_MAX_NUMBER_LENGTH)
            return false;
        if (length > 0 || plain != ' ')
            text[length++] = plain;
    }
    while (length > 0 && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
    return true;
}

/* How many groups of three digits follow a first one, as in 12,345,678. */
static size_t count_groups(const char *digits, size_t leading)
{
    if (leading == 0 || leading > 3 || digits[0] == '0' || !digits[leading] ||
        !strchr(".,' ", digits[leading]))
        return 0;
    size_t groups = 0;
    for (const char *next = digits + leading;
         *next == digits[leading] && strspn(next + 1, DIGITS) == 3; next += 4)
        groups++;
    return groups;
}

/* Makes the decimal mark a point, and takes out thousands separators: the table's `thousands`, and
 * any that the cell itself shows to be that. */
static bool normalise(spelling *spelling, char thousands)
{
    char *digits = spelling->text + (spelling->text[0] == '-' || spelling->text[0] == '+');
    size_t leading = strspn(digits, DIGITS), groups = count_groups(digits, leading);
    char *rest = digits + leading;
    char separator = *rest;
    bool could_be_mark = separator == '.' || separator == ',';
    spelling->is_certain = true;
    if (groups == 1 && could_be_mark && separator != thousands && rest[4] != '.' &&
        rest[4] != ',') {
        spelling->is_certain = rest[4] != '\0';
        groups = 0;
    }
    if (groups && could_be_mark) {
        spelling->thousands = separator;
        spelling->mark = separator == '.' ? ',' : '.';
    }
    for (size_t i = 0; i < groups; i++, rest += 3)
        memmove(rest, rest + 1, strlen(rest));

    if (*rest != '.' && *rest != ',')
        return true;
    if (spelling->mark && spelling->mark != *rest)
        return false;
    spelling->mark = *rest;
    *rest = '.';
    return true;
}

static char thousands_in(covey_csv_cell cell)
{
    if (!cell.length || !memchr(cell.text, ',', cell.length))
        return 0;
    spelling spelling = {0};
    if (!copy_plain(cell, spelling.text) || !normalise(&spelling, 0))
        return 0;
    return spelling.thousands;
}

covey_csv_notation covey_csv_detect_notation(covey_csv csv)
{
    covey_csv_notation notation = {0};
    /* Most tables have no comma within a cell, and are spared the search. */
    if (!strchr(csv.next, csv.delimiter == ',' ? '"' : ','))
        return notation;
    covey_csv_cell cells[COVEY_MAX_WANTED_COLUMNS] = {0};
    while (!notation.thousands && covey_csv_next_row(&csv, cells))
        for (size_t i = 0; i < csv.column_count && !notation.thousands; i++)
            if (csv.columns[i].numeric)
                notation.thousands = thousands_in(cells[i]);
    return notation;
}

static covey_short_string quote_cell(covey_csv_cell cell)
{
    return covey_quote_part(cell.text, cell.length);
}

static bool spell(const covey_csv_notation *notation, covey_csv_cell cell, spelling *spelling,
                  double *number)
{
    return copy_plain(cell, spelling->text) && normalise(spelling, notation->thousands) &&
           covey_number_read(spelling->text, number);
}

bool covey_csv_is_number(const covey_csv_notation *notation, covey_csv_cell cell)
{
    double number;
    return spell(notation, cell, &(spelling){0}, &number);
}

bool covey_csv_read_number(covey_csv_notation *notation, const covey_csv *csv, const char *column,
                           covey_csv_cell cell, double *number)
{
    spelling spelling = {0};
    if (!spell(notation, cell, &spelling, number))
        return COVEY_REFUSE(csv->reader, covey_source_location(csv->source, cell.text),
                            "%s must be a finite number such as 1.5, not %s", column,
                            cell.length ? quote_cell(cell).text : "empty");
    if (!spelling.mark)
        return true;
    if (!notation->mark) {
        notation->mark = spelling.mark;
        notation->first = cell;
    }
    if (notation->mark != spelling.mark)
        return COVEY_REFUSE(csv->reader, covey_source_location(csv->source, cell.text),
                            "%s disagrees with %s on line %zu about the decimal mark; use one "
                            "mark throughout, and no thousands separators",
                            quote_cell(cell).text, quote_cell(notation->first).text,
                            covey_source_location(csv->source, notation->first.text).line);
    notation->is_certain = notation->is_certain || spelling.is_certain;
    return true;
}

bool covey_csv_check_notation(const covey_csv_notation *notation, const covey_csv *csv)
{
    /* Spreadsheets separate with semicolons exactly where the comma is the decimal mark. */
    return notation->mark != ',' || notation->is_certain || csv->delimiter == ';' ||
           COVEY_REFUSE(csv->reader, covey_source_location(csv->source, notation->first.text),
                        "the comma in %s could mark decimals or thousands; use a decimal point, "
                        "and no thousands separators",
                        quote_cell(notation->first).text);
}
