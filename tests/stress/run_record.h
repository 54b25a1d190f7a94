/* A record of all that can be observed of a run, tick by tick, so that two runs can be compared. */
#ifndef COVEY_TESTS_STRESS_RUN_RECORD_H
#define COVEY_TESTS_STRESS_RUN_RECORD_H

#include <covey/covey.h>

#include "tests/stress/random_scenario.h"

typedef enum aspect {
    ASPECT_HASH,
    ASPECT_MESSAGES,
    ASPECT_EVENTS,
    ASPECT_LOG,
    ASPECT_FAILURE,
    ASPECT_ANSWERS,  /* to the host's calls before the tick */
    ASPECT_METRICS,  /* all of them, at the end */
    ASPECT_SNAPSHOT, /* its bytes, at the end */
    ASPECTS
} aspect;

typedef struct run_record {
    const random_scenario *scenario;
    covey_world *world;
    bool is_replay;       /* if so, the trace supplies the host's calls */
    bool was_restored;    /* if so, it may log other dead letters as the first of a sort */
    uint64_t first, last; /* the first and last ticks that it has run */
    bool has_failed;      /* whether the last tick failed */
    uint64_t digests[MOST_SCENARIO_TICKS + 1][ASPECTS];
} run_record;

/* Returns the log to put in the options of the record's world. */
covey_log run_record_log(run_record *self);

/* Runs on from the world's tick, to `until` or a failure. */
void run_record_advance(run_record *self, uint64_t until);
/* Runs to the scenario's last tick, takes the last measures and closes the world. */
void run_record_finish(run_record *self);

/* Returns whether the record agrees with that of a whole run. If not, `error` has the first
 * difference. */
bool run_record_agrees(const run_record *self, const run_record *whole, covey_error *error);

#endif
