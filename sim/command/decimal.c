#include "sim/command/decimal.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define SMALLEST_FIXED 1e-12
#define LARGEST_FIXED 0x1p63

__extension__ typedef unsigned __int128 wide;

/* ---- Digits ---- */

#define BLOCK_DIGITS 8
#define BLOCK 100000000
#define ALL_DIGITS (4 * BLOCK_DIGITS)

/* Eight digits at once: the lanes of one word are split into halves three times over. */
static void put_block(char *text, uint64_t block)
{
    uint64_t fours = block / 10000 | block % 10000 << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = high | (fours - 100 * high) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    uint64_t digits = (tens | (twos - 10 * tens) << 8) + 0x3030303030303030;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    digits = __builtin_bswap64(digits);
#endif
    memcpy(text, &digits, sizeof digits);
}

/* The `count` decimal places of which `whole` is the digits, less any zeros at the end. */
static char *put_places(char *text, uint64_t whole, int count)
{
    char digits[ALL_DIGITS], *block = digits + ALL_DIGITS;
    for (int left = count; left > 0; left -= BLOCK_DIGITS, whole /= BLOCK)
        put_block(block -= BLOCK_DIGITS, whole % BLOCK);
    const char *first = digits + ALL_DIGITS - count;
    while (count > 1 && first[count - 1] == '0')
        count--;
    memcpy(text, first, (size_t)count);
    return text + count;
}

char *decimal_of_whole(char *text, uint64_t whole)
{
    char *end = text + 1;
    for (uint64_t rest = whole; rest >= 10; rest /= 10)
        end++;
    for (char *next = end; next > text; whole /= 10)
        *--next = (char)('0' + whole % 10);
    return end;
}

/* ---- Fractions ---- */

/* clang-format off */
static const uint64_t powers_of_five[] = {
    1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
    1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625,
    19073486328125, 95367431640625, 476837158203125, 2384185791015625, 11920928955078125,
    59604644775390625, 298023223876953125, 1490116119384765625, 7450580596923828125};
/* clang-format on */
#define MOST_FIVES ((int)(sizeof powers_of_five / sizeof *powers_of_five) - 1)

static wide power_of_five(int exponent)
{
    return exponent <= MOST_FIVES
               ? powers_of_five[exponent]
               : (wide)powers_of_five[MOST_FIVES] * powers_of_five[exponent - MOST_FIVES];
}

/* The fewest digits of fraction / 2^places that lie nearer to it than to its neighbours. The
 * midpoints between them are `below` under it and 2 over it, on the fraction's scale.
 *
 * With the first `count` tried, the midpoints are 1 to 10 last digits apart. So at most one
 * multiple of ten lies between them, which is then the shortest; otherwise the nearest is. */
static char *put_fraction(char *text, uint64_t fraction, int places, unsigned below)
{
    const int log_of_two = 315653; /* in decimal, times 2^20 */
    for (int count = (((places - 2) * log_of_two) >> 20) + 1;; count++) {
        wide unit = power_of_five(count), exact = fraction * unit;
        int shift = places - count;
        uint64_t least = (uint64_t)((exact - below * unit) >> shift) + 1;
        uint64_t most = (uint64_t)((exact + 2 * unit - 1) >> shift);
        if (least > most)
            continue;
        uint64_t nearest = ((uint64_t)((exact - 1) >> (shift - 1)) + 1) / 2, round = most / 10 * 10;
        uint64_t digits = round >= least ? round : nearest < least ? least : nearest;
        return put_places(text, digits, count);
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
    uint64_t fraction =
        (significand << 2) & (places < 64 ? ((uint64_t)1 << places) - 1 : UINT64_MAX);
    *text++ = '.';
    return put_fraction(text, fraction, places, bits & (leading - 1) ? 2 : 1);
}

char *decimal_of_double(char *text, double number)
{
    return put_number(text, number, DBL_MANT_DIG, DBL_DECIMAL_DIG);
}

char *decimal_of_float(char *text, float number)
{
    return put_number(text, number, FLT_MANT_DIG, FLT_DECIMAL_DIG);
}
