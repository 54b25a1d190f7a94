/* One job of a search: a bucket's sheets are sorted by cell and handed to the kernel. */
#include "actors/search.h"

/* Each cell has two counters in one number, so that one pass sorts both the cached and the askers.
 */
static uint64_t tally_of(uint32_t roles)
{
    return (roles & COVEY_IS_SEEN ? 1 : 0) | (roles & COVEY_ASKS ? (uint64_t)1 << 32 : 0);
}

/* The roles that a note's spots have in this part of the job: parts take turns at the askers. */
static uint32_t roles_in(const covey_job *job, size_t note)
{
    bool is_ours = job->parts == 1 || note % job->parts == job->part;
    return job->notes[note].tag & (is_ours ? COVEY_EVERY_ROLE : COVEY_IS_SEEN);
}

static uint32_t cell_of(const unsigned char *packed)
{
    return ((const covey_spot *)packed)->label & UINT16_MAX;
}

/* Leaves starts[cell + 1] at where the cell begins. Placing its spots then moves that on to where
 * the next begins, which makes starts[cell] right for every cell. Returns the totals. */
static uint64_t count_cells(const covey_job *job, const covey_tiling *tiling, uint64_t *starts)
{
    const size_t packed_size = covey_packed_size(tiling->geometry), cells = tiling->cell_count;
    memset(starts, 0, (cells + 2) * sizeof *starts);
    for (size_t note = 0; note < job->note_count; note++) {
        /* Sheets lie anywhere, and may be in another core's cache, so fetch one ahead. */
        const covey_sheet *sheet = job->notes[note].data;
        const covey_sheet *coming = job->notes[note + (note + 1 < job->note_count)].data;
        uint64_t tally = tally_of(roles_in(job, note));
        for (size_t at = 0, end = sheet->count * packed_size; at < end; at += packed_size) {
            __builtin_prefetch(&coming->spots[at]);
            starts[cell_of(&sheet->spots[at]) + 2] += tally;
        }
    }
    uint64_t total = 0;
    for (size_t cell = 2; cell < cells + 2; cell++)
        starts[cell] = total += starts[cell];
    return total;
}

/* Where a tile's spots are sorted to. */
typedef struct shelves {
    uint64_t *starts;
    covey_spot *cached, *askers;
    covey_answer **homes; /* for each asker, where its answer goes */
    size_t packed_size;
    covey_velocity_scale scale;
} shelves;

static void place_sheet(shelves to, const covey_sheet *sheet, uint32_t roles, covey_answer *answers)
{
    const uint64_t tally = tally_of(roles);
    for (size_t i = 0, count = sheet->count; i < count; i++) {
        const unsigned char *packed = sheet->spots + i * to.packed_size;
        uint64_t *start = &to.starts[cell_of(packed) + 1], places = *start;
        *start = places + tally;
        if (roles & COVEY_IS_SEEN) {
            covey_spot *spot = memcpy(&to.cached[(uint32_t)places], packed, sizeof *spot);
            for (int axis = 0; axis < COVEY_AXES; axis++)
                spot->velocity_units[axis] =
                    covey_velocity_units(to.scale, ((const covey_spot *)packed)->velocity[axis]);
        }
        if (roles & COVEY_ASKS) {
            memcpy(&to.askers[places >> 32], packed, sizeof *to.askers);
            to.homes[places >> 32] = &answers[i];
            __builtin_prefetch(&answers[i], 1);
        }
    }
}

/* Each sheet that asks is given a note of answers, for the kernel to fill in. */
static bool place_sheets(shelves to, covey_context *context, const covey_job *job)
{
    for (size_t note = 0; note < job->note_count; note++) {
        const covey_sheet *sheet = job->notes[note].data;
        uint32_t roles = roles_in(job, note);
        covey_answer *answers = NULL;
        if (roles & COVEY_ASKS) {
            answers = covey_member_tell(context, job->notes[note].member, sheet->number,
                                        sheet->count * sizeof *answers);
            if (!answers)
                return false;
        }
        place_sheet(to, sheet, roles, answers);
    }
    return true;
}

static bool has_askers(const covey_job *job)
{
    for (size_t note = 0; note < job->note_count; note++)
        if (roles_in(job, note) & COVEY_ASKS)
            return true;
    return false;
}

/* Fills in the scene's spots. False after a failure. */
static bool sort_tile(covey_search *search, covey_context *context, const covey_job *job,
                      const covey_tiling *tiling, covey_velocity_scale scale, covey_scene *scene)
{
    if (!covey_member_reserve(context, &search->starts, &search->start_capacity,
                              (size_t)tiling->cell_count + 2, sizeof *search->starts))
        return false;
    uint64_t totals = count_cells(job, tiling, search->starts);
    size_t cached = (uint32_t)totals, askers = totals >> 32;
    if (!covey_member_reserve(context, &search->spots, &search->spot_capacity,
                              askers + COVEY_MAX_LANES + cached, sizeof *search->spots) ||
        !covey_member_reserve(context, &search->homes, &search->home_capacity, askers,
                              sizeof(covey_answer *)))
        return false;
    memset(&search->spots[askers], 0, COVEY_MAX_LANES * sizeof *search->spots);
    shelves to = {.starts = search->starts,
                  .cached = &search->spots[askers + COVEY_MAX_LANES],
                  .askers = search->spots,
                  .homes = search->homes,
                  .packed_size = covey_packed_size(tiling->geometry),
                  .scale = scale};
    scene->cached = to.cached;
    scene->cell_starts = to.starts;
    scene->askers = to.askers;
    scene->answers = to.homes;
    scene->asker_count = (uint32_t)askers;
    return place_sheets(to, context, job);
}

void covey_search_tile(covey_search *search, covey_context *context, const covey_census *all,
                       const covey_job *job)
{
    const covey_flocking *rules = covey_rules_of(context);
    uint32_t index = 0;
    while (job->number - search->plans[index].first_job >= search->plans[index].tiling.bucket_count)
        index++;
    const covey_tiling *tiling = &search->plans[index].tiling;
    const covey_search_rules *own = &rules->searches[index];
    covey_velocity_scale scale = covey_velocity_scale_of(all, rules);
    covey_scene scene = {.row_length = tiling->row_length,
                         .geometry = tiling->geometry,
                         .fold = {tiling->fold[0], tiling->fold[1]},
                         .sights = rules->sights,
                         .audiences = own->audiences,
                         .one_group = own->group_count == 1,
                         .choosy = own->choosy,
                         .quantum = (float)rules->space.quantum,
                         .velocity_unit = scale.unit,
                         .age = all->age};
    if (has_askers(job) && sort_tile(search, context, job, tiling, scale, &scene))
        rules->cast.kernel->look(&scene);
}
