/* What the parts of a snapshot's reader share. runtime/snapshot/save.h gives the format. */
#ifndef COVEY_RUNTIME_SNAPSHOT_RESTORE_RESTORER_H
#define COVEY_RUNTIME_SNAPSHOT_RESTORE_RESTORER_H

#include "runtime/snapshot/validator.h"
#include "runtime/snapshot/decoder.h"
#include "runtime/mutate.h"

typedef struct covey_listed_type {
    covey_stored_layout stored; /* with no layout if this runtime lacks it, or has it otherwise */
    const unsigned char *entry; /* its name and fields in the snapshot */
} covey_listed_type;

/* A snapshot is read twice: once to check it, and only then to apply it. */
typedef struct covey_restorer {
    covey_decoder bytes; /* first, so that its callback can find the rest */
    covey_runtime *runtime;
    const covey_customs *customs; /* or NULL */
    bool applying;
    uint64_t tick;

    /* What the snapshot's names mean in this runtime. */
    uint32_t kind_count; /* kind 0 included */
    covey_kind *kinds[COVEY_KINDS];
    uint64_t spawned[COVEY_KINDS];
    covey_blob bulletins[COVEY_KINDS]; /* by this runtime's numbers */
    covey_stored_layout records[COVEY_KINDS], annexes[COVEY_KINDS];
    covey_id *groups;
    size_t group_count, group_capacity;
    covey_listed_type *types;
    size_t type_count, type_capacity;
    covey_blob *blobs; /* made while checking */
    size_t blob_count, blob_capacity;

    alignas(16) unsigned char record[COVEY_MAX_LAYOUT_SIZE];
} covey_restorer;

/* Each reads its part of the snapshot. */
void covey_restore_names(covey_restorer *in);
void covey_restore_actors(covey_restorer *in);
void covey_restore_mail(covey_restorer *in);

/* An id that meant nothing when it was saved is left as it is. */
covey_id covey_get_stored_id(covey_restorer *in);
uint64_t covey_get_stored_reference(covey_decoder *bytes, covey_field_type type);
/* NULL after a fault. */
const covey_stored_layout *covey_use_stored_type(covey_restorer *in, uint64_t index);

#endif
