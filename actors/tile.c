/* One job of a search: a bucket's sheets are sorted by cell and handed to the kernel. */
#include "actors/search.h"

#include "actors/inline.h"

#include <math.h>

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
    const size_t packed_size = covey_packed_size(tiling), cells = tiling->cell_count;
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
    char *cached, *askers;
    void **homes; /* for each asker, where its finding goes */
    size_t axes, packed_size, finding_size;
    bool by_heading; /* a cached velocity is first given a length of 1 */
    covey_velocity_scale scale;
} shelves;

INLINE void shelve_cached(const shelves *to, covey_spot *spot, const unsigned char *packed,
                          size_t axes, bool by_heading)
{
    const covey_spot *given = (const covey_spot *)packed;
    float velocity[COVEY_MAX_AXES] = {given->velocity[0], given->velocity[1],
                                      axes == 3 ? ((const covey_depth *)(given + 1))->velocity : 0};
    if (by_heading) {
        float speed = sqrtf(velocity[0] * velocity[0] + velocity[1] * velocity[1] +
                            velocity[2] * velocity[2]);
        for (size_t axis = 0; axis < COVEY_MAX_AXES; axis++)
            velocity[axis] = speed > 0 ? velocity[axis] / speed : 0;
    }
    memcpy(spot, packed, covey_spot_size(axes));
    for (size_t axis = 0; axis < COVEY_AXES; axis++)
        spot->velocity_units[axis] = covey_velocity_units(to->scale, velocity[axis]);
    if (axes == 3)
        ((covey_depth *)(spot + 1))->velocity_units = covey_velocity_units(to->scale, velocity[2]);
}

INLINE void place_sheet(shelves to, const covey_sheet *sheet, uint32_t roles, char *findings,
                        size_t axes, bool by_heading)
{
    const uint64_t tally = tally_of(roles);
    const size_t size = covey_spot_size(axes);
    for (size_t i = 0, count = sheet->count; i < count; i++) {
        const unsigned char *packed = sheet->spots + i * to.packed_size;
        uint64_t *start = &to.starts[cell_of(packed) + 1], places = *start;
        *start = places + tally;
        if (roles & COVEY_IS_SEEN)
            shelve_cached(&to, (covey_spot *)(to.cached + (uint32_t)places * size), packed, axes,
                          by_heading);
        if (roles & COVEY_ASKS) {
            memcpy(to.askers + (places >> 32) * size, packed, size);
            to.homes[places >> 32] = findings + i * to.finding_size;
            __builtin_prefetch(findings + i * to.finding_size, 1);
        }
    }
}

/* Each sheet that asks is given a note of findings, for the kernel to fill in. */
static bool place_sheets(shelves to, covey_context *context, const covey_job *job)
{
    for (size_t note = 0; note < job->note_count; note++) {
        const covey_sheet *sheet = job->notes[note].data;
        uint32_t roles = roles_in(job, note);
        char *findings = NULL;
        if (roles & COVEY_ASKS) {
            findings = covey_member_tell(context, job->notes[note].member, sheet->number,
                                         sheet->count * to.finding_size);
            if (!findings)
                return false;
        }
        if (to.axes == 3)
            place_sheet(to, sheet, roles, findings, 3, to.by_heading);
        else if (to.by_heading)
            place_sheet(to, sheet, roles, findings, 2, true);
        else
            place_sheet(to, sheet, roles, findings, 2, false);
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

/* Fills in the shelves and the scene's spots. False after a failure. */
static bool sort_tile(covey_search *search, covey_context *context, const covey_job *job,
                      const covey_tiling *tiling, shelves to, covey_scene *scene)
{
    if (!covey_member_reserve(context, &search->starts, &search->start_capacity,
                              (size_t)tiling->cell_count + 2, sizeof *search->starts))
        return false;
    uint64_t totals = count_cells(job, tiling, search->starts);
    size_t cached = (uint32_t)totals, askers = totals >> 32, size = covey_spot_size(to.axes);
    if (!covey_member_reserve(context, &search->spots, &search->spot_capacity,
                              askers + COVEY_MAX_LANES + cached, size) ||
        !covey_member_reserve(context, &search->homes, &search->home_capacity, askers,
                              sizeof(void *)))
        return false;
    memset(search->spots + askers * size, 0, COVEY_MAX_LANES * size);
    scene->cell_starts = to.starts = search->starts;
    scene->findings = to.homes = search->homes;
    to.cached = search->spots + (askers + COVEY_MAX_LANES) * size;
    to.askers = search->spots;
    scene->cached = (const covey_spot *)to.cached;
    scene->askers = (const covey_spot *)to.askers;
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
    const covey_velocity_scale unit_scale = {1 / COVEY_UNIT_SCALE, 0x1.8p23F / COVEY_UNIT_SCALE};
    shelves to = {.axes = (size_t)rules->space.axes,
                  .packed_size = search->packed_size,
                  .finding_size = covey_finding_size(rules),
                  .by_heading = own->by_heading,
                  .scale = own->by_heading ? unit_scale : covey_velocity_scale_of(all, rules)};
    covey_scene scene = {.row_length = tiling->row_length,
                         .layer_length = tiling->layer_length,
                         .axes = to.axes,
                         .geometry = tiling->geometry,
                         .fold = {tiling->fold[0], tiling->fold[1], tiling->fold[2]},
                         .sights = rules->sights,
                         .audiences = own->audiences,
                         .nearest = own->kind.nearest,
                         .one_group = own->group_count == 1,
                         .choosy = own->choosy,
                         .wide = !rules->is_plain,
                         .quantum = (float)rules->space.quantum,
                         .velocity_unit = to.scale.unit,
                         .age = all->age};
    const covey_kernel *kernel = rules->cast.kernel;
    if (has_askers(job) && sort_tile(search, context, job, tiling, to, &scene))
        (own->kind.aims ? kernel->aim : kernel->models[own->kind.subject].look)(&scene);
}
