/* Sightings are checked, and become spots in a tiling. */
#include "actors/kernel/vector.h"

#define POSITION(axis, half) sightings.word[WORD(covey_sighting, x) + 2 * (axis) + (half)]

/* LANES of them from `first` on. The last one stands in for any that are missing. */
INLINE columns load_sightings(const covey_sighting *sightings, uint32_t first, uint32_t count)
{
    if (count - first >= LANES)
        return load_records(&sightings[first]);
    covey_sighting padded[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        padded[lane] = sightings[first + lane < count ? first + lane : count - 1];
    return load_records(padded);
}

/* A position as 64 bits of quanta, given the position plus the rounder. The rounder's low word is
 * zero. Anything that is not a number, or is too large, comes out far from zero. */
INLINE halves quanta_in(doubles shifted, const covey_space *space)
{
    halves quanta = split(shifted);
    uint64_t rounder;
    memcpy(&rounder, &space->rounder, sizeof rounder);
    quanta.high -= all_words((uint32_t)(rounder >> 32));
    return quanta;
}

INLINE uint32_t most_of(words values)
{
    uint32_t lanes[LANES], most = 0;
    memcpy(lanes, &values, sizeof lanes);
    for (int lane = 0; lane < LANES; lane++)
        most = lanes[lane] > most ? lanes[lane] : most;
    return most;
}

covey_extremes KERNEL(covey_measure)(const covey_space *space, uint32_t now,
                                     const covey_sighting *all, uint32_t count)
{
    /* An open world's quanta have high words within this of zero, and other worlds' have zero. */
    const uint32_t slack = space->edges == COVEY_OPEN ? 1U << 18 : 0;
    words high = all_words(0), low[COVEY_AXES] = {high, high};
    words velocity = high, group = high, age = high;
    for (uint32_t first = 0; first < count; first += LANES) {
        columns sightings = load_sightings(all, first, count);
        EACH_AXIS (axis) {
            doubles position = join(POSITION(axis, 0), POSITION(axis, 1));
            halves quanta = quanta_in(times_plus(position, 1, space->rounder), space);
            high = larger_words(high, quanta.high + all_words(slack));
            low[axis] = larger_words(low[axis], quanta.low);
            velocity = larger_words(velocity, sightings.word[WORD(covey_sighting, vx) + axis] &
                                                  all_words(INT32_MAX));
        }
        group = larger_words(group, sightings.word[WORD(covey_sighting, group)]);
        age = larger_words(age, all_words(now) - sightings.word[WORD(covey_sighting, tick)]);
    }

    covey_extremes found = {.group = most_of(group), .age = most_of(age)};
    uint32_t velocity_bits = most_of(velocity); /* these order as the floats do, with NaN last */
    memcpy(&found.velocity, &velocity_bits, sizeof found.velocity);
    found.inside = most_of(high) < (slack ? 2 * slack : 1);
    for (int axis = 0; !slack && axis < COVEY_AXES; axis++)
        found.inside &= most_of(low[axis]) <= covey_space_quanta(space, space->high[axis]);
    return found;
}

void KERNEL(covey_locate)(const covey_space *space, const covey_tiling *tiling,
                          const covey_sighting *all, uint32_t count, covey_located *located)
{
    for (uint32_t first = 0; first < count; first += LANES) {
        columns sightings = load_sightings(all, first, count), spots;
        words tile[COVEY_AXES], within[COVEY_AXES];
        uint32_t outermost = 0;
        EACH_AXIS (axis) {
            const covey_tiling_axis *along = &tiling->axes[axis];
            doubles shifted =
                times_plus(join(POSITION(axis, 0), POSITION(axis, 1)), 1, space->rounder);
            halves quanta = quanta_in(shifted, space);
            if (tiling->geometry == COVEY_FAR) {
                quanta.high = quanta.high << (32 - COVEY_LOW_BITS) | quanta.low >> COVEY_LOW_BITS;
                quanta.low &= all_words((1U << COVEY_LOW_BITS) - 1);
            }
            spots.word[WORD(covey_spot, position) + axis] = quanta.low;
            spots.word[WORD(covey_spot, high) + axis] = quanta.high;
            spots.word[WORD(covey_spot, velocity) + axis] =
                sightings.word[WORD(covey_sighting, vx) + axis];

            /* Rounding what is half a cell less gives the cell, or on a boundary either one. */
            doubles cells =
                times_plus(times_plus(shifted, 1, -space->rounder), along->density, -0.5);
            words cell = split(times_plus(cells, 1, 0x1.8p52)).low;
            words side_mask = all_words((1U << along->bits) - 1);
            memcpy(&located->cells[axis][first], &cell, sizeof cell);
            tile[axis] = cell >> along->bits;
            within[axis] = (cell & side_mask) + all_words(1);
            outermost |= lanes_of(greater_signed(all_words(2), within[axis] & side_mask)) |
                         ~lanes_of(differ(cell, all_words(along->last)));
        }
        spots.word[WORD(covey_spot, number)] = all_words(0);
        spots.word[WORD(covey_spot, label)] = (sightings.word[WORD(covey_sighting, group)] << 16) +
                                              within[1] * all_words(tiling->row_length) + within[0];
        store_records(&located->spots[first], spots);

        words bucket = (tile[0] + tile[1] * all_words(tiling->stride)) & all_words(tiling->mask);
        memcpy(&located->buckets[first], &bucket, sizeof bucket);
        outermost &= (1U << (count - first < LANES ? count - first : LANES)) - 1;
        if (first % 64 == 0)
            located->outermost[first / 64] = 0;
        located->outermost[first / 64] |= (uint64_t)outermost << (first % 64);
    }
}
