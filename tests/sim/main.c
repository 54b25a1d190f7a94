#include <stdlib.h>

#include "tests/sim/fixture.h"
#include "tests/sim/suites.h"

#define SECONDS_FOR_A_TEST 300

static const struct {
    const char *name;
    void (*add)(TCase *tests);
} subjects[] = {
    {"scenario", add_scenario_tests}, {"refusal", add_refusal_tests},
    {"override", add_override_tests}, {"start", add_start_tests},
    {"world", add_world_tests},       {"metric", add_metric_tests},
    {"host", add_host_tests},         {"decimal", add_decimal_tests},
};

int main(void)
{
    Suite *suite = suite_create("sim");
    for (size_t i = 0; i < COVEY_COUNT(subjects); i++) {
        TCase *tests = tcase_create(subjects[i].name);
        tcase_add_unchecked_fixture(tests, enter_scratch_folder, remove_scratch_folder);
        tcase_set_timeout(tests, SECONDS_FOR_A_TEST);
        subjects[i].add(tests);
        suite_add_tcase(suite, tests);
    }
    SRunner *runner = srunner_create(suite);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
