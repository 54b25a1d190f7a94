#ifndef COVEY_SIM_CLI_SERVE_PUBLISH_H
#define COVEY_SIM_CLI_SERVE_PUBLISH_H

#include "sim/cli/common/warnings.h"
#include "sim/cli/serve/request.h"

/* The latest events, as JSON and numbered from 0. Replies and frames each tell a stretch of it. */

#define EVENT_LOG_LENGTH 65536

/* Starts as zeros. */
typedef struct event_log {
    char *events[EVENT_LOG_LENGTH]; /* event n is at n modulo the length */
    uint64_t oldest, next;
    size_t bytes;
    warning_list new_warnings; /* those that are not yet among the events */
} event_log;

/* Makes an event of each new warning. */
void event_log_add_warnings(event_log *event_log, const covey_world *world);
/* Adds the events of the latest step, and then those. The oldest are forgotten as need be. */
void event_log_add_step(event_log *event_log, covey_world *world);
void event_log_clear(event_log *event_log);

/* Adds the keys `events`, `next_event` and `missed_events`. */
void event_log_write(const event_log *event_log, uint64_t from, reply *reply);

#endif
