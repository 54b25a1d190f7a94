/* The flood's bulletin: all that can be observed of it. Once published it never changes.
 *
 * Edits need no queue, since a field whose newest plan is for an older map than the keeper's has a
 * successor to come. Of the requests that come during a flood, only the latest waits. */
#ifndef COVEY_ACTORS_FLOOD_FIELD_SET_H
#define COVEY_ACTORS_FLOOD_FIELD_SET_H

#include "actors/flood/field.h"

typedef struct covey_flood_slot {
    covey_flood_field *field; /* in effect, or NULL */
    covey_flood_plan coming;  /* of the flood under way, or empty */
    uint64_t due;             /* 0 with no flood under way */
    covey_flood_plan queued;  /* the aim to flood next, with the map of `coming`; or empty */
} covey_flood_slot;

typedef struct covey_flood_roster {
    covey_flood_slot *slots; /* by the number of the field */
    size_t count, capacity;
} covey_flood_roster;

/* Its hash and saved form are those of the plans and due ticks. Loading makes the fields again. Its
 * settings are NULL, or a runtime whose fields it then repairs, where that can stand in for a
 * flood. */
extern const covey_blob_type covey_flood_roster_blob;

/* Shares the fields and plans of `original`, which may be NULL. NULL if there is no memory. */
covey_flood_roster *covey_flood_roster_copy(const covey_allocator *allocator,
                                            const covey_flood_roster *original);
/* NULL is allowed. */
void covey_flood_roster_destroy(covey_flood_roster *roster, const covey_allocator *allocator);
/* A slot to write, which is added if need be. NULL if there is no memory. */
covey_flood_slot *covey_flood_roster_reach(covey_flood_roster *roster,
                                           const covey_allocator *allocator, uint32_t number);
void covey_flood_slot_clear(covey_flood_slot *slot, const covey_allocator *allocator);

/* An empty slot, for a number that has none or a NULL roster. */
static inline covey_flood_slot covey_flood_roster_slot(const covey_flood_roster *roster,
                                                       size_t number)
{
    return roster && number < roster->count ? roster->slots[number] : (covey_flood_slot){0};
}

/* NULL while there are no fields. */
static inline const covey_flood_roster *covey_flood_roster_of(const covey_context *context)
{
    return covey_blob_object(covey_blobs_of(context), covey_bulletin(context, covey_self(context)),
                             &covey_flood_roster_blob);
}

#endif
