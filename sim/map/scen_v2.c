/* Reads version 2 of the .scen format. After a header come commands, each of which pastes a patch
 * onto the map or queries the map as it then is.
 *
 * The patches are in a file of their own. That has `type patch` and `patches N`, and then `patch
 * NUMBER` and a Moving AI map for each one. */
#include <string.h>

#include "sim/map/read.h"
#include "sim/map/scen.h"

/* ---- The patch file ---- */

typedef struct patch {
    uint32_t width, height;
    const uint32_t *cells;
} patch;

/* The patches and their cells are allocated from the reader's arena. */
typedef struct patch_list {
    patch *all;
    uint32_t count;
} patch_list;

/* No patch can be written in fewer characters. */
#define MIN_PATCH_SIZE 16

/* Takes the next line, and returns true if it starts with `key`. `value` is the rest of it. */
static bool next_is(covey_lines *lines, const char *key, covey_string_view *line,
                    covey_string_view *value)
{
    covey_lines_next(lines, line);
    covey_string_view rest = *line;
    bool is_key = covey_view_is(covey_view_take_word(&rest), key);
    *value = covey_view_trim(rest);
    return is_key;
}

static bool read_patch_header(covey_lines *lines, patch_list *patches)
{
    covey_lines_skip_title(lines, (const char *const[]){"type", "patches"}, 2);
    covey_string_view line, value;
    if (!next_is(lines, "type", &line, &value) || !covey_view_is(value, "patch") ||
        !next_is(lines, "patches", &line, &value) || !covey_view_to_whole(value, &patches->count))
        return COVEY_REFUSE_AT(lines, line.text,
                               "a patch file starts with the lines 'type patch' and 'patches N', "
                               "not with %s",
                               covey_view_quote(line).text);
    if (patches->count > (size_t)(lines->source->end - lines->next) / MIN_PATCH_SIZE)
        return COVEY_REFUSE_AT(lines, value.text,
                               "the file is too short for %s patches; it is truncated, or this "
                               "number is wrong",
                               covey_view_quote(value).text);
    patches->all = covey_reader_alloc(lines->reader, patches->count * sizeof *patches->all);
    return patches->all != NULL;
}

static bool read_patch(covey_lines *lines, uint32_t number, patch *patch)
{
    covey_string_view line, value;
    uint32_t written = 0;
    if (!next_is(lines, "patch", &line, &value) || !covey_view_to_whole(value, &written) ||
        written != number)
        return COVEY_REFUSE_AT(lines, line.text,
                               "'patch %u' should come next, but there is %s; check the number of "
                               "patches, and the height of the one before",
                               number, covey_view_quote(line).text);
    covey_map_grid grid = {0};
    uint32_t *cells = NULL;
    if (covey_moving_ai_read_block(lines, &grid))
        cells = covey_reader_alloc(lines->reader, sizeof *cells * grid.width * grid.height);
    for (size_t i = 0; cells && i < (size_t)grid.width * grid.height; i++)
        cells[i] = grid.cells[i];
    covey_release(&lines->reader->arena->allocator, grid.cells);
    *patch = (struct patch){grid.width, grid.height, cells};
    return cells != NULL;
}

static bool read_patch_list(covey_lines lines, patch_list *patches)
{
    if (!read_patch_header(&lines, patches))
        return false;
    for (uint32_t i = 0; i < patches->count; i++)
        if (!read_patch(&lines, i, &patches->all[i]))
            return false;
    covey_string_view line;
    return !covey_lines_next(&lines, &line) ||
           COVEY_REFUSE_AT(&lines, line.text,
                           "the file goes on past its %u patches; correct that number, or the "
                           "height of the last",
                           patches->count);
}

static bool read_patch_file(covey_reader *reader, const char *path, covey_location named_at,
                            patch_list *patches)
{
    covey_source source = {0};
    bool is_read = covey_source_read(reader, &source, path, COVEY_MAX_MAP_MEBIBYTES, &named_at) &&
                   read_patch_list(covey_lines_of(reader, &source), patches);
    covey_source_clear(reader, &source);
    return is_read;
}

/* ---- The header ---- */

typedef struct v2_reader {
    covey_scen_file *file;
    covey_map_grid map; /* as the commands so far have left it */
    patch_list patches;
    uint32_t cost_count, octile; /* lengths per query, and the index of the octile one */
} v2_reader;

/* Reads the value of the line `cost N NAME...`. */
static bool read_costs(v2_reader *self, covey_string_view value)
{
    covey_string_view rest = value, name;
    uint32_t declared = 0, count = 0;
    bool is_counted = covey_view_to_whole(covey_view_take_word(&rest), &declared);
    self->octile = UINT32_MAX;
    for (; covey_view_length(name = covey_view_take_word(&rest)); count++)
        if (covey_view_is(name, "octile"))
            self->octile = count;
    self->cost_count = count;
    return (is_counted && declared == count && self->octile < count) ||
           COVEY_REFUSE_AT(&self->file->lines, value.text,
                           "the costs must be counted and include octile, as in 'cost 1 octile', "
                           "not %s",
                           covey_view_quote(value).text);
}

static bool read_patches(v2_reader *self, covey_string_view name)
{
    covey_scen_file *file = self->file;
    covey_location location = covey_source_location(file->lines.source, name.text);
    const char *path = NULL;
    if (!covey_scen_find_file(file, name, &path) ||
        (!path && !covey_scen_find_same_stem(file, ".patch", &path)))
        return false;
    if (!path)
        return COVEY_REFUSE(file->lines.reader, location,
                            "the patch file %s is not beside this file; put it there",
                            covey_view_quote(covey_base_name(name)).text);
    return read_patch_file(file->lines.reader, path, location, &self->patches);
}

static bool read_header_line(v2_reader *self, covey_string_view line)
{
    covey_lines *lines = &self->file->lines;
    covey_string_view key = covey_view_take_word(&line), value = covey_view_trim(line);
    if (covey_view_is(key, "height") && !self->map.height)
        return covey_read_map_side(lines, value, "height", &self->map.height);
    if (covey_view_is(key, "width") && !self->map.width)
        return covey_read_map_side(lines, value, "width", &self->map.width);
    if (covey_view_is(key, "cost"))
        return read_costs(self, value);
    if (covey_view_is(key, "patch") && !self->patches.all)
        return read_patches(self, value);
    return COVEY_REFUSE_AT(lines, key.text,
                           "%s does not belong here; the header is 'height N', 'width N', 'cost 1 "
                           "octile', 'patch FILE' and 'commands', a line each",
                           covey_view_quote(key).text);
}

static bool begin_map(v2_reader *self, const char *place)
{
    covey_stored_chart *chart = self->file->chart;
    covey_map_grid *map = &self->map;
    if (!chart->map_name)
        chart->grid = *map;
    if (!covey_scen_check_size(self->file, place, map->width, map->height) ||
        !covey_map_grid_allocate(self->file->lines.reader, map))
        return false;
    size_t count = (size_t)map->width * map->height;
    if (chart->grid.cells)
        memcpy(map->cells, chart->grid.cells, count);
    else
        memset(map->cells, COVEY_OPEN_CELL, count);
    return true;
}

static bool read_header(v2_reader *self)
{
    covey_lines *lines = &self->file->lines;
    const char *start = lines->next;
    covey_string_view line;
    while (covey_lines_next(lines, &line) && !covey_view_is(covey_view_trim(line), "commands"))
        if (!read_header_line(self, line))
            return false;
    if (line.text == line.end)
        return COVEY_REFUSE_AT(lines, line.text,
                               "the file is truncated; the line 'commands' should follow");
    if (!self->map.height || !self->map.width)
        return COVEY_REFUSE_AT(lines, line.text,
                               "the header has no '%s N'; add it before this line",
                               self->map.height ? "width" : "height");
    return begin_map(self, start);
}

/* ---- Commands ---- */

static bool check_end(v2_reader *self, covey_string_view rest, const char *form)
{
    rest = covey_view_trim(rest);
    return rest.text == rest.end ||
           COVEY_REFUSE_AT(&self->file->lines, rest.text, "%s is too much; the line is '%s'",
                           covey_view_quote(rest).text, form);
}

static bool read_query(v2_reader *self, covey_string_view rest)
{
    covey_scen_query words = {0};
    words.start_x = covey_view_take_word(&rest);
    words.start_y = covey_view_take_word(&rest);
    words.goal_x = covey_view_take_word(&rest);
    words.goal_y = covey_view_take_word(&rest);
    words.length = (covey_string_view){rest.end, rest.end};
    for (uint32_t i = 0; i < self->cost_count && rest.text < rest.end; i++) {
        covey_string_view length = covey_view_take_word(&rest);
        words.length = i == self->octile ? length : words.length;
    }
    return covey_scen_add_query(self->file, &words, self->map.cells) &&
           check_end(self, rest, "Q BUCKET X Y X Y LENGTH");
}

static bool add_change(v2_reader *self, const patch *patch, uint32_t left, uint32_t top)
{
    covey_stored_chart *chart = self->file->chart;
    if (!covey_reserve(&chart->arena.allocator, &chart->changes, &chart->change_capacity,
                       chart->chart.change_count + 1, sizeof *chart->changes))
        return covey_reader_out_of_memory(self->file->lines.reader);
    chart->changes[chart->chart.change_count++] =
        (covey_change){chart->chart.trip_count,
                       {left, top, patch->width, patch->height, .action = COVEY_EDIT_PASTE},
                       patch->cells};
    const uint32_t *cell = patch->cells;
    for (size_t y = top; y < top + patch->height; y++)
        for (size_t x = left; x < left + patch->width; x++)
            self->map.cells[y * self->map.width + x] = (uint8_t)*cell++;
    return true;
}

static bool read_paste(v2_reader *self, covey_string_view rest)
{
    covey_scen_file *file = self->file;
    covey_string_view which = covey_view_take_word(&rest), x_word = covey_view_take_word(&rest);
    covey_string_view y_word = covey_view_take_word(&rest);
    if (!self->patches.count)
        return COVEY_REFUSE_AT(&file->lines, which.text,
                               "there are no patches; name a file of them in the header, with "
                               "'patch FILE'");
    uint32_t number = 0, x = 0, y = 0;
    if (!covey_scen_read_whole(file, which, "the patch", self->patches.count, &number) ||
        !covey_scen_read_whole(file, x_word, "x", self->map.width, &x) ||
        !covey_scen_read_whole(file, y_word, "y", self->map.height, &y) ||
        !check_end(self, rest, "P BUCKET PATCH X Y"))
        return false;
    const patch *patch = &self->patches.all[number];
    if (patch->width > self->map.width - x || patch->height > self->map.height - y)
        return COVEY_REFUSE_AT(&file->lines, x_word.text,
                               "patch %u is %u by %u, so at (%u, %u) it overhangs the map of %u by "
                               "%u; x and y are its top left corner",
                               number, patch->width, patch->height, x, y, self->map.width,
                               self->map.height);
    return add_change(self, patch, x, y);
}

static bool read_command(v2_reader *self, covey_string_view line)
{
    covey_string_view letter = covey_view_take_word(&line), bucket = covey_view_take_word(&line);
    bool is_query = covey_view_is(letter, "q");
    if (!is_query && !covey_view_is(letter, "p"))
        return COVEY_REFUSE_AT(&self->file->lines, letter.text,
                               "a command is P for a patch or Q for a query, not %s",
                               covey_view_quote(letter).text);
    uint32_t number = 0;
    return covey_scen_read_whole(self->file, bucket, "the bucket", UINT32_MAX, &number) &&
           (is_query ? read_query : read_paste)(self, line);
}

bool covey_scen_read_v2(covey_scen_file *file)
{
    v2_reader self = {.file = file, .cost_count = 1};
    bool is_read = read_header(&self);
    for (covey_string_view line; is_read && covey_lines_next(&file->lines, &line);)
        is_read = read_command(&self, line);
    covey_release(&file->chart->arena.allocator, self.map.cells);
    return is_read;
}
