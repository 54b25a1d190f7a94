/* What to say about a word that is not known: the nearest that is, or else all of them. */
#ifndef COVEY_SIM_IO_DIAGNOSTICS_SUGGESTION_H
#define COVEY_SIM_IO_DIAGNOSTICS_SUGGESTION_H

#include "sim/io/diagnostics_phrase.h"

/* Starts as zeros but for `word`. */
typedef struct covey_suggestion {
    const char *word;
    const char *nearest; /* NULL while none is near enough to have been meant */
    size_t distance;
    covey_phrase known;
} covey_suggestion;

/* Offers one known word, which must outlive the suggestion. */
void covey_suggestion_offer(covey_suggestion *suggestion, const char *known);

/* "did you mean 'radius'?", or "choose from a, b, c". */
covey_phrase covey_suggestion_phrase(const covey_suggestion *suggestion);

#endif
