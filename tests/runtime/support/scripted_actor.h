/* An actor that runs a test's own function, its script, for each message, and logs what it has
 * received. Its behaviour is registered as "puppet", which is the name that error messages give. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_SCRIPTED_ACTOR_H
#define COVEY_TESTS_RUNTIME_SUPPORT_SCRIPTED_ACTOR_H

#include "tests/harness.h"

#define LOG_LENGTH 16

typedef struct scripted_actor {
    uint64_t value; /* free for the script to use */
    uint32_t heard; /* messages received; the first LOG_LENGTH are logged below */
    covey_id senders[LOG_LENGTH];
    uint32_t ticks[LOG_LENGTH];
    uint32_t words[LOG_LENGTH]; /* the value of a word, or 0 for a signal */
} scripted_actor;

/* A "word" message holds a uint32_t. The other two types are signals, which hold nothing. */
extern const covey_layout word_type, signal_a_type, signal_b_type;

typedef struct script_fixture script_fixture;
typedef void script(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                    const covey_message *message);

struct script_fixture {
    covey_runtime *runtime;
    covey_id kind;
    covey_id other; /* free for the script to use */
    script *act;    /* may be NULL */
};

/* Registers the behaviour and spawns `count` actors. They handle the three types above,
 * covey_spawned_type and covey_stop_type. */
void script_fixture_init(script_fixture *fixture, covey_runtime *runtime, size_t count,
                         script *act);

covey_id scripted_id(const script_fixture *fixture, uint32_t number);
const scripted_actor *scripted_state(const script_fixture *fixture, uint32_t number);
uint32_t word_in(const covey_message *message);
void send_word(covey_context *context, covey_id to, uint32_t word);
/* Sends a word from the host. */
void host_send_word(const script_fixture *fixture, covey_id to, uint32_t word);
void step(const script_fixture *fixture, uint32_t ticks);

#endif
