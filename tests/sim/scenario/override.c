/* Tests overriding a scenario's keys with KEY=VALUE. */
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

static const char birds[] = "seed: 5\ngroups: {birds: {count: 9, area: [1, 2, 3, 4]}}";

START_TEST(an_override_replaces_a_value_and_the_last_one_wins)
{
    assert_contains(filled_in(birds, OVERRIDES("seed=6", "seed = 7")), "seed: 7\n");
    assert_contains(filled_in(birds, OVERRIDES("groups.birds.area=[5, 6, 7, 8]")), "[5, 6, 7, 8]");
    assert_contains(filled_in(birds, OVERRIDES("groups.birds={radius: 3}")), "count: 100\n");
}
END_TEST

START_TEST(an_override_creates_the_keys_that_it_needs)
{
    assert_contains(filled_in(birds, OVERRIDES("flock.poll_every=4")), "poll_every: 4\n");
    assert_contains(filled_in("groups:\n a:", OVERRIDES("groups.a.radius=all")), " radius: all\n");
    assert_contains(filled_in("", OVERRIDES("groups.a.radius=2")), " radius: 2\n");
}
END_TEST

START_TEST(an_override_indexes_a_list_whether_written_or_defaulted)
{
    assert_contains(filled_in(birds, OVERRIDES("groups.birds.area.3=9")), "area: [1, 2, 3, 9]");
    assert_contains(filled_in(birds, OVERRIDES("world.size.0=50")), "size: [50, 400]");
    assert_contains(filled_in("groups: {a: {}, b: {}}",
                              OVERRIDES("world.size.1=60", "world.size.0=50", "groups.a.area.2=7",
                                        "groups.a.flocks_with.1=b")),
                    "area: [0, 0, 7, 60]\n    model: boids\n    think_every: 1\n"
                    "    flocks_with: [a, b]\n");
}
END_TEST

START_TEST(null_brings_back_the_default)
{
    assert_contains(filled_in(birds, OVERRIDES("seed=null")), "seed: 1\n");
    write_file("a.csv", "x,y,vx,vy\n");
    assert_contains(filled_in(birds, OVERRIDES("groups.birds.start=a.csv", "groups.birds.count=~",
                                               "groups.birds.area=null")),
                    "a.csv");
}
END_TEST

START_TEST(an_override_changes_one_use_of_an_anchor_only)
{
    const char *text =
        filled_in("groups: {a: &g {count: 1}, b: *g, c: {<<: *g}}", OVERRIDES("groups.a.count=2"));
    assert_contains(text, "a:\n    count: 2\n");
    assert_contains(text, "b:\n    count: 1\n");
    assert_contains(text, "c:\n    count: 1\n");
}
END_TEST

START_TEST(an_override_reaches_a_group_with_dots_in_its_name)
{
    assert_contains(
        filled_in("groups: {s: {}, s.vulgaris: {}}", OVERRIDES("groups.s.vulgaris.count=2")),
        "s.vulgaris:\n    count: 2\n");
}
END_TEST

START_TEST(an_override_adds_a_group_only_when_it_plainly_means_to)
{
    assert_contains(filled_in(birds, OVERRIDES("groups.hawks.count=2")), "hawks:\n    count: 2\n");
    assert_contains(filled_in(birds, OVERRIDES("groups.bird={count: 2}")), "bird:\n    count: 2\n");
    expect_refusal(birds, OVERRIDES("groups.bird.count=2"), "--set groups.bird.count=2",
                   "did you mean 'birds'?");
    expect_refusal(birds, OVERRIDES("groups.hawks.radius=2"), "--set groups.hawks.radius=2",
                   "there is no group 'hawks'; choose from birds");
}
END_TEST

START_TEST(a_wrong_override_is_named_in_the_error)
{
    static const char *const wrong[][2] = {
        {"seed", "KEY=VALUE"},
        {"seed=", "no value"},
        {"seed=many", "a whole number"},
        {"seed=[1", "not valid YAML"},
        {"=1", "empty part"},
        {"world..size=1", "empty part"},
        {"seed.x=1", "single value"},
        {"dt.x=1", "not a mapping"},
        {"sead=1", "did you mean 'seed'?"},
        {"radius=1", "belongs under groups.NAME"},
        {"x-base.radius=1", "where it is used"},
        {"network.loss=5", "a number from 0 to 1"},
        {"world.size=[5]", "[width, height, depth]"},
        {"world.size.3=5", "'size' is a list of 2, so it has no item '3'"},
        {"world.size.x=5", "no item 'x'"},
        {"world.size.0=2", "area runs from 1 to 4 in x"},
        {"groups.birds.area.99999999999999999999=1", "no item"},
        {"groups.birds.area.2=500", "area runs from 1 to 501"},
        {"groups.birds.max_speed=0.1", "above max_speed 0.1"},
        {"groups.birds.start=a.csv", "both count and start"},
    };
    for (size_t i = 0; i < COVEY_COUNT(wrong); i++) {
        char place[64];
        (void)snprintf(place, sizeof place, "--set %s", wrong[i][0]);
        expect_refusal(birds, OVERRIDES("ticks=5", wrong[i][0]), place, wrong[i][1]);
    }
}
END_TEST

void add_scenario_override_tests(TCase *tests)
{
    tcase_add_test(tests, an_override_replaces_a_value_and_the_last_one_wins);
    tcase_add_test(tests, an_override_creates_the_keys_that_it_needs);
    tcase_add_test(tests, an_override_indexes_a_list_whether_written_or_defaulted);
    tcase_add_test(tests, null_brings_back_the_default);
    tcase_add_test(tests, an_override_changes_one_use_of_an_anchor_only);
    tcase_add_test(tests, an_override_reaches_a_group_with_dots_in_its_name);
    tcase_add_test(tests, an_override_adds_a_group_only_when_it_plainly_means_to);
    tcase_add_test(tests, a_wrong_override_is_named_in_the_error);
}
