#include "tests/actors/subjects.h"

void add_path_tests(TCase *tests)
{
    (void)tests;
}
