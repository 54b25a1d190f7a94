/* How the command ends, and how it says why. */
#ifndef COVEY_SIM_CLI_MAIN_EXIT_H
#define COVEY_SIM_CLI_MAIN_EXIT_H

#include <covey/base.h>

typedef enum exit_status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1, /* the run failed, or an output could not be written */
    STATUS_BAD_INPUT = 2,
    STATUS_INTERRUPTED = 130
} exit_status;

/* Prints one line on standard error, and returns `status`. */
exit_status complain(exit_status status, const char *format, ...) COVEY_PRINTF(2, 3);

/* The same for an error from the library, with the status that it calls for. */
exit_status complain_of(const covey_error *error);

/* The status for a file that could not be read, by errno: the machine may be what is at fault. */
exit_status status_of_unreadable(int cause);

#endif
