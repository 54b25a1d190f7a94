/* Quotes and writes the cells of CSV rows. */
#include "sim/cli/common/csv_writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/common/number.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
/* A spreadsheet runs a cell that starts with one of these. */
#define FORMULA_STARTS "=+-@\t\r"

static char *put_doubling_quotes(char *next, const char *text)
{
    for (; *text; text++) {
        if (*text == '"')
            *next++ = '"';
        *next++ = *text;
    }
    return next;
}

char *csv_put_name(char *next, const char *name, const char *ending)
{
    if (strspn(name, LETTERS) > 0 && !name[strspn(name, LETTERS "0123456789.-")])
        return stpcpy(stpcpy(next, name), ending);
    *next++ = '"';
    if (strspn(name, FORMULA_STARTS "'") > 0)
        *next++ = '\'';
    next = stpcpy(put_doubling_quotes(next, name), ending);
    *next++ = '"';
    return next;
}

/* Every cell is followed by a comma. csv_end_row() replaces the last one with a newline. */
static void end_cell(output *output, char *end)
{
    *end = ',';
    output_commit(output, end + 1);
}

static bool is_number(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return !*end && !text[strspn(text, "+-.0123456789eE")];
}

void csv_write_text(output *output, const char *text)
{
    char *next = output_reserve(output, 2 * strlen(text) + CSV_NAME_EXTRA);
    if (!next)
        return;
    if (strspn(text, FORMULA_STARTS) > 0 && !is_number(text)) {
        next = csv_put_name(next, text, "");
    } else if (strpbrk(text, ",\"\r\n")) {
        *next = '"';
        next = stpcpy(put_doubling_quotes(next + 1, text), "\"");
    } else {
        next = stpcpy(next, text);
    }
    end_cell(output, next);
}

void csv_write_name(output *output, const char *name, const char *ending)
{
    char *next = output_reserve(output, 2 * strlen(name) + strlen(ending) + CSV_NAME_EXTRA);
    if (next)
        end_cell(output, csv_put_name(next, name, ending));
}

void csv_write_whole(output *output, uint64_t whole)
{
    char *next = output_reserve(output, COVEY_DECIMAL_SIZE + 1);
    if (next)
        end_cell(output, covey_decimal_whole(next, whole));
}

void csv_write_number(output *output, double number)
{
    char *next = output_reserve(output, COVEY_DECIMAL_SIZE + 1);
    if (next)
        end_cell(output, isnan(number) ? next : covey_decimal_double(next, number));
}

void csv_end_row(output *output)
{
    if (!output->failure)
        output_end_row(output, output->buffer + output->used - 1);
    /* Beginning the next row flushes the buffer if it is nearly full. */
    (void)output_begin_row(output);
}
