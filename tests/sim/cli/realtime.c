/* Tests the pacing and the statistics of a run in real time, on made-up clock readings. */
#include "sim/cli/run/realtime.h"

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

static void expect_percentile(const pacer *pacer, uint32_t percent, double seconds)
{
    ck_assert_double_ge(pacer_percentile(pacer, percent), seconds);
    ck_assert_double_le(pacer_percentile(pacer, percent), seconds * 1.01);
}

START_TEST(percentiles_are_at_most_a_hundredth_too_high)
{
    static const double units[] = {1e-8, 3.3e-6, 0.01};
    pacer pacer = {.hertz = 60};
    ck_assert_double_eq(pacer_percentile(&pacer, 99), 0);
    for (int i = 0; i < 1000; i++)
        pacer_count_tick(&pacer, units[_i] * (1 + i * 7 % 1000));
    expect_percentile(&pacer, 50, 500 * units[_i]);
    expect_percentile(&pacer, 99, 990 * units[_i]);
    ck_assert_double_eq(pacer.worst, 1000 * units[_i]);
}
END_TEST

START_TEST(a_tick_of_no_time_or_of_days_is_counted)
{
    pacer pacer = {.hertz = 60};
    pacer_count_tick(&pacer, 0);
    pacer_count_tick(&pacer, 1e6);
    ck_assert_double_lt(pacer_percentile(&pacer, 50), 2e-9);
    ck_assert_double_eq(pacer_percentile(&pacer, 99), 1e6);
}
END_TEST

START_TEST(one_long_frame_is_one_late_frame)
{
    static const double ends[] = {10.1, 10.4, 12, 12.1, 12.5},
                        next[] = {10.25, 10.5, 12, 12.25, 12.5};
    pacer pacer = {.hertz = 4};
    pacer_begin(&pacer, 10);
    for (size_t i = 0; i < COVEY_COUNT(ends); i++) {
        pacer_end_frame(&pacer, ends[i]);
        ck_assert_double_eq(pacer.due, next[i]);
    }
    ck_assert_uint_eq(pacer.late, 1);
}
END_TEST

void add_cli_realtime_tests(TCase *tests)
{
    tcase_add_loop_test(tests, percentiles_are_at_most_a_hundredth_too_high, 0, 3);
    tcase_add_test(tests, a_tick_of_no_time_or_of_days_is_counted);
    tcase_add_test(tests, one_long_frame_is_one_late_frame);
}
