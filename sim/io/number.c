/* Parses decimal and whole numbers strictly, and writes a number as a scenario has it. */
#include "sim/io/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/decimal.h"

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Copies a number without its underscores. Allowing only these characters keeps strtod from taking
 * "nan", "inf" or hexadecimal. */
static bool copy_decimal(const char *text, char copy[COVEY_MAX_NUMBER_LENGTH + 1])
{
    size_t length = 0;
    for (const char *next = text; *next; next++) {
        if (*next == '_' && next > text && is_digit(next[-1]) && is_digit(next[1]))
            continue;
        if (length == COVEY_MAX_NUMBER_LENGTH || !(is_digit(*next) || strchr("+-.eE", *next)))
            return false;
        copy[length++] = *next;
    }
    copy[length] = '\0';
    return length > 0;
}

static bool convert(const char *decimal, double *number)
{
    char *end;
    errno = 0;
    *number = strtod(decimal, &end);
    return !*end && isfinite(*number) && !(errno == ERANGE && *number == 0);
}

bool covey_number_read(const char *text, double *number)
{
    char decimal[COVEY_MAX_NUMBER_LENGTH + 1];
    return copy_decimal(text, decimal) && convert(decimal, number);
}

static bool read_hexadecimal(const char *digits, uint64_t *whole)
{
    if (!digits[0] || digits[strspn(digits, "0123456789abcdefABCDEF")])
        return false;
    errno = 0;
    *whole = strtoull(digits, NULL, 16);
    return errno == 0;
}

static bool append_digit(uint64_t *whole, unsigned digit)
{
    if (*whole > (UINT64_MAX - digit) / 10)
        return false;
    *whole = *whole * 10 + digit;
    return true;
}

const char *covey_digits_read(const char *text, uint64_t *whole)
{
    if (!is_digit(*text))
        return NULL;
    for (*whole = 0; is_digit(*text); text += text[1] == '_' && is_digit(text[2]) ? 2 : 1)
        if (!append_digit(whole, (unsigned)(*text - '0')))
            return NULL;
    return text;
}

/* Reads a whole number from its digits, because a double holds only 53 of the 64 bits. The caller
 * has checked that the number is well formed and lies between 1 and about 2^64, which bounds its
 * exponent. */
static bool read_exactly(const char *decimal, uint64_t *whole)
{
    const char *digits = decimal + (decimal[0] == '+');
    const char *end = digits + strcspn(digits, "eE");
    long places = (long)strcspn(digits, ".eE") + (*end ? strtol(end + 1, NULL, 10) : 0);
    for (const char *next = digits; next < end; next++) {
        if (*next == '.')
            continue;
        if (places-- > 0 ? !append_digit(whole, (unsigned)(*next - '0')) : *next != '0')
            return false;
    }
    for (; places > 0; places--)
        if (!append_digit(whole, 0))
            return false;
    return true;
}

bool covey_whole_read(const char *text, uint64_t *whole)
{
    *whole = 0;
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
        return read_hexadecimal(text + 2, whole);
    char decimal[COVEY_MAX_NUMBER_LENGTH + 1] = "";
    double nearest;
    if (!copy_decimal(text, decimal) || !convert(decimal, &nearest))
        return false;
    return nearest == 0 || (nearest >= 1 && nearest <= 0x1p64 && read_exactly(decimal, whole));
}

covey_short_string covey_number_text(double number)
{
    char digits[COVEY_DECIMAL_SIZE + 1];
    *covey_decimal_general(digits, number) = '\0';
    /* YAML 1.1 reads 1e+20 as a string, so a number with an exponent always gets a point. */
    size_t whole = strcspn(digits, ".e");
    return covey_short_printf("%.*s%s%s", (int)whole, digits, digits[whole] == 'e' ? ".0" : "",
                              digits + whole);
}
