/* The one place where numbers become text that reads back to the same bits.
 *
 * Each function needs COVEY_DECIMAL_SIZE bytes at `text`, and returns the end of what it wrote. It
 * adds no NUL. A number with an exponent goes through printf, so the locale must be "C". */
#ifndef COVEY_RUNTIME_BASE_DECIMAL_H
#define COVEY_RUNTIME_BASE_DECIMAL_H

#include <stdint.h>

#define COVEY_DECIMAL_SIZE 40

char *covey_decimal_whole(char *text, uint64_t whole);

/* These are several times faster than printf. From 1e-12 up to the size at which every value is
 * whole, they write the fewest digits that read back, with no exponent. */
char *covey_decimal_double(char *text, double number);
char *covey_decimal_float(char *text, float number);

/* These write the same text faster still, but may overwrite the bytes after its end. */
char *covey_decimal_whole_fast(char *text, uint64_t whole);
char *covey_decimal_double_fast(char *text, double number);
char *covey_decimal_float_fast(char *text, float number);

/* Writes printf's %g form, with the first precision from 15 to 17 that reads back. Scenarios are
 * written in this form and sweeps hash their text, so it must never change. It can differ from
 * covey_decimal_double() in the last digit, as well as in when it uses an exponent. */
char *covey_decimal_general(char *text, double number);

/* Converts a float to the double nearest to its shortest decimal form, so that 0.1f is not then
 * written as 0.10000000149011612. A float that needs all nine digits keeps its exact value. */
double covey_decimal_widen(float number);

#endif
