/* Splits text into lines and words. A tab and a no-break space both count as a space. */
#include "sim/io/lines.h"

#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

/* Returns the size in bytes of the space that starts the view, or 0 if there is none. */
static size_t leading_space(covey_string_view view)
{
    if (view.text < view.end && (*view.text == ' ' || *view.text == '\t'))
        return 1;
    return covey_view_length(view) >= 2 && !memcmp(view.text, NO_BREAK_SPACE, 2) ? 2 : 0;
}

static size_t trailing_space(covey_string_view view)
{
    for (size_t size = 1; size <= 2 && size <= covey_view_length(view); size++)
        if (leading_space((covey_string_view){view.end - size, view.end}) == size)
            return size;
    return 0;
}

static covey_string_view without_trailing_spaces(covey_string_view view)
{
    for (size_t size; (size = trailing_space(view));)
        view.end -= size;
    return view;
}

covey_string_view covey_view_trim(covey_string_view view)
{
    for (size_t size; (size = leading_space(view));)
        view.text += size;
    return without_trailing_spaces(view);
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

covey_string_view covey_view_take_word(covey_string_view *view)
{
    *view = covey_view_trim(*view);
    const char *start = view->text;
    while (view->text < view->end && !leading_space(*view))
        view->text++;
    return (covey_string_view){start, view->text};
}

covey_string_view covey_view_take_last_word(covey_string_view *view)
{
    *view = covey_view_trim(*view);
    const char *end = view->end;
    while (view->text < view->end && !trailing_space(*view))
        view->end--;
    return (covey_string_view){view->end, end};
}

bool covey_view_is(covey_string_view view, const char *lower)
{
    for (const char *next = view.text; next < view.end; next++, lower++)
        if ((*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next) != *lower)
            return false;
    return !*lower;
}

covey_short_string covey_view_quote(covey_string_view view)
{
    if (view.text == view.end)
        return (covey_short_string){"nothing"};
    return covey_quote_part(view.text, covey_view_length(view));
}

bool covey_view_to_whole(covey_string_view view, uint32_t *whole)
{
    uint64_t value = 0;
    for (const char *next = view.text; next < view.end; next++) {
        if (*next < '0' || *next > '9')
            return false;
        value = value * 10 + (uint64_t)(*next - '0');
        value = value < UINT32_MAX ? value : UINT32_MAX;
    }
    *whole = (uint32_t)value;
    return view.text < view.end;
}
