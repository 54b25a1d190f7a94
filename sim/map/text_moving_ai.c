/* The .map of the Moving AI benchmarks: `type octile`, `height H`, `width W`, `map`, and the rows.
 */
#include "sim/map/text.h"

/* clang-format off */
static const covey_alphabet alphabet = {
    {['.'] = COVEY_OPEN_CELL, ['G'] = COVEY_OPEN_CELL, ['S'] = COVEY_OPEN_CELL,
     ['E'] = COVEY_OPEN_CELL, /* the League of Robot Runners' delivery points */
     ['@'] = COVEY_WALL_CELL, ['O'] = COVEY_WALL_CELL, ['T'] = COVEY_WALL_CELL,
     ['W'] = COVEY_WALL_CELL},
    "a Moving AI map has . G S or E for open ground, and @ O T or W for a wall"};
/* clang-format on */

static const char *const header_keys[] = {"type", "height", "width"};

static bool recognises(const covey_source *source)
{
    covey_lines lines = covey_lines_of(NULL, source);
    covey_lines_skip_title(&lines, header_keys, COVEY_COUNT(header_keys));
    covey_stretch line;
    covey_lines_next(&lines, &line);
    covey_stretch word = covey_take_word(&line);
    return covey_stretch_is(word, "type") || covey_stretch_is(word, "height") ||
           covey_stretch_is(word, "width");
}

static bool read_header_line(covey_lines *lines, covey_stretch line, covey_grid *grid)
{
    covey_stretch key = covey_take_word(&line), value = covey_stretch_trimmed(line);
    if (covey_stretch_is(key, "height") && !grid->height)
        return covey_lines_side(lines, value, "height", &grid->height);
    if (covey_stretch_is(key, "width") && !grid->width)
        return covey_lines_side(lines, value, "width", &grid->width);
    if (!covey_stretch_is(key, "type"))
        return COVEY_REFUSE_AT(lines, key.text,
                               "%s does not belong here; the header is 'type octile', 'height N', "
                               "'width N' and 'map', a line each",
                               covey_stretch_phrase(key).text);
    return !covey_stretch_is(value, "patch") ||
           COVEY_REFUSE_AT(lines, value.text,
                           "this holds patches, not a map; it is read with the .scen file that "
                           "names it");
}

bool covey_moving_ai_block(covey_lines *lines, covey_grid *grid)
{
    covey_stretch line;
    while (covey_lines_next(lines, &line) && !covey_stretch_is(covey_stretch_trimmed(line), "map"))
        if (!read_header_line(lines, line, grid))
            return false;
    if (line.text == line.end)
        return COVEY_REFUSE_AT(lines, line.text,
                               "the file is truncated; the line 'map' and the rows should follow");
    if (!grid->height || !grid->width)
        return COVEY_REFUSE_AT(lines, line.text,
                               "the header has no '%s N'; add it before this line",
                               grid->height ? "width" : "height");
    return covey_rows_read(lines, &alphabet, grid);
}

static bool read_map(covey_lines *file, const covey_map_rules *rules, covey_grid *grid)
{
    (void)rules;
    covey_lines_skip_title(file, header_keys, COVEY_COUNT(header_keys));
    covey_stretch line;
    return covey_moving_ai_block(file, grid) &&
           (!covey_lines_next(file, &line) ||
            COVEY_REFUSE_AT(file, line.text,
                            "the map goes on past the header's height of %u; correct the height, "
                            "or end the file before this line",
                            grid->height));
}

const covey_map_format covey_moving_ai_format = {"a Moving AI map", recognises, read_map,
                                                 .is_text = true};
