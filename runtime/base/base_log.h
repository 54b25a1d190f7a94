#ifndef COVEY_RUNTIME_BASE_BASE_LOG_H
#define COVEY_RUNTIME_BASE_BASE_LOG_H

#include <covey/runtime.h>

/* Gives a line to the host's log, if it has one. Only the calling thread may. */
void covey_log_line(const covey_runtime *runtime, covey_log_level level, const char *format, ...)
    COVEY_PRINTF(3, 4);

/* Returns the log that it had. */
covey_log covey_log_replace(covey_runtime *runtime, covey_log log);

#endif
