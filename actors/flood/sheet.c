#include "actors/flood/sheet.h"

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
