/* Actors that fail, stop, monitor and link when they are told to, and note what they hear of it. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_FAILING_ACTORS_H
#define COVEY_TESTS_RUNTIME_SUPPORT_FAILING_ACTORS_H

#include <covey/supervision.h>

#include "tests/harness.h"

typedef enum verb {
    COUNT, /* adds 1 to its `value` and to its annex, a uint64_t */
    FAIL,  /* with "broke at VALUE" */
    STOP,
    MONITOR,
    DEMONITOR,
    LINK,
    UNLINK,
    PROD,  /* tells the other to COUNT */
    CRASH, /* the other */
    BREED  /* spawns a hand that fails as it starts, and monitors it */
} verb;

typedef struct hand {
    uint64_t value;
    uint32_t starts, fails_at_start;
    covey_id starter;
    /* Of "down" and of exits, and what the latest said. */
    uint32_t downs, exits, cause, restarted;
    covey_id about, by;
    uint64_t value_then;
} hand;

/* Wardens are as hands, but handle exits. */
typedef struct staff {
    covey_runtime *runtime;
    covey_id hands, wardens;
    char log[2048]; /* each line, ended by a newline */
} staff;

extern const covey_layout instruction_type;

/* Spawns 1,000 of each and runs tick 1, in which they start. */
void hire(staff *all, uint32_t threads);

covey_id hand_id(const staff *all, uint32_t number);
covey_id warden_id(const staff *all, uint32_t number);
/* NULL for one that is dead. */
const hand *state_of(const staff *all, covey_id id);

void instruct(const staff *all, covey_id who, verb verb, covey_id other);
/* Runs a tick, which must succeed, or else fail with exactly that error. */
void pass_tick(const staff *all);
void fail_tick(const staff *all, const char *error);
/* Instructs, and passes a tick. */
void have(const staff *all, covey_id who, verb verb, covey_id other);

/* Fills in the sizes, and adds it. */
covey_id appoint(const staff *all, covey_supervisor supervisor, const covey_child *children,
                 size_t count);

#define APPOINT(all, supervisor, ...)                                                              \
    appoint(all, supervisor, (covey_child[]){__VA_ARGS__},                                         \
            sizeof((covey_child[]){__VA_ARGS__}) / sizeof(covey_child))

#endif
