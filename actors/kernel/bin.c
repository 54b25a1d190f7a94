/* Sightings are checked, and become spots in a tiling. */
#include "actors/kernel/sightings.h"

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
        sighting_lanes sightings;
        load_sightings(all, first, count, &sightings, axes);
        EACH_AXIS (axis, axes) {
            halves quanta = quanta_in(sightings.position[axis], space);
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
    words cell, tile;
    words slice; /* within the tile and its border */
    uint32_t outermost[2];
} along;

INLINE along locate_along(const covey_space *space, const covey_tile_grid_axis *axis, bool far,
                          const doubles position[PARTS])
{
    const halves quanta = far ? split_low(quanta_in(position, space)) : quanta_in(position, space);
    /* Rounding what is half a slice less gives the slice, or on a boundary either one. */
    doubles slices[PARTS];
    EACH_PART (part) {
        const doubles snapped = (position[part] + space->rounder) - space->rounder;
        slices[part] = (snapped * axis->density - 0.5) + WHOLE_ROUNDER;
    }
    const words slice = split(slices).low, cell = slice >> axis->slice_bits;
    const words side = all_words((1U << axis->bits) - 1);
    const words slices_across = all_words((1U << (axis->bits + axis->slice_bits)) - 1);
    return (along){
        quanta,
        cell,
        cell >> axis->bits,
        (slice & slices_across) + all_words(1U << axis->slice_bits),
        {lanes_of(equal(cell & side, all_words(0))),
         lanes_of(either(equal(cell & side, side), equal(cell, all_words(axis->last))))}};
}

/* Sets the bits of the lanes from `first` on, in a set that was empty. */
INLINE void note_lanes(uint64_t set[], uint32_t first, uint32_t lanes)
{
    set[first / 64] |= (uint64_t)lanes << (first % 64);
}

INLINE void locate(const covey_space *restrict space, const covey_tile_grid *restrict tiling,
                   const void *all, uint32_t count, uint32_t number,
                   covey_located *restrict located, size_t axes, bool far)
{
    const words group = all_words(((const covey_sighting *)all)->group);
    words other_groups = all_words(0);
    memset(located->outermost, 0, sizeof located->outermost);
    for (uint32_t first = 0; first < count; first += LANES) {
        sighting_lanes sightings;
        load_sightings(all, first, count, &sightings, axes);
        const uint32_t present = (1U << (count - first < LANES ? count - first : LANES)) - 1;
        along found[COVEY_MAX_AXES];
        words label = sightings.group << 16, bucket = all_words(0);
        other_groups |= sightings.group ^ group;
        EACH_AXIS (axis, axes) {
            const covey_tile_grid_axis *cut = &tiling->axes[axis];
            found[axis] = locate_along(space, cut, far, sightings.position[axis]);
            memcpy(&located->cells[axis][first], &found[axis].cell, sizeof(words));
            label += found[axis].slice * all_words(axis ? cut->cell_stride : 1);
            bucket += found[axis].tile * all_words(axis ? cut->tile_stride : 1);
            note_lanes(located->outermost[axis][0], first, found[axis].outermost[0] & present);
            note_lanes(located->outermost[axis][1], first, found[axis].outermost[1] & present);
        }
        bucket &= all_words(tiling->mask);
        memcpy(&located->buckets[first], &bucket, sizeof bucket);
        store_halves(located->spots[first].position, sizeof(covey_packed_boid),
                     (const words[]){found[0].quanta.low, found[1].quanta.low,
                                     sightings.velocity[0], sightings.velocity[1]});
        store_halves(&located->spots[first].number, sizeof(covey_packed_boid),
                     (const words[]){lane_numbers() + all_words(number + first), label,
                                     far ? found[0].quanta.high : all_words(0),
                                     far ? found[1].quanta.high : all_words(0)});
        if (axes == 3)
            store_halves(&located->depths[first], sizeof(covey_packed_z),
                         (const words[]){found[2].quanta.low, sightings.velocity[2],
                                         found[2].quanta.high, all_words(0)});
    }
    located->one_group = !lanes_of(differ(other_groups, all_words(0)));
}

void KERNEL(covey_locate)(const covey_space *space, const covey_tile_grid *tiling, const void *all,
                          uint32_t count, uint32_t number, covey_located *located)
{
    const bool far = tiling->geometry == COVEY_GEOMETRY_OPEN;
    if (space->axes == 3)
        locate(space, tiling, all, count, number, located, 3, far);
    else if (far)
        locate(space, tiling, all, count, number, located, 2, true);
    else
        locate(space, tiling, all, count, number, located, 2, false);
}
