#ifndef COVEY_TESTS_ACTORS_SUITES_H
#define COVEY_TESTS_ACTORS_SUITES_H

#include "tests/harness.h"

void add_geometry_tests(TCase *tests);
void add_model_tests(TCase *tests);
void add_case_tests(TCase *tests);
void add_flock_tests(TCase *tests);
void add_bit_tests(TCase *tests);
void add_journey_tests(TCase *tests);
void add_flood_tests(TCase *tests);
void add_path_tests(TCase *tests);
void add_map_tests(TCase *tests);
void add_search_tests(TCase *tests);

#endif
