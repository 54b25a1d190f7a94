/* Writes to the host's log, and adds advice to messages about unknown types. Code outside runtime/
 * may use this without seeing the runtime's struct. */
#ifndef COVEY_RUNTIME_LOG_H
#define COVEY_RUNTIME_LOG_H

#include <covey/runtime.h>

/* Gives a line to the host's log, if it has one. Only the host's own thread may call this. */
void covey_log_line(const covey_runtime *runtime, covey_log_level level, const char *format, ...)
    COVEY_PRINTF(3, 4);

/* Sends later lines to another log, and returns the one that the runtime had. */
covey_log covey_log_replace(covey_runtime *runtime, covey_log log);

/* Sets a function whose text, unless it is NULL, is added to each error or warning about a message
 * type that is unknown or unhandled. */
void covey_set_type_advice(covey_runtime *runtime, const char *(*advise)(const covey_layout *type));

#endif
