#include "sim/map/text.h"

#include <string.h>

#include "sim/io/text_file_unicode.h"

/* Not a space, which some maps have for open ground. */
#define SEPARATORS ",;\t"

typedef struct rows {
    covey_lines lines;
    const covey_alphabet *alphabet;
    covey_stretch indent;
    char separator; /* between the cells, or 0 */
} rows;

static bool next_row(rows *all, covey_stretch *row)
{
    if (!covey_lines_next(&all->lines, row))
        return false;
    if (!all->indent.text) {
        all->indent = (covey_stretch){row->text, covey_stretch_trimmed(*row).text};
        if (row->end - all->indent.end > 2 && strchr(SEPARATORS, all->indent.end[1]))
            all->separator = all->indent.end[1];
    }
    size_t indent = covey_stretch_length(all->indent);
    if (covey_stretch_length(*row) > indent && memcmp(row->text, all->indent.text, indent) == 0)
        row->text += indent;
    return true;
}

/* Characters from one cell to the next. */
static size_t step_of(const rows *all)
{
    return all->separator ? 2 : 1;
}

static size_t count_cells(const rows *all, covey_stretch row)
{
    return (covey_stretch_length(row) + step_of(all) - 1) / step_of(all);
}

static bool check_separators(rows *all, covey_stretch row)
{
    for (size_t i = 1; all->separator && i < covey_stretch_length(row); i += 2)
        if (row.text[i] != all->separator)
            return COVEY_REFUSE_AT(&all->lines, row.text + i,
                                   "a separator should be here, as in the first row; each cell is "
                                   "one character");
    return true;
}

static bool check_characters(rows *all, covey_stretch row)
{
    for (const char *next = row.text; next < row.end; next += step_of(all))
        if (!all->alphabet->cells[(unsigned char)*next]) {
            covey_stretch character = {next, next};
            covey_utf8_next(&character.end, row.end);
            return COVEY_REFUSE_AT(&all->lines, next, "%s is not a cell; %s",
                                   covey_stretch_phrase(character).text, all->alphabet->help);
        }
    return check_separators(all, row);
}

static bool check_length(rows *all, covey_stretch row, uint32_t width, const char *measure)
{
    size_t length = count_cells(all, row);
    if (length == width)
        return true;
    bool is_cut = length < width && row.end == all->lines.source->end;
    return COVEY_REFUSE_AT(&all->lines, length < width ? row.end : row.text + width * step_of(all),
                           "this row has %zu cell%s, but %s %u; %s", length, length == 1 ? "" : "s",
                           measure, width,
                           is_cut ? "the file ends here, so it may be truncated"
                                  : "the map is ragged, and every row must be as long");
}

static bool refuse_as_too_large(rows *all, const char *place, const char *what)
{
    return COVEY_REFUSE_AT(&all->lines, place, "the map is too large; the limit is %d %s",
                           COVEY_MAX_MAP_SIDE, what);
}

/* Comes before any allocation, so that a header alone cannot ask for much memory. */
static bool measure(rows *all, covey_grid *grid)
{
    const char *measure = grid->width ? "the header's width is" : "the first has";
    uint32_t count = 0;
    covey_stretch row;
    for (; (!grid->height || count < grid->height) && next_row(all, &row); count++) {
        if (!check_characters(all, row))
            return false;
        if (count == COVEY_MAX_MAP_SIDE)
            return refuse_as_too_large(all, row.text, "rows");
        if (!grid->width && count_cells(all, row) > COVEY_MAX_MAP_SIDE)
            return refuse_as_too_large(all, row.text + COVEY_MAX_MAP_SIDE * step_of(all),
                                       "cells in a row");
        if (!grid->width)
            grid->width = (uint32_t)count_cells(all, row);
        if (!check_length(all, row, grid->width, measure))
            return false;
    }
    const char *end = all->lines.source->end;
    if (count < grid->height)
        return COVEY_REFUSE_AT(&all->lines, end,
                               "the map ends after %u row%s, but the header's height is %u; the "
                               "file is truncated, or the height is wrong",
                               count, count == 1 ? "" : "s", grid->height);
    grid->height = count;
    return count || COVEY_REFUSE_AT(&all->lines, end, "the map is empty; %s", all->alphabet->help);
}

bool covey_rows_read(covey_lines *lines, const covey_alphabet *alphabet, covey_grid *grid)
{
    rows all = {.lines = *lines, .alphabet = alphabet};
    if (!measure(&all, grid) || !covey_grid_allocate(lines->reader, grid))
        return false;
    all.lines = *lines;
    uint8_t *cell = grid->cells;
    const size_t step = step_of(&all);
    covey_stretch row;
    for (uint32_t y = 0; y < grid->height && next_row(&all, &row); y++)
        for (const char *next = row.text; next < row.end; next += step)
            *cell++ = alphabet->cells[(unsigned char)*next];
    *lines = all.lines;
    return true;
}
