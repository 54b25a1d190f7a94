/* Numbers as text, several times faster than printf. Each function writes at most DECIMAL_ROOM
 * bytes and returns their end, where it puts no NUL. */
#ifndef COVEY_SIM_CLI_FORMAT_NUMBER_H
#define COVEY_SIM_CLI_FORMAT_NUMBER_H

#include <stdint.h>

#define DECIMAL_ROOM 40

char *decimal_of_whole(char *text, uint64_t whole);

/* These read back to the same bits. From 1e-12 up to where every value is whole, they have the
 * fewest digits that do. */
char *decimal_of_double(char *text, double number);
char *decimal_of_float(char *text, float number);

/* The same, but faster, since they may leave anything in the room beyond their end. */
char *decimal_spill_whole(char *text, uint64_t whole);
char *decimal_spill_double(char *text, double number);
char *decimal_spill_float(char *text, float number);

/* Numbers for summaries. They are passed by value, so several can go in one printf. */

typedef struct number_text {
    char text[DECIMAL_ROOM + 1];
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
