#ifndef COVEY_TESTS_SIM_MODELS_PARTS_H
#define COVEY_TESTS_SIM_MODELS_PARTS_H

#include <check.h>

void add_agreement_tests(TCase *tests);
void add_case_tests(TCase *tests);
void add_key_tests(TCase *tests);
void add_noise_tests(TCase *tests);
void add_predator_tests(TCase *tests);

#endif
