/* Collects the notes for a service's jobs, and divides the jobs into parts. */
#include "runtime/service/jobs.h"

bool covey_job_list_add(covey_job_list *list, const covey_allocator *allocator, uint32_t job,
                        uint32_t weight, covey_note note)
{
    if (!covey_reserve(allocator, &list->jobs, &list->job_capacity, (size_t)job + 1,
                       sizeof *list->jobs) ||
        !covey_reserve(allocator, &list->postings, &list->posting_capacity, list->posting_count + 1,
                       sizeof *list->postings) ||
        !covey_reserve(allocator, &list->notes, &list->note_capacity, list->posting_count + 1,
                       sizeof *list->notes))
        return false;
    while (list->job_count <= job)
        list->jobs[list->job_count++] = (covey_job_summary){0};

    list->postings[list->posting_count++] = (covey_job_note){note, job};
    list->jobs[job].count++;
    list->jobs[job].weight += weight;
    list->weight += weight;
    return true;
}

void covey_job_list_seal(covey_job_list *list)
{
    size_t start = 0;
    for (size_t job = 0; job < list->job_count; job++) {
        list->jobs[job].end = start;
        start += list->jobs[job].count;
    }
    for (size_t i = 0; i < list->posting_count; i++)
        list->notes[list->jobs[list->postings[i].job].end++] = list->postings[i].note;
}

void covey_job_list_reset(covey_job_list *list)
{
    list->posting_count = list->job_count = 0;
    list->weight = 0;
}

void covey_job_list_clear(covey_job_list *list, const covey_allocator *allocator)
{
    covey_release(allocator, list->postings);
    covey_release(allocator, list->notes);
    covey_release(allocator, list->jobs);
}

void covey_job_cursor_add_list(covey_job_cursor *cursor, const covey_job_list *list)
{
    cursor->job_lists[cursor->list_count++] = list;
    cursor->weight += list->weight;
    if (list->job_count > cursor->job_count)
        cursor->job_count = list->job_count;
}

/* Describes the job that the cursor has reached. A job with no notes has no parts. */
static covey_job current_job(const covey_job_cursor *cursor)
{
    covey_job job = {.number = cursor->job};
    uint64_t weight = 0;
    for (uint32_t i = 0; i < cursor->list_count; i++) {
        if (cursor->job < cursor->job_lists[i]->job_count) {
            job.note_count += cursor->job_lists[i]->jobs[cursor->job].count;
            weight += cursor->job_lists[i]->jobs[cursor->job].weight;
        }
    }
    if (weight)
        job.parts =
            (uint32_t)((weight * cursor->active_members + cursor->weight - 1) / cursor->weight);
    else
        job.parts = job.note_count > 0;
    return job;
}

bool covey_job_cursor_claim(covey_job_cursor *cursor, uint64_t ticket, covey_job *job)
{
    for (; cursor->job < cursor->job_count; cursor->job++) {
        *job = current_job(cursor);
        if (ticket < cursor->first_ticket + job->parts) {
            job->part = (uint32_t)(ticket - cursor->first_ticket);
            return true;
        }
        cursor->first_ticket += job->parts;
    }
    return false;
}

void covey_job_cursor_gather(const covey_job_cursor *cursor, uint32_t job, covey_note *notes)
{
    for (uint32_t i = 0; i < cursor->list_count; i++) {
        const covey_job_list *list = cursor->job_lists[i];
        if (job >= list->job_count)
            continue;
        const covey_job_summary *summary = &list->jobs[job];
        for (size_t at = summary->end - summary->count; at < summary->end; at++)
            *notes++ = list->notes[at];
    }
}
