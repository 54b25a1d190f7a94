/* Calls that the tests of paths share. */
#include "tests/actors/support/path_fixture.h"

covey_path_result find_path(covey_path_worker *worker, const covey_map *map,
                            covey_path_request request)
{
    covey_path_result result;
    ck_assert_int_eq(
        covey_path_worker_find(worker, map, &request, (covey_cancel_check){0}, NULL, &result),
        COVEY_OK);
    return result;
}

void assert_same_result(const covey_path_result *one, const covey_path_result *other)
{
    ck_assert(one->found == other->found && one->length == other->length &&
              one->count == other->count);
    ck_assert(!one->count || !memcmp(one->cells, other->cells, one->count * sizeof *one->cells));
}
