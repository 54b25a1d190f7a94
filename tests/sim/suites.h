/* The suites of test-sim. */
#ifndef COVEY_TESTS_SIM_SUITES_H
#define COVEY_TESTS_SIM_SUITES_H

#include "tests/harness.h"

void add_scenario_tests(TCase *tests);
void add_refusal_tests(TCase *tests);
void add_override_tests(TCase *tests);
void add_start_tests(TCase *tests);
void add_world_tests(TCase *tests);
void add_model_tests(TCase *tests);
void add_metric_tests(TCase *tests);
void add_metric_twin_tests(TCase *tests);
void add_gate_tests(TCase *tests);
void add_cases_tests(TCase *tests);
void add_host_tests(TCase *tests);
void add_decimal_tests(TCase *tests);
void add_plan_tests(TCase *tests);
void add_event_tests(TCase *tests);
void add_wall_tests(TCase *tests);
void add_crowd_tests(TCase *tests);
void add_random_crowd_tests(TCase *tests);
void add_pace_tests(TCase *tests);
void add_mcap_tests(TCase *tests);
void add_game_tests(TCase *tests);
void add_role_tests(TCase *tests);
void add_crash_tests(TCase *tests);
void add_random_program_tests(TCase *tests);
void add_guest_tests(TCase *tests);
void add_replay_tests(TCase *tests);
void add_resume_tests(TCase *tests);
void add_capture_tests(TCase *tests);
void add_mishap_tests(TCase *tests);
void add_forged_tests(TCase *tests);
void add_memory_limit_tests(TCase *tests);
void add_draft_tests(TCase *tests);
void add_atlas_tests(TCase *tests);
void add_format_tests(TCase *tests);
void add_hearsay_tests(TCase *tests);

#endif
