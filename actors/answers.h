/* The flock's answers, put together from what its searches found and from its averages. */
#ifndef COVEY_ACTORS_ANSWERS_H
#define COVEY_ACTORS_ANSWERS_H

#include "actors/averages.h"
#include "actors/search.h"

/* One member's, once the searches and averages are done. */
typedef struct covey_knowledge {
    const covey_search *search;
    const covey_averages *averages;
    const covey_census *census;
} covey_knowledge;

/* `first_ask` is the run's place among all the member's asks. */
void covey_answer_asks(covey_context *context, covey_knowledge known, const covey_run *asks,
                       size_t first_ask);
void covey_answer_counts(covey_context *context, covey_knowledge known, const covey_run *counts);

#endif
