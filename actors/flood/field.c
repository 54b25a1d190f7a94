#include "actors/flood/field.h"

static size_t table_size(const covey_map *map)
{
    return sizeof(covey_flood_field) + covey_chunk_count(map) * sizeof(covey_flood_sheet *);
}

covey_flood_field *covey_flood_field_new(const covey_allocator *allocator, covey_flood_plan plan)
{
    covey_flood_field *field = covey_allocate_zeroed(allocator, 1, table_size(plan.map));
    if (!field)
        return NULL;
    atomic_init(&field->references, 1);
    field->plan = covey_flood_plan_retain(plan);
    field->digest = covey_flood_plan_digest(plan);
    return field;
}

covey_flood_field *covey_flood_field_retain(covey_flood_field *field)
{
    if (field)
        atomic_fetch_add_explicit(&field->references, 1, memory_order_relaxed);
    return field;
}

void covey_flood_field_release(covey_flood_field *field, const covey_allocator *allocator)
{
    if (!field || atomic_fetch_sub(&field->references, 1) != 1)
        return;
    for (uint32_t chunk = 0; chunk < covey_chunk_count(field->plan.map); chunk++)
        covey_flood_sheet_release(field->sheets[chunk], allocator);
    covey_flood_plan_release(&field->plan, allocator);
    covey_release(allocator, field);
}

size_t covey_flood_field_size(const covey_flood_field *field, const covey_flood_field *other)
{
    uint32_t count = covey_chunk_count(field->plan.map);
    bool comparable = other && covey_chunk_count(other->plan.map) == count;
    size_t size = table_size(field->plan.map);
    for (uint32_t chunk = 0; chunk < count; chunk++)
        if (field->sheets[chunk] && !(comparable && field->sheets[chunk] == other->sheets[chunk]))
            size += covey_flood_sheet_size(field->sheets[chunk]->wide);
    return size;
}

covey_flood_totals covey_flood_field_totals(const covey_flood_field *field)
{
    covey_flood_totals totals = {0};
    uint64_t most = 0;
    for (uint32_t chunk = 0; field && chunk < covey_chunk_count(field->plan.map); chunk++) {
        covey_flood_sheet_totals part = covey_flood_sheet_add_up(field->sheets[chunk]);
        totals.reached += part.reached;
        totals.sum += (double)part.sum;
        most = part.most > most ? part.most : most;
    }
    totals.max = (double)most / COVEY_UNIT_LENGTH;
    totals.sum /= COVEY_UNIT_LENGTH;
    return totals;
}
