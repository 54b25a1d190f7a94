#include "actors/search.h"

#define NO_TICKET UINT32_MAX
#define INLINE static inline __attribute__((always_inline))

/* Sheets are too many, and each too short, for the processor to see by itself what comes next. */
#define BYTES_AHEAD 192

static bool reserve(covey_context *context, void *array, size_t *capacity, size_t count,
                    size_t size)
{
    bool done = covey_reserve(covey_member_allocator(context), array, capacity, count, size);
    if (!done)
        covey_member_out_of_memory(context);
    return done;
}

bool covey_search_begin(covey_search *search, covey_context *context, const covey_census *all,
                        const covey_census *own)
{
    const covey_flocking *rules = covey_settings(context);
    search->job_count = search->ticket_count = search->sheet_count = 0;
    for (uint32_t index = 0; index < rules->search_count; index++) {
        covey_search_plan *plan = &search->plans[index];
        plan->first_job = (uint32_t)search->job_count;
        plan->tiling = covey_tiling_plan(&rules->space, rules->searches[index].reach, all->cached,
                                         covey_member_count(context));
        search->job_count += plan->tiling.bucket_count;
    }
    if (!reserve(context, &search->pens, &search->pen_capacity, search->job_count,
                 sizeof *search->pens))
        return false;
    for (size_t job = 0; job < search->job_count; job++)
        search->pens[job].ticket = 0;
    return reserve(context, &search->tickets, &search->ticket_capacity, own->asks,
                   sizeof *search->tickets);
}

/* A job weighs what its askers do. There is room to spare at the end, for reading a packed spot as
 * a whole one and for looking ahead. */
static bool start_sheet(covey_search *search, covey_context *context, uint32_t job, uint32_t tag)
{
    bool of_askers = tag == COVEY_SHEET_OF_ASKERS;
    size_t room = COVEY_SHEET_SPOTS * covey_packed_size(search->plans->tiling.geometry);
    covey_sheet *sheet =
        covey_member_post(context, job, of_askers, tag, sizeof *sheet + room + BYTES_AHEAD);
    if (!sheet)
        return false;
    for (size_t ahead = 64; ahead < BYTES_AHEAD; ahead += 64)
        __builtin_prefetch(sheet->spots + ahead, 1);
    sheet->count = COVEY_SHEET_SPOTS;
    sheet->number = search->sheet_count;
    search->sheet_count += of_askers;
    search->pens[job] = (covey_pen){sheet->spots, sheet->number * COVEY_SHEET_SPOTS};
    return true;
}

void covey_search_close_sheets(covey_search *search)
{
    size_t packed_size = covey_packed_size(search->plans->tiling.geometry);
    for (size_t job = 0; job < search->job_count; job++) {
        covey_pen *pen = &search->pens[job];
        uint32_t count = pen->ticket % COVEY_SHEET_SPOTS;
        if (count)
            ((covey_sheet *)(pen->next - count * packed_size) - 1)->count = count;
        pen->ticket = 0;
    }
}

/* Writes a spot on a job's sheet. Returns its ticket, or NO_TICKET after a failure. */
INLINE uint32_t write_spot(covey_search *search, covey_context *context, uint32_t job, uint32_t tag,
                           size_t packed_size, const covey_spot *spot, uint32_t number)
{
    covey_pen *pen = &search->pens[job];
    if (__builtin_expect(pen->ticket % COVEY_SHEET_SPOTS == 0, 0) &&
        !start_sheet(search, context, job, tag))
        return NO_TICKET;
    covey_pen now = *pen;
    __builtin_prefetch(now.next + BYTES_AHEAD, 1);
    pen->next = now.next + packed_size;
    pen->ticket = now.ticket + 1;
    memcpy(now.next, spot, sizeof *spot);
    memcpy(now.next + offsetof(covey_spot, number), &number, sizeof number);
    return now.ticket;
}

static bool post_images(covey_search *search, covey_context *context, const covey_search_plan *plan,
                        uint32_t index, uint32_t number)
{
    const covey_located *located = &search->located;
    covey_image images[COVEY_MAX_IMAGES];
    uint32_t count = covey_tiling_images(&plan->tiling, located->cells[0][index],
                                         located->cells[1][index], images);
    size_t packed_size = covey_packed_size(plan->tiling.geometry);
    for (const covey_image *image = images; image < images + count; image++) {
        uint32_t job = plan->first_job + image->bucket;
        const covey_spot *own = &located->spots[index];
        if (write_spot(search, context, job, COVEY_SHEET_OF_CACHED, packed_size, own, number) ==
            NO_TICKET)
            return false;
        covey_spot *copy = (covey_spot *)(search->pens[job].next - packed_size);
        copy->label = own->label + (uint32_t)image->cell_step;
        for (int axis = 0; axis < COVEY_AXES; axis++)
            copy->position[axis] = own->position[axis] + image->shift[axis];
    }
    return true;
}

static bool post_cached(covey_search *search, covey_context *context, uint32_t index,
                        covey_span span)
{
    const covey_flocking *rules = covey_settings(context);
    const bool *concerns = rules->searches[index].concerns;
    const covey_search_plan *plan = &search->plans[index];
    const covey_sighting *entries = span.records;
    const covey_located *located = &search->located;
    const size_t packed_size = covey_packed_size(plan->tiling.geometry);
    const uint32_t first = covey_number_of(span.first), first_job = plan->first_job;
    rules->kernel->locate(&rules->space, &plan->tiling, entries, span.count, &search->located);

    for (uint32_t i = 0; i < span.count; i++)
        if (concerns[entries[i].group] &&
            write_spot(search, context, first_job + located->buckets[i], COVEY_SHEET_OF_CACHED,
                       packed_size, &located->spots[i], first + i) == NO_TICKET)
            return false;
    for (uint32_t word = 0; word * 64 < span.count; word++) {
        for (uint64_t bits = located->outermost[word]; bits; bits &= bits - 1) {
            uint32_t i = word * 64 + (uint32_t)__builtin_ctzll(bits);
            if (concerns[entries[i].group] && !post_images(search, context, plan, i, first + i))
                return false;
        }
    }
    return true;
}

bool covey_search_post_cached(covey_search *search, covey_context *context, covey_span span)
{
    const covey_flocking *rules = covey_settings(context);
    bool posted = true;
    for (uint32_t index = 0; posted && index < rules->search_count; index++)
        posted = post_cached(search, context, index, span);
    return posted;
}

/* Posts those of the asks that belong to one search. */
static bool post_asks(covey_search *search, covey_context *context, uint32_t index,
                      const covey_run *run)
{
    const covey_flocking *rules = covey_settings(context);
    const covey_search_plan *plan = &search->plans[index];
    const covey_sighting *asks = run->messages;
    const covey_located *located = &search->located;
    const size_t packed_size = covey_packed_size(plan->tiling.geometry);
    const covey_ids senders = run->from;
    const uint32_t not_a_boid = covey_kind_of(senders.base) == rules->boids ? 0 : UINT32_MAX;
    const uint32_t count = run->count, first_job = plan->first_job;
    uint32_t *tickets = &search->tickets[search->ticket_count];

    uint32_t i = 0;
    while (i < count && rules->groups[asks[i].group].search != index)
        i++;
    if (i < count)
        rules->kernel->locate(&rules->space, &plan->tiling, asks, count, &search->located);
    for (; i < count; i++) {
        if (rules->groups[asks[i].group].search != index)
            continue;
        tickets[i] = write_spot(search, context, first_job + located->buckets[i],
                                COVEY_SHEET_OF_ASKERS, packed_size, &located->spots[i],
                                covey_number_of(covey_id_at(senders, i)) | not_a_boid);
        if (tickets[i] == NO_TICKET)
            return false;
    }
    return true;
}

bool covey_search_post_asks(covey_search *search, covey_context *context, const covey_run *asks)
{
    const covey_flocking *rules = covey_settings(context);
    for (uint32_t i = 0, *tickets = &search->tickets[search->ticket_count]; i < asks->count; i++)
        tickets[i] = NO_TICKET;
    for (uint32_t index = 0; index < rules->search_count; index++)
        if (!post_asks(search, context, index, asks))
            return false;
    search->ticket_count += asks->count;
    return true;
}

bool covey_search_receive(covey_search *search, covey_context *context, const covey_note *notes,
                          size_t note_count)
{
    if (!reserve(context, &search->answered, &search->answered_capacity, search->sheet_count,
                 sizeof(const covey_answer *)))
        return false;
    for (size_t i = 0; i < note_count; i++)
        if (notes[i].tag < search->sheet_count)
            search->answered[notes[i].tag] = notes[i].data;
    search->ticket_count = 0;
    return true;
}

INLINE const covey_answer *answer_to(const covey_answer *const *answered, uint32_t ticket,
                                     const covey_answer *otherwise)
{
    if (ticket == NO_TICKET)
        return otherwise;
    return &answered[ticket / COVEY_SHEET_SPOTS][ticket % COVEY_SHEET_SPOTS];
}

void covey_search_answer(covey_search *search, const covey_census *all, covey_answer *answers,
                         uint32_t count)
{
    const uint32_t *tickets = &search->tickets[search->ticket_count];
    const covey_answer *const *answered = search->answered;
    const covey_answer nobody = {.age = all->age};
    search->ticket_count += count;
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(answer_to(answered, tickets[i], &nobody));
    for (uint32_t i = 0; i < count; i++)
        answers[i] = *answer_to(answered, tickets[i], &nobody);
}

void covey_search_release(covey_search *search, const covey_allocator *allocator)
{
    void *arrays[] = {search->pens,  search->tickets, search->answered,
                      search->spots, search->starts,  search->homes};
    for (size_t i = 0; i < COVEY_COUNT(arrays); i++)
        covey_release(allocator, arrays[i]);
}
