/* The distances of one chunk. Fields share the sheets that a repair has left alone, and a sheet
 * changes only while the field that made it is being flooded. */
#ifndef COVEY_ACTORS_FLOOD_FIELD_SHEET_H
#define COVEY_ACTORS_FLOOD_FIELD_SHEET_H

#include "actors/flood/moves.h"

/* Every true distance is below 2^47: 2^28 cells, at under 2^19 for a step. */
#define COVEY_UNREACHED UINT64_MAX
#define COVEY_DEAREST_STEP (2ULL * COVEY_MAX_COST * COVEY_DIAGONAL_STEP)

typedef struct covey_flood_sheet {
    atomic_size_t references;
    bool wide;       /* distances have 64 bits and not 32, which serve for 2 million plain steps */
    void *distances; /* by spot, with every bit set where there is none */
    covey_flood_terrain terrain;
} covey_flood_sheet;

/* Both give one reference, or NULL if there is no memory. A new sheet has no cell reached. */
covey_flood_sheet *covey_flood_sheet_new(const covey_allocator *allocator, covey_flood_plan plan,
                                         uint32_t chunk, bool wide);
/* The copy is wide if the original is, too. */
covey_flood_sheet *covey_flood_sheet_copy(const covey_allocator *allocator,
                                          const covey_flood_sheet *original, bool wide);
/* Both allow NULL. */
covey_flood_sheet *covey_flood_sheet_retain(covey_flood_sheet *sheet);
void covey_flood_sheet_release(covey_flood_sheet *sheet, const covey_allocator *allocator);

size_t covey_flood_sheet_size(bool wide);
/* Makes `count` spots unreached, from `first` on. */
void covey_flood_sheet_forget(covey_flood_sheet *sheet, uint32_t first, uint32_t count);

/* Of the reached cells. One sheet's sum fits in 64 bits, though a field's may not. */
typedef struct covey_flood_sheet_totals {
    uint64_t reached, sum, most;
} covey_flood_sheet_totals;

/* Zeros for NULL. */
covey_flood_sheet_totals covey_flood_sheet_add_up(const covey_flood_sheet *sheet);

/* A NULL sheet has no cell reached. */
static inline uint64_t covey_flood_sheet_get(const covey_flood_sheet *sheet, uint32_t spot)
{
    if (!sheet)
        return COVEY_UNREACHED;
    if (sheet->wide)
        return ((const uint64_t *)sheet->distances)[spot];
    uint32_t distance = ((const uint32_t *)sheet->distances)[spot];
    return distance == UINT32_MAX ? COVEY_UNREACHED : distance;
}

#endif
