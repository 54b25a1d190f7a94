#include "tests/sim/support/world_fixture.h"
#include "tests/sim/suites.h"

int main(void)
{
    static const subject subjects[] = {
        {"scenario", add_scenario_tests},
        {"refusal", add_refusal_tests},
        {"override", add_override_tests},
        {"start", add_start_tests},
        {"world", add_world_tests},
        {"model", add_model_tests},
        {"metric", add_metric_tests},
        {"metric_twin", add_metric_twin_tests},
        {"gate", add_gate_tests},
        {"cases", add_cases_tests},
        {"host", add_host_tests},
        {"decimal", add_decimal_tests},
        {"plan", add_plan_tests},
        {"event", add_event_tests},
        {"wall", add_wall_tests},
        {"crowd", add_crowd_tests},
        {"random_crowd", add_random_crowd_tests},
        {"pace", add_pace_tests},
        {"mcap", add_mcap_tests},
        {"game", add_game_tests},
        {"role", add_role_tests},
        {"crash", add_crash_tests},
        {"random", add_random_program_tests},
        {"memory_limit", add_memory_limit_tests},
        {"guest", add_guest_tests},
        {"replay", add_replay_tests},
        {"resume", add_resume_tests},
        {"capture", add_capture_tests},
        {"mishap", add_mishap_tests},
        {"hearsay", add_hearsay_tests},
        {"forged", add_forged_tests},
        {"draft", add_draft_tests},
        {"atlas", add_atlas_tests},
        {"map_formats", add_format_tests},
    };
    return run_subjects("sim", subjects, COVEY_COUNT(subjects), enter_scratch_folder,
                        remove_scratch_folder);
}
