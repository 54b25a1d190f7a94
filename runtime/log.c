/* Writes to the host's log. */
#include "runtime/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/runtime.h"

void covey_log_line(const covey_runtime *runtime, covey_log_level level, const char *format, ...)
{
    const covey_log *log = &runtime->options.log;
    if (!log->write)
        return;
    char line[sizeof runtime->error.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    log->write(log->user, level, line);
}

covey_log covey_log_replace(covey_runtime *runtime, covey_log log)
{
    covey_log before = runtime->options.log;
    runtime->options.log = log;
    return before;
}

void covey_set_type_advice(covey_runtime *runtime, const char *(*advise)(const covey_layout *type))
{
    runtime->advise_on_type = advise;
}
