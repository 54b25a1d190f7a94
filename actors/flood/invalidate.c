#include "actors/flood/invalidate.h"

#include "actors/flood/invalidate_lineage.h"
#include "actors/flood/field_outlook.h"

enum {
    SIDE = COVEY_CHUNK_SIDE,
    LAST = SIDE - 1
};

struct covey_flood_flat {
    covey_flood_flat *next, *next_doubtful;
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

bool covey_flood_ebb_doubt(covey_flood_ebb *ebb, const covey_flood_draft *draft, uint32_t chunk)
{
    if (!draft->field->sheets[chunk])
        return true;
    if (!ebb->by_chunk)
        ebb->by_chunk =
            covey_allocate_zeroed(draft->allocator, covey_chunk_count(draft->field->plan.map),
                                  sizeof(covey_flood_flat *));
    if (!ebb->by_chunk)
        return false;
    covey_flood_flat *flat = ebb->by_chunk[chunk];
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
static surroundings surroundings_of(const covey_flood_ebb *ebb, const covey_map *map,
                                    uint32_t chunk)
{
    surroundings around = {0};
    for (uint32_t direction = 0; direction <= COVEY_NO_DIRECTION; direction++) {
        uint32_t beside = covey_chunk_beside(map, chunk, direction);
        const covey_flood_flat *flat = beside == COVEY_NO_CHUNK ? NULL : ebb->by_chunk[beside];
        if (flat && flat->traced)
            around.kept[1 + covey_compass_y(direction)][1 + covey_compass_x(direction)] =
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

bool covey_flood_ebb_recede(covey_flood_ebb *ebb, const covey_flood_draft *draft)
{
    const covey_map *map = draft->field->plan.map;
    covey_flood_flat *flat = ebb->doubtful;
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
        if (beside != COVEY_NO_CHUNK && touches_side(columns, covey_compass_x(direction)) &&
            touches_side(rows, covey_compass_y(direction)) &&
            !covey_flood_ebb_doubt(ebb, draft, beside))
            return false;
    }
    return true;
}

bool covey_flood_ebb_reopen(const covey_flood_flat **flat, covey_flood_draft *draft)
{
    const covey_flood_flat *current = *flat;
    covey_flood_sheet *sheet = NULL;
    *flat = current->next;
    for (uint32_t y = 0; y < SIDE; y++) {
        for (uint64_t lost = current->rows[y].reached ^ current->kept[y]; lost;) {
            sheet = sheet ? sheet : covey_flood_draft_own(draft, current->chunk, false);
            if (!sheet)
                return false;
            uint64_t carried = lost + (lost & (0 - lost)); /* clears the first run of ones */
            uint32_t start = (uint32_t)__builtin_ctzll(lost);
            uint32_t end = carried ? (uint32_t)__builtin_ctzll(carried) : SIDE;
            covey_flood_sheet_forget(sheet, y * SIDE + start, end - start);
            draft->field->visits += end - start;
            lost &= carried;
        }
    }
    return true;
}

static bool offer_best(covey_flood_draft *draft, uint32_t cell)
{
    covey_flood_outlook outlook;
    covey_flood_field_look(draft->field, cell, &outlook);
    uint64_t best = COVEY_UNREACHED;
    for (uint32_t moves = outlook.moves; moves;) {
        uint64_t distance = covey_flood_outlook_through(&outlook, covey_compass_take(&moves));
        best = distance < best ? distance : best;
    }
    return best == COVEY_UNREACHED || covey_flood_draft_offer(draft, cell, best);
}

bool covey_flood_ebb_offer(const covey_flood_flat **flat, covey_flood_draft *draft,
                           const covey_flood_ebb *ebb)
{
    const covey_flood_flat *current = *flat;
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

void covey_flood_ebb_release(covey_flood_ebb *ebb, const covey_allocator *allocator)
{
    while (ebb->flats) {
        covey_flood_flat *flat = ebb->flats;
        ebb->flats = flat->next;
        covey_release(allocator, flat);
    }
    covey_release(allocator, ebb->by_chunk);
    *ebb = (covey_flood_ebb){0};
}
