/* Finds the extremes of some sightings, so that they can be checked, and turns sightings into
 * points in a grid. */
#include "actors/kernel/sightings.h"

INLINE uint32_t max_lane(words values)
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
    /* In an open world, the high word of a position's quanta is within this of zero. In other
     * worlds it is zero. */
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

    covey_extremes found = {.group = max_lane(group), .age = max_lane(age)};
    /* Compared as integers, the bits of magnitudes sort as the floats do, with NaN last. */
    uint32_t velocity_bits = max_lane(velocity);
    memcpy(&found.velocity, &velocity_bits, sizeof found.velocity);
    found.inside = max_lane(high) < (slack ? 2 * slack : 1);
    for (size_t axis = 0; !slack && axis < axes; axis++)
        found.inside &= max_lane(low[axis]) <= covey_space_quanta(space, space->high[axis]);
    return found;
}

covey_extremes KERNEL(covey_find_extremes)(const covey_space *space, uint32_t now, const void *all,
                                           uint32_t count)
{
    return space->axes == 3 ? measure(space, now, all, count, 3)
                            : measure(space, now, all, count, 2);
}

/* Where a vector of sightings lies along one axis. */
typedef struct axis_location {
    halves quanta;
    words cell, tile;
    words slice; /* within the tile and its halo */
    uint32_t outermost[2];
} axis_location;

INLINE axis_location locate_along(const covey_space *space, const covey_tile_grid_axis *axis,
                                  bool is_open, const doubles position[PARTS])
{
    const halves quanta =
        is_open ? split_low(quanta_in(position, space)) : quanta_in(position, space);
    /* Subtracting half a slice and rounding gives the slice. On a boundary it may give either
     * one. */
    doubles slices[PARTS];
    EACH_PART (part) {
        const doubles snapped = (position[part] + space->rounder) - space->rounder;
        slices[part] = (snapped * axis->density - 0.5) + WHOLE_ROUNDER;
    }
    const words slice = split(slices).low, cell = slice >> axis->slice_bits;
    const words side = all_words((1U << axis->bits) - 1);
    const words slices_across = all_words((1U << (axis->bits + axis->slice_bits)) - 1);
    return (axis_location){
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

INLINE void locate(const covey_space *restrict space, const covey_tile_grid *restrict grid,
                   const void *all, uint32_t count, uint32_t number,
                   covey_located *restrict located, size_t axes, bool is_open)
{
    const words group = all_words(((const covey_sighting *)all)->group);
    words other_groups = all_words(0);
    memset(located->outermost, 0, sizeof located->outermost);
    for (uint32_t first = 0; first < count; first += LANES) {
        sighting_lanes sightings;
        load_sightings(all, first, count, &sightings, axes);
        const uint32_t present = (1U << (count - first < LANES ? count - first : LANES)) - 1;
        axis_location found[COVEY_MAX_AXES];
        words label = sightings.group << 16, bucket = all_words(0);
        other_groups |= sightings.group ^ group;
        EACH_AXIS (axis, axes) {
            const covey_tile_grid_axis *grid_axis = &grid->axes[axis];
            found[axis] = locate_along(space, grid_axis, is_open, sightings.position[axis]);
            memcpy(&located->cells[axis][first], &found[axis].cell, sizeof(words));
            label += found[axis].slice * all_words(axis ? grid_axis->cell_stride : 1);
            bucket += found[axis].tile * all_words(axis ? grid_axis->tile_stride : 1);
            note_lanes(located->outermost[axis][0], first, found[axis].outermost[0] & present);
            note_lanes(located->outermost[axis][1], first, found[axis].outermost[1] & present);
        }
        bucket &= all_words(grid->mask);
        memcpy(&located->buckets[first], &bucket, sizeof bucket);
        store_halves(located->points[first].position, sizeof(covey_packed_boid),
                     (const words[]){found[0].quanta.low, found[1].quanta.low,
                                     sightings.velocity[0], sightings.velocity[1]});
        store_halves(&located->points[first].number, sizeof(covey_packed_boid),
                     (const words[]){lane_numbers() + all_words(number + first), label,
                                     is_open ? found[0].quanta.high : all_words(0),
                                     is_open ? found[1].quanta.high : all_words(0)});
        if (axes == 3)
            store_halves(&located->z_parts[first], sizeof(covey_packed_z),
                         (const words[]){found[2].quanta.low, sightings.velocity[2],
                                         found[2].quanta.high, all_words(0)});
    }
    located->one_group = !lanes_of(differ(other_groups, all_words(0)));
}

void KERNEL(covey_locate)(const covey_space *space, const covey_tile_grid *grid, const void *all,
                          uint32_t count, uint32_t number, covey_located *located)
{
    const bool is_open = grid->geometry == COVEY_GEOMETRY_OPEN;
    if (space->axes == 3)
        locate(space, grid, all, count, number, located, 3, is_open);
    else if (is_open)
        locate(space, grid, all, count, number, located, 2, true);
    else
        locate(space, grid, all, count, number, located, 2, false);
}
