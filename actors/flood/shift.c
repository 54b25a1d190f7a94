#include "actors/flood/shift.h"

#include <string.h>

/* Nanoseconds, roughly. */
enum {
    VISIT_COST = 4,
    JOB_COST = 200
};

static void lower(uint64_t *least, uint64_t distance)
{
    if (distance < *least)
        *least = distance;
}

/* A note to a job is the start of a parcel, tagged with the direction in which it travelled. No job
 * has any weight, since none can be divided. */
static bool post(covey_context *context, uint32_t chunk, uint32_t direction,
                 const covey_offer *offers, size_t count)
{
    size_t head = offsetof(covey_flood_parcel, offers), size = count * sizeof *offers;
    unsigned char *note = covey_member_post(context, chunk, 0, direction, head + size);
    if (!note)
        return false;
    memcpy(note, &count, sizeof count);
    memcpy(note + head, offers, size);
    return true;
}

/* Gives a chunk a job in the next step, for what lies in its tray. */
static bool wake(covey_context *context, uint32_t chunk)
{
    return covey_member_post(context, chunk, 0, COVEY_NO_DIRECTION, 1) != NULL;
}

bool covey_flood_shift_start(covey_context *context, covey_flood_draft *draft, uint64_t budget,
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
    covey_flood_shift *shift =
        covey_member_tell(context, COVEY_EVERY_MEMBER, COVEY_FLOOD_NOTE_START, sizeof *shift);
    if (!shift)
        return false;
    band = band ? band : covey_flood_first_band(map, budget);
    *shift =
        (covey_flood_shift){draft, budget, 0, band, least + (uint64_t)band * COVEY_BUCKET_WIDTH};
    covey_member_convene(context, cost);
    return true;
}

static void advance(covey_flood_shift *shift, const covey_flood_tally *tally)
{
    shift->band =
        covey_flood_next_band(shift->draft->field->plan.map, shift->budget, shift->band, tally);
    shift->limit = shift->visits < shift->budget
                       ? tally->least + (uint64_t)shift->band * COVEY_BUCKET_WIDTH
                       : 0;
}

bool covey_flood_shift_step(covey_flood_hand *hand, const covey_note *notes, size_t count)
{
    covey_flood_tally all = {.least = COVEY_UNREACHED};
    bool tallied = false;
    hand->tally = NULL;
    for (size_t i = 0; i < count; i++) {
        if (notes[i].tag == COVEY_FLOOD_NOTE_START)
            hand->shift = *(const covey_flood_shift *)notes[i].data;
        if (notes[i].tag != COVEY_FLOOD_NOTE_TALLY)
            continue;
        const covey_flood_tally *tally = notes[i].data;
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
static bool unpack(covey_flood_draft *draft, const covey_job *job)
{
    const unsigned char *parcels[COVEY_DIRECTIONS + 1] = {0};
    for (size_t i = 0; i < job->note_count; i++)
        parcels[job->notes[i].tag] = job->notes[i].data;
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
        if (!parcels[direction])
            continue;
        size_t count;
        memcpy(&count, parcels[direction], sizeof count);
        const void *offers = parcels[direction] + offsetof(covey_flood_parcel, offers);
        if (!covey_flood_draft_deliver(draft, job->number, offers, count))
            return false;
    }
    return true;
}

static bool spread(covey_flood_hand *hand, covey_context *context, uint32_t chunk)
{
    covey_flood_draft *draft = hand->shift.draft;
    if (!hand->worker)
        hand->worker = covey_flood_worker_new(draft->allocator);
    const covey_flood_yield *yield =
        hand->worker ? covey_flood_worker_spread(hand->worker, draft, chunk, hand->shift.limit)
                     : NULL;
    if (!yield)
        return false;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++) {
        const covey_flood_parcel *parcel = &yield->parcels[side];
        if (parcel->count && !post(context, covey_chunk_beside(draft->field->plan.map, chunk, side),
                                   side, parcel->offers, parcel->count))
            return false;
    }
    hand->tally->visits += yield->visits;
    hand->tally->chunks += yield->visits > 0;
    lower(&hand->tally->least, yield->least);
    covey_member_convene(context, JOB_COST + VISIT_COST * yield->visits);
    return true;
}

static bool open_tally(covey_flood_hand *hand, covey_context *context)
{
    hand->tally =
        covey_member_tell(context, COVEY_EVERY_MEMBER, COVEY_FLOOD_NOTE_TALLY, sizeof *hand->tally);
    if (hand->tally)
        *hand->tally = (covey_flood_tally){.least = COVEY_UNREACHED};
    return hand->tally != NULL;
}

void covey_flood_shift_job(covey_flood_hand *hand, covey_context *context, const covey_job *job)
{
    covey_flood_draft *draft = hand->shift.draft;
    covey_flood_tray *tray = &draft->trays[job->number];
    if (!hand->tally && !open_tally(hand, context))
        return;
    if (!unpack(draft, job) ||
        (tray->least < hand->shift.limit && !spread(hand, context, job->number))) {
        covey_fail_for_memory(context);
    } else if (!tray->count) {
        covey_release(draft->allocator, tray->offers);
        *tray = (covey_flood_tray){0};
    } else if (hand->shift.limit && wake(context, job->number)) {
        lower(&hand->tally->least, tray->least);
    }
}
