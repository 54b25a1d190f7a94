#ifndef COVEY_SIM_CLI_TRACE_DIFF_H
#define COVEY_SIM_CLI_TRACE_DIFF_H

#include <stdio.h>

#include "sim/cli/trace/dump.h"
#include "sim/cli/trace/message_source.h"

/* Where two runs are first seen to differ: in the states that they have, or in their mail. */

/* Starts as zeros. */
typedef struct difference {
    bool is_made;
    uint64_t tick;
    char actor[COVEY_NAME_ROOM];     /* for a message, its sender */
    char place[4 * COVEY_NAME_ROOM]; /* such as "the state of boid/17" */
    char field[COVEY_NAME_ROOM];     /* "" if it is the whole that differs */
    covey_json values[2];            /* as JSON */
    uint64_t others;                 /* how many more records differ in some way */
} difference;

/* `names` are what the two runs are called, as in "the trace". */
void difference_print(difference *self, FILE *stream, const char *lead, const char *const names[2]);
/* As an object, or null. */
void difference_write(difference *self, covey_json *json, const char *key);
void difference_clear(difference *self);

/* Of states, annexes, ledgers, bulletins and groups, all of which it matches by name. */
exit_status compare_states(difference *found, covey_runtime *const runtimes[2]);

/* One run's mail, a tick at a time. It starts as zeros but for the request and the trace. */
typedef struct mail_reader {
    const args *args;
    const covey_trace *trace;
    bool is_this_build; /* it tells of the replay, even where that differs from the trace */
    covey_capture *capture;
    const covey_mail *unread;
    covey_world *world;
    covey_json transcript;
    covey_error error; /* why it cannot go on */
} mail_reader;

/* Compares the ticks in turn until their mail differs, or until either run cannot be had. */
exit_status compare_mail(difference *found, mail_reader readers[2], tick_range ticks);

#endif
