/* Reports errors, and sets up what belongs to the whole process. */
#include "sim/cli/common/process.h"

#include <czmq.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* ---- Errors ---- */

exit_status report_error(exit_status status, const char *format, ...)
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

exit_status report_library_error(const covey_error *error)
{
    /* An input error begins with its place, where editors look for it. */
    if (error->status == COVEY_ERROR_INPUT) {
        (void)fprintf(stderr, "%s\n", error->message);
        return STATUS_BAD_INPUT;
    }
    return report_error(error->status == COVEY_ERROR_ARGUMENT ? STATUS_BAD_INPUT : STATUS_FAILED,
                        "%s", error->message);
}

/* ---- czmq ---- */

#define PREFIX "ZSYS_"

/* They were meant for another program. Some would have czmq abort, or open a socket for its log. */
static void forget_settings(void)
{
    for (char **entry = environ; entry && *entry;) {
        char name[64];
        bool is_setting = strncmp(*entry, PREFIX, strlen(PREFIX)) == 0 &&
                          sscanf(*entry, "%63[^=]", name) == 1 && getenv(name);
        /* Removing one moves the rest. */
        entry = is_setting && unsetenv(name) == 0 ? environ : entry + 1;
    }
}

void czmq_set_up(size_t io_threads)
{
    forget_settings();
    /* It would otherwise take over interrupts, and write its log to standard output. */
    zsys_handler_set(NULL);
    zsys_set_logstream(stderr);
    zsys_set_io_threads(io_threads);
}
