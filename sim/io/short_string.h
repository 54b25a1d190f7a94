/* Short strings for messages. They are passed by value, so making one cannot fail. */
#ifndef COVEY_SIM_IO_SHORT_STRING_H
#define COVEY_SIM_IO_SHORT_STRING_H

#include <covey/base.h>

/* All zeros is the empty string. Text that does not fit is cut off. */
typedef struct covey_short_string {
    char text[400];
} covey_short_string;

covey_short_string covey_short_printf(const char *format, ...) COVEY_PRINTF(1, 2);
void covey_short_string_add(covey_short_string *string, const char *format, ...) COVEY_PRINTF(2, 3);

/* These put a user's text in quotes. They shorten it if it is long, and escape anything that a
 * terminal would act on. */
covey_short_string covey_quote(const char *text);
covey_short_string covey_quote_part(const char *text, size_t length);

/* ---- "Did you mean" ---- */

/* Finds the known word that is nearest to an unknown one. To start, set `word` and leave the rest
 * as zeros. Then add each known word. */
typedef struct covey_suggestion {
    const char *word;
    const char *nearest; /* NULL until a known word is near enough to have been meant */
    size_t distance;
    covey_short_string known; /* all the known words, separated by commas */
} covey_suggestion;

/* `known` must outlive the suggestion. */
void covey_suggestion_add(covey_suggestion *suggestion, const char *known);

/* Returns "did you mean 'radius'?", or "choose from a, b, c" if no word is near. */
covey_short_string covey_suggestion_text(const covey_suggestion *suggestion);

#endif
