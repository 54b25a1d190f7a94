/* The sums of a run in real time, on made-up clock readings. */
#include "sim/cli/run/realtime.h"

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

static void expect_percentile(const pace *pace, uint32_t percent, double seconds)
{
    ck_assert_double_ge(pace_percentile(pace, percent), seconds);
    ck_assert_double_le(pace_percentile(pace, percent), seconds * 1.01);
}

START_TEST(percentiles_are_at_most_a_hundredth_too_high)
{
    static const double units[] = {1e-8, 3.3e-6, 0.01};
    pace pace = {.hertz = 60};
    ck_assert_double_eq(pace_percentile(&pace, 99), 0);
    for (int i = 0; i < 1000; i++)
        pace_count_tick(&pace, units[_i] * (1 + i * 7 % 1000));
    expect_percentile(&pace, 50, 500 * units[_i]);
    expect_percentile(&pace, 99, 990 * units[_i]);
    ck_assert_double_eq(pace.worst, 1000 * units[_i]);
}
END_TEST

START_TEST(a_tick_of_no_time_or_of_days_is_counted)
{
    pace pace = {.hertz = 60};
    pace_count_tick(&pace, 0);
    pace_count_tick(&pace, 1e6);
    ck_assert_double_lt(pace_percentile(&pace, 50), 2e-9);
    ck_assert_double_eq(pace_percentile(&pace, 99), 1e6);
}
END_TEST

START_TEST(one_long_frame_is_one_late_frame)
{
    static const double ends[] = {10.1, 10.4, 12, 12.1, 12.5},
                        next[] = {10.25, 10.5, 12, 12.25, 12.5};
    pace pace = {.hertz = 4};
    pace_begin(&pace, 10);
    for (size_t i = 0; i < COVEY_COUNT(ends); i++) {
        pace_end_frame(&pace, ends[i]);
        ck_assert_double_eq(pace.due, next[i]);
    }
    ck_assert_uint_eq(pace.late, 1);
}
END_TEST

void add_cli_realtime_tests(TCase *tests)
{
    tcase_add_loop_test(tests, percentiles_are_at_most_a_hundredth_too_high, 0, 3);
    tcase_add_test(tests, a_tick_of_no_time_or_of_days_is_counted);
    tcase_add_test(tests, one_long_frame_is_one_late_frame);
}
