/* `covey view SWEEP.csv` plots each metric's mean and standard error for each case of a sweep. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_SWEEP_PAGE_H
#define COVEY_SIM_CLI_VIEW_HTML_SWEEP_PAGE_H

#include "sim/cli/view/options.h"

exit_status view_sweep(const args *args, const style *style);

#endif
