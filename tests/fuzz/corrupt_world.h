/* Changes a world into one that no run could produce. Saving it then gives a snapshot, or a page of
 * a trace's inputs, that is well formed but impossible. Changing bytes at random would seldom do
 * that. */
#ifndef COVEY_TESTS_FUZZ_CORRUPT_WORLD_H
#define COVEY_TESTS_FUZZ_CORRUPT_WORLD_H

#include "tests/fuzz/fuzz.h"

/* Gives the world one random input, of a kind that a trace can hold. */
void corrupt_input(covey_world *world, uint64_t *seed);

/* Replaces the `length` bytes at `start`, which should be a snapshot of that known world without
 * its checksum, with a corrupted snapshot. If they are not such a snapshot, the replacement is an
 * ordinary one, taken after a few ticks. */
void corrupt_snapshot(mutant *next, size_t start, size_t length, unsigned world_number);

/* Returns a copy of `body` followed by its checksum. The caller frees it. */
unsigned char *append_checksum(input body);
#define CHECKSUM_SIZE 8

#endif
