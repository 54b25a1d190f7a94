/* A ring buffer of the world's latest events and warnings, as JSON. Events are numbered from 0, and
 * each reply or frame carries a range of them. */
#ifndef COVEY_SIM_CLI_SERVE_EVENT_LOG_H
#define COVEY_SIM_CLI_SERVE_EVENT_LOG_H

#include "sim/cli/common/warnings.h"
#include "sim/cli/serve/request.h"

#define EVENT_LOG_LENGTH 65536

/* Starts as zeros. */
typedef struct event_log {
    char *events[EVENT_LOG_LENGTH]; /* event n is at n modulo the length */
    uint64_t oldest, next;
    size_t bytes;
    warning_list new_warnings; /* the warnings that have not been made into events yet */
} event_log;

/* Makes an event of each new warning. */
void event_log_add_warnings(event_log *event_log, const covey_world *world);
/* Adds the events of the latest step, and then any new warnings. The oldest events are dropped to
 * make room. */
void event_log_add_step(event_log *event_log, covey_world *world);
void event_log_clear(event_log *event_log);

/* Writes the events numbered `from` onwards, as the keys `events`, `next_event` and
 * `missed_events`. */
void event_log_write(const event_log *event_log, uint64_t from, reply *reply);

#endif
