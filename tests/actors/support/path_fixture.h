/* Calls that the tests of paths share. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_PATH_FIXTURE_H
#define COVEY_TESTS_ACTORS_SUPPORT_PATH_FIXTURE_H

#include "tests/actors/support/reference_path.h"

/* Runs a search, which must not fail, on a worker that uses the C library's allocator. */
covey_path_result find_path(covey_path_worker *worker, const covey_map *map,
                            covey_path_request request);
void assert_same_result(const covey_path_result *one, const covey_path_result *other);

#endif
