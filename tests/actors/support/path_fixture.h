#ifndef COVEY_TESTS_ACTORS_SUPPORT_PATH_FIXTURE_H
#define COVEY_TESTS_ACTORS_SUPPORT_PATH_FIXTURE_H

#include "tests/actors/support/reference_path.h"

/* Asks a finder that uses the C library's allocator, and must not fail. */
covey_path_result find_path(covey_path_worker *finder, const covey_map *map,
                            covey_path_request request);
void assert_same_finding(const covey_path_result *one, const covey_path_result *other);

#endif
