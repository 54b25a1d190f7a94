/* Short pieces of text for messages. They are passed by value, so making one cannot fail. */
#ifndef COVEY_SIM_IO_DIAGNOSTICS_PHRASE_H
#define COVEY_SIM_IO_DIAGNOSTICS_PHRASE_H

#include <covey/base.h>

/* Starts as zeros. What does not fit is cut off. */
typedef struct covey_phrase {
    char text[400];
} covey_phrase;

void covey_phrase_add(covey_phrase *phrase, const char *format, ...) COVEY_PRINTF(2, 3);

/* A user's text in quotes: shortened, and with nothing in it that a terminal would act on. */
covey_phrase covey_quote(const char *text);
covey_phrase covey_quote_part(const char *text, size_t length);

#endif
