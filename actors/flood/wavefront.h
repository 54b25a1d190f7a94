/* A shift: the members work together on one draft, a band to a step, until it is finished or the
 * budget is spent. Each chunk of the frontier goes to a job, and posts the distances that cross its
 * borders to the jobs of its neighbours. At the end, every offer that is left lies in a tray. */
#ifndef COVEY_ACTORS_FLOOD_WAVEFRONT_H
#define COVEY_ACTORS_FLOOD_WAVEFRONT_H

#include <covey/service.h>

#include "actors/flood/worker.h"
#include "actors/map/map.h"

/* How far a flood advances at once. Chunks work apart on one band of distances and then trade
 * borders, so a deep band saves steps, but visits again the cells that a neighbour then improves.
 */

/* What the chunks did with one band. It is the same however they were shared out. */
typedef struct covey_band_stats {
    uint64_t visits;
    uint64_t chunks; /* that had any visit */
    uint64_t least;  /* of the distances still on offer, or COVEY_UNREACHED */
} covey_band_stats;

/* Depths are in buckets. `budget` is the visits that this tick can afford. */
uint32_t covey_flood_first_band(const covey_map *map, uint64_t budget);
uint32_t covey_flood_next_band(const covey_map *map, uint64_t budget, uint32_t band,
                               const covey_band_stats *tally);

/* The tags of notes to members. */
enum {
    COVEY_FLOOD_NOTE_MAIL,
    COVEY_FLOOD_NOTE_START,
    COVEY_FLOOD_NOTE_STATS
};

/* Every member works this out alike at each step, from the tallies of the step before. */
typedef struct covey_flood_pass {
    covey_flood_builder *draft;
    uint64_t budget, visits;
    uint32_t band;
    uint64_t limit; /* of the distances to take up in this step; 0 once the budget is spent */
} covey_flood_pass;

/* A member's part in shifts. It starts as zeros. */
typedef struct covey_flood_member {
    covey_flood_pass shift;
    covey_band_stats *tally; /* in the note that it is writing in this step, if any */
    covey_flood_worker *worker;
} covey_flood_member;

/* Starts one at the next step. False if the draft has no offers left, or after a failure. `band`
 * is where the draft's last shift left off, or 0. */
bool covey_flood_pass_start(covey_context *context, covey_flood_builder *draft, uint64_t budget,
                            uint32_t band);
/* For every member at every step. True if a shift has just ended, as `hand->shift` describes. */
bool covey_flood_pass_step(covey_flood_member *hand, const covey_note *notes, size_t count);
void covey_flood_pass_job(covey_flood_member *hand, covey_context *context, const covey_job *job);

#endif
