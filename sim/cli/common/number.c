/* Formats numbers for people to read. */
#include "sim/cli/common/number.h"

number_text format_exact(double number)
{
    number_text result = {0};
    covey_decimal_double(result.text, number);
    return result;
}

number_text format_grouped(uint64_t whole)
{
    char digits[COVEY_DECIMAL_SIZE];
    const char *end = covey_decimal_whole(digits, whole);
    number_text result = {0};
    char *next = result.text;
    for (const char *digit = digits; digit < end; digit++) {
        if (digit > digits && (end - digit) % 3 == 0)
            *next++ = ',';
        *next++ = *digit;
    }
    return result;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
