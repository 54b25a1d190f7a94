/* Radios that call one another and a tower, and note how long each call took. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_NETWORK_ACTORS_H
#define COVEY_TESTS_RUNTIME_SUPPORT_NETWORK_ACTORS_H

#include <covey/blob.h>
#include <covey/network.h>

#include "tests/harness.h"

#define LONGEST 8

typedef struct call {
    uint32_t tick, copy;
    covey_blob enclosure;
} call;

typedef struct radio {
    uint32_t waits[LONGEST]; /* how many calls took each number of ticks; the last, that or more */
    uint32_t copies[2], faults, enclosed;
    uint64_t history; /* of all that it has heard, in order */
    covey_id latest_from;
    uint64_t latest_order, latest_tick;
} radio;

/* What every radio does in each tick. */
typedef struct habits {
    uint32_t count;
    uint32_t reach;      /* it calls the radio so many numbers on, twice */
    bool hails_tower;    /* which calls it back */
    bool in_runs;        /* or else one at a time */
    bool zero_calls_all; /* radio 0 calls the whole kind */
    covey_id kind, tower;
} habits;

extern const covey_layout call_type;
/* Has a radio call the next one with a large blob, whose last word is 42. */
extern const covey_layout enclose_signal;

/* Registers and spawns them all, and gives back the runtime. */
covey_runtime *tune_in(covey_runtime *runtime, habits *all);
void wire_up(covey_runtime *runtime, covey_id from, covey_id to, covey_network network);
/* Calls for that many ticks, and then waits for the last to arrive. */
void call_for(covey_runtime *runtime, const habits *all, uint32_t ticks, uint32_t wait);

const radio *radio_at(const covey_runtime *runtime, const habits *all, uint32_t number);
/* The sums of their waits and faults. */
radio total_of(const covey_runtime *runtime, const habits *all);

#endif
