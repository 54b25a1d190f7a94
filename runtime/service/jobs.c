#include "runtime/service/jobs.h"

bool covey_job_list_add(covey_job_list *board, const covey_allocator *allocator, uint32_t job,
                        uint32_t weight, covey_note note)
{
    if (!covey_reserve(allocator, &board->jobs, &board->job_capacity, (size_t)job + 1,
                       sizeof *board->jobs) ||
        !covey_reserve(allocator, &board->postings, &board->posting_capacity,
                       board->posting_count + 1, sizeof *board->postings) ||
        !covey_reserve(allocator, &board->notes, &board->note_capacity, board->posting_count + 1,
                       sizeof *board->notes))
        return false;
    while (board->job_count <= job)
        board->jobs[board->job_count++] = (covey_job_summary){0};

    board->postings[board->posting_count++] = (covey_job_note){note, job};
    board->jobs[job].count++;
    board->jobs[job].weight += weight;
    board->weight += weight;
    return true;
}

void covey_job_list_seal(covey_job_list *board)
{
    size_t start = 0;
    for (size_t job = 0; job < board->job_count; job++) {
        board->jobs[job].end = start;
        start += board->jobs[job].count;
    }
    for (size_t i = 0; i < board->posting_count; i++)
        board->notes[board->jobs[board->postings[i].job].end++] = board->postings[i].note;
}

void covey_job_list_reset(covey_job_list *board)
{
    board->posting_count = board->job_count = 0;
    board->weight = 0;
}

void covey_job_list_clear(covey_job_list *board, const covey_allocator *allocator)
{
    covey_release(allocator, board->postings);
    covey_release(allocator, board->notes);
    covey_release(allocator, board->jobs);
}

void covey_job_cursor_add_list(covey_job_cursor *deal, const covey_job_list *board)
{
    deal->job_lists[deal->board_count++] = board;
    deal->weight += board->weight;
    if (board->job_count > deal->job_count)
        deal->job_count = board->job_count;
}

/* The job that the walk has come to. One with no notes has no parts. */
static covey_job size_up(const covey_job_cursor *deal)
{
    covey_job job = {.number = deal->job};
    uint64_t weight = 0;
    for (uint32_t i = 0; i < deal->board_count; i++) {
        if (deal->job < deal->job_lists[i]->job_count) {
            job.note_count += deal->job_lists[i]->jobs[deal->job].count;
            weight += deal->job_lists[i]->jobs[deal->job].weight;
        }
    }
    if (weight)
        job.parts = (uint32_t)((weight * deal->hands + deal->weight - 1) / deal->weight);
    else
        job.parts = job.note_count > 0;
    return job;
}

bool covey_job_cursor_claim(covey_job_cursor *deal, uint64_t ticket, covey_job *job)
{
    for (; deal->job < deal->job_count; deal->job++) {
        *job = size_up(deal);
        if (ticket < deal->first_ticket + job->parts) {
            job->part = (uint32_t)(ticket - deal->first_ticket);
            return true;
        }
        deal->first_ticket += job->parts;
    }
    return false;
}

void covey_job_cursor_gather(const covey_job_cursor *deal, uint32_t job, covey_note *notes)
{
    for (uint32_t i = 0; i < deal->board_count; i++) {
        const covey_job_list *board = deal->job_lists[i];
        if (job >= board->job_count)
            continue;
        const covey_job_summary *list = &board->jobs[job];
        for (size_t at = list->end - list->count; at < list->end; at++)
            *notes++ = board->notes[at];
    }
}
