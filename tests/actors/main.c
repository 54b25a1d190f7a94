#include "tests/actors/suites.h"

#include "actors/kernel/kernel.h"

#include <stdio.h>

int main(void)
{
    static const subject subjects[] = {
        {"geometry", add_geometry_tests}, {"model", add_model_tests},
        {"case", add_case_tests},         {"flock", add_flock_tests},
        {"bit", add_bit_tests},           {"journey", add_journey_tests},
        {"flood", add_flood_tests},       {"path", add_path_tests},
        {"map", add_map_tests},           {"search", add_search_tests},
    };
    static const char *const names[] = {"avx2", "avx512"};
    for (size_t i = 0; i < COVEY_COUNT(names); i++) {
        const covey_kernel *kernel;
        if (covey_kernel_choose(names[i], &kernel, NULL) != COVEY_OK)
            printf("# skipped the %s kernel, which cannot run here\n", names[i]);
    }
    (void)fflush(stdout);
    return run_subjects("actors", subjects, COVEY_COUNT(subjects), NULL, NULL);
}
