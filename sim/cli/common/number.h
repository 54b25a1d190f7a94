/* Numbers and names as they are shown in summaries and messages. */
#ifndef COVEY_SIM_CLI_COMMON_NUMBER_H
#define COVEY_SIM_CLI_COMMON_NUMBER_H

#include <stdint.h>

#include "runtime/base/decimal.h"

/* A formatted number. It is returned by value, so that several can be used in one printf. */
typedef struct number_text {
    char text[COVEY_DECIMAL_SIZE + 1];
} number_text;

/* Formats a number so that it reads back to the same bits. */
number_text format_exact(double number);
/* Formats a number with commas, as in 1,234,567. */
number_text format_grouped(uint64_t whole);
/* Returns "s", or "" if the count is 1. */
const char *plural(uint64_t count);

/* Replaces a control character with '?'. A name in a trace may hold anything, and must not be able
 * to control the terminal. */
static inline char printable(char byte)
{
    return (char)((unsigned char)byte < ' ' ? '?' : byte);
}

static inline char *make_printable(char *text)
{
    for (char *next = text; *next; next++)
        *next = printable(*next);
    return text;
}

#endif
