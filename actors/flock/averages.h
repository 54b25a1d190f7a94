/* The flock's averages over whole groups. Those that leave out the asker are the total less its own
 * cached entry, so answering everyone costs no more than adding everyone up. */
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
    covey_totals company[COVEY_MAX_GROUPS]; /* of all that a group with `radius: all` flocks with */
} covey_averages;

/* Adds up this member's part of the cache, and tells every member. */
void covey_averages_send(covey_averages *averages, covey_context *context,
                         const covey_flock_counts *census);
/* Takes in those notes, and passes over others. */
void covey_averages_receive(covey_averages *averages, const covey_params *params,
                            const covey_note *notes, size_t note_count);

/* Fills in the neighbours, offset and velocity for those asks whose group has `radius: all`.
 * They are `fresh` if each repeats its cached entry. The answers are wide unless the world is
 * plain. */
void covey_averages_answer(const covey_averages *averages, const covey_context *context,
                           const covey_run *asks, bool fresh, void *answers);
covey_summary3 covey_averages_summarise(const covey_averages *averages, const covey_params *params,
                                        uint32_t group);

#endif
