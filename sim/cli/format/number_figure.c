#include "sim/cli/format/number_figure.h"

figure exactly(double number)
{
    figure figure = {0};
    decimal_of_double(figure.text, number);
    return figure;
}

figure grouped(uint64_t whole)
{
    char digits[DECIMAL_ROOM];
    const char *end = decimal_of_whole(digits, whole);
    figure figure = {0};
    char *next = figure.text;
    for (const char *digit = digits; digit < end; digit++) {
        if (digit > digits && (end - digit) % 3 == 0)
            *next++ = ',';
        *next++ = *digit;
    }
    return figure;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
