/* Warnings are about things that are suspicious but are not errors, whether the command or the
 * library notices them. They are printed on standard error as they come, and are listed in the
 * output of --json. Any thread may add one. */
#ifndef COVEY_SIM_CLI_COMMON_WARNINGS_H
#define COVEY_SIM_CLI_COMMON_WARNINGS_H

#include <stdio.h>

#include "sim/cli/common/json_values.h"
#include "sim/cli/common/process.h"

#define MAX_WARNINGS 100
#define WARNING_SIZE 1024

/* Holds each distinct warning once, and only a few of those that differ in nothing but their
 * numbers, so that thousands of restarts cannot hide a different warning. A list starts as
 * zeros. */
typedef struct warning_list {
    char lines[MAX_WARNINGS][WARNING_SIZE];
    size_t count;
    uint64_t omitted;
} warning_list;

void warning(const char *format, ...) COVEY_PRINTF(1, 2);

/* Returns the log to give a world, which passes the library's warnings to warning(). */
covey_log warnings_log(void);

/* Turns on --log, which prints every warning and the library's lines at COVEY_LOG_INFO. */
void warnings_print_all(bool is_on);

/* While this is on, whatever a world logs is ignored. Use it for ticks that are run again. */
void warnings_mute_worlds(bool is_on);

/* Adds later warnings to `list` too, until this is called again with NULL. */
void warnings_copy_to(warning_list *list);

/* Finishes the object that a command prints for --json. It adds the keys `warnings` and
 * `warnings_omitted`, ends the object, prints it as one line and clears the writer. */
exit_status print_json_result(FILE *stream, covey_json *json);

/* Says how many warnings were not printed, if any. */
void warnings_finish(void);

#endif
