#include "sim/command/decimal.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define SMALLEST_FIXED 1e-12
#define LARGEST_FIXED 0x1p63

__extension__ typedef unsigned __int128 wide;

char *decimal_of_whole(char *text, uint64_t whole)
{
    char *end = text + 1;
    for (uint64_t rest = whole; rest >= 10; rest /= 10)
        end++;
    for (char *next = end; next > text; whole /= 10)
        *--next = (char)('0' + whole % 10);
    return end;
}

/* The digits of fraction / 2^places, by the free-format method of Steele and White: stop as soon as
 * what is written lies nearer to this number than to the one `below` or `above` it. Those are the
 * distances to the two midpoints, on the fraction's scale. */
static char *put_fraction(char *text, wide fraction, int places, wide below, wide above)
{
    const wide one = (wide)1 << places;
    for (;;) {
        fraction *= 10;
        below *= 10;
        above *= 10;
        int digit = (int)(fraction >> places);
        fraction &= one - 1;
        bool may_round_down = fraction<below, may_round_up = fraction + above> one;
        bool rounds_up = may_round_up && (!may_round_down || 2 * fraction > one);
        *text++ = (char)('0' + digit + rounds_up);
        if (may_round_down || may_round_up)
            return text;
    }
}

/* `number` is a value of a type with that many bits of precision, and `digits` always suffice. */
static char *put_number(char *text, double number, int precision, int digits)
{
    double size = fabs(number);
    if (size != 0 && !(size >= SMALLEST_FIXED && size < LARGEST_FIXED))
        return text + snprintf(text, DECIMAL_ROOM, "%.*g", digits, number);
    if (signbit(number))
        *text++ = '-';
    int64_t whole = (int64_t)size;
    text = decimal_of_whole(text, (uint64_t)whole);
    if ((double)whole == size)
        return text;

    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    const uint64_t leading = (uint64_t)1 << (DBL_MANT_DIG - 1);
    uint64_t significand = ((bits & (leading - 1)) | leading) >> (DBL_MANT_DIG - precision);
    int exponent = (int)(bits >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 1);
    /* Two more places hold the midpoints, of which the lower is nearer at a power of two. */
    int places = precision - 1 - exponent + 2;
    wide fraction = ((wide)significand << 2) & (((wide)1 << places) - 1);
    *text++ = '.';
    return put_fraction(text, fraction, places, bits & (leading - 1) ? 2 : 1, 2);
}

char *decimal_of_double(char *text, double number)
{
    return put_number(text, number, DBL_MANT_DIG, DBL_DECIMAL_DIG);
}

char *decimal_of_float(char *text, float number)
{
    return put_number(text, number, FLT_MANT_DIG, FLT_DECIMAL_DIG);
}
