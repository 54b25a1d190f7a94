/* The flood's bulletin: all that can be observed of it. Once published it never changes.
 *
 * Edits need no queue, since a field whose newest plan is for an older map than the keeper's has a
 * successor to come. Of the requests that come during a flood, only the latest waits. */
#ifndef COVEY_ACTORS_FLOOD_FIELD_SET_H
#define COVEY_ACTORS_FLOOD_FIELD_SET_H

#include "actors/flood/field.h"

typedef struct covey_field_slot {
    covey_flood_field *field; /* in effect, or NULL */
    covey_flood_plan coming;  /* of the flood under way, or empty */
    uint64_t due;             /* 0 with no flood under way */
    covey_flood_plan queued;  /* the aim to flood next, with the map of `coming`; or empty */
} covey_field_slot;

typedef struct covey_field_set {
    covey_field_slot *slots; /* by the number of the field */
    size_t count, capacity;
} covey_field_set;

/* Its hash and saved form are those of the plans and due ticks. Loading makes the fields again. Its
 * settings are NULL, or a runtime whose fields it then repairs, where that can stand in for a
 * flood. */
extern const covey_blob_type covey_field_set_blob;

/* Shares the fields and plans of `original`, which may be NULL. NULL if there is no memory. */
covey_field_set *covey_field_set_copy(const covey_allocator *allocator,
                                      const covey_field_set *original);
/* NULL is allowed. */
void covey_field_set_destroy(covey_field_set *roster, const covey_allocator *allocator);
/* A slot to write, which is added if need be. NULL if there is no memory. */
covey_field_slot *covey_field_set_writable_slot(covey_field_set *roster,
                                                const covey_allocator *allocator, uint32_t number);
void covey_field_slot_clear(covey_field_slot *slot, const covey_allocator *allocator);

/* An empty slot, for a number that has none or a NULL roster. */
static inline covey_field_slot covey_field_set_slot(const covey_field_set *roster, size_t number)
{
    return roster && number < roster->count ? roster->slots[number] : (covey_field_slot){0};
}

/* NULL while there are no fields. */
static inline const covey_field_set *covey_field_set_of(const covey_context *context)
{
    return covey_blob_object(covey_blobs_of(context), covey_bulletin(context, covey_self(context)),
                             &covey_field_set_blob);
}

#endif
