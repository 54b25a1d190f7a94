/* Fixtures for the tests of traces: actors whose state depends on every input that a host can give
 * them, and a host that gives those inputs at random. The actors are called absorbers here, and are
 * registered as "tinker". */
#ifndef COVEY_TESTS_SIM_SUPPORT_RECORDING_HOST_H
#define COVEY_TESTS_SIM_SUPPORT_RECORDING_HOST_H

#include "tests/sim/support/world_fixture.h"

#define POISON 0xdead /* a payload that makes its receiver fail */

typedef struct payload {
    uint32_t value;
    covey_id about;
    covey_blob words;
    uint8_t wrapping;
} payload;

extern const covey_layout payload_type;

/* The caller zeroes this, and may then set the first five members. */
typedef struct absorber_fixture {
    uint32_t pool_bias; /* added to each of the pool's answers */
    uint64_t odd_tick;  /* the tick in which the actors deviate; 0 for none */
    bool is_immune;     /* the actors do not fail on POISON */
    bool has_decoy;     /* a behaviour and a group come first, so that all ids differ */
    atomic_bool pool_waits;

    covey_id absorbers, pool, group;
    atomic_uint ticks_run, questions_answered;
} absorber_fixture;

/* The `set_up` callback of a replay. It registers everything, and spawns nothing. */
covey_status register_absorbers(covey_world *world, void *absorber_fixture, covey_error *error);
/* Opens a world of this scenario, with five absorbers in it. */
covey_world *open_absorber_world(absorber_fixture *fixture, const char *scenario,
                                 const covey_options *options);

void send_payload(covey_world *world, const absorber_fixture *fixture, uint32_t value);
/* Gives the runtime one random input, of any sort that it takes. */
void give_random_input(covey_world *world, const absorber_fixture *fixture, uint64_t *seed);

/* ---- Traces. These fail the test on any error. ---- */

void record(covey_world *world, const char *path, uint64_t snapshot_every);
covey_trace *open_trace(const char *path);
/* `fixture` may be NULL. */
covey_world *replay_from(const covey_trace *trace, uint64_t from, absorber_fixture *fixture,
                         uint32_t threads);
/* Runs a replay to its end, closes it and returns its final hash. */
uint64_t finish_replay(covey_world *world);

#define MUST_DO(call)                                                                              \
    do {                                                                                           \
        covey_error error = {0};                                                                   \
        ck_assert_msg((call) == COVEY_OK, "%s: %s", #call, error.message);                         \
    } while (0)

#endif
