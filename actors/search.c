#include "actors/search.h"

#define NO_TICKET UINT32_MAX

/* Copies of what the inner loops need, which the compiler can keep in registers. */
typedef struct poster {
    covey_space space;
    covey_tiling tiling;
    covey_pen *pens; /* the search's own */
    uint32_t first_job;
    uint32_t tag;
} poster;

static poster poster_for(const covey_search *search, const covey_flocking *rules, uint32_t index,
                         uint32_t tag)
{
    const covey_search_plan *plan = &search->plans[index];
    return (poster){rules->space, plan->tiling, &search->pens[plan->first_job], plan->first_job,
                    tag};
}

/* Every spot is written whole, so the last one of a sheet needs room to spare. A job weighs what
 * its askers do. */
static bool start_sheet(covey_search *search, covey_context *context, uint32_t job, uint32_t tag,
                        size_t packed_size)
{
    covey_sheet *sheet =
        covey_member_post(context, job, tag == COVEY_SHEET_OF_ASKERS, tag,
                          sizeof *sheet + COVEY_SHEET_SPOTS * packed_size + sizeof(covey_spot));
    if (!sheet)
        return false;
    sheet->count = COVEY_SHEET_SPOTS;
    sheet->number = search->sheet_count++;
    search->pens[job] = (covey_pen){sheet->spots, sheet->number * COVEY_SHEET_SPOTS};
    return true;
}

/* Corrects the counts of the sheets that were left unfilled. */
static void finish_sheets(covey_search *search, const covey_flocking *rules)
{
    size_t packed_size =
        covey_packed_size(rules->space.edges == COVEY_OPEN ? COVEY_FAR : COVEY_NEAR);
    for (covey_pen *pen = search->pens; pen < search->pens + search->job_count; pen++) {
        uint32_t count = pen->ticket % COVEY_SHEET_SPOTS;
        if (count)
            ((covey_sheet *)(pen->next - count * packed_size) - 1)->count = count;
        pen->ticket = 0;
    }
}

/* Completes a spot for one image and writes it down. Returns its ticket, or NO_TICKET on failure.
 */
static inline __attribute__((always_inline)) uint32_t
write_spot(covey_search *search, covey_context *context, const poster *post, covey_spot spot,
           covey_image x, covey_image y)
{
    size_t packed_size = covey_packed_size(post->tiling.geometry);
    uint32_t bucket = covey_bucket_of(&post->tiling, x, y);
    covey_pen *pen = &post->pens[bucket];
    if (pen->ticket % COVEY_SHEET_SPOTS == 0 &&
        !start_sheet(search, context, post->first_job + bucket, post->tag, packed_size))
        return NO_TICKET;

    covey_spot *room = (covey_spot *)pen->next;
    uint32_t ticket = pen->ticket;
    *pen = (covey_pen){pen->next + packed_size, ticket + 1};
    room->velocity[0] = spot.velocity[0];
    room->velocity[1] = spot.velocity[1];
    room->number = spot.number;
    room->label = spot.label + y.cell * post->tiling.row_length + x.cell;
    if (post->tiling.geometry == COVEY_FAR) {
        room->high[0] = (int32_t)(x.quanta >> COVEY_LOW_BITS);
        room->high[1] = (int32_t)(y.quanta >> COVEY_LOW_BITS);
        x.quanta &= (1 << COVEY_LOW_BITS) - 1;
        y.quanta &= (1 << COVEY_LOW_BITS) - 1;
    }
    room->position[0] = (int32_t)x.quanta;
    room->position[1] = (int32_t)y.quanta;
    return ticket;
}

static inline covey_spot cached_spot(covey_velocity_scale scale, const covey_sighting *entry,
                                     covey_id id)
{
    return (covey_spot){.velocity = {(uint32_t)covey_velocity_units(scale, entry->vx),
                                     (uint32_t)covey_velocity_units(scale, entry->vy)},
                        .number = covey_number_of(id),
                        .label = entry->group << 16};
}

static bool post_to_borders(covey_search *search, covey_context *context, const poster *post,
                            const covey_sighting *entry, covey_id id)
{
    covey_image across[3], down[3];
    const covey_tiling_axis *axes = post->tiling.axes;
    uint32_t columns =
        covey_images_of(&axes[0], covey_space_quanta(&post->space, entry->x), across);
    uint32_t rows = covey_images_of(&axes[1], covey_space_quanta(&post->space, entry->y), down);
    covey_spot spot = cached_spot(search->velocity, entry, id);
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = row == 0; column < columns; column++)
            if (write_spot(search, context, post, spot, across[column], down[row]) == NO_TICKET)
                return false;
    return true;
}

static bool post_span(covey_search *search, covey_context *context, const poster *shared,
                      const covey_search_rules *rules, covey_span span)
{
    const poster post = *shared;
    const covey_velocity_scale scale = search->velocity;
    const covey_tiling_axis *axes = post.tiling.axes;
    const covey_sighting *entries = span.records;
    const bool wants_all = rules->separates;
    /* Which boids are outermost cannot be predicted, so they are listed without a branch. */
    uint32_t outermost[COVEY_MAX_RUN], outermost_count = 0;
    for (uint32_t i = 0; i < span.count; i++) {
        if (!wants_all && !rules->audiences[entries[i].group])
            continue;
        int64_t x = covey_space_quanta(&post.space, entries[i].x),
                column = covey_cell_at(&axes[0], x);
        int64_t y = covey_space_quanta(&post.space, entries[i].y), row = covey_cell_at(&axes[1], y);
        if (write_spot(search, context, &post, cached_spot(scale, &entries[i], span.first + i),
                       covey_image_in(&axes[0], x, column),
                       covey_image_in(&axes[1], y, row)) == NO_TICKET)
            return false;
        outermost[outermost_count] = i;
        outermost_count += (uint32_t)covey_cell_is_outermost(&axes[0], column) |
                           (uint32_t)covey_cell_is_outermost(&axes[1], row);
    }
    for (uint32_t *i = outermost; i < outermost + outermost_count; i++)
        if (!post_to_borders(search, context, shared, &entries[*i], span.first + *i))
            return false;
    return true;
}

static bool post_cache(covey_search *search, covey_context *context, uint32_t index)
{
    const covey_flocking *rules = covey_settings(context);
    const poster post = poster_for(search, rules, index, COVEY_SHEET_OF_CACHED);
    for (covey_span span = {0}; covey_ledger_view(context, &span);)
        if (!post_span(search, context, &post, &rules->searches[index], span))
            return false;
    return true;
}

/* Posts the asks from `*lane` on for as long as they belong to one search. */
static bool post_asks_of(covey_search *search, covey_context *context, uint32_t index,
                         const covey_run *run, uint32_t *lane)
{
    const covey_flocking *rules = covey_settings(context);
    const poster post = poster_for(search, rules, index, COVEY_SHEET_OF_ASKERS);
    const covey_tiling_axis *axes = post.tiling.axes;
    const covey_sighting *asks = run->messages;
    const covey_ids senders = run->from;
    const uint32_t not_a_boid = covey_kind_of(senders.base) == rules->boids ? 0 : UINT32_MAX;
    uint32_t *tickets = &search->tickets[search->ticket_count], i = *lane;
    for (uint32_t count = run->count; i < count && rules->groups[asks[i].group].search == index;
         i++) {
        covey_spot spot = {.number = covey_number_of(covey_id_at(senders, i)) | not_a_boid,
                           .label = asks[i].group << 16};
        memcpy(&spot.velocity[0], &asks[i].vx, sizeof(float));
        memcpy(&spot.velocity[1], &asks[i].vy, sizeof(float));
        int64_t x = covey_space_quanta(&post.space, asks[i].x);
        int64_t y = covey_space_quanta(&post.space, asks[i].y);
        tickets[i] = write_spot(search, context, &post, spot,
                                covey_image_in(&axes[0], x, covey_cell_at(&axes[0], x)),
                                covey_image_in(&axes[1], y, covey_cell_at(&axes[1], y)));
        if (tickets[i] == NO_TICKET)
            return false;
    }
    *lane = i;
    return true;
}

static bool reserve(covey_context *context, void *array, size_t *capacity, size_t count,
                    size_t size)
{
    bool done = covey_reserve(covey_member_allocator(context), array, capacity, count, size);
    if (!done)
        covey_member_out_of_memory(context);
    return done;
}

static bool post_asks(covey_search *search, covey_context *context, const covey_run *run)
{
    const covey_flocking *rules = covey_settings(context);
    const covey_sighting *asks = run->messages;
    for (uint32_t lane = 0; lane < run->count;) {
        uint32_t index = rules->groups[asks[lane].group].search;
        if (index == COVEY_NO_SEARCH)
            search->tickets[search->ticket_count + lane++] = NO_TICKET;
        else if (!post_asks_of(search, context, index, run, &lane))
            return false;
    }
    search->ticket_count += run->count;
    return true;
}

static bool make_plans(covey_search *search, covey_context *context, const covey_census *census)
{
    const covey_flocking *rules = covey_settings(context);
    search->velocity = covey_velocity_scale_of(census, rules);
    search->age = census->age;
    search->job_count = 0;
    for (uint32_t index = 0; index < rules->search_count; index++) {
        covey_search_plan *plan = &search->plans[index];
        *plan = (covey_search_plan){.first_job = (uint32_t)search->job_count};
        if (census->wants_search[index])
            plan->tiling = covey_tiling_plan(&rules->space, rules->searches[index].reach,
                                             census->cached, covey_member_count(context));
        search->job_count += plan->tiling.bucket_count;
    }
    if (!reserve(context, &search->pens, &search->pen_capacity, search->job_count,
                 sizeof *search->pens))
        return false;
    for (size_t job = 0; job < search->job_count; job++)
        search->pens[job].ticket = 0;
    return true;
}

void covey_search_post(covey_search *search, covey_context *context, const covey_census *census,
                       const covey_run *requests, size_t request_count)
{
    const covey_flocking *rules = covey_settings(context);
    size_t asks = 0;
    for (const covey_run *run = requests; run < requests + request_count; run++)
        asks += run->count;
    if (!make_plans(search, context, census) ||
        !reserve(context, &search->tickets, &search->ticket_capacity, asks,
                 sizeof *search->tickets))
        return;

    bool going = true;
    for (uint32_t index = 0; going && index < rules->search_count; index++)
        going = !census->wants_search[index] || post_cache(search, context, index);
    finish_sheets(search, rules);

    search->sheet_count = 0;
    search->ticket_count = 0;
    for (const covey_run *run = requests; going && run < requests + request_count; run++)
        going = run->type != &covey_ask_type || post_asks(search, context, run);
    finish_sheets(search, rules);
}

bool covey_search_receive(covey_search *search, covey_context *context, const covey_note *notes,
                          size_t note_count)
{
    if (!reserve(context, &search->answered, &search->answered_capacity, search->sheet_count,
                 sizeof(const covey_answer *)))
        return false;
    for (size_t i = 0; i < note_count; i++)
        search->answered[notes[i].tag] = notes[i].data;
    search->ticket_count = 0;
    return true;
}

void covey_search_answer(covey_search *search, covey_answer *answers, uint32_t count)
{
    const uint32_t *tickets = &search->tickets[search->ticket_count];
    const covey_answer *const *answered = search->answered;
    const covey_answer nobody = {.age = search->age};
    search->ticket_count += count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t ticket = tickets[i];
        answers[i] = ticket == NO_TICKET
                         ? nobody
                         : answered[ticket / COVEY_SHEET_SPOTS][ticket % COVEY_SHEET_SPOTS];
    }
}

void covey_search_release(covey_search *search, const covey_allocator *allocator)
{
    void *arrays[] = {search->pens,  search->tickets, search->answered,
                      search->spots, search->starts,  search->homes};
    for (size_t i = 0; i < COVEY_COUNT(arrays); i++)
        covey_release(allocator, arrays[i]);
}
