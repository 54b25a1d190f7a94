/* Loads sightings into vectors, one sighting in each lane. */
#ifndef COVEY_ACTORS_KERNEL_SIGHTINGS_H
#define COVEY_ACTORS_KERNEL_SIGHTINGS_H

#include "actors/simd/doubles.h"
#include "actors/simd/transpose.h"

typedef struct sighting_lanes {
    doubles position[COVEY_MAX_AXES][PARTS];
    words velocity[COVEY_MAX_AXES], group, tick;
} sighting_lanes;

/* Loads LANES sightings from `first` on. The last sighting is repeated in any lanes that are left
 * over. */
INLINE void load_sightings(const void *all, uint32_t first, uint32_t count,
                           sighting_lanes *sightings, size_t axes)
{
    const size_t size = axes == 3 ? sizeof(covey_sighting3) : sizeof(covey_sighting);
    const char *records = (const char *)all + first * size;
    columns heads = load_heads(records, size, count - first);
    EACH_AXIS (axis, COVEY_AXES) {
        const size_t low = WORD(covey_sighting, x) + 2 * axis;
        EACH_PART (part)
            sightings->position[axis][part] = join(heads.word[low], heads.word[low + 1], part);
        sightings->velocity[axis] = heads.word[WORD(covey_sighting, vx) + axis];
    }
    sightings->group = heads.word[WORD(covey_sighting, group)];
    sightings->tick = heads.word[WORD(covey_sighting, tick)];
    if (axes == 3) {
        const size_t low = TAIL_WORD(covey_sighting3, z);
        columns tails = load_tails(records, size, count - first);
        EACH_PART (part)
            sightings->position[2][part] = join(tails.word[low], tails.word[low + 1], part);
        sightings->velocity[2] = tails.word[TAIL_WORD(covey_sighting3, vz)];
    }
}

/* Converts a position to a 64-bit count of quanta, relying on the rounder's low word being zero. A
 * position that is NaN or too large comes out far from zero. */
INLINE halves quanta_in(const doubles position[PARTS], const covey_space *space)
{
    doubles shifted[PARTS];
    EACH_PART (part)
        shifted[part] = position[part] + space->rounder;
    halves quanta = split(shifted);
    uint64_t rounder;
    memcpy(&rounder, &space->rounder, sizeof rounder);
    quanta.high -= all_words((uint32_t)(rounder >> 32));
    return quanta;
}

/* Splits a 64-bit count of quanta at bit COVEY_LOW_BITS instead of bit 32. */
INLINE halves split_low(halves quanta)
{
    return (halves){quanta.low & all_words((1U << COVEY_LOW_BITS) - 1),
                    quanta.high << (32 - COVEY_LOW_BITS) | quanta.low >> COVEY_LOW_BITS};
}

#endif
