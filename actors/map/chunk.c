/* Makes a chunk from its cells, and derives its bit rows, range of costs, digest and components. */
#include "actors/map/chunk.h"

#include <string.h>
#include <xxhash.h>

#include "actors/map/union_find.h"

#define SIDE COVEY_CHUNK_SIDE
#define MAX_RUNS (SIDE * SIDE / 2)

/* A portable build cannot assume a population count instruction, and the builtin would then be a
 * call. */
static uint32_t count_bits(uint64_t bits)
{
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

/* Returns a bit for each of eight cells that is open. The multiplication gathers the bits in the
 * top byte. */
static uint64_t open_among_eight(const uint8_t *cells)
{
    uint64_t word;
    memcpy(&word, cells, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return (~word & 0x8080808080808080) * 0x0002040810204081 >> 56;
}

uint64_t covey_open_in_row(const uint8_t cells[SIDE])
{
    uint64_t row = 0;
    for (uint32_t x = 0; x < SIDE; x += 8)
        row |= open_among_eight(cells + x) << x;
    return row;
}

/* Swaps the quarters that lie off the diagonal, then those of each quarter, and so on. */
void covey_transpose(uint64_t bits[SIDE])
{
    uint64_t mask = UINT32_MAX;
    for (uint32_t half = SIDE / 2; half; half /= 2, mask ^= mask << half)
        for (uint32_t i = 0; i < SIDE; i = (i + half + 1) & ~half) {
            uint64_t differing = (bits[i] >> half ^ bits[i + half]) & mask;
            bits[i] ^= differing << half;
            bits[i + half] ^= differing;
        }
}

static void find_costs(covey_map_chunk *chunk)
{
    /* A wall's byte is above every cost. With the wall bit inverted, it is below every cost. */
    const uint8_t *cells = (const uint8_t *)chunk->cells;
    uint8_t least = COVEY_WALL, most = COVEY_WALL;
    for (size_t i = 0; i < sizeof chunk->cells; i++) {
        uint8_t inverted = cells[i] ^ COVEY_WALL;
        least = cells[i] < least ? cells[i] : least;
        most = inverted > most ? inverted : most;
    }
    chunk->least_cost = least % COVEY_WALL;
    chunk->most_cost = most % COVEY_WALL;
}

static uint32_t count_cost_changes(const covey_map_chunk *chunk)
{
    const uint8_t *cells = (const uint8_t *)chunk->cells;
    uint32_t count = 0;
    for (size_t i = 0; chunk->least_cost != chunk->most_cost && i < sizeof chunk->cells - SIDE; i++)
        count += (uint32_t)(covey_costs_differ(cells[i], cells[i + 1]) |
                            covey_costs_differ(cells[i], cells[i + SIDE]));
    return count;
}

static uint32_t run_at(const covey_stored_chunk *stored, uint32_t x, uint32_t y)
{
    uint64_t starts = covey_run_starts(stored->chunk.rows[y]);
    return stored->first_run[y] + count_bits(starts << (SIDE - 1 - x)) - 1;
}

static void find_components(covey_stored_chunk *stored)
{
    const uint64_t *rows = stored->chunk.rows;
    uint32_t parents[MAX_RUNS], runs = stored->first_run[SIDE];
    covey_union_find_begin(parents, runs);
    for (uint32_t y = 1; y < SIDE; y++) {
        uint32_t above = stored->first_run[y - 1], first = stored->first_run[y];
        if (rows[y] == rows[y - 1]) {
            memcpy(parents + first, parents + above, (first - above) * sizeof *parents);
            continue;
        }
        for (uint64_t contacts = covey_run_starts(rows[y - 1] & rows[y]); contacts;
             contacts &= contacts - 1) {
            uint32_t x = (uint32_t)__builtin_ctzll(contacts);
            covey_union_find_join(parents, run_at(stored, x, y - 1), run_at(stored, x, y));
        }
    }
    stored->component_count = covey_union_find_number(parents, runs);
    for (uint32_t run = 0; run < runs; run++)
        stored->component_of_run[run] = (uint16_t)parents[run];
}

const covey_map_chunk *covey_chunk_new(const covey_allocator *allocator,
                                       const covey_chunk_cells *cells)
{
    uint64_t rows[SIDE];
    uint16_t first_run[SIDE + 1] = {0};
    for (uint32_t y = 0; y < SIDE; y++) {
        rows[y] = covey_open_in_row(cells->at[y]);
        first_run[y + 1] = (uint16_t)(first_run[y] + count_bits(covey_run_starts(rows[y])));
    }
    covey_stored_chunk *stored =
        covey_allocate(allocator, 1, sizeof *stored + first_run[SIDE] * sizeof(uint16_t));
    if (!stored)
        return NULL;
    memcpy(stored->chunk.cells, cells->at, sizeof cells->at);
    memcpy(stored->chunk.rows, rows, sizeof rows);
    memcpy(stored->chunk.columns, rows, sizeof rows);
    covey_transpose(stored->chunk.columns);
    find_costs(&stored->chunk);
    stored->cost_changes = count_cost_changes(&stored->chunk);
    atomic_init(&stored->references, 1);
    stored->digest = XXH3_64bits(cells->at, sizeof cells->at);
    memcpy(stored->first_run, first_run, sizeof first_run);
    find_components(stored);
    return &stored->chunk;
}

const covey_map_chunk *covey_chunk_retain(const covey_map_chunk *chunk)
{
    atomic_fetch_add_explicit(&((covey_stored_chunk *)chunk)->references, 1, memory_order_relaxed);
    return chunk;
}

void covey_chunk_release(const covey_map_chunk *chunk, const covey_allocator *allocator)
{
    covey_stored_chunk *stored = (covey_stored_chunk *)chunk;
    if (stored && atomic_fetch_sub_explicit(&stored->references, 1, memory_order_acq_rel) == 1)
        covey_release(allocator, stored);
}

uint32_t covey_chunk_component(const covey_map_chunk *chunk, uint32_t x, uint32_t y)
{
    const covey_stored_chunk *stored = covey_stored(chunk);
    return stored->component_of_run[run_at(stored, x, y)];
}
