/* The flock's answers, put together from what its searches found and from its averages. */
#ifndef COVEY_ACTORS_FLOCK_ANSWERS_H
#define COVEY_ACTORS_FLOCK_ANSWERS_H

#include "actors/flock/averages.h"
#include "actors/flock/neighbours.h"

/* One member's, once the searches and averages are done. */
typedef struct covey_flock_results {
    const covey_search *search;
    const covey_averages *averages;
    const covey_flock_counts *census;
} covey_flock_results;

/* A run that waits for its answers. */
typedef struct covey_flock_request {
    covey_run run;
    size_t first_ask; /* how many of the member's asks came before it */
    bool is_fresh;    /* they are asks, and each repeats the asker's cached entry */
} covey_flock_request;

/* Whether answering needs what the asks said, and not only what the searches found. */
bool covey_answers_read_asks(const covey_params *params);
void covey_answer_asks(covey_context *context, covey_flock_results known,
                       const covey_flock_request *request);
void covey_answer_counts(covey_context *context, covey_flock_results known,
                         const covey_run *counts);

#endif
