/* How records enter the state hash. Stored hashes depend on every step of this.
 *
 * A record's digest is a sum over each 32-bit half of each element, multiplied by an odd key that
 * comes from the field's name. So a field that is zero adds nothing, and the positions of the
 * fields in the struct do not matter. The record's term in the hash is its digest and its actor's
 * number, scrambled by multiplications that vector units have. */
#ifndef COVEY_RUNTIME_SNAPSHOT_DIGEST_H
#define COVEY_RUNTIME_SNAPSHOT_DIGEST_H

#include "runtime/runtime.h"

/* Records of up to this many 32-bit words are digested from a table of keys. */
#define COVEY_KEYED_WORDS 64

/* The keys of one layout, computed once and used for many records. */
typedef struct covey_digester {
    const covey_runtime *runtime;
    const covey_layout *layout;
    bool has_avx2;           /* the processor has AVX2 */
    bool has_unkeyed_fields; /* some fields are not in `keys` */
    /* The key for each 32-bit word of a record. It is 0 for padding, and for fields that are
     * digested one by one: ids, blobs, and numbers that do not fill whole words. */
    uint32_t keys[COVEY_KEYED_WORDS];
} covey_digester;

void covey_digester_init(covey_digester *digester, const covey_runtime *runtime,
                         const covey_layout *layout);
/* Adds each record's digest to its element of `digests`. */
void covey_digester_add(const covey_digester *digester, const void *records, uint32_t count,
                        uint64_t *digests);
/* Returns the sum of the hash terms of `count` records, whose actors are numbered from `first`. */
uint64_t covey_digester_sum(const covey_digester *digester, uint64_t key, uint32_t first,
                            uint32_t count, const uint64_t *digests);

#endif
