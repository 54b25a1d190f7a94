/* Lines and words of a decoded file, and refusals that point at them. */
#ifndef COVEY_SIM_IO_LINES_H
#define COVEY_SIM_IO_LINES_H

#include "sim/io/text_file.h"

/* Part of a source's text. */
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

#define COVEY_REFUSE_AT(lines, place, ...)                                                         \
    COVEY_REFUSE((lines)->reader, covey_source_location((lines)->source, place), __VA_ARGS__)

/* The next line that is not blank, without its trailing spaces. At the end of the file this is
 * false, and the line is empty and lies there. */
bool covey_lines_next(covey_lines *lines, covey_string_view *line);

/* Passes over a title, to the first line that is one of the `keys` and one word more. False, and
 * nothing is passed over, if there is none near the top. */
bool covey_lines_skip_title(covey_lines *lines, const char *const *keys, size_t key_count);

static inline size_t covey_view_length(covey_string_view stretch)
{
    return (size_t)(stretch.end - stretch.text);
}

covey_string_view covey_view_trim(covey_string_view stretch);
/* These take a word off one end. It is empty if there was none. */
covey_string_view covey_view_take_word(covey_string_view *stretch);
covey_string_view covey_view_take_last_word(covey_string_view *stretch);
/* In any case; `lower` is in lower case. */
bool covey_view_is(covey_string_view stretch, const char *lower);
/* In quotes, or "nothing". */
covey_short_string covey_view_quote(covey_string_view stretch);

/* Digits alone. A number that does not fit becomes UINT32_MAX. */
bool covey_view_to_whole(covey_string_view stretch, uint32_t *whole);

/* Refuses a width or a height that no map can have. `what` says which it is. */
bool covey_read_map_side(covey_lines *lines, covey_string_view word, const char *what,
                         uint32_t *side);

#endif
