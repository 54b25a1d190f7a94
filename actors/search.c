#include "actors/search.h"

#include "actors/inline.h"
#include "actors/records.h"

#define NO_TICKET UINT32_MAX

/* Sheets are too many, and each too short, for the processor to see by itself what comes next. */
#define BYTES_AHEAD 192

bool covey_search_begin(covey_search *search, covey_context *context, const covey_census *all,
                        const covey_census *own)
{
    const covey_flocking *rules = covey_rules_of(context);
    if (!covey_member_reserve(context, &search->plans, &search->plan_capacity, rules->search_count,
                              sizeof *search->plans))
        return false;
    uint32_t jobs = 0;
    for (uint32_t index = 0; index < rules->search_count; index++) {
        covey_search_plan *plan = &search->plans[index];
        plan->first_job = jobs;
        plan->tiling = covey_tiling_plan(&rules->space, rules->searches[index].reach, all->cached,
                                         covey_member_count(context));
        jobs += plan->tiling.bucket_count;
        search->packed_size = covey_packed_size(&plan->tiling);
    }
    search->sheet_count = 0;
    search->asks = own->asks;
    const size_t tickets = own->asks * rules->slot_count;
    search->pen_count = (size_t)jobs * COVEY_EVERY_ROLE;
    if (!covey_member_reserve(context, &search->pens, &search->pen_capacity, search->pen_count,
                              sizeof *search->pens) ||
        !covey_member_reserve(context, &search->tickets, &search->ticket_capacity, tickets,
                              sizeof *search->tickets))
        return false;
    for (size_t pen = 0; pen < search->pen_count; pen++)
        search->pens[pen].ticket = 0;
    for (size_t i = 0; i < tickets; i++)
        search->tickets[i] = NO_TICKET;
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
    size_t room = COVEY_SHEET_SPOTS * search->packed_size;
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
    size_t packed_size = search->packed_size;
    for (size_t i = 0; i < search->pen_count; i++) {
        uint32_t count = search->pens[i].ticket % COVEY_SHEET_SPOTS;
        if (count)
            ((covey_sheet *)(search->pens[i].next - count * packed_size) - 1)->count = count;
    }
}

/* Copies a located spot to a job's sheet. Returns where it went, with a NULL `next` after a
 * failure. */
INLINE covey_pen write_spot(covey_search *search, covey_context *context, uint32_t job,
                            uint32_t roles, size_t packed_size, uint32_t lane, uint32_t number,
                            bool deep)
{
    covey_pen *pen = pen_for(search->pens, job, roles);
    if (__builtin_expect(pen->ticket % COVEY_SHEET_SPOTS == 0, 0) &&
        !start_sheet(search, context, job, roles))
        return (covey_pen){0};
    covey_pen here = *pen;
    __builtin_prefetch(here.next + BYTES_AHEAD, 1);
    pen->next = here.next + packed_size;
    pen->ticket = here.ticket + 1;
    memcpy(here.next, &search->located.spots[lane], sizeof(covey_spot));
    if (deep)
        memcpy(here.next + sizeof(covey_spot), &search->located.depths[lane], sizeof(covey_depth));
    memcpy(here.next + offsetof(covey_spot, number), &number, sizeof number);
    return here;
}

static bool post_images(covey_search *search, covey_context *context, const covey_search_plan *plan,
                        uint32_t lane, uint32_t number)
{
    const covey_located *located = &search->located;
    const covey_spot *own = &located->spots[lane];
    const bool deep = plan->tiling.deep;
    covey_image images[COVEY_MAX_IMAGES];
    uint32_t count =
        covey_tiling_images(&plan->tiling, located->cells[0][lane], located->cells[1][lane],
                            deep ? located->cells[2][lane] : 0, images);
    for (const covey_image *image = images; image < images + count; image++) {
        covey_spot *copy =
            (covey_spot *)write_spot(search, context, plan->first_job + image->bucket,
                                     COVEY_IS_SEEN, search->packed_size, lane, number, deep)
                .next;
        if (!copy)
            return false;
        copy->label = own->label + (uint32_t)image->cell_step;
        for (int axis = 0; axis < COVEY_AXES; axis++)
            copy->position[axis] = own->position[axis] + image->shift[axis];
        if (deep)
            ((covey_depth *)(copy + 1))->position += image->shift[2];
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
            uint32_t group = covey_sighting_in(&rules->space, post->sightings, lane)->group;
            if ((rules->searches[index].roles[group] & COVEY_IS_SEEN) &&
                !post_images(search, context, &search->plans[index], lane,
                             covey_number_of(covey_id_at(post->senders, lane))))
                return false;
        }
    }
    return true;
}

/* `plain` is a constant, which spares a plain world the rest. */
INLINE bool post_to_search(covey_search *search, covey_context *context, uint32_t index,
                           const covey_post post, bool plain)
{
    const covey_flocking *rules = covey_rules_of(context);
    const covey_search_rules *own = &rules->searches[index];
    const covey_search_plan *plan = &search->plans[index];
    const bool deep = !plain && plan->tiling.deep;
    const size_t size = deep ? sizeof(covey_sighting3) : sizeof(covey_sighting);
    const char *groups = (const char *)post.sightings + offsetof(covey_sighting, group);
    uint32_t lane = 0;
    while (lane < post.count &&
           !(own->roles[*(const uint32_t *)(groups + lane * size)] & post.roles))
        lane++;
    if (lane == post.count)
        return true;
    rules->cast.kernel->locate(&rules->space, &plan->tiling, post.sightings, post.count,
                               &search->located);

    const size_t packed_size = search->packed_size;
    const uint32_t not_a_boid =
        covey_kind_of(post.senders.base) == rules->cast.boids ? 0 : UINT32_MAX;
    for (; lane < post.count; lane++) {
        covey_fetch_beyond(post.coming[lane % 2], lane * size);
        uint32_t group = *(const uint32_t *)(groups + lane * size);
        uint32_t roles = own->roles[group] & post.roles;
        if (!roles)
            continue;
        covey_pen written = write_spot(
            search, context, plan->first_job + search->located.buckets[lane], roles, packed_size,
            lane, covey_number_of(covey_id_at(post.senders, lane)) | not_a_boid, deep);
        if (!written.next)
            return false;
        size_t slot = plain ? 0 : own->slots[group];
        if (roles & COVEY_ASKS)
            search->tickets[slot * search->asks + post.first_ask + lane] = written.ticket;
    }
    return !(post.roles & COVEY_IS_SEEN) || plan->tiling.whole ||
           post_borders(search, context, index, &post);
}

bool covey_search_post(covey_search *search, covey_context *context, const covey_post *post)
{
    const covey_flocking *rules = covey_rules_of(context);
    bool posted = true;
    for (uint32_t index = 0; posted && index < rules->search_count; index++)
        posted = rules->is_plain ? post_to_search(search, context, index, *post, true)
                                 : post_to_search(search, context, index, *post, false);
    return posted;
}

bool covey_search_receive(covey_search *search, covey_context *context, const covey_note *notes,
                          size_t note_count)
{
    if (!covey_member_reserve(context, &search->answered, &search->answered_capacity,
                              search->sheet_count, sizeof(const char *)))
        return false;
    for (size_t i = 0; i < note_count; i++)
        if (notes[i].tag < search->sheet_count)
            search->answered[notes[i].tag] = notes[i].data;
    return true;
}

INLINE const void *finding_for(const char *const *answered, uint32_t ticket, size_t size,
                               const void *otherwise)
{
    if (ticket == NO_TICKET)
        return otherwise;
    return &answered[ticket / COVEY_SHEET_SPOTS][ticket % COVEY_SHEET_SPOTS * size];
}

void covey_search_answer(const covey_search *search, const covey_census *all, size_t first_ask,
                         covey_answer *answers, uint32_t count)
{
    const uint32_t *tickets = &search->tickets[first_ask];
    const char *const *answered = search->answered;
    const covey_answer nobody = {.age = all->age};
    for (uint32_t i = 0; i < count; i++) {
        const covey_answer *answer = finding_for(answered, tickets[i], sizeof nobody, &nobody);
        covey_fetch_beyond(answer, BYTES_AHEAD);
        covey_fetch_beyond(&answers[i], COVEY_STREAM_AHEAD);
        answers[i] = *answer;
    }
}

const void *covey_search_finding(const covey_search *search, size_t ask, uint32_t slot)
{
    const void *finding = finding_for(search->answered, search->tickets[slot * search->asks + ask],
                                      COVEY_WIDE_FINDING_SIZE, NULL);
    covey_fetch_beyond(finding, BYTES_AHEAD);
    return finding;
}

void covey_search_release(covey_search *search, const covey_allocator *allocator)
{
    void *arrays[] = {search->plans, search->pens,   search->tickets, search->answered,
                      search->spots, search->starts, search->homes};
    for (size_t i = 0; i < COVEY_COUNT(arrays); i++)
        covey_release(allocator, arrays[i]);
}
