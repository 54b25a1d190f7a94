/* Step 1 of a search: each sighting goes to the job of its tile. */
#include "actors/boid/records.h"
#include "actors/flock/neighbours.h"
#include "actors/inline.h"

/* Writing located spots on the sheets of their jobs. */

INLINE covey_block_cursor *covey_pen_for(covey_block_cursor *pens, uint32_t job, uint32_t roles)
{
    return &pens[(size_t)job * COVEY_SEEN_AND_ASKS + roles - 1];
}

/* A job weighs what its askers do. The room to spare at the end is for looking ahead, and for
 * reading and writing a short spot as a whole one. */
static __attribute__((noinline)) bool
covey_pen_start_sheet(covey_block_cursor *pen, covey_search *search, covey_context *context)
{
    const size_t place = (size_t)(pen - search->pens);
    const uint32_t job = (uint32_t)(place / COVEY_SEEN_AND_ASKS);
    const uint32_t roles = (uint32_t)(place % COVEY_SEEN_AND_ASKS) + 1;
    const bool asks = roles & COVEY_ASKS;
    const size_t room = COVEY_BLOCK_POINTS * search->spot_size;
    covey_point_block *sheet =
        covey_member_post(context, job, asks, roles, sizeof *sheet + room + COVEY_BLOCK_PREFETCH);
    if (!sheet)
        return false;
    for (size_t ahead = 64; ahead < COVEY_BLOCK_PREFETCH; ahead += 64)
        covey_prefetch_for_write(sheet->spots, ahead);
    sheet->count = COVEY_BLOCK_POINTS;
    sheet->number = search->sheet_count;
    search->sheet_count += asks;
    *pen = (covey_block_cursor){sheet->spots, sheet->number * COVEY_BLOCK_POINTS};
    return true;
}

/* Returns where the spot went, with a NULL `next` after a failure. */
INLINE covey_block_cursor covey_pen_write(covey_block_cursor *pen, covey_search *search,
                                          covey_context *context, uint32_t lane, size_t size)
{
    if (__builtin_expect(pen->ticket % COVEY_BLOCK_POINTS == 0, 0) &&
        !covey_pen_start_sheet(pen, search, context))
        return (covey_block_cursor){0};
    covey_block_cursor here = *pen;
    covey_prefetch_for_write(here.next, COVEY_BLOCK_PREFETCH);
    pen->next = here.next + size;
    pen->ticket = here.ticket + 1;
    memcpy(here.next, &search->located.spots[lane], sizeof(covey_packed_boid));
    if (size > sizeof(covey_packed_boid))
        memcpy(here.next + sizeof(covey_packed_boid), &search->located.depths[lane],
               sizeof(covey_packed_z));
    return here;
}

void covey_search_finish_blocks(covey_search *search)
{
    for (size_t i = 0; i < search->pen_count; i++) {
        uint32_t count = search->pens[i].ticket % COVEY_BLOCK_POINTS;
        if (count)
            ((covey_point_block *)(search->pens[i].next - count * search->spot_size) - 1)->count =
                count;
    }
}

/* A cached boid at the side of its tile has an image in the border of the next. One at a corner has
 * an image for each way of crossing the sides that meet there. */

#define WORDS (COVEY_MAX_RUN / 64)

/* A located boid, as some tile has it. */
typedef struct image {
    uint32_t lane, bucket, slice_step;
    int32_t shift[COVEY_MAX_AXES];
} image;

typedef struct writer {
    covey_search *search;
    covey_context *context;
    const covey_tile_grid *tiling;
    covey_block_cursor *pens; /* that of the first bucket */
    const uint8_t *roles;
} writer;

/* Takes an image across one more side. False if nothing lies there. */
INLINE bool cross(const writer *to, image *seen, size_t axis, bool upwards)
{
    const covey_halo_step crossing = covey_tile_grid_halo_step(
        &to->tiling->axes[axis], to->search->located.cells[axis][seen->lane], upwards);
    seen->bucket += crossing.bucket_step;
    seen->slice_step += crossing.slice_step;
    seen->shift[axis] = crossing.shift;
    return crossing.exists;
}

INLINE bool write_image(const writer *to, const image *seen)
{
    const covey_located *located = &to->search->located;
    const covey_packed_boid *own = &located->spots[seen->lane];
    covey_block_cursor *pen =
        &to->pens[(size_t)(seen->bucket & to->tiling->mask) * COVEY_SEEN_AND_ASKS];
    covey_packed_boid *copy = (covey_packed_boid *)covey_pen_write(
                                  pen, to->search, to->context, seen->lane, to->search->spot_size)
                                  .next;
    if (!copy)
        return false;
    copy->label = own->label + seen->slice_step;
    for (size_t axis = 0; axis < COVEY_AXES; axis++)
        copy->position[axis] = own->position[axis] + seen->shift[axis];
    if (to->tiling->is_3d)
        ((covey_packed_z *)(copy + 1))->position =
            located->depths[seen->lane].position + seen->shift[2];
    return true;
}

/* The images that are also across a side of a later axis. */
static bool write_corners(const writer *to, image seen, size_t first_axis)
{
    image images[9] = {seen}; /* two more axes can each treble them */
    size_t count = 1;
    for (size_t axis = first_axis; axis < (to->tiling->is_3d ? 3 : 2); axis++) {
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

static bool covey_pens_write_borders(covey_search *search, covey_context *context,
                                     const covey_search_plan *plan, const uint8_t roles[])
{
    const writer to = {search, context, &plan->tiling,
                       covey_pen_for(search->pens, plan->first_job, COVEY_IS_SEEN), roles};
    uint64_t cornered[WORDS] = {0};
    return (!plan->tiling.is_3d || write_axis(&to, 2, cornered)) && write_axis(&to, 1, cornered) &&
           write_axis(&to, 0, cornered);
}

/* ---- Binning a batch ---- */

/* What the boids of one group are to one search. */
typedef struct destination {
    uint32_t roles;
    covey_block_cursor *pens; /* that of the first bucket */
    uint32_t *tickets;        /* by lane; NULL unless they ask */
} destination;

static destination destination_of(const covey_search *search, const covey_search_params *own,
                                  const covey_search_plan *plan, const covey_bin_batch *post,
                                  uint32_t group)
{
    destination to = {.roles = own->roles[group] & post->roles};
    if (to.roles)
        to.pens = covey_pen_for(search->pens, plan->first_job, to.roles);
    if (to.roles & COVEY_ASKS)
        to.tickets = &search->tickets[own->slots[group] * search->asks + post->first_ask];
    return to;
}

INLINE bool write_lanes(covey_search *search, covey_context *context, const covey_bin_batch *post,
                        destination to, uint32_t lane, uint32_t end, size_t size)
{
    const void *const coming[] = {post->coming[0], post->coming[1]};
    for (; lane < end; lane++) {
        covey_prefetch_ahead(coming[lane % 2], lane * sizeof(covey_sighting));
        covey_block_cursor *pen =
            &to.pens[(size_t)search->located.buckets[lane] * COVEY_SEEN_AND_ASKS];
        covey_block_cursor written = covey_pen_write(pen, search, context, lane, size);
        if (!written.next)
            return false;
        if (to.tickets)
            to.tickets[lane] = written.ticket;
    }
    return true;
}

/* The boids of a group mostly have consecutive numbers, so they are taken a stretch at a time. */
static bool write_stretches(covey_search *search, covey_context *context,
                            const covey_search_params *own, const covey_search_plan *plan,
                            const covey_bin_batch *post)
{
    const covey_located *located = &search->located;
    const size_t size = search->spot_size, shortest = covey_packed_size(2, COVEY_GEOMETRY_DIRECT);
    bool written = true;
    for (uint32_t lane = 0, end; written && lane < post->count; lane = end) {
        const uint32_t group = located->spots[lane].label >> 16;
        for (end = located->one_group ? post->count : lane + 1;
             end < post->count && located->spots[end].label >> 16 == group;)
            end++;
        const destination to = destination_of(search, own, plan, post, group);
        if (to.tickets && size == shortest)
            written = write_lanes(search, context, post, to, lane, end, shortest);
        else if (to.roles)
            written = write_lanes(search, context, post, to, lane, end, size);
    }
    return written;
}

static bool concerns(const covey_search_params *own, const covey_space *space,
                     const covey_bin_batch *post)
{
    for (uint32_t lane = 0; lane < post->count; lane++)
        if (own->roles[covey_sighting_in(space, post->sightings, lane)->group] & post->roles)
            return true;
    return false;
}

/* The kernel numbers them as consecutive boids, which most are. */
static void locate(covey_search *search, const covey_params *params, const covey_tile_grid *tiling,
                   const covey_bin_batch *post)
{
    const covey_id first = covey_id_at(post->senders, 0);
    const bool are_boids = covey_kind_of(first) == params->setup.boids;
    params->setup.kernel->locate(&params->space, tiling, post->sightings, post->count,
                                 covey_number_of(first), &search->located);
    if (are_boids && covey_id_at(post->senders, post->count - 1) == first + post->count - 1)
        return;
    for (uint32_t lane = 0; lane < post->count; lane++)
        search->located.spots[lane].number =
            are_boids ? covey_number_of(covey_id_at(post->senders, lane)) : UINT32_MAX;
}

bool covey_search_bin(covey_search *search, covey_context *context, const covey_bin_batch *post)
{
    const covey_params *params = covey_params_of(context);
    for (uint32_t index = 0; index < params->search_count; index++) {
        const covey_search_params *own = &params->searches[index];
        const covey_search_plan *plan = &search->plans[index];
        if (!concerns(own, &params->space, post))
            continue;
        locate(search, params, &plan->tiling, post);
        if (!write_stretches(search, context, own, plan, post))
            return false;
        if ((post->roles & COVEY_IS_SEEN) && !plan->tiling.whole &&
            !covey_pens_write_borders(search, context, plan, own->roles))
            return false;
    }
    return true;
}
