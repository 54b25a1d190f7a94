/* `covey view SWEEP.csv`: each metric's mean and standard error, for each case of a sweep. */
#ifndef COVEY_SIM_COMMAND_VIEW_SWEEP_PAGE_H
#define COVEY_SIM_COMMAND_VIEW_SWEEP_PAGE_H

#include "sim/command/view/look.h"

exit_status show_sweep(const request *request, const look *look);

#endif
