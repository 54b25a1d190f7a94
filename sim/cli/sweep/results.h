/* A sweep's tables: a row for each run, and a row for each combination. */
#ifndef COVEY_SIM_CLI_SWEEP_RESULTS_H
#define COVEY_SIM_CLI_SWEEP_RESULTS_H

#include "sim/cli/format/output_file.h"
#include "sim/cli/sweep/plan_row.h"

void results_write_header(output *output, const plan *plan);
void results_write_row(output *output, const plan *plan, size_t run, const row *row);

void results_write_summary_header(output *output, const plan *plan);
/* The header too. `rows` has one for each of the plan's runs, or NULL where there is none. */
void results_write_summary(output *output, const plan *plan, row *const *rows);

#endif
