/* The notes that one member has posted to jobs in one step, and how jobs are dealt out. */
#ifndef COVEY_RUNTIME_SERVICE_JOBS_H
#define COVEY_RUNTIME_SERVICE_JOBS_H

#include <covey/service.h>

typedef struct covey_job_note {
    covey_note note;
    uint32_t job;
} covey_job_note;

typedef struct covey_job_summary {
    size_t count, end; /* of its notes */
    uint64_t weight;
} covey_job_summary;

/* Starts as zeros. It is read-only once it has been sealed. */
typedef struct covey_job_list {
    covey_job_note *postings;
    size_t posting_count, posting_capacity;
    covey_note *notes; /* the same by job */
    size_t note_capacity;
    covey_job_summary *jobs;
    size_t job_count, job_capacity;
    uint64_t weight;
} covey_job_list;

/* False if there is no memory. */
bool covey_job_list_add(covey_job_list *board, const covey_allocator *allocator, uint32_t job,
                        uint32_t weight, covey_note note);
void covey_job_list_seal(covey_job_list *board);
void covey_job_list_reset(covey_job_list *board);
void covey_job_list_clear(covey_job_list *board, const covey_allocator *allocator);

/* One member's walk over everyone's boards. All members number the parts of all jobs alike, so a
 * shared counter of tickets is enough to give each part to one of them. */
typedef struct covey_job_cursor {
    const covey_job_list **job_lists; /* with room for every member's */
    uint32_t board_count;
    uint32_t hands; /* how many members are working at once */
    uint64_t weight;
    size_t job_count;
    uint32_t job;          /* where the walk has come to */
    uint64_t first_ticket; /* of that job */
} covey_job_cursor;

void covey_job_cursor_add_list(covey_job_cursor *deal, const covey_job_list *board);
/* Fills in all of `job` but its notes. Tickets must ascend. False when they have run out. */
bool covey_job_cursor_claim(covey_job_cursor *deal, uint64_t ticket, covey_job *job);
void covey_job_cursor_gather(const covey_job_cursor *deal, uint32_t job, covey_note *notes);

#endif
