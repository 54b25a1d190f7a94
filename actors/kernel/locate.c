/* Sightings are checked, and become spots in a tiling. */
#include "actors/kernel/vector.h"

/* A vector of sightings. */
typedef struct sighted {
    doubles position[COVEY_MAX_AXES];
    words velocity[COVEY_MAX_AXES], group, tick;
} sighted;

/* LANES of them from `first` on. The last one stands in for any that are missing. */
INLINE void load_sightings(const void *all, uint32_t first, uint32_t count, sighted *sightings,
                           size_t axes)
{
    const size_t size = axes == 3 ? sizeof(covey_sighting3) : sizeof(covey_sighting);
    const char *records = (const char *)all + first * size;
    columns heads = load_heads(records, size, count - first);
    EACH_AXIS (axis, COVEY_AXES) {
        const size_t low = WORD(covey_sighting, x) + 2 * axis;
        sightings->position[axis] = join(heads.word[low], heads.word[low + 1]);
        sightings->velocity[axis] = heads.word[WORD(covey_sighting, vx) + axis];
    }
    sightings->group = heads.word[WORD(covey_sighting, group)];
    sightings->tick = heads.word[WORD(covey_sighting, tick)];
    if (axes == 3) {
        const size_t low = TAIL_WORD(covey_sighting3, z);
        columns tails = load_tails(records, size, count - first);
        sightings->position[2] = join(tails.word[low], tails.word[low + 1]);
        sightings->velocity[2] = tails.word[TAIL_WORD(covey_sighting3, vz)];
    }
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

INLINE covey_extremes measure(const covey_space *space, uint32_t now, const void *all,
                              uint32_t count, size_t axes)
{
    /* An open world's quanta have high words within this of zero, and other worlds' have zero. */
    const uint32_t slack = space->edges == COVEY_OPEN ? 1U << 18 : 0;
    words high = all_words(0), low[COVEY_MAX_AXES] = {high, high, high};
    words velocity = high, group = high, age = high;
    for (uint32_t first = 0; first < count; first += LANES) {
        sighted sightings;
        load_sightings(all, first, count, &sightings, axes);
        EACH_AXIS (axis, axes) {
            halves quanta =
                quanta_in(times_plus(sightings.position[axis], 1, space->rounder), space);
            high = larger_words(high, quanta.high + all_words(slack));
            low[axis] = larger_words(low[axis], quanta.low);
            velocity = larger_words(velocity, sightings.velocity[axis] & all_words(INT32_MAX));
        }
        group = larger_words(group, sightings.group);
        age = larger_words(age, all_words(now) - sightings.tick);
    }

    covey_extremes found = {.group = most_of(group), .age = most_of(age)};
    uint32_t velocity_bits = most_of(velocity); /* these order as the floats do, with NaN last */
    memcpy(&found.velocity, &velocity_bits, sizeof found.velocity);
    found.inside = most_of(high) < (slack ? 2 * slack : 1);
    for (size_t axis = 0; !slack && axis < axes; axis++)
        found.inside &= most_of(low[axis]) <= covey_space_quanta(space, space->high[axis]);
    return found;
}

covey_extremes KERNEL(covey_measure)(const covey_space *space, uint32_t now, const void *all,
                                     uint32_t count)
{
    return space->axes == 3 ? measure(space, now, all, count, 3)
                            : measure(space, now, all, count, 2);
}

/* Where a vector of sightings lies along one axis. */
typedef struct along {
    halves quanta;
    words cell, tile, within;
    uint32_t outermost;
} along;

INLINE along locate_along(const covey_space *space, const covey_tiling *tiling, doubles position,
                          size_t index)
{
    const covey_tiling_axis *axis = &tiling->axes[index];
    doubles shifted = times_plus(position, 1, space->rounder);
    halves quanta = quanta_in(shifted, space);
    if (tiling->geometry == COVEY_FAR) {
        quanta.high = quanta.high << (32 - COVEY_LOW_BITS) | quanta.low >> COVEY_LOW_BITS;
        quanta.low &= all_words((1U << COVEY_LOW_BITS) - 1);
    }
    /* Rounding what is half a cell less gives the cell, or on a boundary either one. */
    doubles cells = times_plus(times_plus(shifted, 1, -space->rounder), axis->density, -0.5);
    words cell = split(times_plus(cells, 1, 0x1.8p52)).low;
    words side_mask = all_words((1U << axis->bits) - 1), within = (cell & side_mask) + all_words(1);
    return (along){quanta, cell, cell >> axis->bits, within,
                   lanes_of(greater_signed(all_words(2), within & side_mask)) |
                       ~lanes_of(differ(cell, all_words(axis->last)))};
}

INLINE void store_depths(covey_depth *depths, halves quanta, words velocity)
{
    words near[] = {zip_low(quanta.low, quanta.high), zip_high(quanta.low, quanta.high)};
    words far[] = {zip_low(velocity, all_words(0)), zip_high(velocity, all_words(0))};
    words records[] = {zip_low(near[0], far[0]), zip_high(near[0], far[0]),
                       zip_low(near[1], far[1]), zip_high(near[1], far[1])};
    memcpy(depths, records, sizeof records);
}

INLINE void locate(const covey_space *space, const covey_tiling *tiling, const void *all,
                   uint32_t count, covey_located *located, size_t axes)
{
    const uint32_t cell_strides[] = {1, tiling->row_length, tiling->layer_length};
    const uint32_t tile_strides[] = {1, tiling->stride, tiling->layer_stride};
    for (uint32_t first = 0; first < count; first += LANES) {
        sighted sightings;
        load_sightings(all, first, count, &sightings, axes);
        columns spots;
        words label = sightings.group << 16, bucket = all_words(0);
        uint32_t outermost = 0;
        EACH_AXIS (axis, axes) {
            along found = locate_along(space, tiling, sightings.position[axis], axis);
            memcpy(&located->cells[axis][first], &found.cell, sizeof found.cell);
            label += found.within * all_words(cell_strides[axis]);
            bucket += found.tile * all_words(tile_strides[axis]);
            outermost |= found.outermost;
            if (axis >= COVEY_AXES) {
                store_depths(&located->depths[first], found.quanta, sightings.velocity[axis]);
                continue;
            }
            spots.word[WORD(covey_spot, position) + axis] = found.quanta.low;
            spots.word[WORD(covey_spot, high) + axis] = found.quanta.high;
            spots.word[WORD(covey_spot, velocity) + axis] = sightings.velocity[axis];
        }
        spots.word[WORD(covey_spot, number)] = all_words(0);
        spots.word[WORD(covey_spot, label)] = label;
        store_records(&located->spots[first], spots);

        bucket &= all_words(tiling->mask);
        memcpy(&located->buckets[first], &bucket, sizeof bucket);
        outermost &= (1U << (count - first < LANES ? count - first : LANES)) - 1;
        if (first % 64 == 0)
            located->outermost[first / 64] = 0;
        located->outermost[first / 64] |= (uint64_t)outermost << (first % 64);
    }
}

void KERNEL(covey_locate)(const covey_space *space, const covey_tiling *tiling, const void *all,
                          uint32_t count, covey_located *located)
{
    if (space->axes == 3)
        locate(space, tiling, all, count, located, 3);
    else
        locate(space, tiling, all, count, located, 2);
}
