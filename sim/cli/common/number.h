/* Numbers and names as they are shown in summaries and messages. */
#ifndef COVEY_SIM_CLI_COMMON_NUMBER_H
#define COVEY_SIM_CLI_COMMON_NUMBER_H

#include <stdint.h>

#include "runtime/base/decimal.h"

/* Numbers for summaries. They are passed by value, so several can go in one printf. */

typedef struct number_text {
    char text[COVEY_DECIMAL_SIZE + 1];
} number_text;

/* It reads back to the same bits. */
number_text format_exact(double number);
/* 1,234,567 */
number_text format_grouped(uint64_t whole);
/* "s", or nothing for 1. */
const char *plural(uint64_t count);

/* A name in a trace may hold anything, and must not be able to steer a terminal. */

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
