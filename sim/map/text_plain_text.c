/* Rows of characters and nothing else. It is what any other text is taken for. */
#include "sim/map/text.h"

/* clang-format off */
static const covey_alphabet alphabet = {
    {['.'] = COVEY_OPEN_CELL, ['#'] = COVEY_WALL_CELL,
     ['1'] = 1, ['2'] = 2, ['3'] = 3, ['4'] = 4, ['5'] = 5, ['6'] = 6, ['7'] = 7, ['8'] = 8, ['9'] = 9},
    "a plain map has . for open ground, # for a wall and 1 to 9 for a cost, with no spaces between "
    "them; a Moving AI map starts with 'type octile', and a grid of other numbers needs "
    "open_values or --open-values"};
/* clang-format on */

static bool recognises(const covey_source *source)
{
    (void)source;
    return true;
}

static bool read_map(covey_lines *file, const covey_map_rules *rules, covey_grid *grid)
{
    (void)rules;
    if (covey_rows_read(file, &alphabet, grid))
        return true;
    if (file->reader->error->status == COVEY_ERROR_INPUT)
        covey_number_grid_explain(file);
    return false;
}

const covey_map_format covey_plain_text_format = {"plain text", recognises, read_map,
                                                  .is_text = true};
