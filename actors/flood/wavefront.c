#include "actors/flood/wavefront.h"

#include <string.h>

#include "actors/flood/flood.h"
#include "actors/flood/worker.h"

/* ---- The depth of a band ---- */

enum {
    /* In cells. Where costs vary, best routes wander over borders more. */
    EVEN_DEPTH = 32,
    DEPTH = 16,
    /* Where costs vary, the band is kept at about DEPTH cells by how much a chunk finds to do. */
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

/* With many goals even one usual band could cover the map, so a paced flood feels its way. */
uint32_t covey_flood_first_band(const covey_map *map, uint64_t budget)
{
    return budget < (uint64_t)map->width * map->height ? 1 : usual_band(map, map->least_cost);
}

uint32_t covey_flood_next_band(const covey_map *map, uint64_t budget, uint32_t band,
                               const covey_band_stats *tally)
{
    uint32_t least = usual_band(map, map->least_cost), most = usual_band(map, map->most_cost);
    uint64_t affordable = budget / BANDS_IN_A_TICK;
    if (tally->visits > affordable)
        return (band + 1) / 2;
    if (band > least && tally->visits > MANY_VISITS * tally->chunks)
        return band / 2 > least ? band / 2 : least;
    if (2 * tally->visits > affordable)
        return band;
    if (band < least)
        return 2 * band < least ? 2 * band : least;
    if (tally->visits < FEW_VISITS * tally->chunks)
        return 2 * band < most ? 2 * band : most;
    return band;
}

/* ---- A pass ---- */

/* Nanoseconds, roughly. */
enum {
    VISIT_COST = 4,
    JOB_COST = 200
};

enum {
    /* On a large map chunks share jobs, so that a step costs by the frontier and not by the area.
     * It is prime, so that no straight front falls to one job. */
    JOBS = 251,
    TAGS_OF_A_CHUNK = 16
};

static void lower(uint64_t *least, uint64_t distance)
{
    if (distance < *least)
        *least = distance;
}

/* A note to a job is tagged with a chunk, and with the direction in which its parcel travelled. No
 * job has any weight, since a chunk cannot be divided. */
static void *write_note(covey_context *context, uint32_t chunk, uint32_t direction, size_t size)
{
    return covey_member_post(context, chunk % JOBS, 0, chunk * TAGS_OF_A_CHUNK + direction, size);
}

/* Only as much of the parcel as is filled goes into the note. */
static bool post(covey_context *context, uint32_t chunk, uint32_t direction,
                 const covey_flood_border *parcel)
{
    size_t size = offsetof(covey_flood_border, offers) + parcel->count * sizeof(covey_candidate);
    void *note = write_note(context, chunk, direction, size);
    return note && memcpy(note, parcel, size);
}

/* Gives a chunk a turn in the next step, for what lies in its tray. */
static bool wake(covey_context *context, uint32_t chunk)
{
    return write_note(context, chunk, COVEY_NO_DIRECTION, 1) != NULL;
}

bool covey_flood_pass_start(covey_context *context, covey_flood_builder *draft, uint64_t budget,
                            uint32_t band)
{
    const covey_map *map = draft->field->plan.map;
    uint64_t least = COVEY_UNREACHED, cost = 0;
    for (uint32_t chunk = 0; chunk < covey_chunk_count(map); chunk++) {
        if (!draft->trays[chunk].count)
            continue;
        if (!wake(context, chunk))
            return false;
        lower(&least, draft->trays[chunk].least);
        cost += JOB_COST + VISIT_COST * draft->trays[chunk].count;
    }
    if (least == COVEY_UNREACHED)
        return false;
    covey_flood_pass *shift =
        covey_member_tell(context, COVEY_EVERY_MEMBER, COVEY_FLOOD_NOTE_START, sizeof *shift);
    if (!shift)
        return false;
    band = band ? band : covey_flood_first_band(map, budget);
    *shift = (covey_flood_pass){draft, budget, 0, band, covey_flood_limit(least, band)};
    covey_member_convene(context, cost);
    return true;
}

static void advance(covey_flood_pass *shift, const covey_band_stats *tally)
{
    shift->band =
        covey_flood_next_band(shift->draft->field->plan.map, shift->budget, shift->band, tally);
    shift->limit = shift->visits < shift->budget ? covey_flood_limit(tally->least, shift->band) : 0;
}

bool covey_flood_pass_step(covey_flood_member *hand, const covey_note *notes, size_t count)
{
    covey_band_stats all = {.least = COVEY_UNREACHED};
    bool tallied = false;
    hand->tally = NULL;
    for (size_t i = 0; i < count; i++) {
        if (notes[i].tag == COVEY_FLOOD_NOTE_START)
            hand->shift = *(const covey_flood_pass *)notes[i].data;
        if (notes[i].tag != COVEY_FLOOD_NOTE_STATS)
            continue;
        const covey_band_stats *tally = notes[i].data;
        all.visits += tally->visits;
        all.chunks += tally->chunks;
        lower(&all.least, tally->least);
        tallied = true;
    }
    if (!tallied)
        return false;
    hand->shift.visits += all.visits;
    /* Once a shift is over, the coordinator may be freeing its draft. */
    if (all.least == COVEY_UNREACHED)
        return true;
    advance(&hand->shift, &all);
    return false;
}

/* Parcels go into the tray by direction and not by member, so that ties, and with them the count
 * of visits, fall alike on any number of threads. */
static bool unpack(covey_flood_builder *draft, const covey_job *job, uint32_t direction)
{
    for (const covey_note *note = job->notes; note < job->notes + job->note_count; note++) {
        if (note->tag % TAGS_OF_A_CHUNK != direction)
            continue;
        const unsigned char *parcel = note->data;
        const void *offers = parcel + offsetof(covey_flood_border, offers);
        size_t count;
        memcpy(&count, parcel, sizeof count);
        if (!covey_flood_builder_add(draft, note->tag / TAGS_OF_A_CHUNK, offers, count))
            return false;
    }
    return true;
}

static void show_turn(const covey_flood_pass *shift, const covey_context *context, uint32_t chunk,
                      uint64_t visits)
{
    const covey_flood_settings *settings = covey_settings(context);
    uint32_t across = shift->draft->field->plan.map->chunks_across;
    if (settings->observe)
        settings->observe(settings->user,
                          &(covey_flood_turn){
                              chunk % across * COVEY_CHUNK_SIDE, chunk / across * COVEY_CHUNK_SIDE,
                              COVEY_CHUNK_SIDE, covey_member_number(context),
                              (double)shift->limit / (2 * COVEY_STRAIGHT_STEP), visits});
}

static bool spread(covey_flood_member *hand, covey_context *context, uint32_t chunk)
{
    covey_flood_builder *draft = hand->shift.draft;
    if (!hand->worker)
        hand->worker = covey_flood_worker_new(draft->allocator);
    const covey_flood_result *yield =
        hand->worker ? covey_flood_worker_spread(hand->worker, draft, chunk, hand->shift.limit)
                     : NULL;
    if (!yield)
        return false;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++) {
        const covey_flood_border *parcel = &yield->parcels[side];
        if (parcel->count &&
            !post(context, covey_chunk_beside(draft->field->plan.map, chunk, side), side, parcel))
            return false;
    }
    show_turn(&hand->shift, context, chunk, yield->visits);
    hand->tally->visits += yield->visits;
    hand->tally->chunks += yield->visits > 0;
    lower(&hand->tally->least, yield->least);
    covey_member_convene(context, JOB_COST + VISIT_COST * yield->visits);
    return true;
}

static bool open_tally(covey_flood_member *hand, covey_context *context)
{
    hand->tally =
        covey_member_tell(context, COVEY_EVERY_MEMBER, COVEY_FLOOD_NOTE_STATS, sizeof *hand->tally);
    if (hand->tally)
        *hand->tally = (covey_band_stats){.least = COVEY_UNREACHED};
    return hand->tally != NULL;
}

static bool take_turn(covey_flood_member *hand, covey_context *context, uint32_t chunk)
{
    covey_flood_pending *tray = &hand->shift.draft->trays[chunk];
    tray->listed = false;
    if (tray->least < hand->shift.limit && !spread(hand, context, chunk))
        return false;
    if (!tray->count) {
        covey_release(hand->shift.draft->allocator, tray->offers);
        *tray = (covey_flood_pending){0};
    } else if (hand->shift.limit) {
        lower(&hand->tally->least, tray->least);
        return wake(context, chunk);
    }
    return true;
}

void covey_flood_pass_job(covey_flood_member *hand, covey_context *context, const covey_job *job)
{
    covey_flood_builder *draft = hand->shift.draft;
    bool going = hand->tally || open_tally(hand, context);
    for (uint32_t direction = 0; going && direction < COVEY_DIRECTIONS; direction++)
        going = unpack(draft, job, direction);
    for (size_t i = 0; i < job->note_count; i++)
        draft->trays[job->notes[i].tag / TAGS_OF_A_CHUNK].listed = true;
    for (size_t i = 0; going && i < job->note_count; i++) {
        uint32_t chunk = job->notes[i].tag / TAGS_OF_A_CHUNK;
        going = !draft->trays[chunk].listed || take_turn(hand, context, chunk);
    }
    if (!going)
        covey_fail_for_memory(context);
}
