/* A fate in words, with the chain of fates that led to it. */
#ifndef COVEY_RUNTIME_SUPERVISION_EXITS_CHRONICLE_H
#define COVEY_RUNTIME_SUPERVISION_EXITS_CHRONICLE_H

#include "runtime/runtime.h"

/* Tells the host's log of a restart or a death. */
void covey_log_fate(const covey_runtime *runtime, const covey_fate *fate);

/* Ends the step with one that nothing contains. */
void covey_report_fate(covey_context *clerk, const covey_fate *fate);

#endif
