#ifndef COVEY_RUNTIME_SNAPSHOT_HASH_H
#define COVEY_RUNTIME_SNAPSHOT_HASH_H

#include "runtime/runtime.h"

/* How records enter the state hash. Stored hashes depend on every step of it.
 *
 * A record's digest is the sum of each 32-bit half of each element times an odd key, which comes
 * from the field's name. So a zero adds nothing, and the layout does not matter. Its term is the
 * digest and the record's number, scrambled by multiplications that vector units have. */

#define COVEY_KEYED_WORDS 64

/* The keys of one layout, worked out once for many records. */
typedef struct covey_digester {
    const covey_runtime *runtime;
    const covey_layout *layout;
    bool is_vector;
    bool has_rest; /* some fields are not in `keys` */
    /* For each 32 bits of a small record, or 0. They cover the numbers that lie on whole words. */
    uint32_t keys[COVEY_KEYED_WORDS];
} covey_digester;

void covey_digester_init(covey_digester *digester, const covey_runtime *runtime,
                         const covey_layout *layout);
/* Adds to the digest of each of `count` records. */
void covey_digester_add(const covey_digester *digester, const void *records, uint32_t count,
                        uint64_t *digests);
/* The sum of the terms of records that are numbered from `first`. */
uint64_t covey_digester_sum(const covey_digester *digester, uint64_t key, uint32_t first,
                            uint32_t count, const uint64_t *digests);

#endif
