/* The flock's search for neighbours, shared among its members in three steps.
 *
 *   1. Each member posts its cached boids and its askers to the jobs of their buckets, in sheets.
 *   2. Whoever is free takes a job, answers its askers, and tells each sheet's owner the answers.
 *   3. Each member picks its askers' answers out of those sheets, by the tickets that it kept. */
#ifndef COVEY_ACTORS_SEARCH_H
#define COVEY_ACTORS_SEARCH_H

#include <covey/service.h>

#include "actors/census.h"
#include "actors/tiling.h"

#include <stdalign.h>

#define COVEY_SHEET_SPOTS 128

/* A note of spots for one job. They are packed: without their high parts, unless the world is open.
 * A note of answers is tagged with the number of the sheet that it answers. */
typedef struct covey_sheet {
    uint32_t count;
    uint32_t number;
    alignas(32) unsigned char spots[];
} covey_sheet;

enum {
    COVEY_SHEET_OF_CACHED,
    COVEY_SHEET_OF_ASKERS
};

static inline size_t covey_packed_size(covey_geometry geometry)
{
    return geometry == COVEY_FAR ? sizeof(covey_spot) : offsetof(covey_spot, high);
}

/* Where the next spot for one job goes. */
typedef struct covey_pen {
    unsigned char *next;
    uint32_t ticket; /* its sheet's number times COVEY_SHEET_SPOTS, plus its place there */
} covey_pen;

typedef struct covey_search_plan {
    covey_tiling tiling;
    uint32_t first_job;
} covey_search_plan;

/* One member's working space. Starts as zeros. */
typedef struct covey_search {
    covey_search_plan plans[COVEY_MAX_GROUPS]; /* the same in every member */

    covey_located located; /* the sightings in hand */
    covey_pen *pens;       /* by job */
    size_t job_count, pen_capacity;
    uint32_t sheet_count; /* of askers */
    uint32_t *tickets;    /* by ask */
    size_t ticket_count, ticket_capacity;
    const covey_answer **answered; /* by sheet */
    size_t answered_capacity;

    /* The tile in hand. */
    covey_spot *spots;
    size_t spot_capacity;
    uint32_t *starts;
    size_t start_capacity;
    covey_answer **homes;
    size_t home_capacity;
} covey_search;

/* Those that return false have recorded a failure. */

/* Step 1: begin, post all the member's cache, post all its asks, and close the sheets after each.
 */
bool covey_search_begin(covey_search *search, covey_context *context, const covey_census *all,
                        const covey_census *own);
bool covey_search_post_cached(covey_search *search, covey_context *context, covey_span span);
bool covey_search_post_asks(covey_search *search, covey_context *context, const covey_run *asks);
void covey_search_close_sheets(covey_search *search);

/* Step 2. */
void covey_search_tile(covey_search *search, covey_context *context, const covey_census *all,
                       const covey_job *job);

/* Step 3: first the notes, then each run of asks in the order of posting. */
bool covey_search_receive(covey_search *search, covey_context *context, const covey_note *notes,
                          size_t note_count);
void covey_search_answer(covey_search *search, const covey_census *all, covey_answer *answers,
                         uint32_t count);

void covey_search_release(covey_search *search, const covey_allocator *allocator);

#endif
