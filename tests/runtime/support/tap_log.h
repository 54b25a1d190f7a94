/* Everything that a tap has seen, one message at a time. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_TAP_LOG_H
#define COVEY_TESTS_RUNTIME_SUPPORT_TAP_LOG_H

#include <covey/tap.h>

#include "tests/harness.h"

typedef struct sighting {
    covey_postmark mark;
    covey_outcome outcome;
    covey_id from, to;
    const covey_layout *type;
    uint64_t contents[6];
    covey_trigger trigger;
} sighting;

typedef struct journal {
    covey_runtime *runtime;
    covey_tap *tap;
    sighting *items;
    size_t count, capacity, batches;
} journal;

covey_status open_journal(journal *seen, covey_runtime *runtime, bool finds_triggers);
/* Destroys the runtime too. */
void close_journal(journal *seen);

/* Each message is a line: "MARK FROM>TO TYPE FIRST-WORD [OUTCOME] <TRIGGER". */
void assert_seen(const journal *seen, const char *expected);

#endif
