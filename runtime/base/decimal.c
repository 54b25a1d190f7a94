/* Writes numbers in decimal.
 *
 * Writing a trajectory spends most of its time here, on digits that the processor cannot predict.
 * The common cases therefore have no branch that depends on a digit, and they store eight digits at
 * a time. */
#include "runtime/base/decimal.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_FIXED 1e-12
#define LARGEST_FIXED 0x1p63

#define ALWAYS_INLINE static inline __attribute__((always_inline))

__extension__ typedef unsigned __int128 uint128;

/* clang-format off */
static const uint64_t powers_of_five[] = {
    1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
    1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625,
    19073486328125, 95367431640625, 476837158203125, 2384185791015625, 11920928955078125,
    59604644775390625, 298023223876953125, 1490116119384765625, 7450580596923828125};
/* clang-format on */
#define MOST_FIVES ((int)(sizeof powers_of_five / sizeof *powers_of_five) - 1)

/* ---- Digits ---- */

#define BLOCK_DIGITS 8
#define BLOCK 100000000

/* Splits a number below 10^8 into eight digits, one to a byte, with the first digit in the lowest
 * byte. Each of three steps divides all the lanes of the word at once and halves their width. */
ALWAYS_INLINE uint64_t split_digits(uint32_t block)
{
    uint64_t fours = block / 10000 | (uint64_t)(block % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = high | (fours - 100 * high) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

ALWAYS_INLINE void put_digits(char *text, uint64_t digits)
{
    digits |= 0x3030303030303030;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    digits = __builtin_bswap64(digits);
#endif
    memcpy(text, &digits, sizeof digits);
}

/* Writes a number below 10^8 without leading zeros. */
ALWAYS_INLINE char *put_block(char *text, uint32_t block)
{
    uint64_t digits = split_digits(block);
    int zeros = __builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    put_digits(text, digits >> 8 * zeros);
    return text + BLOCK_DIGITS - zeros;
}

char *covey_decimal_whole_fast(char *text, uint64_t whole)
{
    if (whole < BLOCK)
        return put_block(text, (uint32_t)whole);
    text = covey_decimal_whole_fast(text, whole / BLOCK);
    put_digits(text, split_digits((uint32_t)(whole % BLOCK)));
    return text + BLOCK_DIGITS;
}

/* Writes `whole` as `count` decimal places, without trailing zeros. */
ALWAYS_INLINE char *put_places(char *text, uint64_t whole, int count)
{
    int spare = 2 * BLOCK_DIGITS - count;
    if (spare < 0) {
        char *end = text + count;
        for (char *next = end; next > text; whole /= 10)
            *--next = (char)('0' + whole % 10);
        while (end[-1] == '0')
            end--;
        return end;
    }
    whole *= powers_of_five[spare] << spare;
    uint64_t first = split_digits((uint32_t)(whole / BLOCK)),
             second = split_digits((uint32_t)(whole % BLOCK));
    put_digits(text, first);
    put_digits(text + BLOCK_DIGITS, second);
    uint64_t is_short = second == 0, last = second | (first & -is_short);
    return text + (2 - is_short) * BLOCK_DIGITS - __builtin_clzll(last | 1) / 8;
}

/* ---- printf's forms ---- */

/* Writes %g with the first precision from `least` to `most` that reads back. */
static char *put_general(char *text, double number, int least, int most)
{
    for (int precision = least;; precision++) {
        int length = snprintf(text, COVEY_DECIMAL_SIZE, "%.*g", precision, number);
        if (precision == most || strtod(text, NULL) == number)
            return text + length;
    }
}

char *covey_decimal_general(char *text, double number)
{
    return put_general(text, number, DBL_DIG, DBL_DECIMAL_DIG);
}

double covey_decimal_widen(float number)
{
    char text[COVEY_DECIMAL_SIZE];
    for (int precision = 1; precision < FLT_DECIMAL_DIG; precision++) {
        put_general(text, number, precision, precision);
        double wider = strtod(text, NULL);
        if ((float)wider == number)
            return wider;
    }
    return number;
}

/* ---- Fractions ---- */

#define USUAL_SHIFT 60

/* Chooses the digits for fraction * unit / 2^shift. They must lie between the midpoints to the
 * neighbouring floating-point values, which are at `fraction - below` and `fraction + 2`. Returns 0
 * if no digits do.
 *
 * The midpoints are at most ten apart, so at most one multiple of ten lies between them, and that
 * is the shortest choice. If there is none, the nearest whole number is chosen. */
ALWAYS_INLINE uint64_t digits_of(uint64_t fraction, unsigned below, uint128 unit, int shift)
{
    uint128 exact = fraction * unit;
    uint64_t least = (uint64_t)((exact - below * unit) >> shift) + 1;
    uint64_t most = (uint64_t)((exact + 2 * unit - 1) >> shift);
    uint64_t nearest = ((uint64_t)((exact - 1) >> (shift - 1)) + 1) / 2, round = most / 10 * 10;
    nearest += nearest < least;
    uint64_t is_round = round >= least;
    return least > most ? 0 : nearest + ((round - nearest) & -is_round);
}

static uint64_t digits_of_tiny(uint64_t fraction, unsigned below, int places, int count)
{
    uint128 unit = 1;
    for (int i = 0; i < count; i++)
        unit *= 5;
    return digits_of(fraction, below, unit, places - count);
}

/* Writes the fewest digits of fraction / 2^places that read back. With the first `count` that is
 * tried, the two midpoints are 1 to 10 units of the last digit apart, which is enough except at
 * some powers of two. */
ALWAYS_INLINE char *put_fraction(char *text, uint64_t fraction, int places, unsigned below)
{
    const int log_of_two = 315653; /* log10(2) * 2^20 */
    for (int count = (((places - 2) * log_of_two) >> 20) + 1;; count++) {
        int headroom = USUAL_SHIFT - (places - count);
        uint64_t digits =
            headroom > 0 && count > 0 && count <= MOST_FIVES
                ? digits_of(fraction, below, powers_of_five[count] << headroom, USUAL_SHIFT)
                : digits_of_tiny(fraction, below, places, count);
        if (digits)
            return put_places(text, digits, count);
    }
}

/* `number` comes from a type whose significand has `precision` bits, and for which `digits`
 * significant digits are always enough. */
ALWAYS_INLINE char *put_number(char *text, double number, int precision, int digits)
{
    double size = fabs(number);
    if (!(size >= SMALLEST_FIXED && size < LARGEST_FIXED) && size != 0)
        return put_general(text, number, digits, digits);
    *text = '-';
    text += signbit(number) != 0;
    int64_t whole = (int64_t)size;
    /* Floats are usually velocities, most of which are below 10. */
    if (precision == FLT_MANT_DIG && whole < 10)
        *text++ = (char)('0' + whole);
    else
        text = whole < BLOCK ? put_block(text, (uint32_t)whole)
                             : covey_decimal_whole_fast(text, (uint64_t)whole);
    if ((double)whole == size)
        return text;

    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    const uint64_t leading = (uint64_t)1 << (DBL_MANT_DIG - 1);
    uint64_t significand = ((bits & (leading - 1)) | leading) >> (DBL_MANT_DIG - precision);
    int exponent = (int)(bits >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 1);
    /* Two more binary places make room for the midpoints. At a power of two the lower midpoint is
     * half as far away. */
    int places = precision - 1 - exponent + 2;
    uint64_t fraction = (significand << 2) & (((uint64_t)1 << (places < 63 ? places : 63)) - 1);
    *text++ = '.';
    return put_fraction(text, fraction, places, bits & (leading - 1) ? 2 : 1);
}

char *covey_decimal_double_fast(char *text, double number)
{
    return put_number(text, number, DBL_MANT_DIG, DBL_DECIMAL_DIG);
}

char *covey_decimal_float_fast(char *text, float number)
{
    return put_number(text, number, FLT_MANT_DIG, FLT_DECIMAL_DIG);
}

/* ---- Versions that do not write past the end of the text ---- */

static char *copy(char *text, const char *from, const char *end)
{
    memcpy(text, from, (size_t)(end - from));
    return text + (end - from);
}

char *covey_decimal_whole(char *text, uint64_t whole)
{
    char buffer[COVEY_DECIMAL_SIZE];
    return copy(text, buffer, covey_decimal_whole_fast(buffer, whole));
}

char *covey_decimal_double(char *text, double number)
{
    char buffer[COVEY_DECIMAL_SIZE];
    return copy(text, buffer, covey_decimal_double_fast(buffer, number));
}

char *covey_decimal_float(char *text, float number)
{
    char buffer[COVEY_DECIMAL_SIZE];
    return copy(text, buffer, covey_decimal_float_fast(buffer, number));
}
