#include "sim/cli/main_exit.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

exit_status complain(exit_status status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "covey: %s\n", message);
    return status;
}

exit_status status_of_unreadable(int cause)
{
    return cause == EMFILE || cause == ENFILE || cause == ENOMEM ? STATUS_FAILED : STATUS_BAD_INPUT;
}

exit_status complain_of(const covey_error *error)
{
    /* An input error begins with its place, where editors look for it. */
    if (error->status == COVEY_ERROR_INPUT) {
        (void)fprintf(stderr, "%s\n", error->message);
        return STATUS_BAD_INPUT;
    }
    return complain(error->status == COVEY_ERROR_ARGUMENT ? STATUS_BAD_INPUT : STATUS_FAILED, "%s",
                    error->message);
}
