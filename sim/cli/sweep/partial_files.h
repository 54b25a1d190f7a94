/* Cleans up the partial files that earlier starts of a sweep left beside its tables. */
#ifndef COVEY_SIM_CLI_SWEEP_PARTIAL_FILES_H
#define COVEY_SIM_CLI_SWEEP_PARTIAL_FILES_H

#include "sim/cli/common/output_file.h"
#include "sim/cli/sweep/plan.h"

typedef void header_writer(output *output, const plan *plan);

/* Removes each PATH.partial and PATH.partial-N that no process is writing, and that is either empty
 * or has the header of the `recorded` plan. That plan may be NULL. Any other such file is kept,
 * since it may be all that is left of some other run. */
void remove_partial_files(const char *path, const plan *recorded, header_writer *write_header);

#endif
