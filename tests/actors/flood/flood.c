#include "tests/actors/subjects.h"

void add_flood_tests(TCase *tests)
{
    (void)tests;
}
