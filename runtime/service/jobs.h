/* The notes that one member has posted to jobs in one step, and how jobs are dealt out. */
#ifndef COVEY_RUNTIME_SERVICE_JOBS_H
#define COVEY_RUNTIME_SERVICE_JOBS_H

#include <covey/service.h>

typedef struct covey_posting {
    covey_note note;
    uint32_t job;
} covey_posting;

typedef struct covey_job_list {
    size_t count, end; /* of its notes */
    uint64_t weight;
} covey_job_list;

/* Starts as zeros. It is read-only once it has been sealed. */
typedef struct covey_board {
    covey_posting *postings;
    size_t posting_count, posting_capacity;
    covey_note *notes; /* the same by job */
    size_t note_capacity;
    covey_job_list *jobs;
    size_t job_count, job_capacity;
    uint64_t weight;
} covey_board;

/* False if there is no memory. */
bool covey_board_post(covey_board *board, const covey_allocator *allocator, uint32_t job,
                      uint32_t weight, covey_note note);
void covey_board_seal(covey_board *board);
void covey_board_reset(covey_board *board);
void covey_board_free(covey_board *board, const covey_allocator *allocator);

/* One member's walk over everyone's boards. All members number the parts of all jobs alike, so a
 * shared counter of tickets is enough to give each part to one of them. */
typedef struct covey_deal {
    const covey_board **boards; /* with room for every member's */
    uint32_t board_count;
    uint32_t hands; /* how many members are working at once */
    uint64_t weight;
    size_t job_count;
    uint32_t job;          /* where the walk has come to */
    uint64_t first_ticket; /* of that job */
} covey_deal;

void covey_deal_add(covey_deal *deal, const covey_board *board);
/* Fills in all of `job` but its notes. Tickets must ascend. False when they have run out. */
bool covey_deal_redeem(covey_deal *deal, uint64_t ticket, covey_job *job);
void covey_deal_gather(const covey_deal *deal, uint32_t job, covey_note *notes);

#endif
