#include "tests/actors/support/path_fixture.h"
#include "tests/actors/suites.h"

covey_finding find_path(covey_finder *finder, const covey_map *map, covey_path_request request)
{
    covey_finding finding;
    ck_assert_int_eq(covey_finder_find(finder, map, &request, (covey_recall){0}, NULL, &finding),
                     COVEY_OK);
    return finding;
}

void assert_same_finding(const covey_finding *one, const covey_finding *other)
{
    ck_assert(one->found == other->found && one->length == other->length &&
              one->count == other->count);
    ck_assert(!one->count || !memcmp(one->cells, other->cells, one->count * sizeof *one->cells));
}

void add_path_tests(TCase *tests)
{
    add_path_case_tests(tests);
    add_path_property_tests(tests);
    add_path_worker_tests(tests);
    add_path_pool_tests(tests);
}
