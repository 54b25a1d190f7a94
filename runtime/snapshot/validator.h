/* Snapshots and journals are untrusted. The runtime checks its own ids, times and sizes in them,
 * but only the layer above knows what a field means. Its customs sees each thing before it is let
 * in. */
#ifndef COVEY_RUNTIME_SNAPSHOT_VALIDATOR_H
#define COVEY_RUNTIME_SNAPSHOT_VALIDATOR_H

#include <covey/blob.h>

typedef struct covey_validator {
    const void *user;
    /* The states or ledger entries of consecutive actors from `first`, or a message from it. */
    bool (*accepts_records)(const void *user, covey_id first, const covey_layout *layout,
                            const void *records, size_t count);
    /* `owner` is a service, or a behaviour's actor 0. */
    bool (*accepts_bulletin)(const void *user, covey_id owner, covey_blob bulletin);
} covey_validator;

/* NULL customs admit everything. */
static inline bool covey_validate_records(const covey_validator *validator, covey_id first,
                                          const covey_layout *layout, const void *records,
                                          size_t count)
{
    return !validator || validator->accepts_records(validator->user, first, layout, records, count);
}

static inline bool covey_validate_bulletin(const covey_validator *validator, covey_id owner,
                                           covey_blob bulletin)
{
    return !validator || validator->accepts_bulletin(validator->user, owner, bulletin);
}

/* As covey_runtime_restore. What is not admitted is COVEY_ERROR_INPUT, and changes nothing. */
covey_status covey_restore_validated(const covey_validator *validator, covey_runtime *runtime,
                                     const void *bytes, size_t size);

#endif
