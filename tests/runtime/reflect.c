/* Tests looking up actors, groups and message types by name. */
#include <covey/reflect.h>

#include "tests/runtime/suites.h"
#include "tests/runtime/support/random_actors.h"

START_TEST(each_name_leads_back_to_its_id)
{
    random_actors population;
    covey_runtime *runtime = new_runtime(2);
    MUST(runtime, random_actors_init(&population, runtime, 3));
    const struct {
        const char *name;
        covey_id id;
        covey_nature nature;
    } cases[] = {
        {"runner/17", covey_actor_id(population.kinds[1], 17), COVEY_NATURE_ACTOR},
        {"single", population.kinds[0], COVEY_NATURE_KIND},
        {"single/*", population.kinds[0], COVEY_NATURE_KIND},
        {"mirror", population.echo, COVEY_NATURE_SERVICE},
        {"club", population.group, COVEY_NATURE_GROUP},
        {"host", COVEY_HOST, COVEY_NATURE_OUTSIDE},
    };
    for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
        covey_id id;
        ck_assert_int_eq(covey_runtime_find(runtime, cases[i].name, &id, NULL), COVEY_OK);
        ck_assert_uint_eq(id, cases[i].id);
        ck_assert_int_eq(covey_runtime_nature(runtime, id), cases[i].nature);
    }
    ck_assert_uint_eq(covey_runtime_kind_at(runtime, 2), population.echo);
    ck_assert_uint_eq(covey_runtime_kind_at(runtime, 3), COVEY_NOBODY);
    ck_assert_str_eq(covey_runtime_layout(runtime, population.kinds[0])->name, "rowdy");
    ck_assert_ptr_null(covey_runtime_layout(runtime, population.group));
    covey_runtime_destroy(runtime);
}
END_TEST

START_TEST(a_name_that_is_nobodys_gets_the_list_of_those_that_there_are)
{
    static const char *const names[] = {"",           "singles",           "single/",  "single/-1",
                                        "single/1 x", "single/4294967296", "mirror/0", "/1"};
    random_actors population;
    covey_runtime *runtime = new_runtime(1);
    covey_error error;
    MUST(runtime, random_actors_init(&population, runtime, 3));
    for (size_t i = 0; i < COVEY_COUNT(names); i++) {
        covey_id id;
        ck_assert_int_eq(covey_runtime_find(runtime, names[i], &id, &error), COVEY_ERROR_ARGUMENT);
        assert_contains(error.message, "there are single/N, runner/N, mirror, club, host");
    }
    const covey_layout *type;
    ck_assert_int_eq(covey_runtime_find_type(runtime, "cart", &type, &error), COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "letter, card");
    covey_runtime_destroy(runtime);
}
END_TEST

void add_reflect_tests(TCase *tests)
{
    tcase_add_test(tests, each_name_leads_back_to_its_id);
    tcase_add_test(tests, a_name_that_is_nobodys_gets_the_list_of_those_that_there_are);
}
