/* A vector of askers that lie close together, and the cached boids of the cells around them. */
#ifndef COVEY_ACTORS_KERNEL_EYES_H
#define COVEY_ACTORS_KERNEL_EYES_H

#include "actors/kernel/columns.h"

#define MOST_ROWS 9

#define SIGHT(member) as_floats(eyes->sight.word[WORD(covey_sight, member)])
#define OWN_SIGHT(index) as_floats(eyes->sight.word[WORD(covey_sight, own) + (index)])

/* What kind of scene it is. What is constant here is not decided again in an inner loop. */
typedef struct manner {
    size_t axes;
    covey_geometry geometry;
    bool choosy, ranked;
} manner;

INLINE manner manner_of(const covey_scene *scene, size_t axes)
{
    return (manner){axes, scene->geometry, scene->choosy, scene->nearest > 0};
}

INLINE manner in_geometry(manner how, covey_geometry geometry)
{
    how.geometry = geometry;
    return how;
}

/* Of spots. */
typedef struct range {
    const char *begin, *end;
} range;

typedef struct eyes {
    const covey_asker *askers;
    uint32_t count;
    words position[COVEY_MAX_AXES], high[COVEY_MAX_AXES], number;
    columns sight;
    floats heading[COVEY_MAX_AXES], cone;
} eyes;

/* One cached boid, as each asker sees it. */
typedef struct glimpse {
    const covey_spot *other;
    floats offset[COVEY_MAX_AXES], squared;
    mask is_self;
    mask seen; /* it is a neighbour */
} glimpse;

INLINE size_t spot_size(manner how) { return covey_spot_size(how.axes, how.geometry); }

INLINE const covey_depth *depth_of(const covey_spot *spot)
{
    return (const covey_depth *)(spot + 1);
}

/* A member that spots have for each axis. */
#define ALONG(spot, member, axis)                                                                  \
    ((uint32_t)((axis) < COVEY_AXES ? (spot)->member[(axis) % COVEY_AXES] : depth_of(spot)->member))

/* The exact offset, rounded once. */
INLINE floats offset_to(const covey_scene *scene, const eyes *eyes, const covey_spot *other,
                        size_t axis, covey_geometry geometry)
{
    words offset = all_words(ALONG(other, position, axis)) - eyes->position[axis];
    if (geometry == COVEY_FOLDED) {
        /* An axis that is not folded has a size of 0, which changes nothing. */
        words size = all_words((uint32_t)scene->fold[axis]), half = size >> 1;
        mask below = greater_signed(-half, offset);
        offset = add_where(greater_signed(offset, half), offset, -size);
        offset = add_where(below, offset, size);
    }
    if (geometry != COVEY_FAR)
        return to_floats(offset);
    words high = all_words(ALONG(other, high, axis)) - eyes->high[axis];
    return to_floats(high) * all(1 << COVEY_LOW_BITS) + to_floats(offset);
}

/* Fills in all but `seen`. */
INLINE void measure_up(const covey_scene *scene, const eyes *eyes, const covey_spot *other,
                       glimpse *it, manner how)
{
    it->other = other;
    EACH_AXIS (axis, how.axes)
        it->offset[axis] = offset_to(scene, eyes, other, axis, how.geometry);
    it->squared = dot(it->offset, it->offset, how.axes);
    it->is_self = equal(all_words(other->number), eyes->number);
}

/* It is seen by the askers that flock with its group, and have it within their radius and view. */
INLINE void glance(const covey_scene *scene, const eyes *eyes, const covey_spot *other, glimpse *it,
                   manner how)
{
    measure_up(scene, eyes, other, it, how);
    it->seen = less_unless(it->is_self, it->squared, SIGHT(radius_squared));
    if (!how.choosy)
        return;
    floats ahead = dot(it->offset, eyes->heading, how.axes);
    floats signed_square = ahead * as_floats(as_words(ahead) & all_words(INT32_MAX));
    it->seen = overlap_where(it->seen, eyes->sight.word[WORD(covey_sight, bit)],
                             all_words(scene->audiences[other->label >> 16]));
    it->seen = not_less_where(it->seen, signed_square, eyes->cone * it->squared);
}

INLINE void face(eyes *eyes, const floats velocity[], size_t axes)
{
    floats speed = root(dot(velocity, velocity, axes));
    mask moving = less(all(0), speed);
    EACH_AXIS (axis, axes)
        eyes->heading[axis] = choose(moving, velocity[axis] / speed, all(0));
    eyes->cone = choose(moving, SIGHT(cone), all(-2));
}

/* Takes the scene's askers from `first` on. */
INLINE void open_eyes(const covey_scene *scene, uint32_t first, eyes *eyes, manner how)
{
    eyes->askers = scene->askers + first;
    eyes->count = scene->asker_count - first < LANES ? scene->asker_count - first : LANES;
    const char *records[LANES];
    EACH_LANE (lane)
        records[lane] = (const char *)eyes->askers[lane].spot;
    columns spots = load_from(records, 0);
    floats velocity[COVEY_MAX_AXES];
    EACH_AXIS (axis, COVEY_AXES) {
        eyes->position[axis] = spots.word[WORD(covey_spot, position) + axis];
        eyes->high[axis] = spots.word[WORD(covey_spot, high) + axis];
        velocity[axis] = as_floats(spots.word[WORD(covey_spot, velocity) + axis]);
    }
    if (how.axes == 3) {
        words depths[HALF_WORDS];
        load_half(records, sizeof(covey_spot), depths);
        eyes->position[2] = depths[WORD(covey_depth, position)];
        eyes->high[2] = depths[WORD(covey_depth, high)];
        velocity[2] = as_floats(depths[WORD(covey_depth, velocity)]);
    }
    eyes->number = spots.word[WORD(covey_spot, number)];
    eyes->sight = scene->only_sight
                      ? repeat_record(scene->only_sight)
                      : pick_records(scene->sights, spots.word[WORD(covey_spot, label)] >> 16);
    eyes->heading[0] = eyes->heading[1] = eyes->heading[2] = eyes->cone = all(0);
    if (how.choosy)
        face(eyes, velocity, how.axes);
}

INLINE uint32_t row_count(size_t axes) { return axes == 3 ? 9 : 3; }

/* The cached boids from a cell's length before the first asker's slice to as far after the last
 * one's, in the rows above, level and below, and likewise in the next layers. Askers that span rows
 * would make these overlap. */
INLINE void find_rows(const covey_scene *scene, const eyes *eyes, range rows[MOST_ROWS], manner how)
{
    const uint32_t corner = scene->row_length + (how.axes == 3 ? scene->layer_length : 0);
    const uint32_t first = (eyes->askers[0].spot->label & UINT16_MAX) - corner - scene->cell_length;
    const uint32_t after =
        (eyes->askers[LANES - 1].spot->label & UINT16_MAX) - corner + scene->cell_length + 1;
    const char *cached = (const char *)scene->cached;
    uint32_t done = 0;
    UNROLLED
    for (uint32_t row = 0; row < row_count(how.axes); row++) {
        uint32_t step = row % 3 * scene->row_length + row / 3 * scene->layer_length;
        uint32_t begin = (uint32_t)scene->slice_starts[first + step];
        rows[row].begin = cached + (begin > done ? begin : done) * spot_size(how);
        done = (uint32_t)scene->slice_starts[after + step];
        rows[row].end = cached + done * spot_size(how);
    }
}

INLINE const covey_spot *spot_at(const char *address) { return (const covey_spot *)address; }

#define EACH_OTHER(other, rows, how)                                                               \
    for (const range *row = (rows); row < (rows) + row_count((how).axes); row++)                   \
        for (const covey_spot *(other) = spot_at(row->begin); (other) < spot_at(row->end);         \
             (other) = spot_at((const char *)(other) + spot_size(how)))

/* Writes eight words of each asker's finding, at that offset. */
INLINE void hand_over(const eyes *eyes, size_t offset, columns findings)
{
    char *records[LANES];
    EACH_LANE (lane)
        records[lane] = eyes->askers[lane].finding;
    store_to(records, offset, findings);
}

#endif
