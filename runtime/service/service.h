/* The steps that the members of a service take together within a round, and their jobs. */
#ifndef COVEY_RUNTIME_SERVICE_SERVICE_H
#define COVEY_RUNTIME_SERVICE_SERVICE_H

#include <covey/service.h>

typedef struct covey_job_note {
    covey_note note;
    uint32_t job;
} covey_job_note;

typedef struct covey_job_summary {
    size_t count, end; /* the job's notes are the `count` that come before `end` */
    uint64_t weight;
} covey_job_summary;

/* The notes that one member has posted in one step. It starts as zeros, and is read-only once it
 * has been sealed. */
typedef struct covey_job_list {
    covey_job_note *postings;
    size_t posting_count, posting_capacity;
    covey_note *notes; /* the same notes, which sealing sorts by job */
    size_t note_capacity;
    covey_job_summary *jobs;
    size_t job_count, job_capacity;
    uint64_t weight;
} covey_job_list;

void covey_job_list_reset(covey_job_list *list);
void covey_job_list_clear(covey_job_list *list, const covey_allocator *allocator);

/* Runs the steps of each service that has convened, until it asks for no more or fails.
 * `first_cost` is added to the estimated cost of each service's first step. */
void covey_convene_services(covey_runtime *runtime, uint64_t first_cost);

#endif
