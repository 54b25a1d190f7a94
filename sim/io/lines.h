/* Reads a text file by lines and words, without copying it. */
#ifndef COVEY_SIM_IO_LINES_H
#define COVEY_SIM_IO_LINES_H

#include "sim/io/text_file.h"

/* A range of a source's text. It does not end in a NUL. */
typedef struct covey_string_view {
    const char *text, *end;
} covey_string_view;

typedef struct covey_lines {
    covey_reader *reader;
    const covey_source *source;
    const char *next;
} covey_lines;

static inline covey_lines covey_lines_of(covey_reader *reader, const covey_source *source)
{
    return (covey_lines){reader, source, source->text};
}

/* Takes the next line that is not blank, without its trailing spaces. At the end of the file this
 * returns false, and gives an empty line that points at the end. */
bool covey_lines_next(covey_lines *lines, covey_string_view *line);

/* Skips a title, up to the first line that consists of one of the `keys` and one more word. If
 * there is no such line near the top, this skips nothing and returns false. */
bool covey_lines_skip_title(covey_lines *lines, const char *const *keys, size_t key_count);

static inline size_t covey_view_length(covey_string_view view)
{
    return (size_t)(view.end - view.text);
}

covey_string_view covey_view_trim(covey_string_view view);
/* These remove a word from one end of the view and return it. It is empty if there was none. */
covey_string_view covey_view_take_word(covey_string_view *view);
covey_string_view covey_view_take_last_word(covey_string_view *view);
/* Compares without regard to case. `lower` must be in lower case. */
bool covey_view_is(covey_string_view view, const char *lower);
/* Returns the text in quotes for a message, or "nothing" if it is empty. */
covey_short_string covey_view_quote(covey_string_view view);

/* Reads a view that holds only digits. A number that does not fit becomes UINT32_MAX. */
bool covey_view_to_whole(covey_string_view view, uint32_t *whole);

#endif
