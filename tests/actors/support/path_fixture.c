#include "tests/actors/support/path_fixture.h"

covey_path_result find_path(covey_path_worker *finder, const covey_map *map,
                            covey_path_request request)
{
    covey_path_result finding;
    ck_assert_int_eq(
        covey_path_worker_find(finder, map, &request, (covey_cancel_check){0}, NULL, &finding),
        COVEY_OK);
    return finding;
}

void assert_same_finding(const covey_path_result *one, const covey_path_result *other)
{
    ck_assert(one->found == other->found && one->length == other->length &&
              one->count == other->count);
    ck_assert(!one->count || !memcmp(one->cells, other->cells, one->count * sizeof *one->cells));
}
