/* `covey view SWEEP.csv`: each metric's mean and standard error, for each case of a sweep. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_SWEEP_PAGE_H
#define COVEY_SIM_CLI_VIEW_HTML_SWEEP_PAGE_H

#include "sim/cli/view/options.h"

exit_status show_sweep(const request *request, const look *look);

#endif
