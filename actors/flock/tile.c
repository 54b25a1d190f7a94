/* One job of a search: a bucket's sheets are sorted by slice and handed to the kernel. */
#include "actors/flock/neighbours.h"

#include "actors/inline.h"
#include "actors/kernel/walls.h"
#include "actors/map/keeper.h"

#include <math.h>

/* Each slice has two counters in one number, so that one pass sorts both the cached and the askers.
 */
static uint64_t tally_of(uint32_t roles)
{
    return (roles & COVEY_IS_SEEN ? 1 : 0) | (roles & COVEY_ASKS ? (uint64_t)1 << 32 : 0);
}

/* The roles that a note's spots have in this part of the job: parts take turns at the askers. */
static uint32_t roles_in(const covey_job *job, size_t note)
{
    bool is_ours = job->parts == 1 || note % job->parts == job->part;
    return job->notes[note].tag & (is_ours ? COVEY_SEEN_AND_ASKS : COVEY_IS_SEEN);
}

static uint32_t slice_of(const unsigned char *spot)
{
    return ((const covey_packed_boid *)spot)->label & UINT16_MAX;
}

/* Leaves starts[slice + 1] at where the slice begins. Placing its spots then moves that on to where
 * the next begins, which makes starts[slice] right for every slice. Returns the totals. */
static uint64_t count_slices(const covey_job *job, size_t slices, size_t size, uint64_t *starts)
{
    memset(starts, 0, (slices + 2) * sizeof *starts);
    for (size_t note = 0; note < job->note_count; note++) {
        /* Sheets lie anywhere, and may be in another core's cache, so fetch one ahead. */
        const covey_point_block *sheet = job->notes[note].data;
        const covey_point_block *coming = job->notes[note + (note + 1 < job->note_count)].data;
        uint64_t tally = tally_of(roles_in(job, note));
        for (size_t at = 0, end = sheet->count * size; at < end; at += size) {
            __builtin_prefetch(&coming->spots[at]);
            starts[slice_of(&sheet->spots[at]) + 2] += tally;
        }
    }
    uint64_t total = 0;
#pragma GCC unroll 4
    for (size_t slice = 2; slice < slices + 2; slice++)
        starts[slice] = total += starts[slice];
    return total;
}

/* Where a tile's spots are sorted to. */
typedef struct shelves {
    uint64_t *starts;
    char *cached;
    covey_asker *askers;
    size_t spot_size, finding_size;
    bool by_heading; /* a cached velocity is first given a length of 1 */
    bool filters_neighbours;
    covey_velocity_scale scale;
} shelves;

static void make_heading(float velocity[COVEY_MAX_AXES])
{
    float speed =
        sqrtf(velocity[0] * velocity[0] + velocity[1] * velocity[1] + velocity[2] * velocity[2]);
    for (size_t axis = 0; axis < COVEY_MAX_AXES; axis++)
        velocity[axis] = speed > 0 ? velocity[axis] / speed : 0;
}

INLINE void shelve_cached(const shelves *to, covey_packed_boid *spot,
                          const covey_packed_boid *given)
{
    const bool is_3d = to->spot_size > sizeof(covey_packed_boid);
    float velocity[COVEY_MAX_AXES] = {given->velocity[0], given->velocity[1],
                                      is_3d ? ((const covey_packed_z *)(given + 1))->velocity : 0};
    if (to->by_heading)
        make_heading(velocity);
    memcpy(spot, given, to->spot_size);
    for (size_t axis = 0; axis < COVEY_AXES; axis++)
        spot->velocity_units[axis] = covey_velocity_units(to->scale, velocity[axis]);
    if (is_3d)
        ((covey_packed_z *)(spot + 1))->velocity_units =
            covey_velocity_units(to->scale, velocity[2]);
}

/* An asker is read from its cached copy where that will do, since the kernel has just seen it. */
INLINE void place_spots(shelves to, const covey_point_block *sheet, uint32_t roles, char *findings)
{
    const uint64_t tally = tally_of(roles);
    const unsigned char *given = sheet->spots, *end = given + sheet->count * to.spot_size;
    for (; given < end; given += to.spot_size) {
        uint64_t *start = &to.starts[slice_of(given) + 1], places = *start;
        *start = places + tally;
        const covey_packed_boid *asker = (const covey_packed_boid *)given;
        if (roles & COVEY_IS_SEEN) {
            covey_packed_boid *copy =
                (covey_packed_boid *)(to.cached + (uint32_t)places * to.spot_size);
            shelve_cached(&to, copy, asker);
            asker = to.filters_neighbours ? asker : copy;
        }
        if (roles & COVEY_ASKS) {
            to.askers[places >> 32] = (covey_asker){asker, findings};
            covey_prefetch_for_write(findings, 0);
            findings += to.finding_size;
        }
    }
}

INLINE shelves with_spot_size(shelves to, size_t size)
{
    to.spot_size = size;
    return to;
}

/* The calls differ in what is constant. */
static void place_sheet(shelves to, const covey_point_block *sheet, uint32_t roles, char *findings)
{
    shelves usual = to;
    usual.spot_size = covey_packed_size(2, COVEY_GEOMETRY_DIRECT);
    usual.by_heading = usual.filters_neighbours = false;
    if (to.spot_size == usual.spot_size && !to.by_heading && !to.filters_neighbours) {
        if (roles == COVEY_SEEN_AND_ASKS)
            place_spots(usual, sheet, COVEY_SEEN_AND_ASKS, findings);
        else
            place_spots(usual, sheet, roles, findings);
    } else if (to.spot_size == usual.spot_size) {
        place_spots(with_spot_size(to, usual.spot_size), sheet, roles, findings);
    } else if (to.spot_size == sizeof(covey_packed_boid)) {
        place_spots(with_spot_size(to, sizeof(covey_packed_boid)), sheet, roles, findings);
    } else {
        place_spots(with_spot_size(to, covey_packed_size(3, COVEY_GEOMETRY_DIRECT)), sheet, roles,
                    findings);
    }
}

/* Each sheet that asks is given a note of findings, for the kernel to fill in. */
static bool place_sheets(shelves to, covey_context *context, const covey_job *job)
{
    for (size_t note = 0; note < job->note_count; note++) {
        const covey_point_block *sheet = job->notes[note].data;
        uint32_t roles = roles_in(job, note);
        char *findings = NULL;
        if (roles & COVEY_ASKS) {
            findings = covey_member_tell(context, job->notes[note].member, sheet->number,
                                         sheet->count * to.finding_size);
            if (!findings)
                return false;
        }
        place_sheet(to, sheet, roles, findings);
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
                      const covey_tile_grid *tiling, shelves to, covey_tile_view *scene)
{
    if (!covey_member_reserve(context, &search->starts, &search->start_capacity,
                              (size_t)tiling->slice_count + 2, sizeof *search->starts))
        return false;
    uint64_t totals = count_slices(job, tiling->slice_count, to.spot_size, search->starts);
    size_t cached = (uint32_t)totals, askers = totals >> 32;
    /* After the cached comes the stand-ins' finding. */
    if (!covey_member_reserve(context, &search->spots, &search->spot_capacity,
                              cached * to.spot_size + sizeof(covey_packed_boid) + to.finding_size,
                              1) ||
        !covey_member_reserve(context, &search->askers, &search->asker_capacity,
                              askers + COVEY_MAX_LANES, sizeof *search->askers))
        return false;
    scene->slice_starts = to.starts = search->starts;
    scene->askers = to.askers = search->askers;
    scene->asker_count = (uint32_t)askers;
    to.cached = search->spots;
    scene->cached = (const covey_packed_boid *)to.cached;
    if (!place_sheets(to, context, job))
        return false;
    for (size_t lane = 0; lane < COVEY_MAX_LANES; lane++)
        to.askers[askers + lane] =
            (covey_asker){to.askers[askers - 1].spot,
                          to.cached + cached * to.spot_size + sizeof(covey_packed_boid)};
    return true;
}

/* False after a failure. */
static bool find_walls(covey_search *search, covey_context *context, double reach,
                       covey_walls *walls)
{
    const covey_params *params = covey_params_of(context);
    const covey_map *map = covey_current_map(context, params->setup.keeper);
    if (!search->walls_cache)
        search->walls_cache =
            covey_allocate_zeroed(&params->setup.allocator, 1, sizeof(covey_walls_cache));
    if (!search->walls_cache)
        covey_fail_for_memory(context);
    else if (!map)
        covey_fail(context, "it has no walls to look for, since the keeper has published no map");
    else
        *walls = covey_walls_of(map, params->space.quantum, params->setup.navigation.cell_size,
                                reach, search->walls_cache);
    return search->walls_cache && map;
}

void covey_search_tile(covey_search *search, covey_context *context, const covey_flock_counts *all,
                       const covey_job *job)
{
    const covey_params *params = covey_params_of(context);
    uint32_t index = 0;
    while (job->number - search->plans[index].first_job >= search->plans[index].tiling.bucket_count)
        index++;
    const covey_tile_grid *tiling = &search->plans[index].tiling;
    const covey_search_params *own = &params->searches[index];
    const covey_velocity_scale unit_scale = {1 / COVEY_UNIT_SCALE, 0x1.8p23F / COVEY_UNIT_SCALE};
    shelves to = {.spot_size = search->spot_size,
                  .filters_neighbours = own->filters_neighbours,
                  .finding_size = covey_search_result_size(params),
                  .by_heading = own->by_heading,
                  .scale = own->by_heading ? unit_scale : covey_velocity_scale_of(all, params)};
    covey_tile_view scene = {.cell_length = tiling->axes[0].cell_stride,
                             .row_length = tiling->axes[1].cell_stride,
                             .layer_length = tiling->axes[2].cell_stride,
                             .axes = (size_t)params->space.axes,
                             .geometry = tiling->geometry,
                             .fold = {tiling->fold[0], tiling->fold[1], tiling->fold[2]},
                             .perceptions = params->perceptions,
                             .audiences = own->audiences,
                             .nearest = own->kind.nearest,
                             .filters_neighbours = own->filters_neighbours,
                             .wide = !params->is_plain,
                             .quantum = (float)params->space.quantum,
                             .velocity_unit = to.scale.unit,
                             .age = all->age};
    const covey_kernel *kernel = params->setup.kernel;
    if (!has_askers(job) || !sort_tile(search, context, job, tiling, to, &scene))
        return;
    covey_walls walls;
    if (own->kind.is_occluded) {
        if (!find_walls(search, context, own->reach, &walls))
            return;
        scene.walls = &walls;
    }
    if (own->group_count == 1)
        scene.only_perception = &params->perceptions[scene.askers->spot->label >> 16];
    (own->kind.finds_target ? kernel->aim : kernel->models[own->kind.subject].look)(&scene);
}
