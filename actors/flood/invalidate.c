#include "actors/flood/invalidate.h"

#include "actors/flood/field.h"
#include "actors/inline.h"

enum {
    SIDE = COVEY_CHUNK_SIDE,
    LAST = SIDE - 1
};

/* The parents of all the cells of one chunk, as rows of bits, so that a repair can follow them 64
 * cells at a time. */

/* Bit x is for the cell in column x. */
typedef struct covey_flood_lineage_row {
    uint64_t parents[COVEY_DIRECTIONS]; /* it has a parent in that direction */
    uint64_t reached;
    uint64_t goals; /* it has a distance of 0, and can still be used */
} covey_flood_lineage_row;

/* More than any distance in a narrow sheet, and no step from it overflows. */
#define FAR ((uint32_t)(UINT32_MAX - COVEY_MAX_STEP_COST))

/* A row of a chunk, with one more cell at each end. */
typedef struct strip {
    uint32_t distances[SIDE + 2];
    uint8_t costs[SIDE + 2];
} strip;

/* The bits of a cell's standing. */
enum {
    REACHED,
    AT_ZERO
};

static void copy_cell(strip *row, size_t at, const covey_flood_field *field, uint32_t x, uint32_t y)
{
    const covey_map *map = field->plan.map;
    bool on_map = x < map->width && y < map->height;
    uint64_t distance = on_map ? covey_flood_field_get(field, covey_cell_word(x, y)) : FAR;
    row->distances[at] = distance < FAR ? (uint32_t)distance : FAR;
    row->costs[at] = on_map ? (uint8_t)covey_cost_of(map, covey_cell_word(x, y)) : 1;
}

/* `y` may be off the map. */
static void copy_strip(strip *restrict row, const covey_flood_field *field, uint32_t left,
                       uint32_t y)
{
    const covey_map *map = field->plan.map;
    uint32_t chunk = covey_chunk_of(map, covey_cell_word(left, y));
    const covey_field_chunk *sheet = y < map->height ? field->sheets[chunk] : NULL;
    copy_cell(row, 0, field, left - 1, y);
    copy_cell(row, SIDE + 1, field, left + SIDE, y);
    if (!sheet || sheet->wide) {
        for (uint32_t x = 0; x < SIDE; x++)
            copy_cell(row, 1 + x, field, left + x, y);
        return;
    }
    size_t first = (size_t)(y % SIDE) * SIDE;
    const uint32_t *distances = (const uint32_t *)sheet->distances + first;
    const uint8_t *costs = covey_chunk_costs(map, chunk) + first;
    for (size_t x = 0; x < SIDE; x++) {
        row->distances[1 + x] = distances[x] == UINT32_MAX ? FAR : distances[x];
        row->costs[1 + x] = costs[x];
    }
}

/* `row` has a strip before it and after it. `even_cost` is the terrain's. */
INLINE void find_parents(uint8_t *restrict parents, const strip *row, const uint8_t *moves,
                         uint32_t even_cost)
{
    for (int x = 1; x <= SIDE; x++) {
        uint32_t found = 0;
#pragma GCC unroll 8
        for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
            const strip *other = row + covey_direction_dy(direction);
            int there = x + covey_direction_dx(direction);
            uint32_t costs = even_cost ? 2 * even_cost : row->costs[x] + other->costs[there];
            uint32_t through = other->distances[there] + covey_step_cost(direction, costs);
            found |= through > row->distances[x] ? 0 : 1U << direction;
        }
        parents[x - 1] = (uint8_t)(found & moves[x - 1]);
    }
}

static void trace_narrow(uint8_t *restrict parents, uint8_t *restrict standing, const strip *row,
                         const covey_chunk_moves *terrain, size_t y)
{
    if (terrain->cost)
        find_parents(parents, row, terrain->moves + y * SIDE, terrain->cost);
    else
        find_parents(parents, row, terrain->moves + y * SIDE, 0);
    for (size_t x = 0; x < SIDE; x++)
        standing[x] = (uint8_t)((row->distances[1 + x] != FAR) << REACHED |
                                (row->distances[1 + x] == 0) << AT_ZERO);
}

static void trace_wide(uint8_t *parents, uint8_t *standing, const covey_flood_field *field,
                       uint32_t first)
{
    for (uint32_t x = 0; x < SIDE; x++) {
        uint64_t distance = covey_flood_field_get(field, first + x);
        bool reached = distance != COVEY_UNREACHED;
        parents[x] = reached ? (uint8_t)covey_flood_field_parents(field, first + x) : 0;
        standing[x] = (uint8_t)(reached << REACHED | (distance == 0) << AT_ZERO);
    }
}

/* Bit i of each byte of a row, for each i below `count`. */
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
        goals |= (uint64_t)covey_flood_plan_admits(plan, first + x) << x;
    }
    return goals;
}

static void covey_flood_lineage_trace(covey_flood_lineage_row rows[COVEY_CHUNK_SIDE],
                                      const covey_flood_field *field, uint32_t chunk)
{
    const covey_field_chunk *sheet = field->sheets[chunk];
    uint32_t corner = covey_chunk_corner(field->plan.map, chunk);
    strip strips[SIDE + 2];
    for (uint32_t y = 0; y < SIDE + 2; y++)
        copy_strip(&strips[y], field, covey_cell_x(corner), covey_cell_y(corner) + y - 1);
    for (uint32_t y = 0; y < SIDE; y++) {
        uint32_t first = corner + covey_cell_word(0, y);
        uint8_t parents[SIDE], standing[SIDE];
        if (sheet->wide)
            trace_wide(parents, standing, field, first);
        else
            trace_narrow(parents, standing, &strips[1 + y], &sheet->terrain, y);
        uint64_t planes[2];
        gather_bits(planes, COVEY_COUNT(planes), standing);
        gather_bits(rows[y].parents, COVEY_DIRECTIONS, parents);
        rows[y].reached = planes[REACHED];
        rows[y].goals = usable_goals(field->plan, first, planes[AT_ZERO]);
    }
}

/* ---- Invalidating ---- */

struct covey_dirty_chunk {
    covey_dirty_chunk *next, *next_doubtful;
    uint32_t chunk;
    bool doubtful, traced;
    uint64_t kept[SIDE]; /* the cells that still have their distances */
    covey_flood_lineage_row rows[SIDE];
};

/* A row of kept cells as its neighbours see it: bit x is for the cell in column x, or beside it. */
typedef struct kept_row {
    uint64_t west, here, east;
} kept_row;

/* A flat's `kept` and those around it, by row and column of chunks. */
typedef struct surroundings {
    const uint64_t *kept[3][3];
} surroundings;

bool covey_invalidation_mark(covey_invalidation *ebb, const covey_flood_builder *draft,
                             uint32_t chunk)
{
    if (!draft->field->sheets[chunk])
        return true;
    if (!ebb->by_chunk)
        ebb->by_chunk =
            covey_allocate_zeroed(draft->allocator, covey_chunk_count(draft->field->plan.map),
                                  sizeof(covey_dirty_chunk *));
    if (!ebb->by_chunk)
        return false;
    covey_dirty_chunk *flat = ebb->by_chunk[chunk];
    if (!flat) {
        flat = covey_allocate_zeroed(draft->allocator, 1, sizeof *flat);
        if (!flat)
            return false;
        flat->chunk = chunk;
        flat->next = ebb->flats;
        ebb->flats = ebb->by_chunk[chunk] = flat;
    }
    if (!flat->doubtful) {
        flat->doubtful = true;
        flat->next_doubtful = ebb->doubtful;
        ebb->doubtful = flat;
    }
    return true;
}

/* NULL stands for a chunk that has lost nothing. */
static surroundings surroundings_of(const covey_invalidation *ebb, const covey_map *map,
                                    uint32_t chunk)
{
    surroundings around = {0};
    for (uint32_t direction = 0; direction <= COVEY_NO_DIRECTION; direction++) {
        uint32_t beside = covey_chunk_beside(map, chunk, direction);
        const covey_dirty_chunk *flat = beside == COVEY_NO_CHUNK ? NULL : ebb->by_chunk[beside];
        if (flat && flat->traced)
            around.kept[1 + covey_direction_dy(direction)][1 + covey_direction_dx(direction)] =
                flat->kept;
    }
    return around;
}

/* For `y` from -1 to SIDE. */
static inline kept_row kept_in_row(const surroundings *around, int y)
{
    const uint64_t *const *chunks = around->kept[(y + SIDE) / SIDE];
    uint64_t words[3];
    for (size_t i = 0; i < 3; i++)
        words[i] = chunks[i] ? chunks[i][(y + SIDE) % SIDE] : UINT64_MAX;
    return (kept_row){words[1] << 1 | words[0] >> LAST, words[1], words[1] >> 1 | words[2] << LAST};
}

/* The cells of a row whose lines of parents leave it for a cell that is kept. */
static uint64_t upheld_in_row(const covey_flood_lineage_row *row, const surroundings *around, int y)
{
    kept_row above = kept_in_row(around, y - 1), beside = kept_in_row(around, y);
    kept_row below = kept_in_row(around, y + 1);
    const uint64_t *parents = row->parents;
    uint64_t from_west = parents[COVEY_WEST], from_east = parents[COVEY_EAST];
    uint64_t upheld =
        row->goals | (from_west & beside.west & 1) | (from_east & beside.east & 1ULL << LAST) |
        (parents[COVEY_NORTH] & above.here) | (parents[COVEY_SOUTH] & below.here) |
        (parents[COVEY_NORTH_WEST] & above.west) | (parents[COVEY_NORTH_EAST] & above.east) |
        (parents[COVEY_SOUTH_WEST] & below.west) | (parents[COVEY_SOUTH_EAST] & below.east);
    /* Lines along the row are followed by doubling. */
    for (uint32_t stride = 1; stride < SIDE; stride *= 2) {
        upheld |= (from_west & upheld << stride) | (from_east & upheld >> stride);
        from_west &= from_west << stride;
        from_east &= from_east >> stride;
    }
    return upheld;
}

/* Whether a set of rows or columns touches that side of a chunk: -1, 1, or 0 for either. */
static bool touches_side(uint64_t lines, int32_t side)
{
    return side ? lines >> (side > 0 ? LAST : 0) & 1 : lines != 0;
}

bool covey_invalidation_step(covey_invalidation *ebb, const covey_flood_builder *draft)
{
    const covey_map *map = draft->field->plan.map;
    covey_dirty_chunk *flat = ebb->doubtful;
    ebb->doubtful = flat->next_doubtful;
    flat->doubtful = false;
    if (!flat->traced) {
        covey_flood_lineage_trace(flat->rows, draft->field, flat->chunk);
        for (size_t y = 0; y < SIDE; y++)
            flat->kept[y] = flat->rows[y].reached;
        flat->traced = true;
    }
    surroundings around = surroundings_of(ebb, map, flat->chunk);
    uint64_t rows = 0, columns = 0; /* that have lost a cell */
    for (uint64_t doubts = UINT64_MAX; doubts;) {
        int y = __builtin_ctzll(doubts);
        uint64_t row = 1ULL << y;
        uint64_t lost =
            flat->kept[y] ? flat->kept[y] & ~upheld_in_row(&flat->rows[y], &around, y) : 0;
        doubts = (doubts ^ row) | (lost ? row << 1 | row >> 1 : 0);
        flat->kept[y] ^= lost;
        rows |= lost ? row : 0;
        columns |= lost;
    }
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
        uint32_t beside = covey_chunk_beside(map, flat->chunk, direction);
        if (beside != COVEY_NO_CHUNK && touches_side(columns, covey_direction_dx(direction)) &&
            touches_side(rows, covey_direction_dy(direction)) &&
            !covey_invalidation_mark(ebb, draft, beside))
            return false;
    }
    return true;
}

bool covey_invalidation_reopen(const covey_dirty_chunk **flat, covey_flood_builder *draft)
{
    const covey_dirty_chunk *current = *flat;
    covey_field_chunk *sheet = NULL;
    *flat = current->next;
    for (uint32_t y = 0; y < SIDE; y++) {
        for (uint64_t lost = current->rows[y].reached ^ current->kept[y]; lost;) {
            sheet =
                sheet ? sheet : covey_flood_builder_writable_chunk(draft, current->chunk, false);
            if (!sheet)
                return false;
            uint64_t carried = lost + (lost & (0 - lost)); /* clears the first run of ones */
            uint32_t start = (uint32_t)__builtin_ctzll(lost);
            uint32_t end = carried ? (uint32_t)__builtin_ctzll(carried) : SIDE;
            covey_field_chunk_reset(sheet, y * SIDE + start, end - start);
            draft->field->visits += end - start;
            lost &= carried;
        }
    }
    return true;
}

static bool offer_best(covey_flood_builder *draft, uint32_t cell)
{
    covey_neighbourhood outlook;
    covey_flood_field_neighbourhood(draft->field, cell, &outlook);
    uint64_t best = COVEY_UNREACHED;
    for (uint32_t moves = outlook.moves; moves;) {
        uint64_t distance =
            covey_neighbourhood_distance_via(&outlook, covey_directions_pop(&moves));
        best = distance < best ? distance : best;
    }
    return best == COVEY_UNREACHED || covey_flood_builder_seed(draft, cell, best);
}

bool covey_invalidation_reseed(const covey_dirty_chunk **flat, covey_flood_builder *draft,
                               const covey_invalidation *ebb)
{
    const covey_dirty_chunk *current = *flat;
    surroundings around = surroundings_of(ebb, draft->field->plan.map, current->chunk);
    uint32_t corner = covey_chunk_corner(draft->field->plan.map, current->chunk);
    *flat = current->next;
    for (int y = 0; y < SIDE; y++) {
        uint64_t lost = current->rows[y].reached ^ current->kept[y], shore = 0;
        for (int near = y - 1; lost && near <= y + 1; near++) {
            kept_row kept = kept_in_row(&around, near);
            shore |= lost & (kept.west | kept.here | kept.east);
        }
        for (; shore; shore &= shore - 1)
            if (!offer_best(
                    draft, corner + covey_cell_word((uint32_t)__builtin_ctzll(shore), (uint32_t)y)))
                return false;
    }
    return true;
}

void covey_invalidation_clear(covey_invalidation *ebb, const covey_allocator *allocator)
{
    while (ebb->flats) {
        covey_dirty_chunk *flat = ebb->flats;
        ebb->flats = flat->next;
        covey_release(allocator, flat);
    }
    covey_release(allocator, ebb->by_chunk);
    *ebb = (covey_invalidation){0};
}
