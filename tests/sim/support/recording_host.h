/* A host's own actors, whose states take in all that a host can give them, and a host that gives it
 * at random. */
#ifndef COVEY_TESTS_SIM_SUPPORT_RECORDING_HOST_H
#define COVEY_TESTS_SIM_SUPPORT_RECORDING_HOST_H

#include "tests/sim/support/world_fixture.h"

#define POISON 0xdead /* a gift that makes its receiver fail */

typedef struct gift {
    uint32_t value;
    covey_id about;
    covey_blob words;
    uint8_t wrapping;
} gift;

extern const covey_layout gift_type;

/* Starts as zeros, apart from the settings. */
typedef struct workshop {
    uint32_t oracle_bias; /* is added to each of the pool's answers */
    uint64_t odd_tick;    /* at which the tinkers do otherwise; 0 for none */
    bool is_immune;       /* to poison */
    bool has_decoy;       /* a behaviour and a group come first, so that all ids differ */
    atomic_bool oracle_waits;

    covey_id tinkers, oracle, club;
    atomic_uint ticks_run, questions_answered;
} workshop;

/* The `set_up` of a replay: it registers everything, and spawns nothing. */
covey_status equip_workshop(covey_world *world, void *workshop, covey_error *error);
/* A world of this scenario, with five tinkers at work in it. */
covey_world *open_workshop(workshop *shop, const char *scenario, const covey_options *options);

void give(covey_world *world, const workshop *shop, uint32_t value);
/* One act, of any sort that the runtime has. */
void meddle(covey_world *world, const workshop *shop, uint64_t *seed);

/* ---- Traces. These fail the test if they cannot be done. ---- */

void record(covey_world *world, const char *path, uint64_t snapshot_every);
covey_trace *open_trace(const char *path);
/* `shop` may be NULL. */
covey_world *replay_from(const covey_trace *trace, uint64_t from, workshop *shop, uint32_t threads);
/* Steps a replay to its end, closes it and returns its hash there. */
uint64_t finish_replay(covey_world *world);

#define MUST_DO(call)                                                                              \
    do {                                                                                           \
        covey_error error = {0};                                                                   \
        ck_assert_msg((call) == COVEY_OK, "%s: %s", #call, error.message);                         \
    } while (0)

#endif
