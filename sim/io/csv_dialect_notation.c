#include "sim/io/csv_dialect_notation.h"

#include <string.h>

#include "sim/io/number.h"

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

static bool copy_plain(covey_cell cell, char *text)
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

static char thousands_in(covey_cell cell)
{
    if (!cell.length || !memchr(cell.text, ',', cell.length))
        return 0;
    spelling spelling = {0};
    if (!copy_plain(cell, spelling.text) || !normalise(&spelling, 0))
        return 0;
    return spelling.thousands;
}

covey_notation covey_notation_of(covey_csv csv)
{
    covey_notation notation = {0};
    /* Most tables have no comma within a cell, and are spared the search. */
    if (!strchr(csv.next, csv.delimiter == ',' ? '"' : ','))
        return notation;
    covey_cell cells[COVEY_MAX_WANTED_COLUMNS] = {0};
    while (!notation.thousands && covey_csv_row(&csv, cells))
        for (size_t i = 0; i < csv.column_count && !notation.thousands; i++)
            if (csv.columns[i].numeric)
                notation.thousands = thousands_in(cells[i]);
    return notation;
}

static covey_phrase quote_cell(covey_cell cell)
{
    return covey_quote_part(cell.text, cell.length);
}

static bool spell(const covey_notation *notation, covey_cell cell, spelling *spelling,
                  double *number)
{
    return copy_plain(cell, spelling->text) && normalise(spelling, notation->thousands) &&
           covey_number_read(spelling->text, number);
}

bool covey_notation_fits(const covey_notation *notation, covey_cell cell)
{
    double number;
    return spell(notation, cell, &(spelling){0}, &number);
}

bool covey_notation_read(covey_notation *notation, const covey_csv *csv, const char *column,
                         covey_cell cell, double *number)
{
    spelling spelling = {0};
    if (!spell(notation, cell, &spelling, number))
        return COVEY_REFUSE(csv->reader, covey_source_mark(csv->source, cell.text),
                            "%s must be a finite number such as 1.5, not %s", column,
                            cell.length ? quote_cell(cell).text : "empty");
    if (!spelling.mark)
        return true;
    if (!notation->mark) {
        notation->mark = spelling.mark;
        notation->first = cell;
    }
    if (notation->mark != spelling.mark)
        return COVEY_REFUSE(csv->reader, covey_source_mark(csv->source, cell.text),
                            "%s disagrees with %s on line %zu about the decimal mark; use one "
                            "mark throughout, and no thousands separators",
                            quote_cell(cell).text, quote_cell(notation->first).text,
                            covey_source_mark(csv->source, notation->first.text).line);
    notation->is_certain = notation->is_certain || spelling.is_certain;
    return true;
}

bool covey_notation_check(const covey_notation *notation, const covey_csv *csv)
{
    /* Spreadsheets separate with semicolons exactly where the comma is the decimal mark. */
    return notation->mark != ',' || notation->is_certain || csv->delimiter == ';' ||
           COVEY_REFUSE(csv->reader, covey_source_mark(csv->source, notation->first.text),
                        "the comma in %s could mark decimals or thousands; use a decimal point, "
                        "and no thousands separators",
                        quote_cell(notation->first).text);
}
