/* A trajectory's time goes on this file, and its digits are unpredictable. So the common cases have
 * no branch that depends on them, and store whole words. */
#include "sim/cli/format/number.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define SMALLEST_FIXED 1e-12
#define LARGEST_FIXED 0x1p63

#define ALWAYS_INLINE static inline __attribute__((always_inline))

__extension__ typedef unsigned __int128 wide;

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

/* Eight digits, one in each byte from the lowest up: a word's lanes are halved three times over. */
ALWAYS_INLINE uint64_t spread(uint32_t block)
{
    uint64_t fours = block / 10000 | (uint64_t)(block % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = high | (fours - 100 * high) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

ALWAYS_INLINE void put_spread(char *text, uint64_t digits)
{
    digits |= 0x3030303030303030;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    digits = __builtin_bswap64(digits);
#endif
    memcpy(text, &digits, sizeof digits);
}

ALWAYS_INLINE char *put_block(char *text, uint32_t block)
{
    uint64_t digits = spread(block);
    int zeros = __builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    put_spread(text, digits >> 8 * zeros);
    return text + BLOCK_DIGITS - zeros;
}

char *decimal_spill_whole(char *text, uint64_t whole)
{
    if (whole < BLOCK)
        return put_block(text, (uint32_t)whole);
    text = decimal_spill_whole(text, whole / BLOCK);
    put_spread(text, spread((uint32_t)(whole % BLOCK)));
    return text + BLOCK_DIGITS;
}

/* The `count` decimal places of which `whole` is the digits, less any zeros at the end. */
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
    uint64_t first = spread((uint32_t)(whole / BLOCK)), second = spread((uint32_t)(whole % BLOCK));
    put_spread(text, first);
    put_spread(text + BLOCK_DIGITS, second);
    uint64_t is_short = second == 0, last = second | (first & -is_short);
    return text + (2 - is_short) * BLOCK_DIGITS - __builtin_clzll(last | 1) / 8;
}

/* ---- Fractions ---- */

#define USUAL_SHIFT 60

/* The best digits for fraction * unit / 2^shift, between the midpoints to its neighbours, which
 * are `below` under the fraction and 2 over it. 0 if there are none. The midpoints are at most ten
 * apart, so a multiple of ten between them is the only one, and the shortest. Otherwise it is the
 * nearest. */
ALWAYS_INLINE uint64_t digits_of(uint64_t fraction, unsigned below, wide unit, int shift)
{
    wide exact = fraction * unit;
    uint64_t least = (uint64_t)((exact - below * unit) >> shift) + 1;
    uint64_t most = (uint64_t)((exact + 2 * unit - 1) >> shift);
    uint64_t nearest = ((uint64_t)((exact - 1) >> (shift - 1)) + 1) / 2, round = most / 10 * 10;
    nearest += nearest < least;
    uint64_t is_round = round >= least;
    return least > most ? 0 : nearest + ((round - nearest) & -is_round);
}

static uint64_t digits_of_tiny(uint64_t fraction, unsigned below, int places, int count)
{
    wide unit = 1;
    for (int i = 0; i < count; i++)
        unit *= 5;
    return digits_of(fraction, below, unit, places - count);
}

/* The fewest digits of fraction / 2^places that read back. The first `count` tried puts the two
 * midpoints 1 to 10 last digits apart, which is enough except at some powers of two. */
ALWAYS_INLINE char *put_fraction(char *text, uint64_t fraction, int places, unsigned below)
{
    const int log_of_two = 315653; /* in decimal, times 2^20 */
    for (int count = (((places - 2) * log_of_two) >> 20) + 1;; count++) {
        int room = USUAL_SHIFT - (places - count);
        uint64_t digits =
            room > 0 && count > 0 && count <= MOST_FIVES
                ? digits_of(fraction, below, powers_of_five[count] << room, USUAL_SHIFT)
                : digits_of_tiny(fraction, below, places, count);
        if (digits)
            return put_places(text, digits, count);
    }
}

/* `number` is a value of a type with that many bits of precision, and `digits` always suffice. */
ALWAYS_INLINE char *put_number(char *text, double number, int precision, int digits)
{
    double size = fabs(number);
    if (!(size >= SMALLEST_FIXED && size < LARGEST_FIXED) && size != 0)
        return text + snprintf(text, DECIMAL_ROOM, "%.*g", digits, number);
    *text = '-';
    text += signbit(number) != 0;
    int64_t whole = (int64_t)size;
    /* Velocities are mostly below 10, and positions mostly not. */
    if (precision == FLT_MANT_DIG && whole < 10)
        *text++ = (char)('0' + whole);
    else
        text = whole < BLOCK ? put_block(text, (uint32_t)whole)
                             : decimal_spill_whole(text, (uint64_t)whole);
    if ((double)whole == size)
        return text;

    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    const uint64_t leading = (uint64_t)1 << (DBL_MANT_DIG - 1);
    uint64_t significand = ((bits & (leading - 1)) | leading) >> (DBL_MANT_DIG - precision);
    int exponent = (int)(bits >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 1);
    /* Two more places hold the midpoints, of which the lower is nearer at a power of two. */
    int places = precision - 1 - exponent + 2;
    uint64_t fraction = (significand << 2) & (((uint64_t)1 << (places < 63 ? places : 63)) - 1);
    *text++ = '.';
    return put_fraction(text, fraction, places, bits & (leading - 1) ? 2 : 1);
}

char *decimal_spill_double(char *text, double number)
{
    return put_number(text, number, DBL_MANT_DIG, DBL_DECIMAL_DIG);
}

char *decimal_spill_float(char *text, float number)
{
    return put_number(text, number, FLT_MANT_DIG, FLT_DECIMAL_DIG);
}

/* ---- Without spilling ---- */

static char *copy(char *text, const char *from, const char *end)
{
    memcpy(text, from, (size_t)(end - from));
    return text + (end - from);
}

char *decimal_of_whole(char *text, uint64_t whole)
{
    char room[DECIMAL_ROOM];
    return copy(text, room, decimal_spill_whole(room, whole));
}

char *decimal_of_double(char *text, double number)
{
    char room[DECIMAL_ROOM];
    return copy(text, room, decimal_spill_double(room, number));
}

char *decimal_of_float(char *text, float number)
{
    char room[DECIMAL_ROOM];
    return copy(text, room, decimal_spill_float(room, number));
}

number_text format_exact(double number)
{
    number_text number_text = {0};
    decimal_of_double(number_text.text, number);
    return number_text;
}

number_text format_grouped(uint64_t whole)
{
    char digits[DECIMAL_ROOM];
    const char *end = decimal_of_whole(digits, whole);
    number_text number_text = {0};
    char *next = number_text.text;
    for (const char *digit = digits; digit < end; digit++) {
        if (digit > digits && (end - digit) % 3 == 0)
            *next++ = ',';
        *next++ = *digit;
    }
    return number_text;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
