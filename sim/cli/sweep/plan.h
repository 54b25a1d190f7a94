/* What a sweep is to do: its combinations of values, its seeds and its metrics. A plan is a JSON
 * document, so that it can be kept with the results and sent to other ranks as it is.
 *
 * Runs are numbered from 0 in the order of their rows: by combination, and then by seed. */
#ifndef COVEY_SIM_CLI_SWEEP_PLAN_H
#define COVEY_SIM_CLI_SWEEP_PLAN_H

#include <covey/covey.h>

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/buffer.h"
#include "sim/cli/common/process.h"

#define MAX_RUNS 100000000

/* A combination is an array of these, and then a string or null for each key. */
enum {
    COMBINATION_FINGERPRINT, /* 0 if the scenario refuses it */
    COMBINATION_SEED,        /* of its first run */
    COMBINATION_VALUES
};

/* Starts as zeros. */
typedef struct plan {
    json_t *document; /* which owns the rest */
    json_t *keys, *metrics, *combinations;
    size_t key_count, metric_count, combination_count;
    size_t seeds, run_count;
    size_t shard, shards; /* it does the runs that leave this remainder */
} plan;

/* Takes over a document, or NULL, whatever the result. False unless it is a sound plan. */
bool plan_adopt(plan *plan, json_t *document);
/* Returns the plan's document as one line of JSON. The caller checks the buffer and clears it. */
covey_buffer plan_to_json(const plan *plan);
void plan_clear(plan *plan);

/* Whether they are the same but for their shards. */
bool plans_agree(const plan *a, const plan *b);

const char *plan_key(const plan *plan, size_t key);
const char *plan_metric(const plan *plan, size_t metric);
bool is_label(const char *key);

static inline bool plan_includes(const plan *plan, size_t run)
{
    return run % plan->shards == plan->shard;
}

uint64_t plan_fingerprint(const plan *plan, size_t run);
uint64_t plan_seed(const plan *plan, size_t run);
/* NULL where the scenario's own value holds. */
const char *plan_value(const plan *plan, size_t run, size_t key);

/* What each name in --measure stands for in a sweep, whose worlds may have different metrics. */

/* `list` is as for metric_set_init. NULL if there is no memory. */
json_t *measures_of(const char *list);

/* Adds the metrics that this world has. False if there is no memory. */
bool measures_note(json_t *measures, const covey_world *world);

/* Appends each metric's name once, in the list's order. A name that no world had is refused. */
exit_status measures_list(json_t *measures, json_t *metrics);

/* What one run came to. */

/* It is nothing but 64-bit words. Free it with free. */
typedef struct row {
    uint64_t fingerprint, seed; /* which say what run it is, in any sweep */
    uint64_t hash, ticks;
    /* Each metric's mean, and then each one's last value. NaN for one that its world lacks. */
    double values[];
} row;

static inline size_t row_size(const plan *plan)
{
    return sizeof(row) + 2 * plan->metric_count * sizeof(double);
}

#endif
