/* A vector of askers that lie close together, and the cached boids of the cells around them. */
#ifndef COVEY_ACTORS_KERNEL_NEIGHBOUR_SCAN_H
#define COVEY_ACTORS_KERNEL_NEIGHBOUR_SCAN_H

#include "actors/simd/transpose.h"
#include "actors/kernel/walls.h"

#include <math.h>

#define MOST_ROWS 9

#define SIGHT(member) as_floats(eyes->sight.word[WORD(covey_sight, member)])
#define OWN_SIGHT(index) as_floats(eyes->sight.word[WORD(covey_sight, own) + (index)])

/* What kind of scene it is. What is constant here is not decided again in an inner loop. */
typedef struct manner {
    size_t axes;
    covey_geometry geometry;
    bool choosy, ranked, has_walls;
} manner;

INLINE manner manner_of(const covey_scene *scene, size_t axes)
{
    return (manner){axes, scene->geometry, scene->choosy, scene->nearest > 0, false};
}

/* A world with a map is always 2-D, and never wraps. */
INLINE manner manner_among_walls(const covey_scene *scene)
{
    return (manner){2, COVEY_NEAR, scene->choosy, scene->nearest > 0, true};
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

/* One wall beside each asker, as offsets from that asker in quanta. */
typedef struct wall_face {
    floats face;     /* on the axis that crosses the wall */
    floats from, to; /* on the other */
} wall_face;

typedef struct eyes {
    const covey_asker *askers;
    uint32_t count;
    words position[COVEY_MAX_AXES], high[COVEY_MAX_AXES], number;
    columns sight;
    floats heading[COVEY_MAX_AXES], cone;
    bool is_near_walls;
    columns boxes; /* if they are, the start of their covey_local_walls */
    wall_face faces[COVEY_AXES][2];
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

/* A position is outside a box if any of its four differences from the bounds is negative. */
INLINE mask is_outside_boxes(const eyes *eyes, const covey_spot *other)
{
    words outside_both = all_words(UINT32_MAX);
    UNROLLED
    for (size_t box = 0; box < 2; box++) {
        words outside = all_words(0);
        EACH_AXIS (axis, COVEY_AXES) {
            const words position = all_words((uint32_t)other->position[axis]);
            const words *bounds = &eyes->boxes.word[box * COVEY_AXES + axis];
            outside |= (position - bounds[WORD(covey_local_walls, low)]) |
                       (bounds[WORD(covey_local_walls, high)] - position);
        }
        outside_both &= outside;
    }
    return greater_signed(all_words(0), outside_both);
}

/* Whether the line to the other boid meets the first wall in its direction on either axis. */
INLINE mask is_behind_faces(const eyes *eyes, const glimpse *it)
{
    mask hidden = less(all(0), all(0));
    EACH_AXIS (axis, COVEY_AXES) {
        const wall_face *below = &eyes->faces[axis][0], *above = &eyes->faces[axis][1];
        const mask is_below = less(it->offset[axis], all(0));
        const floats share = choose(is_below, below->face, above->face) / it->offset[axis];
        const floats crossing = share * it->offset[1 - axis];
        mask meets = less_where(less(all(0), share), share, all(1));
        meets = less_where(meets, choose(is_below, below->from, above->from), crossing);
        hidden =
            either(hidden, less_where(meets, crossing, choose(is_below, below->to, above->to)));
    }
    return hidden;
}

/* Those of the askers in `tested` that have a wall between themselves and the other boid. */
INLINE mask behind_walls(const covey_scene *scene, const eyes *eyes, const glimpse *it, mask tested,
                         manner how)
{
    const mask nobody = less(all(0), all(0));
    if (!how.has_walls || !eyes->is_near_walls)
        return nobody;
    tested = both(tested, is_outside_boxes(eyes, it->other));
    if (!lanes_of(tested))
        return nobody;
    const mask hidden = both(tested, is_behind_faces(eyes, it));
    const uint32_t doubtful = lanes_of(unless(tested, hidden));
    if (__builtin_expect(!doubtful, 1))
        return hidden;
    words found = all_words(covey_hidden_from(scene->walls, eyes->askers, doubtful, it->other));
    return either(hidden, differ((found >> lane_numbers()) & all_words(1), all_words(0)));
}

/* An asker sees another boid if it flocks with that boid's group, has it within its radius and its
 * field of view, and has no wall in the way. With `radius: all`, walls do not count. */
INLINE void glance(const covey_scene *scene, const eyes *eyes, const covey_spot *other, glimpse *it,
                   manner how)
{
    measure_up(scene, eyes, other, it, how);
    it->seen = less_unless(it->is_self, it->squared, SIGHT(radius_squared));
    if (how.choosy) {
        floats ahead = dot(it->offset, eyes->heading, how.axes);
        floats signed_square = ahead * as_floats(as_words(ahead) & all_words(INT32_MAX));
        it->seen = overlap_where(it->seen, eyes->sight.word[WORD(covey_sight, bit)],
                                 all_words(scene->audiences[other->label >> 16]));
        it->seen = not_less_where(it->seen, signed_square, eyes->cone * it->squared);
    }
    if (how.has_walls) {
        mask tested = less_where(it->seen, SIGHT(radius_squared), all(INFINITY));
        it->seen = unless(it->seen, behind_walls(scene, eyes, it, tested, how));
    }
}

INLINE void face(eyes *eyes, const floats velocity[], size_t axes)
{
    floats speed = root(dot(velocity, velocity, axes));
    mask moving = less(all(0), speed);
    EACH_AXIS (axis, axes)
        eyes->heading[axis] = choose(moving, velocity[axis] / speed, all(0));
    eyes->cone = choose(moving, SIGHT(cone), all(-2));
}

#define FACE_WORD(member) WORD(struct covey_wall_faces, member)

INLINE void find_local_walls(const covey_scene *scene, eyes *eyes)
{
    covey_local_walls local[LANES];
    eyes->is_near_walls = covey_find_local_walls(scene->walls, eyes->askers, LANES, local);
    if (!eyes->is_near_walls)
        memset(local, 0, sizeof local);
    eyes->boxes = load_heads(local, sizeof *local, LANES);
    EACH_AXIS (axis, COVEY_AXES) {
        const columns faces = load_heads(&local->faces[axis], sizeof *local, LANES);
        const words across = eyes->position[axis], along = eyes->position[1 - axis];
        for (size_t side = 0; side < 2; side++)
            eyes->faces[axis][side] =
                (wall_face){to_floats(faces.word[FACE_WORD(face) + side] - across),
                            to_floats(faces.word[FACE_WORD(from) + side] - along),
                            to_floats(faces.word[FACE_WORD(to) + side] - along)};
    }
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
    if (how.has_walls)
        find_local_walls(scene, eyes);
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
