#ifndef COVEY_SIM_CLI_SERVE_PUBLISH_H
#define COVEY_SIM_CLI_SERVE_PUBLISH_H

#include "sim/cli/serve/request.h"
#include "sim/cli/warnings.h"

/* The latest events, as JSON and numbered from 0. Replies and frames each tell a stretch of it. */

#define CHRONICLE_LENGTH 65536

/* Starts as zeros. */
typedef struct chronicle {
    char *events[CHRONICLE_LENGTH]; /* event n is at n modulo the length */
    uint64_t oldest, next;
    size_t bytes;
    warning_list new_warnings; /* those that are not yet among the events */
} chronicle;

/* Makes an event of each new warning. */
void chronicle_add_warnings(chronicle *chronicle, const covey_world *world);
/* Adds the events of the latest step, and then those. The oldest are forgotten as need be. */
void chronicle_add(chronicle *chronicle, covey_world *world);
void chronicle_release(chronicle *chronicle);

/* Adds the keys `events`, `next_event` and `missed_events`. */
void chronicle_tell(const chronicle *chronicle, uint64_t from, parcel *parcel);

#endif
