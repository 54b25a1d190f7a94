/* Snapshots and journals are untrusted. The runtime checks its own ids, times and sizes in them,
 * but only the layer above knows what a field means. Its customs sees each thing before it is let
 * in. */
#ifndef COVEY_RUNTIME_SNAPSHOT_VALIDATOR_H
#define COVEY_RUNTIME_SNAPSHOT_VALIDATOR_H

#include <covey/blob.h>

typedef struct covey_customs {
    const void *officer;
    /* The states or ledger entries of consecutive actors from `first`, or a message from it. */
    bool (*admits_records)(const void *officer, covey_id first, const covey_layout *layout,
                           const void *records, size_t count);
    /* `owner` is a service, or a behaviour's actor 0. */
    bool (*admits_bulletin)(const void *officer, covey_id owner, covey_blob bulletin);
} covey_customs;

/* NULL customs admit everything. */
static inline bool covey_admits_records(const covey_customs *customs, covey_id first,
                                        const covey_layout *layout, const void *records,
                                        size_t count)
{
    return !customs || customs->admits_records(customs->officer, first, layout, records, count);
}

static inline bool covey_admits_bulletin(const covey_customs *customs, covey_id owner,
                                         covey_blob bulletin)
{
    return !customs || customs->admits_bulletin(customs->officer, owner, bulletin);
}

/* As covey_runtime_restore. What is not admitted is COVEY_ERROR_INPUT, and changes nothing. */
covey_status covey_restore_through(const covey_customs *customs, covey_runtime *runtime,
                                   const void *bytes, size_t size);

#endif
