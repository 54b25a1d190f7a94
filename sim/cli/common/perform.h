/* The function that carries out each command. The table in sim/cli/commands.c points at these. */
#ifndef COVEY_SIM_CLI_COMMON_PERFORM_H
#define COVEY_SIM_CLI_COMMON_PERFORM_H

#include "sim/cli/common/args.h"

exit_status perform_run(const args *args);
exit_status perform_replay(const args *args);
exit_status perform_resume(const args *args);
exit_status perform_trace_info(const args *args);
exit_status perform_trace_recover(const args *args);
exit_status perform_check(const args *args);
exit_status perform_sweep(const args *args);
exit_status perform_view(const args *args);
exit_status perform_field(const args *args);
exit_status perform_path(const args *args);
exit_status perform_serve(const args *args);
exit_status perform_keygen(const args *args);
/* What `path` does when it is given --queries. */
exit_status perform_queries(const args *args);

#endif
