#include "tests/actors/support/flood_fixture.h"
#include "tests/actors/suites.h"

void add_flood_tests(TCase *tests)
{
    add_flood_exactness_tests(tests);
    add_flood_timing_tests(tests);
    add_flood_recovery_tests(tests);
}
