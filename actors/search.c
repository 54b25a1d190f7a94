#include "actors/search.h"

#define NO_TICKET UINT32_MAX
#define INLINE static inline __attribute__((always_inline))

/* Sheets are too many, and each too short, for the processor to see by itself what comes next. */
#define BYTES_AHEAD 192

bool covey_search_begin(covey_search *search, covey_context *context, const covey_census *all,
                        const covey_census *own)
{
    const covey_flocking *rules = covey_rules_of(context);
    uint32_t jobs = 0;
    for (uint32_t index = 0; index < rules->search_count; index++) {
        covey_search_plan *plan = &search->plans[index];
        plan->first_job = jobs;
        plan->tiling = covey_tiling_plan(&rules->space, rules->searches[index].reach, all->cached,
                                         covey_member_count(context));
        jobs += plan->tiling.bucket_count;
    }
    search->sheet_count = 0;
    search->pen_count = (size_t)jobs * COVEY_EVERY_ROLE;
    if (!covey_member_reserve(context, &search->pens, &search->pen_capacity, search->pen_count,
                              sizeof *search->pens) ||
        !covey_member_reserve(context, &search->tickets, &search->ticket_capacity, own->asks,
                              sizeof *search->tickets))
        return false;
    for (size_t pen = 0; pen < search->pen_count; pen++)
        search->pens[pen].ticket = 0;
    for (size_t ask = 0; ask < own->asks; ask++)
        search->tickets[ask] = NO_TICKET;
    return true;
}

INLINE covey_pen *pen_for(covey_pen *pens, uint32_t job, uint32_t roles)
{
    return &pens[job * COVEY_EVERY_ROLE + roles - 1];
}

/* A job weighs what its askers do. The room to spare at the end is for looking ahead, and for
 * copying a packed spot as a whole one. */
static bool start_sheet(covey_search *search, covey_context *context, uint32_t job, uint32_t roles)
{
    bool asks = roles & COVEY_ASKS;
    size_t room = COVEY_SHEET_SPOTS * covey_packed_size(search->plans->tiling.geometry);
    covey_sheet *sheet =
        covey_member_post(context, job, asks, roles, sizeof *sheet + room + BYTES_AHEAD);
    if (!sheet)
        return false;
    for (size_t ahead = 64; ahead < BYTES_AHEAD; ahead += 64)
        __builtin_prefetch(sheet->spots + ahead, 1);
    sheet->count = COVEY_SHEET_SPOTS;
    sheet->number = search->sheet_count;
    search->sheet_count += asks;
    *pen_for(search->pens, job, roles) =
        (covey_pen){sheet->spots, sheet->number * COVEY_SHEET_SPOTS};
    return true;
}

void covey_search_close_sheets(covey_search *search)
{
    size_t packed_size = covey_packed_size(search->plans->tiling.geometry);
    for (size_t i = 0; i < search->pen_count; i++) {
        uint32_t count = search->pens[i].ticket % COVEY_SHEET_SPOTS;
        if (count)
            ((covey_sheet *)(search->pens[i].next - count * packed_size) - 1)->count = count;
    }
}

/* Copies a spot to a job's sheet. Returns where it went, with a NULL `next` after a failure. */
INLINE covey_pen write_spot(covey_search *search, covey_context *context, uint32_t job,
                            uint32_t roles, size_t packed_size, const covey_spot *spot,
                            uint32_t number)
{
    covey_pen *pen = pen_for(search->pens, job, roles);
    if (__builtin_expect(pen->ticket % COVEY_SHEET_SPOTS == 0, 0) &&
        !start_sheet(search, context, job, roles))
        return (covey_pen){0};
    covey_pen here = *pen;
    __builtin_prefetch(here.next + BYTES_AHEAD, 1);
    pen->next = here.next + packed_size;
    pen->ticket = here.ticket + 1;
    memcpy(here.next, spot, sizeof *spot);
    memcpy(here.next + offsetof(covey_spot, number), &number, sizeof number);
    return here;
}

static bool post_images(covey_search *search, covey_context *context, const covey_search_plan *plan,
                        uint32_t lane, uint32_t number)
{
    const covey_located *located = &search->located;
    const covey_spot *own = &located->spots[lane];
    covey_image images[COVEY_MAX_IMAGES];
    uint32_t count = covey_tiling_images(&plan->tiling, located->cells[0][lane],
                                         located->cells[1][lane], images);
    for (const covey_image *image = images; image < images + count; image++) {
        covey_spot *copy = (covey_spot *)write_spot(
                               search, context, plan->first_job + image->bucket, COVEY_IS_SEEN,
                               covey_packed_size(plan->tiling.geometry), own, number)
                               .next;
        if (!copy)
            return false;
        copy->label = own->label + (uint32_t)image->cell_step;
        for (int axis = 0; axis < COVEY_AXES; axis++)
            copy->position[axis] = own->position[axis] + image->shift[axis];
    }
    return true;
}

static bool post_borders(covey_search *search, covey_context *context, uint32_t index,
                         const covey_post *post)
{
    const covey_flocking *rules = covey_rules_of(context);
    for (uint32_t word = 0; word * 64 < post->count; word++) {
        for (uint64_t bits = search->located.outermost[word]; bits; bits &= bits - 1) {
            uint32_t lane = word * 64 + (uint32_t)__builtin_ctzll(bits);
            if ((rules->searches[index].roles[post->sightings[lane].group] & COVEY_IS_SEEN) &&
                !post_images(search, context, &search->plans[index], lane,
                             covey_number_of(covey_id_at(post->senders, lane))))
                return false;
        }
    }
    return true;
}

static bool post_to_search(covey_search *search, covey_context *context, uint32_t index,
                           const covey_post post)
{
    const covey_flocking *rules = covey_rules_of(context);
    const uint8_t *possible = rules->searches[index].roles;
    const covey_search_plan *plan = &search->plans[index];
    uint32_t lane = 0;
    while (lane < post.count && !(possible[post.sightings[lane].group] & post.roles))
        lane++;
    if (lane == post.count)
        return true;
    rules->cast.kernel->locate(&rules->space, &plan->tiling, post.sightings, post.count,
                               &search->located);

    const size_t packed_size = covey_packed_size(plan->tiling.geometry);
    const uint32_t not_a_boid =
        covey_kind_of(post.senders.base) == rules->cast.boids ? 0 : UINT32_MAX;
    for (; lane < post.count; lane++) {
        covey_fetch_beyond(post.coming[lane % 2], lane * sizeof(covey_sighting));
        uint32_t roles = possible[post.sightings[lane].group] & post.roles;
        if (!roles)
            continue;
        covey_pen written =
            write_spot(search, context, plan->first_job + search->located.buckets[lane], roles,
                       packed_size, &search->located.spots[lane],
                       covey_number_of(covey_id_at(post.senders, lane)) | not_a_boid);
        if (!written.next)
            return false;
        if (roles & COVEY_ASKS)
            search->tickets[post.first_ask + lane] = written.ticket;
    }
    return !(post.roles & COVEY_IS_SEEN) || post_borders(search, context, index, &post);
}

bool covey_search_post(covey_search *search, covey_context *context, const covey_post *post)
{
    const covey_flocking *rules = covey_rules_of(context);
    bool posted = true;
    for (uint32_t index = 0; posted && index < rules->search_count; index++)
        posted = post_to_search(search, context, index, *post);
    return posted;
}

bool covey_search_receive(covey_search *search, covey_context *context, const covey_note *notes,
                          size_t note_count)
{
    if (!covey_member_reserve(context, &search->answered, &search->answered_capacity,
                              search->sheet_count, sizeof(const covey_answer *)))
        return false;
    for (size_t i = 0; i < note_count; i++)
        if (notes[i].tag < search->sheet_count)
            search->answered[notes[i].tag] = notes[i].data;
    return true;
}

INLINE const covey_answer *answer_to(const covey_answer *const *answered, uint32_t ticket,
                                     const covey_answer *otherwise)
{
    if (ticket == NO_TICKET)
        return otherwise;
    return &answered[ticket / COVEY_SHEET_SPOTS][ticket % COVEY_SHEET_SPOTS];
}

void covey_search_answer(const covey_search *search, const covey_census *all, size_t first_ask,
                         covey_answer *answers, uint32_t count)
{
    const uint32_t *tickets = &search->tickets[first_ask];
    const covey_answer *const *answered = search->answered;
    const covey_answer nobody = {.age = all->age};
    for (uint32_t i = 0; i < count; i++) {
        const covey_answer *answer = answer_to(answered, tickets[i], &nobody);
        covey_fetch_beyond(answer, BYTES_AHEAD);
        covey_fetch_beyond(&answers[i], COVEY_STREAM_AHEAD);
        answers[i] = *answer;
    }
}

void covey_search_release(covey_search *search, const covey_allocator *allocator)
{
    void *arrays[] = {search->pens,  search->tickets, search->answered,
                      search->spots, search->starts,  search->homes};
    for (size_t i = 0; i < COVEY_COUNT(arrays); i++)
        covey_release(allocator, arrays[i]);
}
