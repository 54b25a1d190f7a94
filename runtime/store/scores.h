/* The runtime's scores. Addition commutes, so threads may add in any order. */
#ifndef COVEY_RUNTIME_STORE_SCORES_H
#define COVEY_RUNTIME_STORE_SCORES_H

#include <covey/score.h>

#include <stdatomic.h>

typedef struct covey_scorecard {
    char *name;
    _Atomic uint64_t total;
} covey_scorecard;

/* Starts as zeros. Score n is card n - 1. */
typedef struct covey_scores {
    covey_scorecard *cards;
    size_t count, capacity;
} covey_scores;

/* NULL if there is none. */
covey_scorecard *covey_scorecard_called(const covey_scores *scores, const char *name);
void covey_scores_reset(covey_scores *scores);
void covey_scores_free(covey_scores *scores, const covey_allocator *allocator);

#endif
