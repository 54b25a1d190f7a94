/* The coordinator is the first member. It takes in what all the members have been sent, has the
 * floods under way worked on, and publishes the roster that results. */
#ifndef COVEY_ACTORS_FLOOD_COORDINATOR_H
#define COVEY_ACTORS_FLOOD_COORDINATOR_H

#include "actors/flood/field_set.h"
#include "actors/flood/repair.h"
#include "actors/flood/wavefront.h"

typedef struct covey_flood_task {
    covey_flood_builder draft; /* with no field, there is no task */
    covey_flood_repair repair;
    uint64_t spent; /* in visits, or their equal */
    uint32_t band;
} covey_flood_task;

/* Starts as zeros. */
typedef struct covey_flood_tasks {
    covey_flood_task *tasks; /* by the number of the field */
    size_t count, capacity;
    size_t turn; /* the next field to have its share in this tick */
} covey_flood_tasks;

/* The timer that rings in phase 0 of each tick while a flood is under way. */
extern const covey_layout covey_flood_work_type;

/* Starts as zeros. */
typedef struct covey_flood_coordinator {
    covey_flood_tasks labour;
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
                                    const covey_flood_pass *shift);
void covey_flood_coordinator_clear(covey_flood_coordinator *coordinator,
                                   const covey_allocator *allocator);

#endif
