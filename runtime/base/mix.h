/* The bit mixers behind hashes and random draws. Stored hashes depend on every constant here. */
#ifndef COVEY_RUNTIME_BASE_MIX_H
#define COVEY_RUNTIME_BASE_MIX_H

#include <stdint.h>
#include <string.h>
#include <xxhash.h>

/* This is the output function of SplitMix64. It is one-to-one. */
static inline uint64_t covey_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

/* Derives the key for one part of whatever `key` stands for. The result is output number `part` of
 * SplitMix64 seeded with `key`. */
static inline uint64_t covey_key_part(uint64_t key, uint64_t part)
{
    return covey_mix(key + (part + 1) * 0x9e3779b97f4a7c15);
}

static inline uint64_t covey_key_of_name(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

#endif
