#include "tests/actors/subjects.h"

void add_map_tests(TCase *tests)
{
    (void)tests;
}
