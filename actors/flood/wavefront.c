/* Floods band by band, in parallel passes or on one thread, and chooses how deep each band is. */
#include "actors/flood/wavefront.h"

#include <string.h>

#include "actors/flood/flood.h"
#include "actors/flood/repair.h"
#include "runtime/base/min_max.h"

/* ---- The depth of a band ----
 *
 * Chunks work separately on one band and then exchange borders. A deep band saves steps, but a cell
 * that a neighbouring chunk later improves has to be visited again. */

enum {
    /* The usual depth of a band, in cells. It is smaller where costs vary, because the best routes
     * then cross borders more often. */
    EVEN_DEPTH = 32,
    DEPTH = 16,
    /* Where costs vary, the visits that each chunk makes show whether the band is still about DEPTH
     * cells deep. */
    FEW_VISITS = 96,
    MANY_VISITS = 512,
    BANDS_IN_A_TICK = 4
};

_Static_assert(COVEY_MAX_BUCKETS / COVEY_MAX_COST >= EVEN_DEPTH, "a band must fit the buckets");

/* A map of one chunk has no borders to wait for. */
static uint32_t usual_band(const covey_map *map, uint32_t cost)
{
    if (covey_chunk_count(map) == 1)
        return COVEY_MAX_BUCKETS;
    return (map->least_cost == map->most_cost ? EVEN_DEPTH : DEPTH) * cost;
}

/* This and next_band return a band's depth in buckets. `budget` is how many visits this tick can
 * afford. With many goals, even one band of the usual depth could cover the map. So a flood with a
 * limited budget starts with the thinnest band. */
static uint32_t first_band(const covey_map *map, uint64_t budget)
{
    return budget < (uint64_t)map->width * map->height ? 1 : usual_band(map, map->least_cost);
}

static uint32_t next_band(const covey_map *map, uint64_t budget, uint32_t band,
                          const covey_band_stats *stats)
{
    uint32_t least = usual_band(map, map->least_cost), most = usual_band(map, map->most_cost);
    uint64_t affordable = budget / BANDS_IN_A_TICK;
    if (stats->visits > affordable)
        return (band + 1) / 2;
    if (band > least && stats->visits > MANY_VISITS * stats->chunks)
        return covey_max_u32(band / 2, least);
    if (2 * stats->visits > affordable)
        return band;
    if (band < least)
        return covey_min_u32(2 * band, least);
    if (stats->visits < FEW_VISITS * stats->chunks)
        return covey_min_u32(2 * band, most);
    return band;
}

/* ---- A pass ---- */

/* Rough costs, in nanoseconds. */
enum {
    VISIT_COST = 4,
    JOB_COST = 200
};

enum {
    /* On a large map chunks share jobs, so that a step's cost grows with the wavefront, not the
     * area. The number is prime, so that a straight wavefront never lands in a single job. */
    JOBS = 251,
    TAGS_OF_A_CHUNK = 16
};

/* A note to a job is tagged with a chunk, and with the direction in which its candidates travelled.
 * Jobs have no weight, since a chunk cannot be divided. */
static void *write_note(covey_context *context, uint32_t chunk, uint32_t direction, size_t size)
{
    return covey_member_post(context, chunk % JOBS, 0, chunk * TAGS_OF_A_CHUNK + direction, size);
}

/* Only the filled part of the border goes into the note. */
static bool post(covey_context *context, uint32_t chunk, uint32_t direction,
                 const covey_flood_border *border)
{
    size_t size =
        offsetof(covey_flood_border, candidates) + border->count * sizeof(covey_candidate);
    void *note = write_note(context, chunk, direction, size);
    return note && memcpy(note, border, size);
}

/* Gives a chunk a turn in the next step, for the candidates that it already has. */
static bool wake(covey_context *context, uint32_t chunk)
{
    return write_note(context, chunk, COVEY_NO_DIRECTION, 1) != NULL;
}

bool covey_flood_pass_start(covey_context *context, covey_flood_builder *builder, uint64_t budget,
                            uint32_t band)
{
    const covey_map *map = builder->field->plan.map;
    uint64_t least = COVEY_UNREACHED, cost = 0;
    for (uint32_t chunk = 0; chunk < covey_chunk_count(map); chunk++) {
        if (!builder->pending[chunk].count)
            continue;
        if (!wake(context, chunk))
            return false;
        least = covey_min_u64(least, builder->pending[chunk].least);
        cost += JOB_COST + VISIT_COST * builder->pending[chunk].count;
    }
    if (least == COVEY_UNREACHED)
        return false;
    covey_flood_pass *pass =
        covey_member_tell(context, COVEY_EVERY_MEMBER, COVEY_FLOOD_NOTE_START, sizeof *pass);
    if (!pass)
        return false;
    band = band ? band : first_band(map, budget);
    *pass = (covey_flood_pass){builder, budget, 0, band, covey_flood_limit(least, band)};
    covey_member_convene(context, cost);
    return true;
}

bool covey_flood_pass_step(covey_flood_member *self, const covey_note *notes, size_t count)
{
    covey_band_stats all = {.least = COVEY_UNREACHED};
    bool has_stats = false;
    self->stats = NULL;
    for (size_t i = 0; i < count; i++) {
        if (notes[i].tag == COVEY_FLOOD_NOTE_START)
            self->pass = *(const covey_flood_pass *)notes[i].data;
        if (notes[i].tag != COVEY_FLOOD_NOTE_STATS)
            continue;
        const covey_band_stats *stats = notes[i].data;
        all.visits += stats->visits;
        all.chunks += stats->chunks;
        all.least = covey_min_u64(all.least, stats->least);
        has_stats = true;
    }
    if (!has_stats)
        return false;
    covey_flood_pass *pass = &self->pass;
    pass->visits += all.visits;
    /* Do not read the builder once the pass is over: the coordinator may be freeing it. */
    if (all.least == COVEY_UNREACHED)
        return true;
    pass->band = next_band(pass->builder->field->plan.map, pass->budget, pass->band, &all);
    pass->limit = pass->visits < pass->budget ? covey_flood_limit(all.least, pass->band) : 0;
    return false;
}

/* Borders are added in order of direction and not of member. That makes ties, and so the number of
 * visits, the same on any number of threads. */
static bool unpack(covey_flood_builder *builder, const covey_job *job, uint32_t direction)
{
    for (const covey_note *note = job->notes; note < job->notes + job->note_count; note++) {
        if (note->tag % TAGS_OF_A_CHUNK != direction)
            continue;
        const unsigned char *border = note->data;
        const void *candidates = border + offsetof(covey_flood_border, candidates);
        size_t count;
        memcpy(&count, border, sizeof count);
        if (!covey_flood_builder_add(builder, note->tag / TAGS_OF_A_CHUNK, candidates, count))
            return false;
    }
    return true;
}

static void report_turn(const covey_flood_pass *pass, const covey_context *context, uint32_t chunk,
                        uint64_t visits)
{
    const covey_flood_settings *settings = covey_settings(context);
    uint32_t across = pass->builder->field->plan.map->chunks_across;
    if (settings->observe)
        settings->observe(settings->user,
                          &(covey_flood_turn){
                              chunk % across * COVEY_CHUNK_SIDE, chunk / across * COVEY_CHUNK_SIDE,
                              COVEY_CHUNK_SIDE, covey_member_number(context),
                              (double)pass->limit / (2 * COVEY_STRAIGHT_STEP), visits});
}

static bool spread(covey_flood_member *self, covey_context *context, uint32_t chunk)
{
    covey_flood_builder *builder = self->pass.builder;
    if (!self->worker)
        self->worker = covey_flood_worker_new(builder->allocator);
    const covey_flood_result *result =
        self->worker ? covey_flood_worker_spread(self->worker, builder, chunk, self->pass.limit)
                     : NULL;
    if (!result)
        return false;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++) {
        const covey_flood_border *border = &result->borders[side];
        if (border->count &&
            !post(context, covey_chunk_beside(builder->field->plan.map, chunk, side), side, border))
            return false;
    }
    report_turn(&self->pass, context, chunk, result->visits);
    self->stats->visits += result->visits;
    self->stats->chunks += result->visits > 0;
    self->stats->least = covey_min_u64(self->stats->least, result->least);
    covey_member_convene(context, JOB_COST + VISIT_COST * result->visits);
    return true;
}

static bool take_turn(covey_flood_member *self, covey_context *context, uint32_t chunk)
{
    covey_flood_pending *pending = &self->pass.builder->pending[chunk];
    pending->listed = false;
    if (pending->least < self->pass.limit && !spread(self, context, chunk))
        return false;
    if (!pending->count) {
        covey_release(self->pass.builder->allocator, pending->candidates);
        *pending = (covey_flood_pending){0};
    } else if (self->pass.limit) {
        self->stats->least = covey_min_u64(self->stats->least, pending->least);
        return wake(context, chunk);
    }
    return true;
}

void covey_flood_pass_job(covey_flood_member *self, covey_context *context, const covey_job *job)
{
    covey_flood_builder *builder = self->pass.builder;
    if (!self->stats) {
        self->stats = covey_member_tell(context, COVEY_EVERY_MEMBER, COVEY_FLOOD_NOTE_STATS,
                                        sizeof *self->stats);
        if (self->stats)
            *self->stats = (covey_band_stats){.least = COVEY_UNREACHED};
    }
    bool going = self->stats != NULL;
    for (uint32_t direction = 0; going && direction < COVEY_DIRECTIONS; direction++)
        going = unpack(builder, job, direction);
    for (size_t i = 0; i < job->note_count; i++)
        builder->pending[job->notes[i].tag / TAGS_OF_A_CHUNK].listed = true;
    for (size_t i = 0; going && i < job->note_count; i++) {
        uint32_t chunk = job->notes[i].tag / TAGS_OF_A_CHUNK;
        going = !builder->pending[chunk].listed || take_turn(self, context, chunk);
    }
    if (!going)
        covey_fail_for_memory(context);
}

/* ---- Flooding on one thread ----
 *
 * The same bands are flooded one after another, from a list of the chunks that have candidates. */

typedef struct serial_flood {
    covey_flood_builder builder;
    covey_flood_worker *worker;
    /* Each chunk that has candidates is listed once. Some that have none may be too. */
    uint32_t *frontier;
    uint32_t frontier_count;
} serial_flood;

static void add_to_frontier(serial_flood *flood, uint32_t chunk)
{
    covey_flood_pending *pending = &flood->builder.pending[chunk];
    if (pending->count && !pending->listed) {
        pending->listed = true;
        flood->frontier[flood->frontier_count++] = chunk;
    }
}

/* Drops the chunks that have no candidates, and returns the lowest distance of any candidate. */
static uint64_t trim_frontier(serial_flood *flood)
{
    uint64_t least = COVEY_UNREACHED;
    uint32_t count = flood->frontier_count;
    flood->frontier_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t chunk = flood->frontier[i];
        covey_flood_pending *pending = &flood->builder.pending[chunk];
        pending->listed = false;
        add_to_frontier(flood, chunk);
        if (pending->count && pending->least < least)
            least = pending->least;
    }
    return least;
}

static bool spread_serially(serial_flood *flood, uint32_t chunk, uint64_t limit,
                            covey_band_stats *stats)
{
    const covey_flood_result *result =
        covey_flood_worker_spread(flood->worker, &flood->builder, chunk, limit);
    if (!result)
        return false;
    stats->visits += result->visits;
    stats->chunks += result->visits > 0;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++) {
        const covey_flood_border *border = &result->borders[side];
        if (!border->count)
            continue;
        uint32_t beside = covey_chunk_beside(flood->builder.field->plan.map, chunk, side);
        if (!covey_flood_builder_add(&flood->builder, beside, border->candidates, border->count))
            return false;
        add_to_frontier(flood, beside);
    }
    return true;
}

static bool run_serially(serial_flood *flood)
{
    const covey_map *map = flood->builder.field->plan.map;
    for (uint32_t chunk = 0; chunk < covey_chunk_count(map); chunk++)
        add_to_frontier(flood, chunk);
    uint32_t band = first_band(map, UINT64_MAX);
    for (uint64_t least; (least = trim_frontier(flood)) != COVEY_UNREACHED;) {
        uint64_t limit = covey_flood_limit(least, band);
        covey_band_stats stats = {0};
        for (uint32_t i = 0; i < flood->frontier_count; i++)
            if (!spread_serially(flood, flood->frontier[i], limit, &stats))
                return false;
        flood->builder.field->visits += stats.visits;
        band = next_band(map, UINT64_MAX, band, &stats);
    }
    return true;
}

covey_flood_field *covey_flood_serial(const covey_allocator *allocator, covey_flood_plan plan,
                                      covey_flood_field *other)
{
    serial_flood flood = {.worker = covey_flood_worker_new(allocator)};
    flood.frontier = covey_allocate(allocator, covey_chunk_count(plan.map), sizeof(uint32_t));
    covey_flood_field *field = NULL;
    covey_flood_repair repair = {0};
    uint64_t budget = UINT64_MAX;
    if (flood.worker && flood.frontier &&
        covey_flood_builder_init(&flood.builder, allocator, plan, other) &&
        covey_flood_repair_advance(&repair, &flood.builder, &budget) && run_serially(&flood))
        field = covey_flood_field_retain(flood.builder.field);
    covey_flood_repair_clear(&repair, allocator);
    covey_flood_builder_clear(&flood.builder);
    covey_flood_worker_destroy(flood.worker, allocator);
    covey_release(allocator, flood.frontier);
    return field;
}
