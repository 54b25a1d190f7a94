/* All that can be seen of a run, tick by tick, so that two can be compared. */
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

typedef struct course {
    const invention *scenario;
    covey_world *world;
    bool is_replay;       /* so the trace does the host's part */
    bool was_restored;    /* so it logs other dead letters as the first of their sort */
    uint64_t first, last; /* of the ticks that it has run */
    bool has_failed;      /* in the last */
    uint64_t digests[MOST_INVENTED_TICKS + 1][ASPECTS];
} course;

/* For the options of its world. */
covey_log course_log(course *self);

/* Runs on from the world's tick, to `until` or a failure. */
void course_run(course *self, uint64_t until);
/* Runs to the scenario's last tick, takes the last measures and closes the world. */
void course_finish(course *self);

/* False, with the first difference in `error`, unless it agrees with a whole run. */
bool course_agrees(const course *self, const course *whole, covey_error *error);

#endif
