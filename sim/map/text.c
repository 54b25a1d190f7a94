/* Reads the two map formats that have a character for each cell: plain text, and the .map files of
 * the Moving AI benchmarks. */
#include <string.h>

#include "sim/io/utf8.h"
#include "sim/map/read.h"

/* ---- Rows of characters ---- */

typedef struct alphabet {
    uint8_t cells[UINT8_MAX + 1]; /* the cell for each character; 0 if it is not allowed */
    const char *help;
} alphabet;

/* A space is not a separator, because some maps use it for open ground. */
#define SEPARATORS ",;\t"

typedef struct rows {
    covey_lines lines;
    const alphabet *alphabet;
    covey_string_view indent;
    char separator; /* between the cells, or 0 */
} rows;

static bool next_row(rows *self, covey_string_view *row)
{
    if (!covey_lines_next(&self->lines, row))
        return false;
    if (!self->indent.text) {
        self->indent = (covey_string_view){row->text, covey_view_trim(*row).text};
        if (row->end - self->indent.end > 2 && strchr(SEPARATORS, self->indent.end[1]))
            self->separator = self->indent.end[1];
    }
    size_t indent = covey_view_length(self->indent);
    if (covey_view_length(*row) > indent && memcmp(row->text, self->indent.text, indent) == 0)
        row->text += indent;
    return true;
}

/* Returns the distance in characters from one cell to the next. */
static size_t step_of(const rows *self)
{
    return self->separator ? 2 : 1;
}

static size_t count_cells(const rows *self, covey_string_view row)
{
    return (covey_view_length(row) + step_of(self) - 1) / step_of(self);
}

static bool check_separators(rows *self, covey_string_view row)
{
    for (size_t i = 1; self->separator && i < covey_view_length(row); i += 2)
        if (row.text[i] != self->separator)
            return COVEY_REFUSE_AT(&self->lines, row.text + i,
                                   "a separator should be here, as in the first row; each cell is "
                                   "one character");
    return true;
}

static bool check_characters(rows *self, covey_string_view row)
{
    for (const char *next = row.text; next < row.end; next += step_of(self))
        if (!self->alphabet->cells[(unsigned char)*next]) {
            covey_string_view character = {next, next};
            covey_utf8_next(&character.end, row.end);
            return COVEY_REFUSE_AT(&self->lines, next, "%s is not a cell; %s",
                                   covey_view_quote(character).text, self->alphabet->help);
        }
    return check_separators(self, row);
}

static bool check_length(rows *self, covey_string_view row, uint32_t width,
                         const char *width_source)
{
    size_t length = count_cells(self, row);
    if (length == width)
        return true;
    bool is_cut = length < width && row.end == self->lines.source->end;
    return COVEY_REFUSE_AT(&self->lines,
                           length < width ? row.end : row.text + width * step_of(self),
                           "this row has %zu cell%s, but %s %u; %s", length, length == 1 ? "" : "s",
                           width_source, width,
                           is_cut ? "the file ends here, so it may be truncated"
                                  : "the map is ragged, and every row must be as long");
}

static bool refuse_as_too_large(rows *self, const char *place, const char *what)
{
    return COVEY_REFUSE_AT(&self->lines, place, "the map is too large; the limit is %d %s",
                           COVEY_MAX_MAP_SIDE, what);
}

/* Checks the rows before any memory is allocated, so that a header alone cannot ask for much. */
static bool measure(rows *self, covey_map_grid *grid)
{
    const char *width_source = grid->width ? "the header's width is" : "the first has";
    uint32_t count = 0;
    covey_string_view row;
    for (; (!grid->height || count < grid->height) && next_row(self, &row); count++) {
        if (!check_characters(self, row))
            return false;
        if (count == COVEY_MAX_MAP_SIDE)
            return refuse_as_too_large(self, row.text, "rows");
        if (!grid->width && count_cells(self, row) > COVEY_MAX_MAP_SIDE)
            return refuse_as_too_large(self, row.text + COVEY_MAX_MAP_SIDE * step_of(self),
                                       "cells in a row");
        if (!grid->width)
            grid->width = (uint32_t)count_cells(self, row);
        if (!check_length(self, row, grid->width, width_source))
            return false;
    }
    const char *end = self->lines.source->end;
    if (count < grid->height)
        return COVEY_REFUSE_AT(&self->lines, end,
                               "the map ends after %u row%s, but the header's height is %u; the "
                               "file is truncated, or the height is wrong",
                               count, count == 1 ? "" : "s", grid->height);
    grid->height = count;
    return count ||
           COVEY_REFUSE_AT(&self->lines, end, "the map is empty; %s", self->alphabet->help);
}

/* Reads `grid->height` rows of `grid->width` cells. A height of 0 means all the rows, and a width
 * of 0 means that of the first row. The rows may share an indent, and may have a comma, a semicolon
 * or a tab between their cells. */
static bool read_rows(covey_lines *lines, const alphabet *alphabet, covey_map_grid *grid)
{
    rows self = {.lines = *lines, .alphabet = alphabet};
    if (!measure(&self, grid) || !covey_map_grid_allocate(lines->reader, grid))
        return false;
    self.lines = *lines;
    uint8_t *cell = grid->cells;
    const size_t step = step_of(&self);
    covey_string_view row;
    for (uint32_t y = 0; y < grid->height && next_row(&self, &row); y++)
        for (const char *next = row.text; next < row.end; next += step)
            *cell++ = alphabet->cells[(unsigned char)*next];
    *lines = self.lines;
    return true;
}

/* ---- Plain text, which any text that no other format recognises is taken to be ---- */

/* clang-format off */
static const alphabet plain_alphabet = {
    {['.'] = COVEY_OPEN_CELL, ['#'] = COVEY_WALL_CELL,
     ['1'] = 1, ['2'] = 2, ['3'] = 3, ['4'] = 4, ['5'] = 5, ['6'] = 6, ['7'] = 7, ['8'] = 8, ['9'] = 9},
    "a plain map has . for open ground, # for a wall and 1 to 9 for a cost, with no spaces between "
    "them; a Moving AI map starts with 'type octile', and a grid of other numbers needs "
    "open_values or --open-values"};
/* clang-format on */

static bool read_plain(covey_lines *file, const covey_map_rules *rules, covey_map_grid *grid)
{
    (void)rules;
    if (read_rows(file, &plain_alphabet, grid))
        return true;
    if (file->reader->error->status == COVEY_ERROR_INPUT)
        covey_number_grid_explain(file);
    return false;
}

const covey_map_format covey_plain_text_format = {"plain text", .read = read_plain,
                                                  .is_text = true};

/* ---- Moving AI: `type octile`, `height H`, `width W`, `map`, and then the rows ---- */

/* clang-format off */
static const alphabet moving_ai_alphabet = {
    {['.'] = COVEY_OPEN_CELL, ['G'] = COVEY_OPEN_CELL, ['S'] = COVEY_OPEN_CELL,
     ['E'] = COVEY_OPEN_CELL, /* the League of Robot Runners' delivery points */
     ['@'] = COVEY_WALL_CELL, ['O'] = COVEY_WALL_CELL, ['T'] = COVEY_WALL_CELL,
     ['W'] = COVEY_WALL_CELL},
    "a Moving AI map has . G S or E for open ground, and @ O T or W for a wall"};
/* clang-format on */

static const char *const header_keys[] = {"type", "height", "width"};

static bool recognises_moving_ai(const covey_source *source)
{
    covey_lines lines = covey_lines_of(NULL, source);
    covey_lines_skip_title(&lines, header_keys, COVEY_COUNT(header_keys));
    covey_string_view line;
    covey_lines_next(&lines, &line);
    covey_string_view word = covey_view_take_word(&line);
    return covey_view_is(word, "type") || covey_view_is(word, "height") ||
           covey_view_is(word, "width");
}

static bool read_header_line(covey_lines *lines, covey_string_view line, covey_map_grid *grid)
{
    covey_string_view key = covey_view_take_word(&line), value = covey_view_trim(line);
    if (covey_view_is(key, "height") && !grid->height)
        return covey_read_map_side(lines, value, "height", &grid->height);
    if (covey_view_is(key, "width") && !grid->width)
        return covey_read_map_side(lines, value, "width", &grid->width);
    if (!covey_view_is(key, "type"))
        return COVEY_REFUSE_AT(lines, key.text,
                               "%s does not belong here; the header is 'type octile', 'height N', "
                               "'width N' and 'map', a line each",
                               covey_view_quote(key).text);
    return !covey_view_is(value, "patch") ||
           COVEY_REFUSE_AT(lines, value.text,
                           "this holds patches, not a map; it is read with the .scen file that "
                           "names it");
}

bool covey_moving_ai_read_block(covey_lines *lines, covey_map_grid *grid)
{
    covey_string_view line;
    while (covey_lines_next(lines, &line) && !covey_view_is(covey_view_trim(line), "map"))
        if (!read_header_line(lines, line, grid))
            return false;
    if (line.text == line.end)
        return COVEY_REFUSE_AT(lines, line.text,
                               "the file is truncated; the line 'map' and the rows should follow");
    if (!grid->height || !grid->width)
        return COVEY_REFUSE_AT(lines, line.text,
                               "the header has no '%s N'; add it before this line",
                               grid->height ? "width" : "height");
    return read_rows(lines, &moving_ai_alphabet, grid);
}

static bool read_moving_ai(covey_lines *file, const covey_map_rules *rules, covey_map_grid *grid)
{
    (void)rules;
    covey_lines_skip_title(file, header_keys, COVEY_COUNT(header_keys));
    covey_string_view line;
    return covey_moving_ai_read_block(file, grid) &&
           (!covey_lines_next(file, &line) ||
            COVEY_REFUSE_AT(file, line.text,
                            "the map goes on past the header's height of %u; correct the height, "
                            "or end the file before this line",
                            grid->height));
}

const covey_map_format covey_moving_ai_format = {"a Moving AI map", recognises_moving_ai,
                                                 read_moving_ai, .is_text = true};
