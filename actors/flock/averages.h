/* The flock's averages over whole groups. An average that leaves out the asker is the total minus
 * the asker's own cached entry, so answering everyone costs no more than adding everyone up. */
#ifndef COVEY_ACTORS_FLOCK_AVERAGES_H
#define COVEY_ACTORS_FLOCK_AVERAGES_H

#include <covey/service.h>

#include "actors/flock/counts.h"
#include "actors/flock/totals.h"

/* One member's working space. */
typedef struct covey_averages {
    covey_velocity_scale velocity;
    uint32_t age;
    covey_totals everyone;
    covey_totals groups[COVEY_MAX_GROUPS];
    /* For a group with `radius: all`, the totals of all the groups that it flocks with. */
    covey_totals flockmates[COVEY_MAX_GROUPS];
} covey_averages;

/* Adds up this member's part of the cache, and sends the totals to every member. */
void covey_averages_send(covey_averages *averages, covey_context *context,
                         const covey_flock_counts *counts);
/* Adds up the totals that the members have sent, and ignores any other notes. */
void covey_averages_receive(covey_averages *averages, const covey_params *params,
                            const covey_note *notes, size_t note_count);

/* Fills in the neighbours, offset and velocity for the asks whose group has `radius: all`. `fresh`
 * says that each ask is identical to the asker's cached entry. The answers are wide unless the
 * world is plain. */
void covey_averages_answer(const covey_averages *averages, const covey_context *context,
                           const covey_run *asks, bool fresh, void *answers);
covey_summary3 covey_averages_summarise(const covey_averages *averages, const covey_params *params,
                                        uint32_t group);

#endif
