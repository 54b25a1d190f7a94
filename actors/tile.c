/* One job of a search: a bucket's sheets are sorted by cell and handed to the kernel. */
#include "actors/search.h"

/* The sheets of one sort that this part of a job is to read. Parts share out the askers' sheets. */
typedef struct sheets {
    const covey_job *job;
    uint32_t tag;
    size_t next, seen;
} sheets;

static const covey_note *next_sheet(sheets *walk)
{
    while (walk->next < walk->job->note_count) {
        const covey_note *note = &walk->job->notes[walk->next++];
        if (note->tag == walk->tag && (walk->tag == COVEY_SHEET_OF_CACHED ||
                                       walk->seen++ % walk->job->parts == walk->job->part))
            return note;
    }
    return NULL;
}

static size_t count_spots(const covey_job *job, uint32_t tag)
{
    size_t count = 0;
    sheets walk = {.job = job, .tag = tag};
    for (const covey_note *note; (note = next_sheet(&walk));)
        count += ((const covey_sheet *)note->data)->count;
    return count;
}

static uint32_t cell_of(const unsigned char *packed)
{
    return ((const covey_spot *)packed)->label & UINT16_MAX;
}

/* Leaves starts[cell + 1] at where the cell begins. Placing its spots then moves that on to where
 * the next begins, which makes starts[cell] right for every cell. */
static void count_cells(const covey_job *job, uint32_t tag, const covey_tiling *tiling,
                        uint32_t *starts)
{
    const size_t packed_size = covey_packed_size(tiling->geometry), cells = tiling->cell_count;
    memset(starts, 0, (cells + 2) * sizeof *starts);
    sheets walk = {.job = job, .tag = tag};
    for (const covey_note *note = next_sheet(&walk), *coming; note; note = coming) {
        /* Sheets lie anywhere, and may be in another core's cache, so fetch one ahead. */
        coming = next_sheet(&walk);
        const covey_sheet *sheet = note->data, *ahead = coming ? coming->data : sheet;
        for (size_t at = 0, end = sheet->count * packed_size; at < end; at += packed_size) {
            __builtin_prefetch(&ahead->spots[at]);
            starts[cell_of(&sheet->spots[at]) + 2]++;
        }
    }
    uint32_t total = 0;
    for (size_t cell = 2; cell < cells + 2; cell++)
        starts[cell] = total += starts[cell];
}

/* `homes` is NULL for cached boids. For askers, it is given the place of each one's answer. */
static inline bool sort_spots(covey_context *context, const covey_job *job,
                              const covey_tiling *tiling, uint32_t *starts, covey_spot *sorted,
                              covey_answer **homes)
{
    const size_t packed_size = covey_packed_size(tiling->geometry);
    sheets walk = {.job = job, .tag = homes ? COVEY_SHEET_OF_ASKERS : COVEY_SHEET_OF_CACHED};
    count_cells(job, walk.tag, tiling, starts);
    for (const covey_note *note; (note = next_sheet(&walk));) {
        const covey_sheet *sheet = note->data;
        covey_answer *answers = NULL;
        if (homes) {
            answers = covey_member_tell(context, note->member, sheet->number,
                                        sheet->count * sizeof *answers);
            if (!answers)
                return false;
        }
        for (size_t i = 0, count = sheet->count; i < count; i++) {
            const unsigned char *packed = sheet->spots + i * packed_size;
            uint32_t place = starts[cell_of(packed) + 1]++;
            memcpy(&sorted[place], packed, sizeof *sorted);
            if (homes) {
                homes[place] = &answers[i];
                __builtin_prefetch(&answers[i], 1);
            }
        }
    }
    return true;
}

static bool make_room(covey_search *search, const covey_allocator *allocator, size_t cached,
                      size_t askers, size_t starts)
{
    return covey_reserve(allocator, &search->spots, &search->spot_capacity,
                         cached + askers + COVEY_MAX_LANES, sizeof *search->spots) &&
           covey_reserve(allocator, &search->homes, &search->home_capacity, askers,
                         sizeof(covey_answer *)) &&
           covey_reserve(allocator, &search->starts, &search->start_capacity, starts,
                         sizeof *search->starts);
}

void covey_search_tile(covey_search *search, covey_context *context, const covey_census *all,
                       const covey_job *job)
{
    const covey_flocking *rules = covey_settings(context);
    uint32_t index = 0;
    while (job->number - search->plans[index].first_job >= search->plans[index].tiling.bucket_count)
        index++;
    const covey_tiling *tiling = &search->plans[index].tiling;

    size_t askers = count_spots(job, COVEY_SHEET_OF_ASKERS);
    if (!askers)
        return;
    size_t cached_count = count_spots(job, COVEY_SHEET_OF_CACHED);
    if (!make_room(search, covey_member_allocator(context), cached_count, askers,
                   (size_t)tiling->cell_count + 2)) {
        covey_member_out_of_memory(context);
        return;
    }
    covey_spot *cached = &search->spots[askers + COVEY_MAX_LANES];
    memset(&search->spots[askers], 0, COVEY_MAX_LANES * sizeof *search->spots);
    /* The cached boids go last, since it is their starts that the kernel needs. */
    if (!sort_spots(context, job, tiling, search->starts, search->spots, search->homes))
        return;
    sort_spots(context, job, tiling, search->starts, cached, NULL);
    covey_velocity_scale scale = covey_velocity_scale_of(all, rules);
    for (covey_spot *spot = cached; spot < cached + cached_count; spot++)
        for (int axis = 0; axis < COVEY_AXES; axis++)
            spot->velocity_units[axis] = covey_velocity_units(scale, spot->velocity[axis]);

    const covey_search_rules *own = &rules->searches[index];
    rules->kernel->look(&(covey_scene){.cached = cached,
                                       .cell_starts = search->starts,
                                       .row_length = tiling->row_length,
                                       .askers = search->spots,
                                       .answers = search->homes,
                                       .asker_count = (uint32_t)askers,
                                       .geometry = tiling->geometry,
                                       .fold = {tiling->fold[0], tiling->fold[1]},
                                       .sights = rules->sights,
                                       .audiences = own->audiences,
                                       .one_group = own->group_count == 1,
                                       .choosy = own->choosy,
                                       .quantum = (float)rules->space.quantum,
                                       .velocity_unit = scale.unit,
                                       .age = all->age});
}
