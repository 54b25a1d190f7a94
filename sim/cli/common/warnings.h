/* Warnings: what is suspicious but is no error, whether the command or the library notices it. They
 * are printed on standard error as they come, and are listed in the output of --json. Any thread
 * may add one. */
#ifndef COVEY_SIM_CLI_COMMON_WARNINGS_H
#define COVEY_SIM_CLI_COMMON_WARNINGS_H

#include <stdio.h>

#include "sim/cli/common/json_values.h"
#include "sim/cli/common/process.h"

#define MAX_WARNINGS 100
#define WARNING_SIZE 1024

/* Holds each distinct warning once, and only a few of those that differ in nothing but their
 * numbers, so that thousands of restarts cannot hide a different warning. Starts as zeros. */
typedef struct warning_list {
    char lines[MAX_WARNINGS][WARNING_SIZE];
    size_t count;
    uint64_t omitted;
} warning_list;

void warning(const char *format, ...) COVEY_PRINTF(1, 2);

/* The log to give a world. It passes the library's warnings on to the function above. */
covey_log warnings_log(void);

/* For --log: every warning is printed, and so are the library's lines at COVEY_LOG_INFO. */
void warnings_print_all(bool is_on);

/* While this is on, worlds' logs are ignored. It is for ticks that are run more than once. */
void warnings_mute_worlds(bool is_on);

/* Later warnings are added to this list too, until it is replaced by NULL. */
void warnings_copy_to(warning_list *list);

/* Finishes the object that a command prints for --json. It adds the keys `warnings` and
 * `warnings_omitted`, ends the object, prints it as one line and clears the writer. */
exit_status print_json_result(FILE *stream, covey_json *json);

/* Says how many warnings were not printed, if any. */
void warnings_finish(void);

#endif
