#include "tests/actors/flood/basin.h"
#include "tests/actors/subjects.h"

void add_flood_tests(TCase *tests)
{
    add_flood_exactness_tests(tests);
    add_flood_timing_tests(tests);
    add_flood_recovery_tests(tests);
}
