/* Shares out a service's jobs among its members.
 *
 * In one step, each member posts notes to numbered jobs, and keeps them in its own job list. In the
 * next step, every member reads all the lists, and claims jobs until none are left. A heavy job is
 * split into parts, so that several members can work on it. */
#ifndef COVEY_RUNTIME_SERVICE_JOBS_H
#define COVEY_RUNTIME_SERVICE_JOBS_H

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

/* Returns false if there is no memory. */
bool covey_job_list_add(covey_job_list *list, const covey_allocator *allocator, uint32_t job,
                        uint32_t weight, covey_note note);
void covey_job_list_seal(covey_job_list *list);
void covey_job_list_reset(covey_job_list *list);
void covey_job_list_clear(covey_job_list *list, const covey_allocator *allocator);

/* One member's position in all the job lists. Every member numbers the parts of the jobs in the
 * same way, so a shared counter of tickets is enough to give each part to one of them. */
typedef struct covey_job_cursor {
    const covey_job_list **job_lists; /* has room for every member's list */
    uint32_t list_count;
    uint32_t active_members; /* how many members are working at once */
    uint64_t weight;
    size_t job_count;
    uint32_t job;          /* the job that the cursor has reached */
    uint64_t first_ticket; /* the ticket of that job's first part */
} covey_job_cursor;

void covey_job_cursor_add_list(covey_job_cursor *cursor, const covey_job_list *list);
/* Fills in the job for a ticket, apart from its notes. Tickets must ascend. Returns false when
 * there are no more jobs. */
bool covey_job_cursor_claim(covey_job_cursor *cursor, uint64_t ticket, covey_job *job);
/* Copies a job's notes from all the lists. */
void covey_job_cursor_gather(const covey_job_cursor *cursor, uint32_t job, covey_note *notes);

#endif
