/* Invalidates distances after an edit. A chunk's parents are first turned into rows of bits, so
 * that chains of parents can be followed for 64 cells at a time. */
#include "actors/flood/invalidate.h"

#include "actors/flood/field.h"
#include "actors/inline.h"

enum {
    SIDE = COVEY_CHUNK_SIDE,
    LAST = SIDE - 1
};

/* ---- Parents as rows of bits ---- */

/* One row of a chunk. Bit x is for the cell in column x. */
typedef struct parent_row {
    uint64_t parents[COVEY_DIRECTIONS]; /* the cell has a parent in that direction */
    uint64_t reached;
    uint64_t goals; /* the cell has a distance of 0, and is still usable */
} parent_row;

/* This stands for an unreached cell. It exceeds any 32-bit distance, and adding a step to it cannot
 * overflow. */
#define FAR ((uint32_t)(UINT32_MAX - COVEY_MAX_STEP_COST))

/* A row of a chunk, with one more cell at each end. */
typedef struct padded_row {
    uint32_t distances[SIDE + 2];
    uint8_t costs[SIDE + 2];
} padded_row;

/* The bits of a cell's status. */
enum {
    REACHED,
    AT_ZERO
};

static void copy_cell(padded_row *row, size_t at, const covey_flood_field *field, uint32_t x,
                      uint32_t y)
{
    const covey_map *map = field->plan.map;
    bool on_map = x < map->width && y < map->height;
    uint64_t distance = on_map ? covey_flood_field_get(field, covey_cell_word(x, y)) : FAR;
    row->distances[at] = distance < FAR ? (uint32_t)distance : FAR;
    row->costs[at] = on_map ? (uint8_t)covey_cost_of(map, covey_cell_word(x, y)) : 1;
}

/* `y` may be off the map. */
static void copy_row(padded_row *restrict row, const covey_flood_field *field, uint32_t left,
                     uint32_t y)
{
    const covey_map *map = field->plan.map;
    uint32_t chunk = covey_chunk_of(map, covey_cell_word(left, y));
    const covey_field_chunk *field_chunk = y < map->height ? field->chunks[chunk] : NULL;
    copy_cell(row, 0, field, left - 1, y);
    copy_cell(row, SIDE + 1, field, left + SIDE, y);
    if (!field_chunk || field_chunk->wide) {
        for (uint32_t x = 0; x < SIDE; x++)
            copy_cell(row, 1 + x, field, left + x, y);
        return;
    }
    size_t first = (size_t)(y % SIDE) * SIDE;
    const uint32_t *distances = (const uint32_t *)field_chunk->distances + first;
    const uint8_t *costs = covey_chunk_costs(map, chunk) + first;
    for (size_t x = 0; x < SIDE; x++) {
        row->distances[1 + x] = distances[x] == UINT32_MAX ? FAR : distances[x];
        row->costs[1 + x] = costs[x];
    }
}

/* `row` points into an array that has a row before it and a row after it. `even_cost` is the `cost`
 * of the chunk's covey_chunk_moves. */
INLINE void find_parents(uint8_t *restrict parents, const padded_row *row, const uint8_t *moves,
                         uint32_t even_cost)
{
    for (int x = 1; x <= SIDE; x++) {
        uint32_t found = 0;
#pragma GCC unroll 8
        for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
            const padded_row *other = row + covey_direction_dy(direction);
            int there = x + covey_direction_dx(direction);
            uint32_t costs = even_cost ? 2 * even_cost : row->costs[x] + other->costs[there];
            uint32_t through = other->distances[there] + covey_step_cost(direction, costs);
            found |= through > row->distances[x] ? 0 : 1U << direction;
        }
        parents[x - 1] = (uint8_t)(found & moves[x - 1]);
    }
}

static void trace_narrow(uint8_t *restrict parents, uint8_t *restrict status, const padded_row *row,
                         const covey_chunk_moves *chunk_moves, size_t y)
{
    if (chunk_moves->cost)
        find_parents(parents, row, chunk_moves->moves + y * SIDE, chunk_moves->cost);
    else
        find_parents(parents, row, chunk_moves->moves + y * SIDE, 0);
    for (size_t x = 0; x < SIDE; x++)
        status[x] = (uint8_t)((row->distances[1 + x] != FAR) << REACHED |
                              (row->distances[1 + x] == 0) << AT_ZERO);
}

static void trace_wide(uint8_t *parents, uint8_t *status, const covey_flood_field *field,
                       uint32_t first)
{
    for (uint32_t x = 0; x < SIDE; x++) {
        uint64_t distance = covey_flood_field_get(field, first + x);
        bool reached = distance != COVEY_UNREACHED;
        parents[x] = reached ? (uint8_t)covey_flood_field_parents(field, first + x) : 0;
        status[x] = (uint8_t)(reached << REACHED | (distance == 0) << AT_ZERO);
    }
}

/* Collects bit i of each of a row's bytes in planes[i], for each i below `count`. */
static inline void gather_bits(uint64_t *planes, uint32_t count, const uint8_t *bytes)
{
    for (uint32_t i = 0; i < count; i++)
        planes[i] = 0;
    for (uint32_t x = 0; x < SIDE; x += 8) {
        uint64_t word = 0;
        for (uint32_t i = 0; i < 8; i++)
            word |= (uint64_t)bytes[x + i] << 8 * i;
        for (uint32_t i = 0; i < count; i++)
            planes[i] |= (word >> i & 0x0101010101010101) * 0x0102040810204080 >> 56 << x;
    }
}

static uint64_t usable_goals(covey_flood_plan plan, uint32_t first, uint64_t at_zero)
{
    uint64_t goals = 0;
    for (; at_zero; at_zero &= at_zero - 1) {
        uint32_t x = (uint32_t)__builtin_ctzll(at_zero);
        goals |= (uint64_t)covey_flood_goal_is_usable(plan, first + x) << x;
    }
    return goals;
}

/* The flood must have entered the chunk. */
static void trace_parents(parent_row rows[COVEY_CHUNK_SIDE], const covey_flood_field *field,
                          uint32_t chunk)
{
    const covey_field_chunk *field_chunk = field->chunks[chunk];
    uint32_t corner = covey_chunk_corner(field->plan.map, chunk);
    padded_row padded[SIDE + 2];
    for (uint32_t y = 0; y < SIDE + 2; y++)
        copy_row(&padded[y], field, covey_cell_x(corner), covey_cell_y(corner) + y - 1);
    for (uint32_t y = 0; y < SIDE; y++) {
        uint32_t first = corner + covey_cell_word(0, y);
        uint8_t parents[SIDE], status[SIDE];
        if (field_chunk->wide)
            trace_wide(parents, status, field, first);
        else
            trace_narrow(parents, status, &padded[1 + y], &field_chunk->chunk_moves, y);
        uint64_t planes[2];
        gather_bits(planes, COVEY_COUNT(planes), status);
        gather_bits(rows[y].parents, COVEY_DIRECTIONS, parents);
        rows[y].reached = planes[REACHED];
        rows[y].goals = usable_goals(field->plan, first, planes[AT_ZERO]);
    }
}

/* ---- Invalidating ---- */

struct covey_dirty_chunk {
    covey_dirty_chunk *next, *next_in_queue;
    uint32_t chunk;
    bool is_queued, traced;
    uint64_t kept[SIDE]; /* the cells that still have their distances */
    parent_row rows[SIDE];
};

/* A row of kept cells, in three alignments. Bit x is for the cell in column x, or for the cell to
 * the west or east of that one. */
typedef struct kept_row {
    uint64_t west, here, east;
} kept_row;

/* The `kept` rows of a chunk and the eight around it, by row and column of chunks. */
typedef struct surroundings {
    const uint64_t *kept[3][3];
} surroundings;

bool covey_invalidation_mark(covey_invalidation *invalidation, const covey_flood_builder *builder,
                             uint32_t chunk)
{
    if (!builder->field->chunks[chunk])
        return true;
    if (!invalidation->by_chunk)
        invalidation->by_chunk =
            covey_allocate_zeroed(builder->allocator, covey_chunk_count(builder->field->plan.map),
                                  sizeof(covey_dirty_chunk *));
    if (!invalidation->by_chunk)
        return false;
    covey_dirty_chunk *dirty = invalidation->by_chunk[chunk];
    if (!dirty) {
        dirty = covey_allocate_zeroed(builder->allocator, 1, sizeof *dirty);
        if (!dirty)
            return false;
        dirty->chunk = chunk;
        dirty->next = invalidation->all;
        invalidation->all = invalidation->by_chunk[chunk] = dirty;
    }
    if (!dirty->is_queued) {
        dirty->is_queued = true;
        dirty->next_in_queue = invalidation->queue;
        invalidation->queue = dirty;
    }
    return true;
}

/* A chunk that has lost no distances is given as NULL. */
static surroundings surroundings_of(const covey_invalidation *invalidation, const covey_map *map,
                                    uint32_t chunk)
{
    surroundings around = {0};
    for (uint32_t direction = 0; direction <= COVEY_NO_DIRECTION; direction++) {
        uint32_t beside = covey_chunk_beside(map, chunk, direction);
        const covey_dirty_chunk *dirty =
            beside == COVEY_NO_CHUNK ? NULL : invalidation->by_chunk[beside];
        if (dirty && dirty->traced)
            around.kept[1 + covey_direction_dy(direction)][1 + covey_direction_dx(direction)] =
                dirty->kept;
    }
    return around;
}

/* `y` is from -1 to SIDE. */
static inline kept_row kept_in_row(const surroundings *around, int y)
{
    const uint64_t *const *chunks = around->kept[(y + SIDE) / SIDE];
    uint64_t words[3];
    for (size_t i = 0; i < 3; i++)
        words[i] = chunks[i] ? chunks[i][(y + SIDE) % SIDE] : UINT64_MAX;
    return (kept_row){words[1] << 1 | words[0] >> LAST, words[1], words[1] >> 1 | words[2] << LAST};
}

/* Returns the cells of a row whose chains of parents reach a goal, or leave the row for a kept
 * cell. */
static uint64_t supported_in_row(const parent_row *row, const surroundings *around, int y)
{
    kept_row above = kept_in_row(around, y - 1), beside = kept_in_row(around, y);
    kept_row below = kept_in_row(around, y + 1);
    const uint64_t *parents = row->parents;
    uint64_t from_west = parents[COVEY_WEST], from_east = parents[COVEY_EAST];
    uint64_t supported =
        row->goals | (from_west & beside.west & 1) | (from_east & beside.east & 1ULL << LAST) |
        (parents[COVEY_NORTH] & above.here) | (parents[COVEY_SOUTH] & below.here) |
        (parents[COVEY_NORTH_WEST] & above.west) | (parents[COVEY_NORTH_EAST] & above.east) |
        (parents[COVEY_SOUTH_WEST] & below.west) | (parents[COVEY_SOUTH_EAST] & below.east);
    /* Chains that run along the row are followed by doubling the stride. */
    for (uint32_t stride = 1; stride < SIDE; stride *= 2) {
        supported |= (from_west & supported << stride) | (from_east & supported >> stride);
        from_west &= from_west << stride;
        from_east &= from_east >> stride;
    }
    return supported;
}

/* Whether a bit set of rows or columns includes the chunk's first, if `side` is -1, or its last, if
 * `side` is 1. If `side` is 0, any row or column will do. */
static bool touches_side(uint64_t lines, int32_t side)
{
    return side ? lines >> (side > 0 ? LAST : 0) & 1 : lines != 0;
}

bool covey_invalidation_step(covey_invalidation *invalidation, const covey_flood_builder *builder)
{
    const covey_map *map = builder->field->plan.map;
    covey_dirty_chunk *dirty = invalidation->queue;
    invalidation->queue = dirty->next_in_queue;
    dirty->is_queued = false;
    if (!dirty->traced) {
        trace_parents(dirty->rows, builder->field, dirty->chunk);
        for (size_t y = 0; y < SIDE; y++)
            dirty->kept[y] = dirty->rows[y].reached;
        dirty->traced = true;
    }
    surroundings around = surroundings_of(invalidation, map, dirty->chunk);
    uint64_t rows = 0, columns = 0; /* those in which a cell has lost its distance */
    for (uint64_t unchecked = UINT64_MAX; unchecked;) {
        int y = __builtin_ctzll(unchecked);
        uint64_t row = 1ULL << y;
        uint64_t lost =
            dirty->kept[y] ? dirty->kept[y] & ~supported_in_row(&dirty->rows[y], &around, y) : 0;
        unchecked = (unchecked ^ row) | (lost ? row << 1 | row >> 1 : 0);
        dirty->kept[y] ^= lost;
        rows |= lost ? row : 0;
        columns |= lost;
    }
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
        uint32_t beside = covey_chunk_beside(map, dirty->chunk, direction);
        if (beside != COVEY_NO_CHUNK && touches_side(columns, covey_direction_dx(direction)) &&
            touches_side(rows, covey_direction_dy(direction)) &&
            !covey_invalidation_mark(invalidation, builder, beside))
            return false;
    }
    return true;
}

bool covey_invalidation_reopen(const covey_dirty_chunk **dirty, covey_flood_builder *builder)
{
    const covey_dirty_chunk *current = *dirty;
    covey_field_chunk *field_chunk = NULL;
    *dirty = current->next;
    for (uint32_t y = 0; y < SIDE; y++) {
        for (uint64_t lost = current->rows[y].reached ^ current->kept[y]; lost;) {
            if (!field_chunk)
                field_chunk = covey_flood_builder_writable_chunk(builder, current->chunk, false);
            if (!field_chunk)
                return false;
            uint64_t carried = lost + (lost & (0 - lost)); /* clears the first run of ones */
            uint32_t start = (uint32_t)__builtin_ctzll(lost);
            uint32_t end = carried ? (uint32_t)__builtin_ctzll(carried) : SIDE;
            covey_field_chunk_reset(field_chunk, y * SIDE + start, end - start);
            builder->field->visits += end - start;
            lost &= carried;
        }
    }
    return true;
}

static bool seed_from_neighbours(covey_flood_builder *builder, uint32_t cell)
{
    covey_neighbourhood around;
    covey_flood_field_neighbourhood(builder->field, cell, &around);
    uint64_t best = COVEY_UNREACHED;
    for (uint32_t moves = around.moves; moves;) {
        uint64_t distance = covey_neighbourhood_distance_via(&around, covey_directions_pop(&moves));
        best = distance < best ? distance : best;
    }
    return best == COVEY_UNREACHED || covey_flood_builder_seed(builder, cell, best);
}

bool covey_invalidation_reseed(const covey_dirty_chunk **dirty, covey_flood_builder *builder,
                               const covey_invalidation *invalidation)
{
    const covey_dirty_chunk *current = *dirty;
    surroundings around = surroundings_of(invalidation, builder->field->plan.map, current->chunk);
    uint32_t corner = covey_chunk_corner(builder->field->plan.map, current->chunk);
    *dirty = current->next;
    for (int y = 0; y < SIDE; y++) {
        uint64_t lost = current->rows[y].reached ^ current->kept[y], edge = 0;
        for (int near = y - 1; lost && near <= y + 1; near++) {
            kept_row kept = kept_in_row(&around, near);
            edge |= lost & (kept.west | kept.here | kept.east);
        }
        for (; edge; edge &= edge - 1)
            if (!seed_from_neighbours(
                    builder,
                    corner + covey_cell_word((uint32_t)__builtin_ctzll(edge), (uint32_t)y)))
                return false;
    }
    return true;
}

void covey_invalidation_clear(covey_invalidation *invalidation, const covey_allocator *allocator)
{
    while (invalidation->all) {
        covey_dirty_chunk *dirty = invalidation->all;
        invalidation->all = dirty->next;
        covey_release(allocator, dirty);
    }
    covey_release(allocator, invalidation->by_chunk);
    *invalidation = (covey_invalidation){0};
}
