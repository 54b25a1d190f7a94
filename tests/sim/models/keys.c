/* Tests the models' keys: their defaults, the errors for wrong ones, and changing them in
 * mid-run. */
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/random_worlds.h"

/* A group's keys start on line 2, in column 14. */
#define GROUP(keys) "world: {size: [50, 50]}\ngroups: {a: {" keys "}, b: {}}\n"
#define GROUP_3D(keys) "world: {size: [50, 50, 50]}\ngroups: {a: {" keys "}}\n"
#define SET(keys) "events: [{at: 1, set: {" keys "}}]"

START_TEST(each_model_has_its_own_keys_and_defaults)
{
    const char *text = filled_in("groups: {a: {model: vicsek}}", NULL);
    assert_contains(text, "radius: 1\n    field_of_view: 360\n    speed: 0.03\n    noise: 0\n");
    ck_assert(!strstr(text, "cohesion") && !strstr(text, "turn_rate"));
    text = filled_in("groups: {a: {model: couzin}}", NULL);
    assert_contains(text, "field_of_view: 270\n    speed: 3\n    noise: 0.05\n"
                          "    repulsion_radius: 1\n    orientation_radius: 6\n"
                          "    attraction_radius: 20\n    zones: separate\n    turn_rate: 40\n");
    ck_assert(!strstr(text, " radius"));
}
END_TEST

/* clang-format off */
START_TEST(a_key_of_another_model_is_told_whose_it_is)
{
    EXPECT_ALL(
        {GROUP("noise: 1"), "2:14", "noise needs the model vicsek or couzin, but group 'a' has"},
        {GROUP("max_speed: 1, model: vicsek"), "2:14", "own keys are radius, speed, noise;"},
        {GROUP("radius: 1, model: couzin"), "2:14", "attraction_radius, zones, turn_rate; remove"},
        {GROUP("zones: overlap, model: vicsek"), "2:14", "needs the model couzin"},
        {GROUP("model: vicsek") SET("groups.a.cohesion: 1"), "3:24", "needs the model boids"},
        {GROUP("") SET("groups.a.speed: null"), "3:24", "needs the model vicsek"},
        {GROUP("") SET("groups.a.model: vicsek"), "3:24", "cannot change in mid-run"},
        {GROUP("model: viscek"), "2:21", "did you mean 'vicsek'?"});
}
END_TEST

START_TEST(a_wrong_value_for_a_model_or_a_target_group_is_refused)
{
    EXPECT_ALL(
        {GROUP("nearest: 0"), "2:23", "`all` or a whole number from 1"},
        {GROUP("speed: 1e8, model: vicsek"), "2:21", "speed 100000000 would cross the world"},
        {GROUP("attraction_radius: 1e8, model: couzin"), "2:33", "more than 8000 times"},
        {GROUP("prefer: {weight: 1}"), "2:14", "prefer has no direction"},
        {GROUP("prefer: [1, 0]"), "2:22", "must hold keys such as"},
        {GROUP("flee: b"), "2:20", "such as `{others: {weight: 1, radius: 20}}`"},
        {GROUP("flee: {c: {}}"), "2:21", "there is no group 'c'"},
        {GROUP("chase: {b: 2}"), "2:25", "must hold keys such as 'weight: 1'"},
        {GROUP("catch: {b: {cooldwn: 2}}"), "2:26", "did you mean 'cooldown'?"},
        {GROUP("catch: {b: {radius: all}}"), "2:34", "0 or a number"},
        {GROUP("") SET("groups.a.flee.c.weight: 1"), "3:24", "there is no group 'c'"},
        {GROUP("") SET("groups.a.flee.b.wieght: 1"), "3:24", "did you mean 'weight'?"},
        {GROUP("") SET("groups.a.flee: 5"), "3:39", "groups' names with their keys"});
}
END_TEST

START_TEST(what_is_of_the_other_dimension_is_refused)
{
    write_file("flat.csv", "x,y,vx,vy\n1,2,0,0\n");
    write_file("high.csv", "x,y,z,vx,vy,vz\n1,2,51,0,0,0\n");
    EXPECT_ALL(
        {GROUP("prefer: {direction: [1, 0, 0]}"), "2:34", "a 2-D world; give 2"},
        {GROUP_3D("area: [0, 0, 5, 5]"), "2:20", "a 3-D world; give 6"},
        {GROUP_3D("area: [0, 0, 48, 5, 5, 5]"), "2:20", "from 48 to 53 in z"},
        {GROUP_3D("goal: [1, 2]"), "2:20", "a 3-D world; give 3"},
        {GROUP_3D("goal: [1, 2, 51]"), "2:27", "z is 51"},
        {GROUP_3D("") "events: [{at: 1, block: [0, 0, 1, 1]}]", "1:15", "cannot have a map"});
    expect_refusal(GROUP_3D("start: flat.csv"), NULL, "flat.csv:2:1", "no column z");
    expect_refusal(GROUP_3D("start: high.csv"), NULL, "high.csv:2:5", "z is 51");
}
END_TEST
/* clang-format on */

START_TEST(a_seventeenth_target_group_is_refused)
{
    char text[1000] = "groups:\n", targets[300] = "groups.g0.flee={";
    for (int i = 0; i < 17; i++) {
        (void)sprintf(text + strlen(text), " g%d: {count: 1}\n", i);
        (void)sprintf(targets + strlen(targets), "g%d: {}%s", i, i < 16 ? "," : "}");
    }
    char place[320];
    (void)snprintf(place, sizeof place, "--set %s", targets);
    expect_refusal(text, OVERRIDES(targets), place, "at most 16 groups");
}
END_TEST

#define THREE_MODELS                                                                               \
    "world: {size: [20, 20, 20]}\ngroups:\n"                                                       \
    " a: {model: couzin, count: 30, flee: {b: {weight: 2}, c: {}}, chase: {c: {radius: 3}}}\n"     \
    " b: {model: vicsek, count: 30, speed: 1, radius: 5, prefer: {direction: [0, 0, 2]}}\n"        \
    " c: {count: 30, catch: {a: {}}}\n"

/* Once parameters have changed, the hash covers them too. So this compares runs by a metric of the
 * boids. */
static double signature(const char *scenario, const char *override)
{
    covey_world *world = open_world(scenario, override ? OVERRIDES(override) : NULL);
    step_to(world, 4);
    double sum = measure(world, "polarisation");
    covey_world_close(world);
    return sum;
}

START_TEST(an_event_at_the_first_tick_does_what_an_override_does)
{
    static const char *const changes[][2] = {
        {"a.repulsion_radius", "3"},  {"a.orientation_radius", "2"},
        {"a.attraction_radius", "9"}, {"a.turn_rate", "90"},
        {"a.zones", "overlap"},       {"a.noise", "0.5"},
        {"a.nearest", "3"},           {"b.noise", "1"},
        {"b.radius", "null"},         {"b.prefer", "null"},
        {"b.prefer.weight", "0.2"},   {"c.prefer", "{direction: [1, 2, 3], weight: 0.1}"},
        {"a.flee", "null"},           {"a.flee", "{}"},
        {"a.flee.b", "null"},         {"a.flee.b", "{}"},
        {"a.flee.b.radius", "4"},     {"a.flee.b.weight", "null"},
        {"a.chase.b.weight", "3"},    {"c.catch.a.radius", "4"},
        {"b.goal", "[1, 2, 3]"}};
    const double unchanged = signature(THREE_MODELS, NULL);
    for (size_t i = 0; i < COVEY_COUNT(changes); i++) {
        char override[100], scenario[600];
        (void)snprintf(override, sizeof override, "groups.%s=%s", changes[i][0], changes[i][1]);
        (void)snprintf(scenario, sizeof scenario, THREE_MODELS SET("groups.%s: %s"), changes[i][0],
                       changes[i][1]);
        double expected = signature(THREE_MODELS, override);
        ck_assert_msg(expected != unchanged && signature(scenario, NULL) == expected &&
                          signature(filled_in(scenario, NULL), NULL) == expected,
                      "%s", override);
    }
}
END_TEST

START_TEST(an_event_changes_the_speed_and_spawns_in_a_box)
{
    covey_world *world = open_world(
        GROUP_3D("model: vicsek, count: 0") "events:\n - {at: 1, set: {groups.a.speed: 2}}\n"
                                            " - {at: 1, group: a, spawn: 1, area: [10, 20, 30, "
                                            "0, 0, 0]}",
        NULL);
    step_to(world, 1);
    covey_boid3 boid = boid3_at(world, 0);
    ck_assert_double_eq_tol(measure(world, "mean_speed"), 2, 1e-6);
    ck_assert_double_eq_tol(boid.z - boid.vz, 30, 1e-5);
    covey_world_close(world);
}
END_TEST

void add_models_keys_tests(TCase *tests)
{
    tcase_add_test(tests, each_model_has_its_own_keys_and_defaults);
    tcase_add_test(tests, a_key_of_another_model_is_told_whose_it_is);
    tcase_add_test(tests, a_wrong_value_for_a_model_or_a_target_group_is_refused);
    tcase_add_test(tests, what_is_of_the_other_dimension_is_refused);
    tcase_add_test(tests, a_seventeenth_target_group_is_refused);
    tcase_add_test(tests, an_event_at_the_first_tick_does_what_an_override_does);
    tcase_add_test(tests, an_event_changes_the_speed_and_spawns_in_a_box);
}
