#include "actors/path/bit_grid.h"

#include "actors/map/chunk.h"
#include "actors/map/clearance.h"
#include "actors/map/regions.h"

#define SIDE COVEY_CHUNK_SIDE

size_t covey_mirror_size(const covey_map *map)
{
    return covey_axis_size(map->width, map->height) + covey_axis_size(map->height, map->width);
}

static void copy_chunk(covey_mirror *mirror, const covey_map *map, uint32_t across, uint32_t down,
                       bool mend)
{
    const covey_map_chunk *chunk = map->chunks[down * map->chunks_across + across];
    int32_t x = (int32_t)across * SIDE, y = (int32_t)down * SIDE;
    uint64_t eroded[SIDE];
    bool erode = mirror->clearance > 0;
    if (erode)
        covey_map_clear_rows(map, across, down, mirror->clearance, eroded);
    covey_axis_write_chunk(&mirror->rows, (int32_t)map->height, x, y, erode ? eroded : chunk->rows,
                           mend);
    if (erode)
        covey_transpose(eroded);
    covey_axis_write_chunk(&mirror->columns, (int32_t)map->width, y, x,
                           erode ? eroded : chunk->columns, mend);
}

static void copy_seams(covey_mirror *mirror, const covey_map *map, uint32_t across, uint32_t down,
                       bool mend)
{
    int32_t x = (int32_t)across * SIDE, y = (int32_t)down * SIDE;
    uint64_t seams[SIDE];
    covey_map_seam_rows(map, across, down, seams);
    covey_axis_write_seams(&mirror->rows, (int32_t)map->height, x, y, seams, mend);
    covey_transpose(seams);
    covey_axis_write_seams(&mirror->columns, (int32_t)map->width, y, x, seams, mend);
}

/* ---- Versions ---- */

typedef void copier(covey_mirror *mirror, const covey_map *map, uint32_t across, uint32_t down,
                    bool mend);

static bool has_seams(const covey_map *map)
{
    return map->least_cost != map->most_cost && !map->is_mottled;
}

static void copy_each(covey_mirror *mirror, const covey_map *map, copier *copy)
{
    for (uint32_t down = 0; down < map->chunks_down; down++)
        for (uint32_t across = 0; across < map->chunks_across; across++)
            copy(mirror, map, across, down, false);
}

static void copy_all(covey_mirror *mirror, const covey_map *map)
{
    copy_each(mirror, map, copy_chunk);
    covey_axis_find_all_stops(&mirror->rows, (int32_t)map->height);
    covey_axis_find_all_stops(&mirror->columns, (int32_t)map->width);
    if (has_seams(map))
        copy_each(mirror, map, copy_seams);
}

/* The chunks in which two versions differ lie within this, which is in chunks and may be empty. */
typedef struct bounds {
    int32_t left, top, right, bottom; /* inclusive */
} bounds;

static bool differs(const covey_map *a, const covey_map *b, int32_t across, int32_t down)
{
    uint32_t x = (uint32_t)across, y = (uint32_t)down;
    return x < a->chunks_across && y < a->chunks_down &&
           a->chunks[y * a->chunks_across + x] != b->chunks[y * a->chunks_across + x];
}

static bool differs_near(const covey_map *a, const covey_map *b, int32_t across, int32_t down,
                         int32_t reach)
{
    for (int32_t y = down - reach; y <= down + reach; y++)
        for (int32_t x = across - reach; x <= across + reach; x++)
            if (differs(a, b, x, y))
                return true;
    return false;
}

static bounds find_changes(const covey_map *a, const covey_map *b)
{
    bounds all = {COVEY_MAX_MAP_SIDE, COVEY_MAX_MAP_SIDE, -COVEY_MAX_MAP_SIDE, -COVEY_MAX_MAP_SIDE};
    for (int32_t y = 0; y < (int32_t)a->chunks_down; y++)
        for (int32_t x = 0; x < (int32_t)a->chunks_across; x++)
            if (differs(a, b, x, y))
                all = (bounds){covey_least(all.left, x), covey_least(all.top, y),
                               x > all.right ? x : all.right, y};
    return all;
}

/* Copies each chunk that is within `reach` chunks of one that differs. */
static void copy_near(covey_mirror *mirror, const covey_map *map, bounds changes, int32_t reach,
                      copier *copy)
{
    int32_t right = covey_least(changes.right + reach, (int32_t)map->chunks_across - 1);
    int32_t bottom = covey_least(changes.bottom + reach, (int32_t)map->chunks_down - 1);
    for (int32_t down = changes.top - covey_least(changes.top, reach); down <= bottom; down++)
        for (int32_t across = changes.left - covey_least(changes.left, reach); across <= right;
             across++)
            if (differs_near(mirror->map, map, across, down, reach))
                copy(mirror, map, (uint32_t)across, (uint32_t)down, true);
}

/* Mending a chunk's stops wipes out the seams a cell beyond it, so those are put back further
 * afield. */
static void copy_changes(covey_mirror *mirror, const covey_map *map)
{
    bounds changes = find_changes(mirror->map, map);
    int32_t reach = mirror->clearance > 0;
    copy_near(mirror, map, changes, reach, copy_chunk);
    if (mirror->has_seams || has_seams(map))
        copy_near(mirror, map, changes, reach + 1, copy_seams);
}

bool covey_mirror_show(covey_mirror *mirror, const covey_map *map, uint32_t clearance,
                       const covey_allocator *allocator)
{
    bool mend =
        mirror->map && mirror->clearance == clearance && mirror->map->is_mottled == map->is_mottled;
    if (mend && mirror->map == map)
        return true;
    if (!mirror->map) {
        uint8_t *memory = covey_allocate_zeroed(allocator, covey_mirror_size(map), 1);
        if (!memory)
            return false;
        mirror->rows = covey_axis_lay_out(memory, map->width, map->height);
        mirror->columns = covey_axis_lay_out(memory + covey_axis_size(map->width, map->height),
                                             map->height, map->width);
    }
    if (mend) {
        copy_changes(mirror, map);
    } else {
        mirror->clearance = clearance;
        copy_all(mirror, map);
    }
    uint32_t eventful = covey_axis_settle(&mirror->rows, (int32_t)map->height) +
                        covey_axis_settle(&mirror->columns, (int32_t)map->width);
    mirror->has_seams = has_seams(map);
    mirror->is_quiet = !mirror->has_seams && eventful <= (map->width + map->height) / 3;
    const covey_map *before = mirror->map;
    mirror->map = covey_map_retain(map);
    covey_map_release(before, allocator);
    return true;
}

void covey_mirror_release(covey_mirror *mirror, const covey_allocator *allocator)
{
    covey_map_release(mirror->map, allocator);
    covey_release(allocator, mirror->rows.clear);
    *mirror = (covey_mirror){0};
}

/* ---- The goal ---- */

enum {
    PINNED_BITS = 6
};

/* Sets the bits that make runs stop at a cell, and returns what they were. */
static uint32_t exchange_pins(covey_mirror *mirror, int32_t x, int32_t y, uint32_t bits)
{
    const covey_axis *rows = &mirror->rows, *columns = &mirror->columns;
    int32_t in_rows = covey_plane_bit(rows->shape, x, y),
            in_columns = covey_plane_bit(columns->shape, y, x);
    const struct {
        uint8_t *plane;
        int32_t bit;
    } places[PINNED_BITS] = {
        {rows->forward_stops, in_rows},           {rows->backward_stops, in_rows},
        {rows->eventful, covey_axis_line_bit(y)}, {columns->forward_stops, in_columns},
        {columns->backward_stops, in_columns},    {columns->eventful, covey_axis_line_bit(x)}};
    uint32_t before = 0;
    for (uint32_t i = 0; i < PINNED_BITS; i++) {
        before |= (uint32_t)covey_plane_has(places[i].plane, places[i].bit) << i;
        covey_plane_write(places[i].plane, places[i].bit, 1, bits >> i);
    }
    return before;
}

uint32_t covey_mirror_pin(covey_mirror *mirror, int32_t x, int32_t y)
{
    return exchange_pins(mirror, x, y, UINT32_MAX);
}

void covey_mirror_unpin(covey_mirror *mirror, int32_t x, int32_t y, uint32_t before)
{
    exchange_pins(mirror, x, y, before);
}
