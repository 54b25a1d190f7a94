/* Builds the flock's replies from the results of its searches and from its averages. */
#ifndef COVEY_ACTORS_FLOCK_ANSWERS_H
#define COVEY_ACTORS_FLOCK_ANSWERS_H

#include "actors/flock/averages.h"
#include "actors/flock/neighbours.h"

/* What one member knows once the searches and the averages are done. */
typedef struct covey_flock_results {
    const covey_neighbour_search *search;
    const covey_averages *averages;
    const covey_flock_counts *counts;
} covey_flock_results;

/* A run of requests that is waiting for its answers. */
typedef struct covey_flock_request {
    covey_run run;
    size_t first_ask; /* how many of the member's asks came before it */
    bool is_fresh;    /* each ask is identical to the asker's cached entry */
} covey_flock_request;

/* Whether answering needs the contents of the asks, and not only the results of the searches. */
bool covey_answers_read_asks(const covey_params *params);
void covey_answer_asks(covey_context *context, covey_flock_results known,
                       const covey_flock_request *request);
void covey_answer_counts(covey_context *context, covey_flock_results known,
                         const covey_run *counts);

#endif
