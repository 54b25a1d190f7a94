/* The runtime's scores. Addition commutes, so threads may add in any order. */
#ifndef COVEY_RUNTIME_STORE_SCORES_H
#define COVEY_RUNTIME_STORE_SCORES_H

#include <covey/score.h>

#include <stdatomic.h>

typedef struct covey_score_entry {
    char *name;
    _Atomic uint64_t total;
} covey_score_entry;

/* Starts as zeros. Score n is card n - 1. */
typedef struct covey_scores {
    covey_score_entry *entries;
    size_t count, capacity;
} covey_scores;

/* NULL if there is none. */
covey_score_entry *covey_scores_find(const covey_scores *scores, const char *name);
void covey_scores_reset(covey_scores *scores);
void covey_scores_clear(covey_scores *scores, const covey_allocator *allocator);

#endif
