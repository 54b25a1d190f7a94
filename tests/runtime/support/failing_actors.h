/* Actors for testing supervision. They fail, stop, monitor and link on command, and record what
 * they are told about other actors' ends.
 *
 * There are two behaviours with the same state. Plain actors, registered as "hand", fail when a
 * linked actor fails. Trapping actors, registered as "warden", handle the exit message instead. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_FAILING_ACTORS_H
#define COVEY_TESTS_RUNTIME_SUPPORT_FAILING_ACTORS_H

#include <covey/supervision.h>

#include "tests/harness.h"

typedef enum verb {
    COUNT, /* adds 1 to its `value` and to its annex, a uint64_t */
    FAIL,  /* with the reason "broke at VALUE" */
    STOP,
    MONITOR,
    DEMONITOR,
    LINK,
    UNLINK,
    SEND_COUNT,   /* tells the other actor to COUNT */
    CRASH,        /* crashes the other actor */
    SPAWN_FAILING /* spawns a plain actor that fails as it starts, and monitors it */
} verb;

typedef struct failing_actor {
    uint64_t value;
    uint32_t starts, fails_at_start;
    covey_id starter;
    /* How many "down" and exit messages have come, and the contents of the latest. */
    uint32_t downs, exits, cause, restarted;
    covey_id about, by;
    uint64_t value_then;
} failing_actor;

typedef struct failing_actors {
    covey_runtime *runtime;
    covey_id plain_kind, trapping_kind;
    char log[2048]; /* what the runtime has logged, one entry on each line */
} failing_actors;

extern const covey_layout instruction_type;

/* Spawns 1,000 actors of each behaviour and runs tick 1, in which they start. */
void failing_actors_init(failing_actors *all, uint32_t threads);

covey_id plain_id(const failing_actors *all, uint32_t number);
covey_id trapping_id(const failing_actors *all, uint32_t number);
/* Returns NULL for a dead actor. */
const failing_actor *state_of(const failing_actors *all, covey_id id);

void instruct(const failing_actors *all, covey_id who, verb verb, covey_id other);
/* Each runs one tick. In the first it must succeed, and in the second fail with exactly that
 * error. */
void pass_tick(const failing_actors *all);
void fail_tick(const failing_actors *all, const char *error);
/* Calls instruct and then pass_tick. */
void instruct_and_step(const failing_actors *all, covey_id who, verb verb, covey_id other);

/* Adds a supervisor with these children, filling in the sizes, and returns its id. */
covey_id add_supervisor(const failing_actors *all, covey_supervisor supervisor,
                        const covey_child *children, size_t count);

#define ADD_SUPERVISOR(all, supervisor, ...)                                                       \
    add_supervisor(all, supervisor, (covey_child[]){__VA_ARGS__},                                  \
                   sizeof((covey_child[]){__VA_ARGS__}) / sizeof(covey_child))

#endif
