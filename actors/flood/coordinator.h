/* The coordinator is the first member. It takes in what all the members have been sent, has the
 * floods under way worked on, and publishes the roster that results. */
#ifndef COVEY_ACTORS_FLOOD_COORDINATOR_H
#define COVEY_ACTORS_FLOOD_COORDINATOR_H

#include "actors/flood/coordinator_labour.h"

/* The timer that rings in phase 0 of each tick while a flood is under way. */
extern const covey_layout covey_flood_work_type;

/* Starts as zeros. */
typedef struct covey_flood_coordinator {
    covey_flood_labour labour;
    covey_message *mail; /* this round's, by sender and then in order of arrival */
    size_t mail_count, mail_capacity;
    bool working;   /* the timer rang in this round */
    bool restarted; /* news of a restart came in this round */
} covey_flood_coordinator;

/* Begins a round with the members' notes, each of which is a covey_message. */
void covey_flood_coordinator_begin(covey_flood_coordinator *coordinator, covey_context *context,
                                   const covey_note *notes, size_t count);
/* Goes on with the round after a shift. */
void covey_flood_coordinator_resume(covey_flood_coordinator *coordinator, covey_context *context,
                                    const covey_flood_shift *shift);
void covey_flood_coordinator_release(covey_flood_coordinator *coordinator,
                                     const covey_allocator *allocator);

#endif
