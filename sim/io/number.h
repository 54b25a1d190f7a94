/* Reads numbers as people write them in input files, and writes them for a scenario. Decimal
 * fractions need the "C" locale and the default rounding mode, which covey_with_c_locale() sets. */
#ifndef COVEY_SIM_IO_NUMBER_H
#define COVEY_SIM_IO_NUMBER_H

#include "sim/io/short_string.h"

/* The longest number that is read, in characters. */
#define COVEY_MAX_NUMBER_LENGTH 120

/* Reads a decimal number with an optional sign, point and exponent, and with underscores allowed
 * between digits. Returns false for anything else, including NaN, infinity and a number that a
 * double cannot hold. */
bool covey_number_read(const char *text, double *number);

/* Reads the same forms, or hexadecimal after 0x. Returns false unless the value is exactly a whole
 * number that fits. For example, 1.5e3 is one and 1.0000000000000000001 is not. */
bool covey_whole_read(const char *text, uint64_t *whole);

/* Reads the digits at the start of the text, with any underscores between them. Returns the text
 * after them, or NULL if there are none or the number does not fit. */
const char *covey_digits_read(const char *text, uint64_t *whole);

/* Returns short text that reads back as the same number, in a form that every YAML or JSON reader
 * takes for a number. Sweeps hash this text, so it must not change. */
covey_short_string covey_number_text(double number);

#endif
