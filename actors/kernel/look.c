/* The sums over each asker's neighbours. A vector of askers that lie close together looks at each
 * cached boid of the cells around them in turn. */
#include "actors/kernel/vector.h"

/* No term exceeds 2^23, so this many fit a lane's 32 bits. */
#define MOST_TERMS 255
#define ROWS 3

/* The sums are laid out as an answer's words are. */
enum {
    COUNT = WORD(covey_answer, neighbours),
    OFFSET = WORD(covey_answer, dx),
    VELOCITY = WORD(covey_answer, vx),
    CROWD = WORD(covey_answer, crowd_x),
    SUMS = CROWD + COVEY_AXES
};

#define SIGHT(member) as_floats(eyes->sight.word[WORD(covey_sight, member)])
#define EACH_SUM(sum) _Pragma("GCC unroll 8") for (size_t sum = 0; (sum) < SUMS; (sum)++)

typedef struct range {
    const covey_spot *begin, *end;
} range;

/* A vector of askers. */
typedef struct eyes {
    columns spots, sight;
    floats heading[COVEY_AXES], cone;
} eyes;

/* What did not fit the lanes. */
typedef struct overflow {
    bool used;
    int64_t sums[SUMS][LANES];
} overflow;

/* The exact offset, rounded once. */
INLINE floats offset_to(const covey_scene *scene, const eyes *eyes, const covey_spot *other,
                        size_t axis, covey_geometry geometry)
{
    words offset = all_words((uint32_t)other->position[axis]) -
                   eyes->spots.word[WORD(covey_spot, position) + axis];
    if (geometry == COVEY_FOLDED) {
        /* An axis that is not folded has a size of 0, which changes nothing. */
        words size = all_words((uint32_t)scene->fold[axis]), half = size >> 1;
        mask below = greater_signed(-half, offset);
        offset = add_where(greater_signed(offset, half), offset, -size);
        offset = add_where(below, offset, size);
    }
    if (geometry != COVEY_FAR)
        return to_floats(offset);
    words high =
        all_words((uint32_t)other->high[axis]) - eyes->spots.word[WORD(covey_spot, high) + axis];
    return to_floats(high) * all(1 << COVEY_LOW_BITS) + to_floats(offset);
}

/* Narrows `seen` to the askers that flock with the other's group and have it in view. */
INLINE mask notice(const covey_scene *scene, const eyes *eyes, const covey_spot *other, mask seen,
                   const floats offset[COVEY_AXES], floats squared)
{
    floats ahead = offset[0] * eyes->heading[0] + offset[1] * eyes->heading[1];
    floats signed_square = ahead * as_floats(as_words(ahead) & all_words(INT32_MAX));
    seen = overlap_where(seen, eyes->sight.word[WORD(covey_sight, bit)],
                         all_words(scene->audiences[other->label >> 16]));
    return not_less_where(seen, signed_square, eyes->cone * squared);
}

INLINE void add_other(const covey_scene *scene, const eyes *eyes, const covey_spot *other,
                      words sums[SUMS], floats *nearest, covey_geometry geometry, bool choosy)
{
    floats offset[COVEY_AXES];
    EACH_AXIS (axis)
        offset[axis] = offset_to(scene, eyes, other, axis, geometry);
    floats squared = offset[0] * offset[0] + offset[1] * offset[1];
    mask is_other = differ(all_words(other->number), eyes->spots.word[WORD(covey_spot, number)]);
    mask seen = less_where(is_other, squared, SIGHT(radius_squared));
    mask close = less_where(is_other, squared, SIGHT(close_squared));
    if (choosy)
        seen = notice(scene, eyes, other, seen, offset, squared);

    floats weight =
        choose(close, SIGHT(crowd_scale) / larger(squared, SIGHT(least_squared)), all(0));
    *nearest = choose(close, smaller(*nearest, squared), *nearest);
    sums[COUNT] = add_where(seen, sums[COUNT], all_words(1));
    EACH_AXIS (axis) {
        /* Adding the rounder leaves the offset in the float's low bits, as a whole number of units.
         * The rounder's own bits come out of the sum afterwards. */
        words units = as_words(offset[axis] + SIGHT(offset_rounder));
        sums[OFFSET + axis] = add_where(seen, sums[OFFSET + axis], units);
        sums[VELOCITY + axis] = add_where(seen, sums[VELOCITY + axis],
                                          all_words((uint32_t)other->velocity_units[axis]));
        sums[CROWD + axis] += round_to_words(offset[axis] * weight);
    }
}

INLINE void remove_rounders(const eyes *eyes, words sums[SUMS])
{
    EACH_AXIS (axis)
        sums[OFFSET + axis] -= sums[COUNT] * as_words(SIGHT(offset_rounder));
}

/* Moves the lanes' sums into the overflow. */
INLINE void spill(const eyes *eyes, words sums[SUMS], overflow *extra)
{
    if (!extra->used)
        *extra = (overflow){.used = true};
    remove_rounders(eyes, sums);
    EACH_SUM (sum) {
        int32_t lanes[LANES];
        words spilled = sums[sum];
        memcpy(lanes, &spilled, sizeof lanes);
        for (int lane = 0; lane < LANES; lane++)
            extra->sums[sum][lane] += lanes[lane];
        sums[sum] = all_words(0);
    }
}

/* Adds the push of every other boid at the very same point as the asker in one lane. */
static void part_lane(const covey_scene *scene, const covey_spot *asker, const range rows[ROWS],
                      overflow *extra, int lane)
{
    int64_t crowd[COVEY_AXES] = {0};
    for (const range *row = rows; row < rows + ROWS; row++) {
        for (const covey_spot *other = row->begin; other < row->end; other++) {
            bool together = other->number != asker->number;
            EACH_AXIS (axis)
                together &=
                    other->position[axis] == asker->position[axis] &&
                    (scene->geometry != COVEY_FAR || other->high[axis] == asker->high[axis]);
            if (together)
                covey_parting(asker->number, other->number, &scene->sights[asker->label >> 16],
                              crowd);
        }
    }
    EACH_AXIS (axis)
        extra->sums[CROWD + axis][lane] += crowd[axis];
}

INLINE void open_eyes(const covey_scene *scene, const covey_spot *askers, eyes *eyes, bool choosy)
{
    eyes->spots = load_records(askers);
    eyes->sight = scene->one_group ? repeat_record(&scene->sights[askers->label >> 16])
                                   : pick_records(scene->sights,
                                                  eyes->spots.word[WORD(covey_spot, label)] >> 16);
    if (!choosy)
        return;
    floats velocity[COVEY_AXES];
    EACH_AXIS (axis)
        velocity[axis] = as_floats(eyes->spots.word[WORD(covey_spot, velocity) + axis]);
    floats speed = root(velocity[0] * velocity[0] + velocity[1] * velocity[1]);
    mask moving = less(all(0), speed);
    EACH_AXIS (axis)
        eyes->heading[axis] = choose(moving, velocity[axis] / speed, all(0));
    eyes->cone = choose(moving, SIGHT(cone), all(-2));
}

/* The cached boids from the cell before the first asker's to the cell after the last one's, in the
 * rows above, level and below. Askers that span rows would make these overlap. */
INLINE void find_rows(const covey_scene *scene, const covey_spot *askers, uint32_t count,
                      range rows[ROWS])
{
    uint32_t first = (askers[0].label & UINT16_MAX) - scene->row_length - 1;
    uint32_t after = (askers[count - 1].label & UINT16_MAX) - scene->row_length + 2;
    uint32_t done = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        uint32_t begin = (uint32_t)scene->cell_starts[first + row * scene->row_length];
        rows[row].begin = &scene->cached[begin > done ? begin : done];
        done = (uint32_t)scene->cell_starts[after + row * scene->row_length];
        rows[row].end = &scene->cached[done];
    }
}

/* The sums, rounded once, and the exact count. */
INLINE words total_up(const eyes *eyes, words sums[SUMS], overflow *extra, floats totals[SUMS])
{
    if (!extra->used) {
        remove_rounders(eyes, sums);
        EACH_SUM (sum)
            totals[sum] = to_floats(sums[sum]);
        return sums[COUNT];
    }
    spill(eyes, sums, extra);
    uint32_t counts[LANES];
    for (int lane = 0; lane < LANES; lane++)
        counts[lane] = (uint32_t)extra->sums[COUNT][lane];
    EACH_SUM (sum) {
        float lanes[LANES];
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = (float)extra->sums[sum][lane];
        floats total;
        memcpy(&total, lanes, sizeof total);
        totals[sum] = total;
    }
    words count;
    memcpy(&count, counts, sizeof count);
    return count;
}

INLINE columns make_answers(const covey_scene *scene, const eyes *eyes, words sums[SUMS],
                            overflow *extra)
{
    floats totals[SUMS];
    columns answers;
    answers.word[COUNT] = total_up(eyes, sums, extra, totals);
    answers.word[WORD(covey_answer, age)] = all_words(scene->age);

    /* The rounder's exponent alone is 2^23 units. */
    floats offset_unit = as_floats(as_words(SIGHT(offset_rounder)) & all_words(0x7f800000)) *
                         all(0x1p-23F * scene->quantum);
    floats share = all(1) / larger(totals[COUNT], all(1));
    EACH_AXIS (axis) {
        answers.word[OFFSET + axis] = as_words(totals[OFFSET + axis] * share * offset_unit);
        answers.word[VELOCITY + axis] =
            as_words(totals[VELOCITY + axis] * share * all(scene->velocity_unit));
        answers.word[CROWD + axis] = as_words(totals[CROWD + axis] * SIGHT(crowd_unit));
    }
    return answers;
}

INLINE void answer_vector(const covey_scene *scene, uint32_t first, uint32_t count,
                          covey_geometry geometry, bool choosy)
{
    const covey_spot *askers = &scene->askers[first];
    eyes eyes;
    range rows[ROWS];
    open_eyes(scene, askers, &eyes, choosy);
    find_rows(scene, askers, count, rows);

    words sums[SUMS];
    EACH_SUM (sum)
        sums[sum] = all_words(0);
    floats nearest = all(1);
    overflow extra;
    extra.used = false;
    ptrdiff_t room = MOST_TERMS;
    for (const range *row = rows; row < rows + ROWS; row++) {
        for (const covey_spot *other = row->begin; other < row->end;) {
            if (!room) {
                spill(&eyes, sums, &extra);
                room = MOST_TERMS;
            }
            const covey_spot *stop = row->end - other < room ? row->end : other + room;
            room -= stop - other;
            for (; other < stop; other++)
                add_other(scene, &eyes, other, sums, &nearest, geometry, choosy);
        }
    }

    uint32_t touching = lanes_of(less(nearest, all(1))) & ((1U << count) - 1);
    if (touching)
        spill(&eyes, sums, &extra);
    for (int lane = 0; touching >> lane; lane++)
        if ((touching >> lane) & 1)
            part_lane(scene, &askers[lane], rows, &extra, lane);

    covey_answer answers[LANES];
    store_records(answers, make_answers(scene, &eyes, sums, &extra));
    for (uint32_t lane = 0; lane < count; lane++)
        *scene->answers[first + lane] = answers[lane];
}

INLINE void answer_all(const covey_scene *scene, covey_geometry geometry, bool choosy)
{
    for (uint32_t first = 0; first < scene->asker_count; first += LANES) {
        uint32_t left = scene->asker_count - first;
        answer_vector(scene, first, left < LANES ? left : LANES, geometry, choosy);
    }
}

/* Constant arguments give each case an inner loop with nothing to decide. */
INLINE void answer_in(const covey_scene *scene, covey_geometry geometry)
{
    if (scene->choosy)
        answer_all(scene, geometry, true);
    else
        answer_all(scene, geometry, false);
}

void KERNEL(covey_look)(const covey_scene *scene)
{
    if (scene->geometry == COVEY_NEAR)
        answer_in(scene, COVEY_NEAR);
    else if (scene->geometry == COVEY_FOLDED)
        answer_in(scene, COVEY_FOLDED);
    else
        answer_in(scene, COVEY_FAR);
}
