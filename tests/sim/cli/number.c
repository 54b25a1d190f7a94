/* Tests the printing of numbers against the C library. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/decimal.h"
#include "tests/sim/suites.h"

#define SAMPLES 20000

typedef struct digits {
    char text[COVEY_DECIMAL_SIZE + 1];
} digits;

static digits of_double(double number)
{
    digits digits = {0};
    covey_decimal_double(digits.text, number);
    return digits;
}

static digits of_float(float number)
{
    digits digits = {0};
    covey_decimal_float(digits.text, number);
    return digits;
}

static void expect_text(digits got, const char *wanted)
{
    ck_assert_str_eq(got.text, wanted);
}

START_TEST(familiar_numbers_look_familiar)
{
    expect_text(of_double(0), "0");
    expect_text(of_double(-0.0), "-0");
    expect_text(of_double(1000000), "1000000");
    expect_text(of_double(-2.5), "-2.5");
    expect_text(of_double(0.1), "0.1");
    expect_text(of_double(0.1 + 0.2), "0.30000000000000004");
    expect_text(of_double(0x1p-21), "0.000000476837158203125");
    expect_text(of_float(0.1f), "0.1");
    expect_text(of_float(1 - FLT_EPSILON / 2), "0.99999994");
    digits most = {0};
    covey_decimal_whole(most.text, UINT64_MAX);
    expect_text(most, "18446744073709551615");
}
END_TEST

/* A float must also read back correctly in a reader that parses it as a double first. */
static bool reads_back(double number)
{
    float single = (float)fmin(number, FLT_MAX);
    return strtod(of_double(number).text, NULL) == number &&
           strtof(of_float(single).text, NULL) == single &&
           (float)strtod(of_float(single).text, NULL) == single;
}

START_TEST(every_power_of_two_and_its_neighbours_read_back)
{
    for (int exponent = DBL_MIN_EXP - DBL_MANT_DIG; exponent < DBL_MAX_EXP; exponent++) {
        double power = ldexp(1, exponent);
        if (!reads_back(power) || !reads_back(nextafter(power, 0)) ||
            !reads_back(nextafter(power, INFINITY)) || !reads_back(power * (1 - 0x1p-24)) ||
            !reads_back(power * (1 + 0x1p-23)))
            ck_abort_msg("near 2^%d", exponent);
    }
}
END_TEST

static bool has_a_digit_to_spare(double number)
{
    digits written = of_double(number);
    const char *point = strchr(written.text, '.');
    char shorter[2 * COVEY_DECIMAL_SIZE];
    (void)snprintf(shorter, sizeof shorter, "%.*f", point ? (int)strlen(point) - 2 : 0, number);
    return point && strtod(shorter, NULL) == number;
}

START_TEST(random_numbers_read_back_and_have_no_digit_to_spare)
{
    uint64_t state = 1;
    for (int i = 0; i < SAMPLES; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        /* The numbers have from 1 to 53 significant bits, and sizes from 2^-39 to 2^60. */
        int bits = 1 + i % DBL_MANT_DIG;
        double number = ldexp((double)((state | 1ull << 63) >> (64 - bits)), i % 99 - 38 - bits);
        if (!reads_back(number) || has_a_digit_to_spare(number))
            ck_abort_msg("%a is written %s", number, of_double(number).text);
    }
}
END_TEST

void add_cli_number_tests(TCase *tests)
{
    tcase_add_test(tests, familiar_numbers_look_familiar);
    tcase_add_test(tests, every_power_of_two_and_its_neighbours_read_back);
    tcase_add_test(tests, random_numbers_read_back_and_have_no_digit_to_spare);
}
