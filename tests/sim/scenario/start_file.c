/* Tests start files, which give the boids' first positions and velocities. */
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

#define HEADER "x,y,vx,vy\n"

static const char one_group[] = "{world: {size: [2000, 100]}, groups: {birds: {start: a.csv}}}";

static bool is_boid(covey_boid boid, double x, double y, float vx, float vy)
{
    return boid.x == x && boid.y == y && boid.vx == vx && boid.vy == vy;
}

static bool gives_the_two_boids(void)
{
    covey_world *world = open_world(one_group, NULL);
    bool is_right = measure(world, "boids") == 2 &&
                    is_boid(boid_at(world, 0), 1234.5, 2, -0.25f, 0.1f) &&
                    is_boid(boid_at(world, 1), 5, 6.125, 1, 0);
    covey_world_close(world);
    return is_right;
}

START_TEST(ordinary_spellings_give_the_clean_files_boids)
{
    static const char *const spellings[] = {
        HEADER "1234.5,2,-0.25,0.1\n5,6.125,1,0\n",
        "\xef\xbb\xbfx,y,vx,vy\r\n1234.5,2,-0.25,0.1\r\n5,6.125,1,0",
        "x,y,vx,vy\r1234.5,2,-0.25,0.1\r5,6.125,1,0\r",
        "VY, Vx ,Y,X\n 0.1 ,\t-0.25, 2,1234.5  \n0,1,6.125,5\n",
        "x (m),y [m],v_x (m/s),V Y\n1.2345e3,+2,-.25,1E-1\n5.,6.125,1.0,0\n",
        ",x,y,vx,vy,note\n0,1234.5,2,-0.25,0.1,\"a, \"\"b\"\"\nc\"\n1,5,6.125,1,0\n",
        "#,x,y,vx,vy\n#1,1234.5,2,-0.25,0.1\n#2,5,6.125,1,0\n",
        "sep=;\nx;y;vx;vy\n1234,5;2;-0,25;0,1\n5;6,125;1;0\n",
        "x;y;vx;vy\n1.234,5;2;-0,25;0,1\n5;6,125;1;0\n",
        "x\ty\tvx\tvy\n1\u202f234,5\t2\t\u22120,25\t0,1\u00a0\n5\t6,125\t1\t0\n",
        "x|y|vx|vy\n1'234.5|2|-0.25|0.1\n5|6.125|1|0\n",
        "\"x\",\"y\",\"vx\",\"vy\"\n\"1,234.5\",\"2\",\"-0.25\",\"0.1\"\n5,6.125,1,0\n",
        HEADER "\"1234,5\",2,\"-0,25\",\"0,1\"\n5,\"6,125\",1,0\n",
        "# x y vx vy\n1234.5  2 -0.25\t0.1 \n   5 6.125 1 0\n",
        "Birds, \"as seen,,\n\n,,,\n" HEADER
        "\n1234.5,2,-0.25,0.1,,\n,,,\n#9,9,9,9\n5,6.125,1,0\n \n",
        "x,y,z,vx,vy,vz,caf\xe9\n1234.5,2,0,-0.25,0.1,0.0,\xe9\n5,6.125,,1,0,0,\n",
        "\"x\" \"y\" \"vx\" \"vy\"\n\"7\" 1234.5 2 -0.25 0.1\n\"3\" 5 6.125 1 0\n",
        HEADER "0,1234.5,2,-0.25,0.1\n1,5,6.125,1,0\n",
        "\"\",\"X\"," HEADER "\"1\",1,1234.5,2,-0.25,0.1\n\"2\",2,5,6.125,1,0\n",
        "X,Y,VX,VY\n1234.5,2,-0.25,0.1\n5,6.125,1,0\n",
        "group," HEADER "total,1234.5,2,-0.25,0.1\ntotal,5,6.125,1,0\n",
        "1\nProperties=pos:R:3:velo:R:3\n9 9 0 9 9 0\n"
        "2\npbc=\"T T F\" Properties=species:S:1:velo:R:3:pos:R:3 tick=1\n"
        "C -0.25 0.1 0 1234.5 2 0\nC 1 0 0 5 6.125 0\n\n",
        "group," HEADER "crows,1234.5,2,-0.25,0.1\ncrows,5,6.125,1,0\n",
        /* Frames and ids */
        "TRACK_ID,ID,FRAME," HEADER "0,0,0,7,7,0,0\n0,1,1,1234.5,2,-0.25,0.1\n1,2,1,5,6.125,1,0\n",
        "id,t," HEADER
        "a,0.1,7,7,0,0\na,0.2,1234.5,2,-0.25,0.1\nb,0.1,7,7,0,0\nb,0.2,5,6.125,1,0\n",
        "time,frame," HEADER "noon,1,7,7,0,0\ndusk,2,1234.5,2,-0.25,0.1\nlater,2,5,6.125,1,0\n",
        "id,time," HEADER "0,12:30,1234.5,2,-0.25,0.1\n1,12:45,5,6.125,1,0\n",
        "time," HEADER "noon,1234.5,2,-0.25,0.1\nnoon,5,6.125,1,0\n",
        "id," HEADER "NA,1234.5,2,-0.25,0.1\nNA,5,6.125,1,0\n",
        /* Momenta */
        "2\nproperties = 'pos:R:3:masses:R:1:momenta:R:3'\n1234.5 2 0 4 -1 0.4 0\n5 6.125 0 2 2 0 "
        "0",
        "2\nProperties=\"species:S:1:pos:R:3:velo:R:3:momenta:R:3\"\n"
        "O 1234.5 2 0 -0.25 0.1 0 -3.99975 1.599901 0\nAr 5 6.125 0 1 0 0 39.948 0 0\n",
    };
    for (size_t i = 0; i < COVEY_COUNT(spellings); i++) {
        write_file("a.csv", spellings[i]);
        ck_assert_msg(gives_the_two_boids(), "spelling %zu", i);
    }
    write_utf16("a.csv", u"\ufeffx\ty\tvx\tvy\r\n1234.5\t2\t-0.25\t0.1\r\n5\t6.125\t1\t0\r\n",
                false);
    ck_assert(gives_the_two_boids());
}
END_TEST

START_TEST(a_trajectory_gives_its_last_tick_in_whatever_order_its_rows_are)
{
    write_file("a.csv", "tick,id,group," HEADER "9,0,birds,-7,7,7,7\n"
                        "10,0,birds,1234.5,2,-0.25,0.1\n"
                        "9,1,birds,8,8,8,8\n"
                        "10.0,1,birds,5,6.125,1,0\n");
    ck_assert(gives_the_two_boids());
}
END_TEST

START_TEST(one_cell_that_groups_thousands_settles_the_others)
{
    static const char *const tables[] = {
        "tick," HEADER "999,7,7,7,7\n\"1,000\",\"1,300\",1.125,0,0\n\"1,000\",\"1,234.5\",0,0,0\n",
        "tick;x;y;vx;vy\n999;7;7;7;7\n1.000;1.300;1,125;0;0\n1.000;1.234,5;0;0;0\n",
    };
    for (size_t i = 0; i < COVEY_COUNT(tables); i++) {
        write_file("a.csv", tables[i]);
        covey_world *world = open_world(one_group, NULL);
        ck_assert(is_boid(boid_at(world, 0), 1300, 1.125, 0, 0));
        covey_world_close(world);
    }
}
END_TEST

START_TEST(each_group_takes_the_rows_with_its_name)
{
    write_file("a.csv", "group," HEADER "\"b \"\"c\"\"\",1,1,0,0\n"
                        "\"'=a\",2,2,0,0\n"
                        "unused,3,3,0,0\n"
                        "\"b \"\"c\"\"\",4,4,0,0\n");
    covey_world *world = open_world("groups: {=a: {start: a.csv}, b \"c\": {start: a.csv}}", NULL);
    ck_assert_double_eq(measure(world, "boids"), 3);
    ck_assert(boid_at(world, 0).x == 2 && boid_at(world, 0).group == 0);
    ck_assert(boid_at(world, 1).x == 1 && boid_at(world, 1).group == 1);
    ck_assert(boid_at(world, 2).x == 4 && boid_at(world, 2).group == 1);
    covey_world_close(world);
    expect_refusal(one_group, NULL, "a.csv:2:2", "no row has the group 'birds'");
}
END_TEST

START_TEST(a_group_does_not_take_the_rows_of_another_that_reads_the_same_file)
{
    write_file("a.csv", "group," HEADER "b,1,1,0,0\n");
    expect_refusal("groups: {a: {start: a.csv}, b: {start: a.csv}}", NULL, "a.csv:2:1",
                   "no row has the group 'a'");
}
END_TEST

START_TEST(a_group_that_died_out_or_was_never_spawned_starts_empty)
{
    write_file("a.csv", "tick,group," HEADER "0,prey,1,1,0,0\n0,hawks,2,2,0,0\n1,hawks,3,3,0,0\n");
    covey_world *world = open_world("groups: {prey: {start: a.csv}, hawks: {count: 0}}", NULL);
    ck_assert_double_eq(measure(world, "boids"), 0);
    covey_world_close(world);
    world = open_world("groups: {late: {start: a.csv}, hawks: {start: a.csv}}", NULL);
    ck_assert_double_eq(measure(world, "boids"), 1);
    ck_assert(boid_at(world, 0).x == 3 && boid_at(world, 0).group == 1);
    covey_world_close(world);
    expect_refusal("groups: {hawk: {start: a.csv}}", NULL, "a.csv:4:3", "such as 'hawks'");
}
END_TEST

START_TEST(a_row_that_ends_in_a_separator_is_not_taken_to_begin_with_its_number)
{
    write_file("a.csv", HEADER "0,7,1,0,\n1,8,1,0,\n");
    covey_world *world = open_world(one_group, NULL);
    ck_assert(is_boid(boid_at(world, 1), 1, 8, 1, 0));
    covey_world_close(world);
}
END_TEST

START_TEST(a_header_alone_gives_no_boids)
{
    write_file("a.csv", HEADER);
    covey_world *world = open_world(one_group, NULL);
    ck_assert_double_eq(measure(world, "boids"), 0);
    covey_world_close(world);
}
END_TEST

START_TEST(the_far_edge_wraps_to_the_near_one_and_a_wall_can_be_stood_on)
{
    write_file("a.csv", HEADER "2000,-1e-17,0,0\n");
    covey_world *world = open_world(one_group, NULL);
    ck_assert(is_boid(boid_at(world, 0), 0, 0, 0, 0));
    covey_world_close(world);
    world = open_world(one_group, OVERRIDES("world.edges=bounce"));
    ck_assert(is_boid(boid_at(world, 0), 2000, 0, 0, 0));
    covey_world_close(world);
}
END_TEST

START_TEST(an_open_world_takes_positions_outside_its_size_but_within_its_range)
{
    write_file("a.csv", HEADER "-5000,1e6,0,0\n");
    covey_world *world = open_world(one_group, OVERRIDES("world.edges=open"));
    ck_assert(is_boid(boid_at(world, 0), -5000, 1e6, 0, 0));
    covey_world_close(world);
    write_file("a.csv", HEADER "0,1e300,0,0\n");
    expect_refusal(one_group, OVERRIDES("world.edges=open"), "a.csv:2:3", "y is 1e+300");
}
END_TEST

START_TEST(a_wrong_start_file_is_told_its_line_and_column)
{
    static const char *const wrong[][3] = {
        {"", "1:1", "no header"},
        {"1,2,3,4\n", "1:1", "no header"},
        {"title\nx,y,u,vy\n", "2:1", "no column vx;"},
        {"x,y,vx,vy,X\n", "1:11", "'X' twice"},
        {HEADER "1,2,3,4\r\n1,2,3\n", "3:1", "ends before the column vy"},
        {HEADER "1,5,2,5,0,0\n", "2:9", "more cells than the header"},
        {HEADER "1,5,2,0,0\n3,5,2,0,0\n", "2:9", "more cells than the header"},
        {"name," HEADER "a,1,2,0,0\nb,3,4,0,0\nTotal,4,6,0,0\n\n", "4:1", "sum up the others"},
        {"2\nProperties=pos:R:3:velo:R:3\n1 1 0 0 0 0\n", "1:1", "after 1 of its 2 rows"},
        {"1\nProperties=pos:R:3\n1 1 0\n", "2:12", "velo:R:3"},
        {"1\nProperties=pos:R:3:momenta:R:3\n1 1 0 1 0 0\n", "3:7", "need a mass"},
        {"1\nProperties=species:S:1:pos:R:3:momenta:R:3\nQ 1 1 0 1 0 0\n", "3:1", "need a mass"},
        {"1\nProperties=masses:R:1:pos:R:3:momenta:R:3\n0 1 1 0 1 0 0\n", "3:1", "above 0"},
        {"1\nProperties=masses:R:1:pos:R:3:momenta:R:3\n1 1 1 0 0 0 1\n", "3:13", "3-D"},
        {"1\nProperties=masses:R:1:pos:R:3:momenta:R:3\n1e-300 1 1 0 1e300 0 0\n", "3:14",
         "too fast"},
        {"id," HEADER "a,1,1,0,0\nb,2,2,0,0\na,3,3,0,0\n", "4:1", "the id 'a' is repeated;"},
        {"frame,id," HEADER "0,1,1,1,0,0\n1,1,2,2,0,0\n1,1,3,3,0,0\n", "4:3",
         "within the last frame"},
        {"t," HEADER "1,1,1,0,0\n3,2,2,0,0\n2,3,3,0,0\n", "3:1",
         "only this row has the greatest t"},
        {HEADER "1,2,3,\"4\n", "2:7", "quotes"},
        {HEADER "1,\"2\"3,3,4\n", "2:4", "quotes"},
        {HEADER "1,,3,4\n", "2:3", "y must be a finite number such as 1.5, not empty"},
        {HEADER "1,2,NaN,4\n", "2:5", "not 'NaN'"},
        {HEADER "#N/A,2,3,4\n", "2:1", "not '#N/A'"},
        {HEADER "1,2,1e999,4\n", "2:5", "not '1e999'"},
        {HEADER "1,2,1 2,4\n", "2:5", "not '1 2'"},
        {HEADER "1,2,1e39,4\n", "2:5", "too fast"},
        {HEADER "1,2,12e6,12e6\n", "2:5", "within 1.6e+07"},
        {HEADER "1,100.001,3,4\n", "2:3", "y is 100.001, but the world runs from 0 to 100"},
        {HEADER "-0.001,2,3,4\n", "2:1", "x is -0.001"},
        {HEADER "\"1,234\",2,3,4\n", "2:2", "decimals or thousands"},
        {HEADER "1,2.5,3,4\n\"1,234\",2,3,4\n", "3:2", "disagrees with '2.5' on line 2"},
        {"x;y;vx;vy\n1.234;0,5;3;4\n", "2:7", "disagrees with '1.234'"},
        {"tick," HEADER "last,1,2,3,4\n", "2:1", "tick must be"},
        {"z," HEADER "5,1,2,3,4\n", "2:1", "3-D"},
    };
    for (size_t i = 0; i < COVEY_COUNT(wrong); i++) {
        char place[32];
        (void)snprintf(place, sizeof place, "a.csv:%s", wrong[i][1]);
        write_file("a.csv", wrong[i][0]);
        expect_refusal(one_group, NULL, place, wrong[i][2]);
    }
    expect_refusal("groups:\n a: {start: gone.csv}", NULL, "s.yaml:2:13", "cannot read gone.csv");
}
END_TEST

START_TEST(each_group_may_have_its_own_ids)
{
    write_file("a.csv", "group,id," HEADER "a,0,1,1,0,0\nb,0,2,2,0,0\n");
    covey_world *world = open_world("groups: {a: {start: a.csv}, b: {start: a.csv}}", NULL);
    ck_assert_double_eq(measure(world, "boids"), 2);
    covey_world_close(world);
}
END_TEST

/* Each string is a tick, with a character for each id: its group, or a space if it has left. */
static void write_trajectory(const char *path, const char *const ticks[3])
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs("tick,id,group," HEADER, file) >= 0);
    for (int tick = 0; tick < 3 && ticks[tick]; tick++)
        for (int id = 0; ticks[tick][id]; id++)
            if (ticks[tick][id] != ' ')
                (void)fprintf(file, "%d,%d,%c,1,1,0,0\n", tick, id, ticks[tick][id]);
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(a_trajectory_that_was_cut_short_is_told_from_one_whose_boids_left)
{
    static const char scenario[] = "groups: {a: &s {start: a.csv}, b: *s}";
    static const struct {
        const char *ticks[3];
        double boids;      /* how many it gives, if it is whole */
        const char *place; /* otherwise, the first row of the tick that was cut */
    } cases[] = {
        {{"aaaa", "aaa"}, 0, "a.csv:6:1"},
        {{"aaabbb", "aa"}, 0, "a.csv:8:1"},
        {{"aaabbb", "aaab"}, 0, "a.csv:8:1"},
        {{"aaaaaaaaaaaaaaaaaaaaaaaaa", "aaaa aaaaaaaaaaaaaaaaaaaa", "aaaa aa aaaaa"},
         0,
         "a.csv:51:1"},
        {{"aaaa", "a aa"}, 3, NULL},
        {{"aaabbb", "aaa"}, 3, NULL},
        {{"aaaaa", "a aaa", "a aa"}, 3, NULL},
        {{"aaaaaaaaaaaaaaaaaaaaaaaaa", "  a"}, 1, NULL},
        {{"aaa", "aa bb"}, 4, NULL},
    };
    for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
        write_trajectory("a.csv", cases[i].ticks);
        if (cases[i].place) {
            expect_refusal(scenario, NULL, cases[i].place, "seems truncated");
            continue;
        }
        covey_world *world = open_world(scenario, NULL);
        ck_assert_double_eq(measure(world, "boids"), cases[i].boids);
        covey_world_close(world);
    }
    write_trajectory("a.csv.partial", (const char *[3]){"aaabbb", "aaa"});
    expect_refusal("groups: {a: {start: a.csv.partial}}", NULL, "a.csv.partial:8:1", "truncated");
}
END_TEST

START_TEST(a_trajectory_may_lack_its_last_line_ending_but_not_its_last_digits)
{
#define TICK_0 "tick,id," HEADER "0,0,1,1,0,0\n0,1,2,2,0,0.25"
    static const char *const whole[] = {TICK_0 "\n1,0,1,1,0,0\n1,1,2,2,0,0.25",
                                        TICK_0 "\n1,0,1,1,0,0\n1,1,2,2,0,0.7188594"};
    for (size_t i = 0; i < COVEY_COUNT(whole); i++) {
        write_file("a.csv", whole[i]);
        covey_world *world = open_world(one_group, NULL);
        ck_assert(is_boid(boid_at(world, 1), 2, 2, 0, i ? 0.7188594f : 0.25f));
        covey_world_close(world);
    }
    write_file("a.csv", TICK_0 "\n1,0,1,1,0,0\n1,1,2,2,0,0.2");
    expect_refusal(one_group, NULL, "a.csv:5:14", "in the middle of a line");
    write_file("a.csv", TICK_0);
    expect_refusal(one_group, NULL, "a.csv:3:15", "in the middle of a line");
}
END_TEST

START_TEST(a_snapshot_goes_by_the_maps_cells_and_not_by_how_they_were_read)
{
    static const char scenario[] = "{world: {map: a.pgm}, groups: {a: {count: 3}}}";
    write_file("a.pgm", "P2 2 1 255 255 255");
    covey_world *world = open_world(scenario, NULL);
    void *bytes = NULL;
    size_t size = 0;
    ck_assert_int_eq(covey_world_snapshot(world, &bytes, &size), COVEY_OK);
    covey_world_close(world);
    write_file("a.pgm", "P2 2 1 255 255 200");
    write_file("a.csv", "0,0");
    write_file("a.yaml", "{image: a.pgm, resolution: 2, free_thresh: 0.5}");
    const struct {
        const char *const *overrides;
        covey_status status;
    } cases[] = {{NULL, COVEY_ERROR_INPUT},
                 {OVERRIDES("world.open_above=127.499"), COVEY_OK},
                 {OVERRIDES("world.map=a.csv", "world.open_values=0"), COVEY_OK},
                 {OVERRIDES("world.map=a.yaml"), COVEY_ERROR_INPUT}};
    for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
        world = open_world(scenario, cases[i].overrides);
        ck_assert_int_eq(covey_world_restore(world, bytes, size), cases[i].status);
        covey_world_close(world);
    }
    covey_release(NULL, bytes);
}
END_TEST

void add_scenario_start_file_tests(TCase *tests)
{
    tcase_add_test(tests, ordinary_spellings_give_the_clean_files_boids);
    tcase_add_test(tests, a_trajectory_gives_its_last_tick_in_whatever_order_its_rows_are);
    tcase_add_test(tests, one_cell_that_groups_thousands_settles_the_others);
    tcase_add_test(tests, each_group_takes_the_rows_with_its_name);
    tcase_add_test(tests, a_group_does_not_take_the_rows_of_another_that_reads_the_same_file);
    tcase_add_test(tests, a_group_that_died_out_or_was_never_spawned_starts_empty);
    tcase_add_test(tests, a_row_that_ends_in_a_separator_is_not_taken_to_begin_with_its_number);
    tcase_add_test(tests, each_group_may_have_its_own_ids);
    tcase_add_test(tests, a_trajectory_that_was_cut_short_is_told_from_one_whose_boids_left);
    tcase_add_test(tests, a_trajectory_may_lack_its_last_line_ending_but_not_its_last_digits);
    tcase_add_test(tests, a_snapshot_goes_by_the_maps_cells_and_not_by_how_they_were_read);
    tcase_add_test(tests, a_header_alone_gives_no_boids);
    tcase_add_test(tests, the_far_edge_wraps_to_the_near_one_and_a_wall_can_be_stood_on);
    tcase_add_test(tests, an_open_world_takes_positions_outside_its_size_but_within_its_range);
    tcase_add_test(tests, a_wrong_start_file_is_told_its_line_and_column);
}
