/* Makes a world into one that no run would give. Saving it then yields a well-formed snapshot or
 * page of inputs with a lie in it, which changing bytes at random would seldom do. */
#ifndef COVEY_TESTS_FUZZ_CORRUPT_WORLD_H
#define COVEY_TESTS_FUZZ_CORRUPT_WORLD_H

#include "tests/fuzz/fuzz.h"

/* One act of a kind that a trace's inputs can hold. */
void forge_input(covey_world *world, uint64_t *seed);

/* The `length` bytes at `start` are a snapshot of that known world, less its checksum. This puts
 * another in their place; one of a few ordinary ticks, if they are not such a snapshot. */
void forge_snapshot(mutant *next, size_t start, size_t length, unsigned world_number);

/* A copy with the checksum after it, for free(). */
unsigned char *seal_snapshot(input body);
#define CHECKSUM_SIZE 8

#endif
