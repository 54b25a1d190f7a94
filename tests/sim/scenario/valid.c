/* Tests that right scenarios are accepted, however they are written. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

START_TEST(a_bare_group_gets_every_documented_default)
{
    ck_assert_str_eq(filled_in("groups:\n  birds:\n", NULL), "seed: 1\n"
                                                             "ticks: 1000\n"
                                                             "dt: 1\n"
                                                             "world:\n"
                                                             "  size: [400, 400]\n"
                                                             "  edges: wrap\n"
                                                             "  cell_size: 1\n"
                                                             "flock:\n"
                                                             "  poll_every: 1\n"
                                                             "navigation:\n"
                                                             "  path_delay: 2\n"
                                                             "  cells_per_tick: 100000\n"
                                                             "  replans_per_tick: 32\n"
                                                             "groups:\n"
                                                             "  birds:\n"
                                                             "    count: 100\n"
                                                             "    area: [0, 0, 400, 400]\n"
                                                             "    model: boids\n"
                                                             "    think_every: 1\n"
                                                             "    flocks_with: [birds]\n"
                                                             "    radius: 10\n"
                                                             "    field_of_view: 360\n"
                                                             "    separation_radius: 4\n"
                                                             "    cohesion: 0.005\n"
                                                             "    alignment: 0.05\n"
                                                             "    separation: 0.5\n"
                                                             "    max_force: 0.2\n"
                                                             "    min_speed: 0.5\n"
                                                             "    max_speed: 1\n"
                                                             "    navigate: field\n"
                                                             "    seek: 1\n"
                                                             "    clearance: 0\n"
                                                             "    goal_radius: 2\n"
                                                             "    on_arrival: leave\n"
                                                             "network:\n"
                                                             "  latency: 0\n"
                                                             "  jitter: 0\n"
                                                             "  loss: 0\n");
}
END_TEST

static const char every_key[] = "seed: 18446744073709551615\n"
                                "ticks: 7\n"
                                "dt: 0.30000000000000004\n"
                                "world:\n"
                                "  size: [30, 20.5]\n"
                                "  edges: bounce\n"
                                "  cell_size: 1\n"
                                "flock:\n"
                                "  poll_every: 2\n"
                                "navigation:\n"
                                "  path_delay: 2\n"
                                "  cells_per_tick: 100000\n"
                                "  replans_per_tick: 32\n"
                                "groups:\n"
                                "  \"no\":\n"
                                "    count: 30\n"
                                "    area: [1, 2, 3, 4]\n"
                                "    model: boids\n"
                                "    think_every: 3\n"
                                "    flocks_with: []\n"
                                "    radius: all\n"
                                "    field_of_view: 360\n"
                                "    separation_radius: 0\n"
                                "    cohesion: -1.0e-07\n"
                                "    alignment: 0.25\n"
                                "    separation: 2\n"
                                "    max_force: 3\n"
                                "    min_speed: 0\n"
                                "    max_speed: 4\n"
                                "    navigate: field\n"
                                "    seek: 1\n"
                                "    clearance: 0\n"
                                "    goal_radius: 2\n"
                                "    on_arrival: leave\n"
                                "  \"a: \\\"b\\\" \\\\ é\":\n"
                                "    count: 20\n"
                                "    area: [0, 0, 30, 20.5]\n"
                                "    model: boids\n"
                                "    think_every: 1\n"
                                "    flocks_with: [\"a: \\\"b\\\" \\\\ é\", \"no\"]\n"
                                "    radius: 5\n"
                                "    field_of_view: 270\n"
                                "    separation_radius: 1\n"
                                "    cohesion: 0.01\n"
                                "    alignment: 0.02\n"
                                "    separation: 0.03\n"
                                "    max_force: 0.04\n"
                                "    min_speed: 0.05\n"
                                "    max_speed: 0.06\n"
                                "    navigate: field\n"
                                "    seek: 1\n"
                                "    clearance: 0\n"
                                "    goal_radius: 2\n"
                                "    on_arrival: leave\n"
                                "network:\n  latency: 2\n  jitter: 1\n  loss: 0.25\n";

START_TEST(a_scenario_with_every_key_is_written_back_as_it_was)
{
    ck_assert_str_eq(filled_in(every_key, NULL), every_key);
}
END_TEST

START_TEST(a_scenario_written_as_json_reads_back_the_same)
{
    write_file("s.yaml", every_key);
    const char *json = file_filled_in("s.yaml", COVEY_FORMAT_JSON, NULL);
    assert_contains(json, "{\n  \"seed\": 18446744073709551615,\n  \"ticks\": 7,\n");
    ck_assert_str_eq(filled_in(json, NULL), every_key);
}
END_TEST

START_TEST(every_key_changes_the_run)
{
    static const char scenario[] = "{world: {size: [40, 40]}, groups: {a: {count: 60}, b: {}}}";
    static const char *const changes[] = {
        "seed=2",
        "dt=0.5",
        "world.size.1=50",
        "world.edges=bounce",
        "world.edges=open",
        "flock.poll_every=2",
        "groups.a.count=61",
        "groups.a.area.2=20",
        "groups.a.think_every=2",
        "groups.a.flocks_with=b",
        "groups.a.radius=5",
        "groups.a.radius=all",
        "groups.a.field_of_view=180",
        "groups.a.separation_radius=2",
        "groups.a.cohesion=0.01",
        "groups.a.alignment=0.01",
        "groups.a.separation=0.01",
        "groups.a.max_force=0.01",
        "groups.a.min_speed=0.95",
        "groups.a.max_speed=2",
        "ticks=3",
    };
    uint64_t hashes[COVEY_COUNT(changes)];
    for (size_t i = 0; i < COVEY_COUNT(changes); i++) {
        hashes[i] = hash_after(scenario, OVERRIDES(changes[i]), 4);
        for (size_t j = 0; j < i; j++)
            ck_assert_msg(hashes[i] != hashes[j], "%s is like %s", changes[i], changes[j]);
    }
    /* The last change only says when to stop, so it leaves the hash alone. */
    ck_assert_uint_eq(hashes[COVEY_COUNT(changes) - 1], hash_after(scenario, NULL, 4));
}
END_TEST

START_TEST(ordinary_spellings_give_the_clean_files_scenario)
{
    static const char *const spellings[] = {
        "{\"ticks\":100000,\"groups\":{\"a\":{\"radius\":2.5}}}",
        "{\n\t\"ticks\": 1E+5,\n\t\"groups\": {\"a\": {\"radius\": \"2.5\", \"start\": null}}\n}",
        "\xef\xbb\xbfticks: 1e5\r\ngroups:  \r\n\r\n  a:\r\n    radius: 25e-1",
        "ticks: 100_000\rgroups:\r  a: {radius: +2.50}\r\x1a",
        "%YAML 1.1\n---\nticks: 100000.0 # long\ngroups: {a: {radius: !!float 2.5}}\n...\n",
        "---\nticks: 0x186a0\nworld:\nflock: ~\ngroups: {a: {radius: 2.5, flocks_with: a}}\n---\n",
        "x-base: &base {radius: 2.5}\nticks: 0.1e6\nworld: {edges: WRAP}\ngroups: {a: *base}",
        "x-a: &a {radius: 2.5}\nx-b: &b {radius: 9}\nticks: 1e5\ngroups: {a: {<<: [*a, *b]}}",
        "x-a: &a {radius: 9}\nticks: 1e5\ngroups: {a: {radius: 2.5, <<: *a}}",
        "x-a: &a {radius: 9}\nticks: 1e5\ngroups: {a: {<<: *a, radius: 2.5}}",
    };
    char clean[1024];
    (void)snprintf(clean, sizeof clean, "%s",
                   filled_in("ticks: 100000\ngroups:\n  a:\n    radius: 2.5\n", NULL));
    assert_contains(clean, "ticks: 100000\n");
    assert_contains(clean, " radius: 2.5\n");
    for (size_t i = 0; i < COVEY_COUNT(spellings); i++)
        ck_assert_msg(strcmp(filled_in(spellings[i], NULL), clean) == 0, "spelling %zu", i);
}
END_TEST

START_TEST(utf16_is_read_in_the_byte_order_that_its_mark_gives)
{
    static const uint16_t text[] = u"\ufeffgroups: {\u00e9\u9ce5\U0001f426: {count: 3}}";
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        write_utf16("s.yaml", text, big_endian);
        assert_contains(file_filled_in("s.yaml", COVEY_FORMAT_YAML, NULL),
                        "\"\u00e9\u9ce5\U0001f426\":\n    count: 3\n");
    }
}
END_TEST

START_TEST(a_seed_keeps_all_its_64_bits_in_any_notation)
{
    assert_contains(filled_in("{seed: 9.007199254740993e15, groups: {a: }}", NULL),
                    "seed: 9007199254740993\n");
}
END_TEST

START_TEST(an_area_may_reach_the_far_edge_and_lie_anywhere_in_an_open_world)
{
    assert_contains(
        filled_in("{world: {size: [0.3, 0.3]}, groups: {a: {area: [0.1, 0, 0.2, 0.3]}}}", NULL),
        "area: [0.1, 0, 0.2, 0.3]");
    assert_contains(
        filled_in("{world: {edges: open}, groups: {a: {area: [-900, 900, 0, 5]}}}", NULL),
        "area: [-900, 900, 0, 5]");
}
END_TEST

START_TEST(checking_a_billion_boids_creates_none)
{
    assert_contains(filled_in("groups: {a: {count: 1e9}}", NULL), "count: 1000000000\n");
}
END_TEST

START_TEST(a_filled_in_scenario_finds_its_start_file_from_any_folder)
{
    ck_assert_int_eq(mkdir("a földer", 0700), 0);
    write_file("a földer/the birds.csv", "x,y,vx,vy\n1,2,3,4\n");
    write_file("a földer/s.yaml", "groups: {a: {start: the birds.csv}}");
    covey_world *world =
        open_world(file_filled_in("a földer/s.yaml", COVEY_FORMAT_YAML, NULL), NULL);
    ck_assert_double_eq(boid_at(world, 0).y, 2);
    covey_world_close(world);
}
END_TEST

void add_scenario_valid_tests(TCase *tests)
{
    tcase_add_test(tests, a_bare_group_gets_every_documented_default);
    tcase_add_test(tests, a_scenario_with_every_key_is_written_back_as_it_was);
    tcase_add_test(tests, a_scenario_written_as_json_reads_back_the_same);
    tcase_add_test(tests, every_key_changes_the_run);
    tcase_add_test(tests, ordinary_spellings_give_the_clean_files_scenario);
    tcase_add_test(tests, utf16_is_read_in_the_byte_order_that_its_mark_gives);
    tcase_add_test(tests, a_seed_keeps_all_its_64_bits_in_any_notation);
    tcase_add_test(tests, an_area_may_reach_the_far_edge_and_lie_anywhere_in_an_open_world);
    tcase_add_test(tests, checking_a_billion_boids_creates_none);
    tcase_add_test(tests, a_filled_in_scenario_finds_its_start_file_from_any_folder);
}
