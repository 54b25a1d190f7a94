/* The flock's search for neighbours, shared among its members in three steps.
 *
 *   1. Each member posts its cached boids and its askers to the jobs of their buckets, in sheets.
 *   2. Whoever is free takes a job, answers its askers, and tells each sheet's owner the answers.
 *   3. Each member picks its askers' answers out of those sheets, by the tickets that it kept. */
#ifndef COVEY_ACTORS_FLOCK_NEIGHBOURS_H
#define COVEY_ACTORS_FLOCK_NEIGHBOURS_H

#include <covey/service.h>

#include "actors/flock/counts.h"
#include "actors/params.h"

#define COVEY_BLOCK_POINTS 128
/* Sheets are too many, and each too short, for the processor to see by itself what comes next. */
#define COVEY_BLOCK_PREFETCH 192

/* A note of spots for one job, tagged with their roles. A note of findings is tagged with the
 * number of the sheet that asked. */
typedef struct covey_point_block {
    uint32_t count;
    uint32_t number;
    alignas(32) unsigned char spots[];
} covey_point_block;

static inline size_t covey_search_result_size(const covey_params *params)
{
    return params->is_plain ? sizeof(covey_answer) : COVEY_WIDE_RESULT_SIZE;
}

/* Where the next spot goes, for one job and one set of roles. */
typedef struct covey_block_cursor {
    unsigned char *next;
    uint32_t ticket; /* its sheet's number times COVEY_BLOCK_POINTS, plus its place there */
} covey_block_cursor;

typedef struct covey_search_plan {
    covey_tile_grid tiling;
    uint32_t first_job;
} covey_search_plan;

/* One member's working space. Starts as zeros. */
typedef struct covey_search {
    covey_search_plan *plans; /* the same in every member */
    size_t plan_capacity;
    size_t spot_size;

    covey_located located; /* the sightings in hand */
    covey_block_cursor *pens;
    size_t pen_count, pen_capacity;
    uint32_t sheet_count; /* of those that ask */
    uint32_t *tickets;    /* by slot, and then by ask */
    size_t ticket_capacity, asks;
    const char **answered; /* by sheet */
    size_t answered_capacity;

    /* The tile in hand. */
    char *spots;
    size_t spot_capacity;
    uint64_t *starts;
    size_t start_capacity;
    covey_asker *askers;
    size_t asker_capacity;
    struct covey_walls_cache *walls_cache; /* NULL until walls are first looked at */
} covey_search;

/* Up to COVEY_MAX_RUN sightings that have been checked. */
typedef struct covey_bin_batch {
    const void *sightings;
    uint32_t count;
    covey_ids senders;
    uint32_t roles;
    size_t first_ask; /* if they ask: their place among all the member's asks */
    /* What will be read next, to be fetched meanwhile. */
    const void *coming[2];
} covey_bin_batch;

/* Those that return false have recorded a failure. */

/* Step 1. */
bool covey_search_begin(covey_search *search, covey_context *context, const covey_flock_counts *all,
                        const covey_flock_counts *own);
bool covey_search_bin(covey_search *search, covey_context *context, const covey_bin_batch *post);
void covey_search_finish_blocks(covey_search *search);

/* Step 2. */
void covey_search_tile(covey_search *search, covey_context *context, const covey_flock_counts *all,
                       const covey_job *job);

/* Step 3. */
bool covey_search_receive(covey_search *search, covey_context *context, const covey_note *notes,
                          size_t note_count);
/* In a plain world. */
void covey_search_answer(const covey_search *search, const covey_flock_counts *all,
                         size_t first_ask, covey_answer *answers, uint32_t count);
/* In any other. They lack what quarries add. */
void covey_search_answer_wide(const covey_search *search, const covey_flock_counts *all,
                              size_t first_ask, covey_wide_answer *answers, uint32_t count);
/* What was found for one of an ask's slots, or NULL if nothing was looked for. */
const void *covey_search_result(const covey_search *search, size_t ask, uint32_t slot);

void covey_search_clear(covey_search *search, const covey_allocator *allocator);

#endif
