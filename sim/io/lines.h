/* Lines and words of a decoded file, and refusals that point at them. */
#ifndef COVEY_SIM_IO_LINES_H
#define COVEY_SIM_IO_LINES_H

#include "sim/io/text_file.h"

/* Part of a source's text. */
typedef struct covey_stretch {
    const char *text, *end;
} covey_stretch;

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
    COVEY_REFUSE((lines)->reader, covey_source_mark((lines)->source, place), __VA_ARGS__)

/* The next line that is not blank, without its trailing spaces. At the end of the file this is
 * false, and the line is empty and lies there. */
bool covey_lines_next(covey_lines *lines, covey_stretch *line);

/* Passes over a title, to the first line that is one of the `keys` and one word more. False, and
 * nothing is passed over, if there is none near the top. */
bool covey_lines_skip_title(covey_lines *lines, const char *const *keys, size_t key_count);

static inline size_t covey_stretch_length(covey_stretch stretch)
{
    return (size_t)(stretch.end - stretch.text);
}

covey_stretch covey_stretch_trimmed(covey_stretch stretch);
/* These take a word off one end. It is empty if there was none. */
covey_stretch covey_take_word(covey_stretch *stretch);
covey_stretch covey_take_last_word(covey_stretch *stretch);
/* In any case; `lower` is in lower case. */
bool covey_stretch_is(covey_stretch stretch, const char *lower);
/* In quotes, or "nothing". */
covey_phrase covey_stretch_phrase(covey_stretch stretch);

/* Digits alone. A number that does not fit becomes UINT32_MAX. */
bool covey_stretch_whole(covey_stretch stretch, uint32_t *whole);

/* Refuses a width or a height that no map can have. `what` says which it is. */
bool covey_lines_side(covey_lines *lines, covey_stretch word, const char *what, uint32_t *side);

#endif
