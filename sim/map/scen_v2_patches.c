#include "sim/map/scen_v2_patches.h"

#include "sim/map/read.h"

/* No patch can be written in fewer characters. */
#define SHORTEST_PATCH 16

/* Whether the next line is that key and a value. */
static bool next_is(covey_lines *lines, const char *key, covey_stretch *line, covey_stretch *value)
{
    covey_lines_next(lines, line);
    covey_stretch rest = *line;
    bool is_key = covey_stretch_is(covey_take_word(&rest), key);
    *value = covey_stretch_trimmed(rest);
    return is_key;
}

static bool read_header(covey_lines *lines, covey_patches *patches)
{
    covey_lines_skip_title(lines, (const char *const[]){"type", "patches"}, 2);
    covey_stretch line, value;
    if (!next_is(lines, "type", &line, &value) || !covey_stretch_is(value, "patch") ||
        !next_is(lines, "patches", &line, &value) || !covey_stretch_whole(value, &patches->count))
        return COVEY_REFUSE_AT(lines, line.text,
                               "a patch file starts with the lines 'type patch' and 'patches N', "
                               "not with %s",
                               covey_stretch_phrase(line).text);
    if (patches->count > (size_t)(lines->source->end - lines->next) / SHORTEST_PATCH)
        return COVEY_REFUSE_AT(lines, value.text,
                               "the file is too short for %s patches; it is truncated, or this "
                               "number is wrong",
                               covey_stretch_phrase(value).text);
    patches->all = covey_reader_take(lines->reader, patches->count * sizeof *patches->all);
    return patches->all != NULL;
}

static bool read_patch(covey_lines *lines, uint32_t number, covey_patch *patch)
{
    covey_stretch line, value;
    uint32_t written = 0;
    if (!next_is(lines, "patch", &line, &value) || !covey_stretch_whole(value, &written) ||
        written != number)
        return COVEY_REFUSE_AT(lines, line.text,
                               "'patch %u' should come next, but there is %s; check the number of "
                               "patches, and the height of the one before",
                               number, covey_stretch_phrase(line).text);
    covey_grid grid = {0};
    uint32_t *cells = NULL;
    if (covey_moving_ai_block(lines, &grid))
        cells = covey_reader_take(lines->reader, sizeof *cells * grid.width * grid.height);
    for (size_t i = 0; cells && i < (size_t)grid.width * grid.height; i++)
        cells[i] = grid.cells[i];
    covey_release(&lines->reader->store->allocator, grid.cells);
    *patch = (covey_patch){grid.width, grid.height, cells};
    return cells != NULL;
}

static bool read_all(covey_lines lines, covey_patches *patches)
{
    if (!read_header(&lines, patches))
        return false;
    for (uint32_t i = 0; i < patches->count; i++)
        if (!read_patch(&lines, i, &patches->all[i]))
            return false;
    covey_stretch line;
    return !covey_lines_next(&lines, &line) ||
           COVEY_REFUSE_AT(&lines, line.text,
                           "the file goes on past its %u patches; correct that number, or the "
                           "height of the last",
                           patches->count);
}

bool covey_patches_read(covey_reader *reader, const char *path, covey_mark named_at,
                        covey_patches *patches)
{
    covey_source source = {0};
    bool is_read = covey_source_read(reader, &source, path, COVEY_MAX_MAP_MEBIBYTES, &named_at) &&
                   read_all(covey_lines_of(reader, &source), patches);
    covey_source_release(reader, &source);
    return is_read;
}
