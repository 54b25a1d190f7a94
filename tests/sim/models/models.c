#include "tests/sim/models/parts.h"
#include "tests/sim/suites.h"

void add_model_tests(TCase *tests)
{
    add_agreement_tests(tests);
    add_case_tests(tests);
    add_key_tests(tests);
    add_noise_tests(tests);
    add_predator_tests(tests);
}
