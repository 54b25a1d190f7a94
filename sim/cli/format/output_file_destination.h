/* Where an output may go: what its name promises, and what it must not write over. */
#ifndef COVEY_SIM_CLI_FORMAT_OUTPUT_FILE_DESTINATION_H
#define COVEY_SIM_CLI_FORMAT_OUTPUT_FILE_DESTINATION_H

#include "sim/cli/format/output_file.h"

/* Before any is opened. Finds which one `is_standard`. */
exit_status check_destinations(output *outputs, size_t count, sources sources,
                               const char *standard_user);
/* Before the `next` one is opened, once those before it are open. Two names for one new file can be
 * seen to be so only then. */
exit_status check_apart(const output *outputs, size_t next);

#endif
