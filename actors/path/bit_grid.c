/* Builds a bit grid from a map, and keeps it up to date as the map is edited. */
#include "actors/path/bit_grid.h"

#include <string.h>

#include "actors/map/chunk.h"
#include "actors/map/clearance.h"

#define SIDE COVEY_CHUNK_SIDE

#define PLANES_OF_AN_AXIS 3

static size_t axis_size(uint32_t line_length, uint32_t lines)
{
    return PLANES_OF_AN_AXIS * covey_plane_shape_of(line_length, lines).bytes +
           ((size_t)lines / 64 + 3) * sizeof(uint64_t);
}

/* The memory must be zeros. */
static covey_scan_axis lay_out_axis(uint8_t *memory, uint32_t line_length, uint32_t lines)
{
    covey_plane_shape shape = covey_plane_shape_of(line_length, lines);
    return (covey_scan_axis){shape, memory, memory + shape.bytes, memory + 2 * shape.bytes,
                             .has_jump_points = memory + PLANES_OF_AN_AXIS * shape.bytes};
}

/* ---- Stops ---- */

static void blend(uint8_t *plane, int32_t bit, uint64_t mask, uint64_t bits)
{
    covey_plane_store(plane, bit >> 3, (covey_plane_load(plane, bit >> 3) & ~mask) | (bits & mask));
}

/* Computes the stops that walls cause, for the bits from `first` to `last`. */
static void find_stops(covey_scan_axis axis, int32_t first, int32_t last)
{
    uint64_t mask = UINT64_MAX << (first & 63);
    for (int32_t bit = first & ~63; bit <= last; bit += 64, mask = UINT64_MAX) {
        uint64_t forward = ~covey_plane_load(axis.clear, bit >> 3), backward = forward;
        for (int32_t side = -1; side <= 1; side += 2) {
            int32_t beside = bit + side * axis.shape.stride;
            uint64_t open = covey_plane_read(axis.clear, beside);
            forward |= open & ~(open << 1 | covey_plane_has(axis.clear, beside - 1));
            backward |=
                open & ~(open >> 1 | (uint64_t)covey_plane_has(axis.clear, beside + 64) << 63);
        }
        mask &= UINT64_MAX >> (63 - covey_min_i32(63, last - bit));
        blend(axis.forward_stops, bit, mask, forward);
        blend(axis.backward_stops, bit, mask, backward);
    }
}

/* A jump point that lies just beyond a wall does not count, since no scan can reach it. */
static bool line_has_jump_point(const covey_scan_axis *axis, int32_t line)
{
    int32_t end = covey_plane_bit(axis->shape, -1, line + 1);
    for (int32_t bit = covey_plane_bit(axis->shape, 0, line); bit < end; bit += 56) {
        uint64_t clear = covey_plane_peek(axis->clear, bit);
        uint64_t stops =
            (covey_plane_peek(axis->forward_stops, bit) & covey_plane_peek(axis->clear, bit - 1)) |
            (covey_plane_peek(axis->backward_stops, bit) & clear >> 1);
        if ((stops & clear) << (64 - covey_min_i32(56, end - bit)))
            return true;
    }
    return false;
}

static void set_has_jump_point(covey_scan_axis *axis, int32_t line, bool is_so)
{
    covey_plane_write(axis->has_jump_points, covey_scan_axis_line_bit(line), 1, is_so);
}

/* A line whose stops change is assumed to have a jump point. It is checked once, after all the
 * changes. */
static void mark_stale(covey_scan_axis *axis, int32_t line)
{
    set_has_jump_point(axis, line, true);
    axis->first_stale = axis->end_stale ? covey_min_i32(axis->first_stale, line) : line;
    axis->end_stale = line < axis->end_stale ? axis->end_stale : line + 1;
}

/* Brings `has_jump_points` up to date after writing, and returns how many lines have a jump
 * point. */
static uint32_t refresh_axis(covey_scan_axis *axis, int32_t lines)
{
    for (int32_t line = axis->first_stale; line < axis->end_stale; line++)
        if (covey_scan_axis_has_jump_point(axis, line) && !line_has_jump_point(axis, line))
            set_has_jump_point(axis, line, false);
    axis->end_stale = 0;
    int count = 0;
    for (int32_t line = 0; line < lines; line += 64)
        count += __builtin_popcountll(
            covey_plane_read(axis->has_jump_points, covey_scan_axis_line_bit(line)));
    return (uint32_t)count;
}

/* Recomputes where jumps must stop, for the cells `first` to `last` of one row or column. */
static void update_line(covey_scan_axis *axis, int32_t line, int32_t first, int32_t last)
{
    find_stops(*axis, covey_plane_bit(axis->shape, first, line),
               covey_plane_bit(axis->shape, last, line));
    mark_stale(axis, line);
}

static void find_all_stops(covey_scan_axis *axis, int32_t lines)
{
    find_stops(*axis, axis->shape.origin - 1, covey_plane_bit(axis->shape, -1, lines));
    for (int32_t line = 0; line < lines; line++)
        mark_stale(axis, line);
}

/* ---- Writing a chunk along one axis ---- */

/* Writes a chunk whose first cell is at `along` in `line`. If `incremental`, it skips the lines
 * that have not changed, and corrects the stops around the others. */
static void write_chunk(covey_scan_axis *axis, int32_t lines, int32_t along, int32_t line,
                        const uint64_t bits[SIDE], bool incremental)
{
    int32_t count = covey_min_i32(SIDE, axis->shape.stride - 1 - along);
    for (int32_t i = 0; i < covey_min_i32(SIDE, lines - line); i++) {
        int32_t first = covey_plane_bit(axis->shape, along, line + i);
        if (incremental && (covey_plane_read(axis->clear, first) ^ bits[i]) << (SIDE - count) == 0)
            continue;
        covey_plane_write(axis->clear, first, count, bits[i]);
        for (int32_t near = line + i - 1; incremental && near <= line + i + 1; near++)
            if (near >= 0 && near < lines)
                update_line(axis, near, along - 1, along + count);
    }
}

/* Adds a chunk's cost boundaries to the stops. If `incremental`, it first removes the old ones. */
static void write_boundaries(covey_scan_axis *axis, int32_t lines, int32_t along, int32_t line,
                             const uint64_t boundaries[SIDE], bool incremental)
{
    int32_t count = covey_min_i32(SIDE, axis->shape.stride - 1 - along);
    for (int32_t i = 0; i < covey_min_i32(SIDE, lines - line); i++) {
        int32_t first = covey_plane_bit(axis->shape, along, line + i);
        if (incremental)
            update_line(axis, line + i, along, along + count - 1);
        if (!boundaries[i])
            continue;
        covey_plane_write(axis->forward_stops, first, count,
                          covey_plane_read(axis->forward_stops, first) | boundaries[i]);
        covey_plane_write(axis->backward_stops, first, count,
                          covey_plane_read(axis->backward_stops, first) | boundaries[i]);
    }
}

/* ---- Cost boundaries ----
 *
 * A cost boundary is an open cell that differs in cost from an open cell among its eight
 * neighbours. Jump point search cannot jump over one. */

static bool is_uniform_around(const covey_map *map, uint32_t across, uint32_t down)
{
    uint8_t cost = map->chunks[down * map->chunks_across + across]->least_cost;
    for (uint32_t y = down - (down > 0); y <= down + 1 && y < map->chunks_down; y++)
        for (uint32_t x = across - (across > 0); x <= across + 1 && x < map->chunks_across; x++)
            if (!covey_chunk_costs_only(map->chunks[y * map->chunks_across + x], cost))
                return false;
    return true;
}

/* Reads one chunk's width of a row, with one more cell at each end. */
static void read_row(const covey_map *map, uint32_t across, int32_t y, uint8_t cells[SIDE + 2])
{
    uint32_t row = (uint32_t)y;
    if (row < map->height)
        memcpy(cells + 1, map->chunks[row / SIDE * map->chunks_across + across]->cells[row % SIDE],
               SIDE);
    else
        memset(cells + 1, COVEY_WALL, SIDE);
    cells[0] = covey_map_cell(map, (int32_t)across * SIDE - 1, y);
    cells[SIDE + 1] = covey_map_cell(map, (int32_t)across * SIDE + SIDE, y);
}

/* Computes a chunk's cost boundaries as bit rows. They depend on that chunk and on the eight around
 * it. */
static void find_cost_boundaries(const covey_map *map, uint32_t across, uint32_t down,
                                 uint64_t rows[SIDE])
{
    memset(rows, 0, SIDE * sizeof *rows);
    if (is_uniform_around(map, across, down))
        return;
    uint8_t window[SIDE + 2][SIDE + 2];
    for (int32_t y = 0; y < SIDE + 2; y++)
        read_row(map, across, (int32_t)down * SIDE + y - 1, window[y]);
    for (size_t y = 0; y < SIDE; y++) {
        uint8_t boundaries[SIDE]; /* a row of cells in which only the boundaries are open */
        for (size_t x = 0; x < SIDE; x++) {
            uint8_t differs = 0;
            for (size_t i = 0; i < 9; i++)
                differs |= covey_costs_differ(window[y + 1][x + 1], window[y + i / 3][x + i % 3]);
            boundaries[x] = differs ? 0 : COVEY_WALL;
        }
        rows[y] = covey_open_in_row(boundaries);
    }
}

/* ---- Copying chunks from the map ---- */

size_t covey_bit_grid_size(const covey_map *map)
{
    return axis_size(map->width, map->height) + axis_size(map->height, map->width);
}

static void copy_chunk(covey_bit_grid *grid, const covey_map *map, uint32_t across, uint32_t down,
                       bool incremental)
{
    const covey_map_chunk *chunk = map->chunks[down * map->chunks_across + across];
    int32_t x = (int32_t)across * SIDE, y = (int32_t)down * SIDE;
    uint64_t eroded[SIDE];
    bool erode = grid->clearance > 0;
    if (erode)
        covey_map_clear_rows(map, across, down, grid->clearance, eroded);
    write_chunk(&grid->rows, (int32_t)map->height, x, y, erode ? eroded : chunk->rows, incremental);
    if (erode)
        covey_transpose(eroded);
    write_chunk(&grid->columns, (int32_t)map->width, y, x, erode ? eroded : chunk->columns,
                incremental);
}

static void copy_boundaries(covey_bit_grid *grid, const covey_map *map, uint32_t across,
                            uint32_t down, bool incremental)
{
    int32_t x = (int32_t)across * SIDE, y = (int32_t)down * SIDE;
    uint64_t boundaries[SIDE];
    find_cost_boundaries(map, across, down, boundaries);
    write_boundaries(&grid->rows, (int32_t)map->height, x, y, boundaries, incremental);
    covey_transpose(boundaries);
    write_boundaries(&grid->columns, (int32_t)map->width, y, x, boundaries, incremental);
}

/* ---- Versions ---- */

typedef void copier(covey_bit_grid *grid, const covey_map *map, uint32_t across, uint32_t down,
                    bool incremental);

static bool has_boundaries(const covey_map *map)
{
    return map->least_cost != map->most_cost && !map->has_noisy_costs;
}

static void copy_each(covey_bit_grid *grid, const covey_map *map, copier *copy)
{
    for (uint32_t down = 0; down < map->chunks_down; down++)
        for (uint32_t across = 0; across < map->chunks_across; across++)
            copy(grid, map, across, down, false);
}

static void copy_all(covey_bit_grid *grid, const covey_map *map)
{
    copy_each(grid, map, copy_chunk);
    find_all_stops(&grid->rows, (int32_t)map->height);
    find_all_stops(&grid->columns, (int32_t)map->width);
    if (has_boundaries(map))
        copy_each(grid, map, copy_boundaries);
}

/* A rectangle, measured in chunks, that holds every chunk in which two versions differ. It may be
 * empty. */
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
                all = (bounds){covey_min_i32(all.left, x), covey_min_i32(all.top, y),
                               covey_max_i32(all.right, x), y};
    return all;
}

/* Copies each chunk that is within `reach` chunks of one that differs. */
static void copy_near(covey_bit_grid *grid, const covey_map *map, bounds changes, int32_t reach,
                      copier *copy)
{
    int32_t right = covey_min_i32(changes.right + reach, (int32_t)map->chunks_across - 1);
    int32_t bottom = covey_min_i32(changes.bottom + reach, (int32_t)map->chunks_down - 1);
    for (int32_t down = covey_max_i32(changes.top - reach, 0); down <= bottom; down++)
        for (int32_t across = covey_max_i32(changes.left - reach, 0); across <= right; across++)
            if (differs_near(grid->map, map, across, down, reach))
                copy(grid, map, (uint32_t)across, (uint32_t)down, true);
}

/* Correcting a chunk's stops erases the cost boundaries one cell beyond it, so boundaries are
 * rewritten one chunk further out. */
static void copy_changes(covey_bit_grid *grid, const covey_map *map)
{
    bounds changes = find_changes(grid->map, map);
    int32_t reach = grid->clearance > 0;
    copy_near(grid, map, changes, reach, copy_chunk);
    if (grid->has_boundaries || has_boundaries(map))
        copy_near(grid, map, changes, reach + 1, copy_boundaries);
}

bool covey_bit_grid_update(covey_bit_grid *grid, const covey_map *map, uint32_t clearance,
                           const covey_allocator *allocator)
{
    bool incremental = grid->map && grid->clearance == clearance &&
                       grid->map->has_noisy_costs == map->has_noisy_costs;
    if (incremental && grid->map == map)
        return true;
    if (!grid->map) {
        uint8_t *memory = covey_allocate_zeroed(allocator, covey_bit_grid_size(map), 1);
        if (!memory)
            return false;
        grid->rows = lay_out_axis(memory, map->width, map->height);
        grid->columns =
            lay_out_axis(memory + axis_size(map->width, map->height), map->height, map->width);
    }
    if (incremental) {
        copy_changes(grid, map);
    } else {
        grid->clearance = clearance;
        copy_all(grid, map);
    }
    uint32_t busy_lines = refresh_axis(&grid->rows, (int32_t)map->height) +
                          refresh_axis(&grid->columns, (int32_t)map->width);
    grid->has_boundaries = has_boundaries(map);
    grid->is_sparse = !grid->has_boundaries && busy_lines <= (map->width + map->height) / 3;
    const covey_map *before = grid->map;
    grid->map = covey_map_retain(map);
    covey_map_release(before, allocator);
    return true;
}

void covey_bit_grid_clear(covey_bit_grid *grid, const covey_allocator *allocator)
{
    covey_map_release(grid->map, allocator);
    covey_release(allocator, grid->rows.clear);
    *grid = (covey_bit_grid){0};
}

/* ---- The goal ---- */

/* Replaces the bits that make scans stop at a cell, and returns their old values. */
static uint32_t exchange_pins(covey_bit_grid *grid, int32_t x, int32_t y, uint32_t bits)
{
    const covey_scan_axis *rows = &grid->rows, *columns = &grid->columns;
    int32_t in_rows = covey_plane_bit(rows->shape, x, y),
            in_columns = covey_plane_bit(columns->shape, y, x);
    const struct {
        uint8_t *plane;
        int32_t bit;
    } places[] = {{rows->forward_stops, in_rows},
                  {rows->backward_stops, in_rows},
                  {rows->has_jump_points, covey_scan_axis_line_bit(y)},
                  {columns->forward_stops, in_columns},
                  {columns->backward_stops, in_columns},
                  {columns->has_jump_points, covey_scan_axis_line_bit(x)}};
    uint32_t before = 0;
    for (uint32_t i = 0; i < COVEY_COUNT(places); i++) {
        before |= (uint32_t)covey_plane_has(places[i].plane, places[i].bit) << i;
        covey_plane_write(places[i].plane, places[i].bit, 1, bits >> i);
    }
    return before;
}

uint32_t covey_bit_grid_pin(covey_bit_grid *grid, int32_t x, int32_t y)
{
    return exchange_pins(grid, x, y, UINT32_MAX);
}

void covey_bit_grid_unpin(covey_bit_grid *grid, int32_t x, int32_t y, uint32_t before)
{
    exchange_pins(grid, x, y, before);
}
