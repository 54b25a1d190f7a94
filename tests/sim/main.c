/* The Check program for sim/. Each subject is named after its file. */
#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

int main(void)
{
    static const subject subjects[] = {
        {"cli/memory_limit", add_cli_memory_limit_tests},
        {"cli/number", add_cli_number_tests},
        {"cli/realtime", add_cli_realtime_tests},
        {"host/boids", add_host_boids_tests},
        {"host/environment", add_host_environment_tests},
        {"host/map", add_host_map_tests},
        {"host/misuse", add_host_misuse_tests},
        {"host/process_hygiene", add_host_process_hygiene_tests},
        {"host/queries", add_host_queries_tests},
        {"host/session", add_host_session_tests},
        {"io/atomic_file", add_io_atomic_file_tests},
        {"io/json_writer", add_io_json_writer_tests},
        {"io/sweep_table", add_io_sweep_table_tests},
        {"map/atlas", add_map_atlas_tests},
        {"map/formats", add_map_formats_tests},
        {"metrics/agreement", add_metrics_agreement_tests},
        {"metrics/gates", add_metrics_gates_tests},
        {"metrics/known_answers", add_metrics_known_answers_tests},
        {"models/agreement", add_models_agreement_tests},
        {"models/keys", add_models_keys_tests},
        {"models/known_answers", add_models_known_answers_tests},
        {"models/noise", add_models_noise_tests},
        {"models/predation", add_models_predation_tests},
        {"plugin/roles", add_plugin_roles_tests},
        {"scenario/invalid", add_scenario_invalid_tests},
        {"scenario/navigation_keys", add_scenario_navigation_keys_tests},
        {"scenario/override", add_scenario_override_tests},
        {"scenario/start_file", add_scenario_start_file_tests},
        {"scenario/valid", add_scenario_valid_tests},
        {"trace/capture", add_trace_capture_tests},
        {"trace/hostile_input", add_trace_hostile_input_tests},
        {"trace/io_failures", add_trace_io_failures_tests},
        {"trace/mcap", add_trace_mcap_tests},
        {"trace/replay", add_trace_replay_tests},
        {"trace/resume", add_trace_resume_tests},
        {"world/boid_latency", add_world_boid_latency_tests},
        {"world/crash", add_world_crash_tests},
        {"world/crowds", add_world_crowds_tests},
        {"world/events", add_world_events_tests},
        {"world/random_crowds", add_world_random_crowds_tests},
        {"world/random_programs", add_world_random_programs_tests},
        {"world/walls", add_world_walls_tests},
        {"world/world", add_world_tests},
    };
    return run_subjects("sim", subjects, COVEY_COUNT(subjects), enter_scratch_folder,
                        remove_scratch_folder);
}
