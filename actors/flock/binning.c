/* Step 1 of a search: each sighting goes to the job of its tile. */
#include "actors/boid/records.h"
#include "actors/flock/binning_pens.h"

/* A job weighs what its askers do. The room to spare at the end is for looking ahead, and for
 * reading and writing a short spot as a whole one. */
bool covey_pen_start_sheet(covey_pen *pen, covey_search *search, covey_context *context)
{
    const size_t place = (size_t)(pen - search->pens);
    const uint32_t job = (uint32_t)(place / COVEY_EVERY_ROLE);
    const uint32_t roles = (uint32_t)(place % COVEY_EVERY_ROLE) + 1;
    const bool asks = roles & COVEY_ASKS;
    const size_t room = COVEY_SHEET_SPOTS * search->spot_size;
    covey_sheet *sheet =
        covey_member_post(context, job, asks, roles, sizeof *sheet + room + COVEY_SHEET_AHEAD);
    if (!sheet)
        return false;
    for (size_t ahead = 64; ahead < COVEY_SHEET_AHEAD; ahead += 64)
        covey_claim_beyond(sheet->spots, ahead);
    sheet->count = COVEY_SHEET_SPOTS;
    sheet->number = search->sheet_count;
    search->sheet_count += asks;
    *pen = (covey_pen){sheet->spots, sheet->number * COVEY_SHEET_SPOTS};
    return true;
}

void covey_search_close_sheets(covey_search *search)
{
    for (size_t i = 0; i < search->pen_count; i++) {
        uint32_t count = search->pens[i].ticket % COVEY_SHEET_SPOTS;
        if (count)
            ((covey_sheet *)(search->pens[i].next - count * search->spot_size) - 1)->count = count;
    }
}

/* What the boids of one group are to one search. */
typedef struct destination {
    uint32_t roles;
    covey_pen *pens;   /* that of the first bucket */
    uint32_t *tickets; /* by lane; NULL unless they ask */
} destination;

static destination destination_of(const covey_search *search, const covey_search_rules *own,
                                  const covey_search_plan *plan, const covey_post *post,
                                  uint32_t group)
{
    destination to = {.roles = own->roles[group] & post->roles};
    if (to.roles)
        to.pens = covey_pen_for(search->pens, plan->first_job, to.roles);
    if (to.roles & COVEY_ASKS)
        to.tickets = &search->tickets[own->slots[group] * search->asks + post->first_ask];
    return to;
}

INLINE bool write_lanes(covey_search *search, covey_context *context, const covey_post *post,
                        destination to, uint32_t lane, uint32_t end, size_t size)
{
    const void *const coming[] = {post->coming[0], post->coming[1]};
    for (; lane < end; lane++) {
        covey_fetch_beyond(coming[lane % 2], lane * sizeof(covey_sighting));
        covey_pen *pen = &to.pens[(size_t)search->located.buckets[lane] * COVEY_EVERY_ROLE];
        covey_pen written = covey_pen_write(pen, search, context, lane, size);
        if (!written.next)
            return false;
        if (to.tickets)
            to.tickets[lane] = written.ticket;
    }
    return true;
}

/* The boids of a group mostly have consecutive numbers, so they are taken a stretch at a time. */
static bool write_stretches(covey_search *search, covey_context *context,
                            const covey_search_rules *own, const covey_search_plan *plan,
                            const covey_post *post)
{
    const covey_located *located = &search->located;
    const size_t size = search->spot_size, shortest = covey_spot_size(2, COVEY_NEAR);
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

static bool concerns(const covey_search_rules *own, const covey_space *space,
                     const covey_post *post)
{
    for (uint32_t lane = 0; lane < post->count; lane++)
        if (own->roles[covey_sighting_in(space, post->sightings, lane)->group] & post->roles)
            return true;
    return false;
}

/* The kernel numbers them as consecutive boids, which most are. */
static void locate(covey_search *search, const covey_flocking *rules, const covey_tiling *tiling,
                   const covey_post *post)
{
    const covey_id first = covey_id_at(post->senders, 0);
    const bool are_boids = covey_kind_of(first) == rules->cast.boids;
    rules->cast.kernel->locate(&rules->space, tiling, post->sightings, post->count,
                               covey_number_of(first), &search->located);
    if (are_boids && covey_id_at(post->senders, post->count - 1) == first + post->count - 1)
        return;
    for (uint32_t lane = 0; lane < post->count; lane++)
        search->located.spots[lane].number =
            are_boids ? covey_number_of(covey_id_at(post->senders, lane)) : UINT32_MAX;
}

bool covey_search_post(covey_search *search, covey_context *context, const covey_post *post)
{
    const covey_flocking *rules = covey_rules_of(context);
    for (uint32_t index = 0; index < rules->search_count; index++) {
        const covey_search_rules *own = &rules->searches[index];
        const covey_search_plan *plan = &search->plans[index];
        if (!concerns(own, &rules->space, post))
            continue;
        locate(search, rules, &plan->tiling, post);
        if (!write_stretches(search, context, own, plan, post))
            return false;
        if ((post->roles & COVEY_IS_SEEN) && !plan->tiling.whole &&
            !covey_pens_write_borders(search, context, plan, own->roles))
            return false;
    }
    return true;
}
