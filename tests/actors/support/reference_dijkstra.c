/* Random maps for floods, and the reference distances over them. */
#include "tests/actors/support/reference_dijkstra.h"

#include <math.h>
#include <stdlib.h>

/* This is the documented length of a diagonal. With it, routes of different lengths differ by at
 * least 1 / 1970, so doubles can recognise a tie. */
#define DIAGONAL (1393.0 / 985)
#define TIE 1e-4

static const int step_x[8] = {1, 0, -1, 0, 1, -1, -1, 1}, step_y[8] = {0, 1, 0, -1, 1, 1, -1, -1};

static void *allocate(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (!block)
        abort();
    return block;
}

static covey_edit draw_rectangle(uint64_t *seed, const plain_map *plain, uint32_t most_side)
{
    covey_edit edit = {0};
    edit.x = draw_below(seed, (uint32_t)plain->width);
    edit.y = draw_below(seed, (uint32_t)plain->height);
    edit.width = 1 + draw_below(seed, most_side);
    edit.height = 1 + draw_below(seed, most_side);
    edit.cost = 1 + draw_below(seed, draw_below(seed, 4) ? 4 : COVEY_MAX_COST);
    return edit;
}

plain_map draw_flood_map(uint64_t *seed, int width, int height, int kind)
{
    static const uint32_t walls_in_1000[] = {0, 3, 20, 250};
    plain_map plain = plain_filled(width, height, draw_below(seed, 4) ? 1 : 9);
    uint32_t walls = walls_in_1000[draw_below(seed, COVEY_COUNT(walls_in_1000))];
    for (size_t i = 0; i < plain_area(&plain); i++) {
        if (kind % 3 == 2)
            plain.cells[i] = (uint8_t)(1 + draw_below(seed, kind % 2 ? 3 : COVEY_MAX_COST));
        if (draw_below(seed, 1000) < walls)
            plain.cells[i] |= COVEY_WALL;
    }
    for (size_t i = 0; i < plain_area(&plain) / 1500; i++) {
        covey_edit wall = draw_rectangle(seed, &plain, 70);
        *(i % 2 ? &wall.width : &wall.height) = 1;
        plain_edit(&plain, &wall);
    }
    for (int i = 0; kind % 3 == 1 && i < 3; i++) {
        covey_edit patch = draw_rectangle(seed, &plain, 40);
        patch.action = COVEY_EDIT_COST;
        plain_edit(&plain, &patch);
    }
    return plain;
}

field_spec spec_for_goal(uint32_t x, uint32_t y)
{
    return (field_spec){.neighbours = 8, .goal_count = 1, .goals = {covey_cell_word(x, y)}};
}

field_spec draw_field_spec(uint64_t *seed, const plain_map *plain)
{
    field_spec spec = {.neighbours = draw_below(seed, 3) ? 8 : 4};
    spec.clearance = draw_below(seed, 3) ? 0 : 1 + draw_below(seed, 2);
    spec.goal_count = 2 + draw_below(seed, draw_below(seed, 4) ? 2 : MOST_GOALS - 1);
    for (size_t i = 0; i < spec.goal_count; i++) {
        uint32_t x = draw_below(seed, (uint32_t)plain->width + 1);
        spec.goals[i] = covey_cell_word(x, draw_below(seed, (uint32_t)plain->height + 1));
    }
    return spec;
}

/* Edits favour the places that are hard to get right: goals, and the corners of chunks. */
covey_edit draw_edit(uint64_t *seed, const plain_map *plain, const field_spec *spec)
{
    covey_edit edit = draw_rectangle(seed, plain, draw_below(seed, 5) ? 4 : 50);
    edit.action = draw_below(seed, 3);
    uint32_t place = draw_below(seed, 6);
    if (place == 0) {
        edit.x = covey_cell_x(spec->goals[0]);
        edit.y = covey_cell_y(spec->goals[0]);
    } else if (place == 1) {
        edit.x = 61 + draw_below(seed, 5);
        edit.y = 61 + draw_below(seed, 5);
    }
    return edit;
}

/* ---- Dijkstra ---- */

typedef struct entry {
    double distance;
    int cell;
} entry;

typedef struct search {
    const plain_map *plain;
    bool *usable;
    double *distances;
    entry *heap;
    size_t size;
} search;

static bool is_usable(const search *run, int x, int y)
{
    return x >= 0 && y >= 0 && x < run->plain->width && y < run->plain->height &&
           run->usable[y * run->plain->width + x];
}

/* Returns infinity if the step cannot be taken. */
static double step_cost(const search *run, int cell, uint32_t direction, int *there)
{
    const plain_map *plain = run->plain;
    int x = cell % plain->width, y = cell / plain->width;
    int next_x = x + step_x[direction], next_y = y + step_y[direction];
    *there = cell;
    if (!is_usable(run, next_x, next_y) || !is_usable(run, x, next_y) || !is_usable(run, next_x, y))
        return INFINITY;
    *there = next_y * plain->width + next_x;
    return (direction < 4 ? 1 : DIAGONAL) * (plain->cells[cell] + plain->cells[*there]) / 2;
}

static void relax(search *run, int cell, double distance)
{
    if (!(distance < run->distances[cell] - TIE))
        return;
    run->distances[cell] = distance;
    size_t at = run->size++;
    for (; at && run->heap[(at - 1) / 2].distance > distance; at = (at - 1) / 2)
        run->heap[at] = run->heap[(at - 1) / 2];
    run->heap[at] = (entry){distance, cell};
}

static entry pop(search *run)
{
    entry first = run->heap[0], last = run->heap[--run->size];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < run->size; at = child) {
        child += child + 1 < run->size && run->heap[child + 1].distance < run->heap[child].distance;
        if (run->heap[child].distance >= last.distance)
            break;
        run->heap[at] = run->heap[child];
    }
    run->heap[at] = last;
    return first;
}

static covey_way way_of(const search *run, int cell, uint32_t neighbours)
{
    if (isinf(run->distances[cell]))
        return (covey_way){0};
    covey_way way = {.distance = run->distances[cell], .reached = 1};
    int next = cell;
    for (uint32_t direction = neighbours; direction--;) {
        int there;
        double cost = step_cost(run, cell, direction, &there);
        if (run->distances[there] + cost < way.distance + TIE) {
            way.parents |= (uint8_t)(1U << direction);
            next = there;
        }
    }
    way.next =
        covey_cell_word((uint32_t)(next % run->plain->width), (uint32_t)(next / run->plain->width));
    return way;
}

covey_way *expected_ways(const plain_map *plain, const field_spec *spec)
{
    size_t area = plain_area(plain);
    search run = {plain, allocate(area, sizeof(bool)), allocate(area, sizeof(double)),
                  allocate(8 * area + MOST_GOALS, sizeof(entry)), 0};
    for (int cell = 0; cell < (int)area; cell++) {
        run.usable[cell] =
            plain_is_clear(plain, cell % plain->width, cell / plain->width, (int)spec->clearance);
        run.distances[cell] = INFINITY;
    }
    for (size_t i = 0; i < spec->goal_count; i++) {
        int x = (int)covey_cell_x(spec->goals[i]), y = (int)covey_cell_y(spec->goals[i]);
        if (is_usable(&run, x, y))
            relax(&run, y * plain->width + x, 0);
    }
    while (run.size) {
        entry here = pop(&run);
        for (uint32_t direction = 0; direction < spec->neighbours; direction++) {
            int there;
            double cost = step_cost(&run, here.cell, direction, &there);
            relax(&run, there, here.distance + cost);
        }
    }
    covey_way *ways = allocate(area, sizeof *ways);
    for (int cell = 0; cell < (int)area; cell++)
        ways[cell] = way_of(&run, cell, spec->neighbours);
    free(run.usable);
    free(run.distances);
    free(run.heap);
    return ways;
}
