/* A cached boid at the side of its tile has an image in the border of the next. One at a corner has
 * an image for each way of crossing the sides that meet there. */
#include "actors/flock/binning_pens.h"

#define WORDS (COVEY_MAX_RUN / 64)

/* A located boid, as some tile has it. */
typedef struct image {
    uint32_t lane, bucket, slice_step;
    int32_t shift[COVEY_MAX_AXES];
} image;

typedef struct writer {
    covey_search *search;
    covey_context *context;
    const covey_tiling *tiling;
    covey_pen *pens; /* that of the first bucket */
    const uint8_t *roles;
} writer;

/* Takes an image across one more side. False if nothing lies there. */
INLINE bool cross(const writer *to, image *seen, size_t axis, bool upwards)
{
    const covey_crossing crossing = covey_tiling_cross(
        &to->tiling->axes[axis], to->search->located.cells[axis][seen->lane], upwards);
    seen->bucket += crossing.bucket_step;
    seen->slice_step += crossing.slice_step;
    seen->shift[axis] = crossing.shift;
    return crossing.exists;
}

INLINE bool write_image(const writer *to, const image *seen)
{
    const covey_located *located = &to->search->located;
    const covey_spot *own = &located->spots[seen->lane];
    covey_pen *pen = &to->pens[(size_t)(seen->bucket & to->tiling->mask) * COVEY_EVERY_ROLE];
    covey_spot *copy = (covey_spot *)covey_pen_write(pen, to->search, to->context, seen->lane,
                                                     to->search->spot_size)
                           .next;
    if (!copy)
        return false;
    copy->label = own->label + seen->slice_step;
    for (size_t axis = 0; axis < COVEY_AXES; axis++)
        copy->position[axis] = own->position[axis] + seen->shift[axis];
    if (to->tiling->deep)
        ((covey_depth *)(copy + 1))->position =
            located->depths[seen->lane].position + seen->shift[2];
    return true;
}

/* The images that are also across a side of a later axis. */
static bool write_corners(const writer *to, image seen, size_t first_axis)
{
    image images[9] = {seen}; /* two more axes can each treble them */
    size_t count = 1;
    for (size_t axis = first_axis; axis < (to->tiling->deep ? 3 : 2); axis++) {
        const size_t before = count;
        for (size_t side = 0; side < 2; side++) {
            const uint64_t *lanes = to->search->located.outermost[axis][side];
            for (size_t i = 0; (lanes[seen.lane / 64] >> seen.lane % 64 & 1) && i < before; i++) {
                images[count] = images[i];
                count += cross(to, &images[count], axis, side);
            }
        }
    }
    for (size_t i = 1; i < count; i++)
        if (!write_image(to, &images[i]))
            return false;
    return true;
}

/* `cornered` has the lanes that are at a side of a later axis. */
INLINE bool write_side(const writer *to, size_t axis, bool upwards, const uint64_t cornered[])
{
    const covey_located *located = &to->search->located;
    for (uint32_t word = 0; word < WORDS; word++) {
        for (uint64_t bits = located->outermost[axis][upwards][word]; bits; bits &= bits - 1) {
            const uint32_t bit = (uint32_t)__builtin_ctzll(bits), lane = word * 64 + bit;
            image seen = {.lane = lane, .bucket = located->buckets[lane]};
            if (!(to->roles[located->spots[lane].label >> 16] & COVEY_IS_SEEN) ||
                !cross(to, &seen, axis, upwards))
                continue;
            if (!write_image(to, &seen) ||
                ((cornered[word] >> bit & 1) && !write_corners(to, seen, axis + 1)))
                return false;
        }
    }
    return true;
}

INLINE bool write_axis(const writer *to, size_t axis, uint64_t cornered[])
{
    if (!write_side(to, axis, false, cornered) || !write_side(to, axis, true, cornered))
        return false;
    for (size_t word = 0; word < WORDS; word++)
        cornered[word] |= to->search->located.outermost[axis][0][word] |
                          to->search->located.outermost[axis][1][word];
    return true;
}

bool covey_pens_write_borders(covey_search *search, covey_context *context,
                              const covey_search_plan *plan, const uint8_t roles[])
{
    const writer to = {search, context, &plan->tiling,
                       covey_pen_for(search->pens, plan->first_job, COVEY_IS_SEEN), roles};
    uint64_t cornered[WORDS] = {0};
    return (!plan->tiling.deep || write_axis(&to, 2, cornered)) && write_axis(&to, 1, cornered) &&
           write_axis(&to, 0, cornered);
}
