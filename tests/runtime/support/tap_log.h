/* A tap that logs every message that it sees. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_TAP_LOG_H
#define COVEY_TESTS_RUNTIME_SUPPORT_TAP_LOG_H

#include <covey/tap.h>

#include "tests/harness.h"

typedef struct tap_entry {
    covey_postmark mark;
    covey_outcome outcome;
    covey_id from, to;
    const covey_layout *type;
    uint64_t contents[6];
    covey_trigger trigger;
} tap_entry;

typedef struct tap_log {
    covey_runtime *runtime;
    covey_tap *tap;
    tap_entry *items;
    size_t count, capacity, batches;
} tap_log;

covey_status tap_log_init(tap_log *seen, covey_runtime *runtime, bool finds_triggers);
/* Frees the log and destroys its runtime. */
void tap_log_clear(tap_log *seen);

/* Compares the log with `expected`, which has one line for each message: "MARK FROM>TO TYPE
 * FIRST-WORD [OUTCOME] <TRIGGER". */
void assert_seen(const tap_log *seen, const char *expected);

#endif
