#include "sim/io/lines.h"

#include <covey/map.h>
#include <string.h>

#include "sim/io/csv.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* How many bytes of a space begin the stretch. */
static size_t space_before(covey_string_view stretch)
{
    if (stretch.text < stretch.end && (*stretch.text == ' ' || *stretch.text == '\t'))
        return 1;
    return covey_view_length(stretch) >= 2 && !memcmp(stretch.text, NO_BREAK_SPACE, 2) ? 2 : 0;
}

static size_t space_after(covey_string_view stretch)
{
    for (size_t size = 1; size <= 2 && size <= covey_view_length(stretch); size++)
        if (space_before((covey_string_view){stretch.end - size, stretch.end}) == size)
            return size;
    return 0;
}

static covey_string_view without_trailing_spaces(covey_string_view stretch)
{
    for (size_t size; (size = space_after(stretch));)
        stretch.end -= size;
    return stretch;
}

covey_string_view covey_view_trim(covey_string_view stretch)
{
    for (size_t size; (size = space_before(stretch));)
        stretch.text += size;
    return without_trailing_spaces(stretch);
}

bool covey_lines_next(covey_lines *lines, covey_string_view *line)
{
    while (lines->next < lines->source->end) {
        const char *end = lines->next + strcspn(lines->next, "\r\n");
        *line = without_trailing_spaces((covey_string_view){lines->next, end});
        lines->next = end + strspn(end, "\r\n");
        if (line->text < line->end)
            return true;
    }
    *line = (covey_string_view){lines->source->end, lines->source->end};
    return false;
}

static bool is_key_and_word(covey_string_view line, const char *key)
{
    return covey_view_is(covey_view_take_word(&line), key) &&
           covey_view_length(covey_view_take_word(&line)) && line.text == line.end;
}

bool covey_lines_skip_title(covey_lines *lines, const char *const *keys, size_t key_count)
{
    covey_lines ahead = *lines;
    covey_string_view line;
    for (int count = 0; count <= COVEY_MAX_TITLE_LINES && covey_lines_next(&ahead, &line);
         count++) {
        for (size_t i = 0; i < key_count; i++) {
            if (is_key_and_word(line, keys[i])) {
                lines->next = line.text;
                return true;
            }
        }
    }
    return false;
}

covey_string_view covey_view_take_word(covey_string_view *stretch)
{
    *stretch = covey_view_trim(*stretch);
    const char *start = stretch->text;
    while (stretch->text < stretch->end && !space_before(*stretch))
        stretch->text++;
    return (covey_string_view){start, stretch->text};
}

covey_string_view covey_view_take_last_word(covey_string_view *stretch)
{
    *stretch = covey_view_trim(*stretch);
    const char *end = stretch->end;
    while (stretch->text < stretch->end && !space_after(*stretch))
        stretch->end--;
    return (covey_string_view){stretch->end, end};
}

bool covey_view_is(covey_string_view stretch, const char *lower)
{
    for (const char *next = stretch.text; next < stretch.end; next++, lower++)
        if ((*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next) != *lower)
            return false;
    return !*lower;
}

covey_short_string covey_view_quote(covey_string_view stretch)
{
    if (stretch.text == stretch.end)
        return (covey_short_string){"nothing"};
    return covey_quote_part(stretch.text, covey_view_length(stretch));
}

bool covey_view_to_whole(covey_string_view stretch, uint32_t *whole)
{
    uint64_t value = 0;
    for (const char *next = stretch.text; next < stretch.end; next++) {
        if (*next < '0' || *next > '9')
            return false;
        value = value * 10 + (uint64_t)(*next - '0');
        value = value < UINT32_MAX ? value : UINT32_MAX;
    }
    *whole = (uint32_t)value;
    return stretch.text < stretch.end;
}

bool covey_read_map_side(covey_lines *lines, covey_string_view word, const char *what,
                         uint32_t *side)
{
    if (!covey_view_to_whole(word, side) || !*side)
        return COVEY_REFUSE_AT(lines, word.text,
                               "the %s must be a whole number from 1 to %d, not %s", what,
                               COVEY_MAX_MAP_SIDE, covey_view_quote(word).text);
    if (*side > COVEY_MAX_MAP_SIDE)
        return COVEY_REFUSE_AT(lines, word.text,
                               "a %s of %s makes the map too large; the limit is %d cells a side",
                               what, covey_view_quote(word).text, COVEY_MAX_MAP_SIDE);
    return true;
}
