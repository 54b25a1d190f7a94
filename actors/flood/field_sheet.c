#include "actors/flood/field_sheet.h"

#include <string.h>

/* The distances follow the sheet in one block, from the next cache line. */
#define HEAD_SIZE ((sizeof(covey_flood_sheet) + 63) / 64 * 64)

static size_t distances_size(bool wide)
{
    return COVEY_CHUNK_CELLS * (wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

size_t covey_flood_sheet_size(bool wide)
{
    return HEAD_SIZE + distances_size(wide);
}

static covey_flood_sheet *allocate(const covey_allocator *allocator, bool wide)
{
    covey_flood_sheet *sheet = covey_allocate(allocator, 1, covey_flood_sheet_size(wide));
    if (!sheet)
        return NULL;
    atomic_init(&sheet->references, 1);
    sheet->wide = wide;
    sheet->distances = (unsigned char *)sheet + HEAD_SIZE;
    return sheet;
}

covey_flood_sheet *covey_flood_sheet_new(const covey_allocator *allocator, covey_flood_plan plan,
                                         uint32_t chunk, bool wide)
{
    covey_flood_sheet *sheet = allocate(allocator, wide);
    if (!sheet)
        return NULL;
    covey_flood_terrain_survey(&sheet->terrain, plan, chunk);
    covey_flood_sheet_forget(sheet, 0, COVEY_CHUNK_CELLS);
    return sheet;
}

covey_flood_sheet *covey_flood_sheet_copy(const covey_allocator *allocator,
                                          const covey_flood_sheet *original, bool wide)
{
    covey_flood_sheet *sheet = allocate(allocator, wide || original->wide);
    if (!sheet)
        return NULL;
    sheet->terrain = original->terrain;
    if (sheet->wide == original->wide)
        memcpy(sheet->distances, original->distances, distances_size(sheet->wide));
    else
        for (uint32_t spot = 0; spot < COVEY_CHUNK_CELLS; spot++)
            ((uint64_t *)sheet->distances)[spot] = covey_flood_sheet_get(original, spot);
    return sheet;
}

covey_flood_sheet *covey_flood_sheet_retain(covey_flood_sheet *sheet)
{
    if (sheet)
        atomic_fetch_add_explicit(&sheet->references, 1, memory_order_relaxed);
    return sheet;
}

void covey_flood_sheet_release(covey_flood_sheet *sheet, const covey_allocator *allocator)
{
    if (sheet && atomic_fetch_sub(&sheet->references, 1) == 1)
        covey_release(allocator, sheet);
}

void covey_flood_sheet_forget(covey_flood_sheet *sheet, uint32_t first, uint32_t count)
{
    size_t size = distances_size(sheet->wide) / COVEY_CHUNK_CELLS;
    memset((unsigned char *)sheet->distances + first * size, 0xff, count * size);
}

/* Written for the compiler to vectorise: a blank plus one is 0, and the halves of the distances are
 * added apart, so that all fits in 32 bits. */
static covey_flood_sheet_totals add_up_narrow(const uint32_t *distances)
{
    uint32_t reached = 0, low = 0, high = 0, most = 0;
    for (uint32_t spot = 0; spot < COVEY_CHUNK_CELLS; spot++) {
        uint32_t raised = distances[spot] + 1;
        reached += raised != 0;
        low += raised & 0xffff;
        high += raised >> 16;
        most = raised > most ? raised : most;
    }
    return (covey_flood_sheet_totals){reached, ((uint64_t)high << 16) + low - reached,
                                      most ? most - 1 : 0};
}

covey_flood_sheet_totals covey_flood_sheet_add_up(const covey_flood_sheet *sheet)
{
    if (sheet && !sheet->wide)
        return add_up_narrow(sheet->distances);
    covey_flood_sheet_totals totals = {0};
    for (uint32_t spot = 0; sheet && spot < COVEY_CHUNK_CELLS; spot++) {
        uint64_t distance = covey_flood_sheet_get(sheet, spot);
        if (distance == COVEY_UNREACHED)
            continue;
        totals.reached++;
        totals.sum += distance;
        totals.most = distance > totals.most ? distance : totals.most;
    }
    return totals;
}
