/* A *plan* says what a sweep is to do: its combinations of values, its seeds and its metrics. It is
 * a JSON document, so that it can be stored with the results and sent to other ranks as it is.
 *
 * Runs are numbered from 0 in the order of their rows, which is by combination and then by seed. A
 * *shard* is the part of a sweep that one process does under --shard. */
#ifndef COVEY_SIM_CLI_SWEEP_PLAN_H
#define COVEY_SIM_CLI_SWEEP_PLAN_H

#include <covey/covey.h>

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/buffer.h"
#include "sim/cli/common/process.h"

#define MAX_RUNS 100000000

/* A combination is a JSON array of a fingerprint, a seed, and a string or null for each key. */
enum {
    COMBINATION_FINGERPRINT, /* 0 if the scenario refuses the combination */
    COMBINATION_SEED,        /* the seed of the combination's first run */
    COMBINATION_VALUES
};

/* Starts as zeros. */
typedef struct plan {
    json_t *document; /* it owns the three arrays below */
    json_t *keys, *metrics, *combinations;
    size_t key_count, metric_count, combination_count;
    size_t seeds, run_count;
    size_t shard, shards; /* this process does the runs for which run % shards == shard */
} plan;

/* Makes a plan from a document, which may be NULL. The plan owns the document whatever the result.
 * Returns false unless it is a valid plan. */
bool plan_adopt(plan *plan, json_t *document);
/* Returns the plan's document as one line of JSON. The caller checks the buffer and clears it. */
covey_buffer plan_to_json(const plan *plan);
void plan_clear(plan *plan);

/* Returns whether two plans are the same, apart from their shards. */
bool plans_agree(const plan *a, const plan *b);

const char *plan_key(const plan *plan, size_t key);
const char *plan_metric(const plan *plan, size_t metric);
/* A label is a column of --cases that is copied to the table, and sets no key. */
bool is_label(const char *key);

uint64_t plan_fingerprint(const plan *plan, size_t run);
uint64_t plan_seed(const plan *plan, size_t run);
/* Returns NULL if the run keeps the scenario's own value for that key. */
const char *plan_value(const plan *plan, size_t run, size_t key);

/* The result of one run. It is all 64-bit words, so that it can be stored and sent word by word.
 * Free it with free(). */
typedef struct row {
    uint64_t fingerprint, seed; /* together these identify the run, in any sweep */
    uint64_t hash, ticks;
    /* Each metric's mean over the second half of the run, and then each one's last value. Both are
     * NaN for a metric that the run's world lacks. */
    double values[];
} row;

static inline size_t row_size(const plan *plan)
{
    return sizeof(row) + 2 * plan->metric_count * sizeof(double);
}

#endif
