#ifndef COVEY_TESTS_RUNTIME_SUITES_H
#define COVEY_TESTS_RUNTIME_SUITES_H

#include "tests/harness.h"

void add_buffer_tests(TCase *tests);
void add_workload_tests(TCase *tests);
void add_order_tests(TCase *tests);
void add_crowd_tests(TCase *tests);
void add_governor_tests(TCase *tests);
void add_time_tests(TCase *tests);
void add_life_tests(TCase *tests);
void add_service_tests(TCase *tests);
void add_state_tests(TCase *tests);
void add_fault_tests(TCase *tests);
void add_wire_tests(TCase *tests);
void add_blob_tests(TCase *tests);
void add_pool_tests(TCase *tests);
void add_annex_tests(TCase *tests);
void add_inbox_tests(TCase *tests);
void add_hash_tests(TCase *tests);
void add_reflect_tests(TCase *tests);
void add_tap_tests(TCase *tests);
void add_scene_tests(TCase *tests);
void add_watching_tests(TCase *tests);
void add_supervisor_tests(TCase *tests);
void add_restart_tests(TCase *tests);
void add_stats_tests(TCase *tests);
void add_network_tests(TCase *tests);

#endif
