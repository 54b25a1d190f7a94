/* Numbers to and from text. The thread must be in the standard conventions
 * (runtime/base/os_locale.h). */
#ifndef COVEY_SIM_IO_NUMBER_H
#define COVEY_SIM_IO_NUMBER_H

#include "sim/io/diagnostics.h"

/* The longest number that is read, in characters. */
#define COVEY_MAX_NUMBER_LENGTH 120

/* Decimal, with any sign, point and exponent, and underscores between digits. False for anything
 * else, NaN and infinity among them, and for what a double cannot hold. */
bool covey_number_read(const char *text, double *number);

/* The same forms, or hexadecimal after 0x. False unless the value is exactly a whole number that
 * fits: 1.5e3 is one, and 1.0000000000000000001 is not. */
bool covey_whole_read(const char *text, uint64_t *whole);

/* Reads the digits at the start of the text, with any underscores between them. Returns the text
 * after them, or NULL if there are none or the number does not fit. */
const char *covey_digits_read(const char *text, uint64_t *whole);

/* The fewest digits that read back as the same number, in a form that any YAML or JSON reader
 * takes for one. */
covey_short_string covey_number_text(double number);

#endif
