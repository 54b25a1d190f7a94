#include "tests/runtime/suites.h"

int main(void)
{
    static const subject subjects[] = {
        {"buffer", add_buffer_tests},
        {"workload", add_workload_tests},
        {"order", add_order_tests},
        {"crowd", add_crowd_tests},
        {"governor", add_governor_tests},
        {"time", add_time_tests},
        {"life", add_life_tests},
        {"service", add_service_tests},
        {"state", add_state_tests},
        {"fault", add_fault_tests},
        {"wire", add_wire_tests},
        {"blob", add_blob_tests},
        {"pool", add_pool_tests},
        {"annex", add_annex_tests},
        {"inbox", add_inbox_tests},
        {"hash", add_hash_tests},
        {"watching", add_watching_tests},
        {"supervisor", add_supervisor_tests},
        {"restart", add_restart_tests},
        {"stats", add_stats_tests},
        {"reflect", add_reflect_tests},
        {"tap", add_tap_tests},
        {"scene", add_scene_tests},
        {"network", add_network_tests},
    };
    return run_subjects("runtime", subjects, COVEY_COUNT(subjects), NULL, NULL);
}
