/* Random maps for paths, and the check of a path against Dijkstra's algorithm. */
#include "tests/actors/support/reference_path.h"

#include <math.h>
#include <stdlib.h>

/* Check records each assertion that holds, which is too slow for every cell of every path. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s", #condition);                                                        \
    } while (0)

covey_edit plain_random_edit(uint64_t *seed, const plain_map *plain, bool with_costs)
{
    covey_edit edit = {0};
    edit.x = draw_below(seed, plain->width);
    edit.y = draw_below(seed, plain->height);
    edit.width = 1 + draw_below(seed, draw_below(seed, 3) ? 4 : plain->width);
    edit.height = 1 + draw_below(seed, edit.width > 4 ? 3 : plain->height / 2);
    edit.action = draw_below(seed, with_costs ? 3 : 2);
    edit.cost = 1 + draw_below(seed, 9);
    return edit;
}

plain_map plain_random(uint64_t *seed, int width, int height, int least, int most)
{
    static const uint32_t walls_in_a_thousand[] = {0, 3, 20, 100, 250, 380};
    uint32_t walls = walls_in_a_thousand[draw_below(seed, COVEY_COUNT(walls_in_a_thousand))];
    plain_map plain = plain_filled(width, height, OPEN_CELL);
    for (int i = 0; i < width * height; i++) {
        plain.cells[i] = (uint8_t)(least + draw_below(seed, most - least + 1));
        plain.cells[i] += draw_below(seed, 1000) < walls ? COVEY_WALL : 0;
    }
    for (uint32_t bars = draw_below(seed, (width + height) / 5); bars > 0; bars--) {
        covey_edit edit = plain_random_edit(seed, &plain, false);
        plain_edit(&plain, &edit);
    }
    return plain;
}

plain_map plain_winding(int width, int height, uint8_t cost)
{
    plain_map plain = plain_filled(width, height, cost);
    for (int y = 1; y < height; y += 2)
        memset(&plain.cells[y * width + (y % 4 == 3)], WALL_CELL, width - 1);
    return plain;
}

/* Returns 0 for a wall, and for a cell off the map. */
static int cost_at(const plain_map *plain, int x, int y)
{
    if (x < 0 || y < 0 || x >= plain->width || y >= plain->height)
        return 0;
    int cell = plain->cells[y * plain->width + x];
    return cell < COVEY_WALL ? cell : 0;
}

static int x_of(uint32_t cell)
{
    return (int)covey_cell_x(cell);
}

static int y_of(uint32_t cell)
{
    return (int)covey_cell_y(cell);
}

/* Draws up to `tries` cells, some of them off the map, and returns the first clear one or else the
 * last. */
static uint32_t random_cell(uint64_t *seed, const plain_map *plain, int clearance, int tries)
{
    for (;;) {
        int x = (int)draw_below(seed, plain->width + 2);
        int y = (int)draw_below(seed, plain->height + 2);
        if (--tries == 0 || plain_is_clear(plain, x, y, clearance))
            return covey_cell_word(x, y);
    }
}

covey_path_request plain_random_request(uint64_t *seed, const plain_map *plain, uint32_t clearance)
{
    covey_path_request request = {.clearance = clearance};
    request.from = random_cell(seed, plain, (int)clearance, 8);
    request.to = random_cell(seed, plain, (int)clearance, draw_below(seed, 4) ? 8 : 1);
    request.flags = draw_below(seed, COVEY_PATH_LENGTH_ONLY);
    return request;
}

/* Returns the map with a wall wherever there is too little room. */
static plain_map erode(const plain_map *plain, int clearance)
{
    plain_map eroded = plain_filled(plain->width, plain->height, WALL_CELL);
    for (int i = 0; i < plain->width * plain->height; i++)
        if (plain_is_clear(plain, i % plain->width, i / plain->width, clearance))
            eroded.cells[i] = plain->cells[i];
    return eroded;
}

/* Returns infinity if the step is not allowed. */
static double step_cost(const plain_map *plain, int x, int y, int dx, int dy, uint32_t flags)
{
    int moved = abs(dx) + abs(dy);
    if (abs(dx) > 1 || abs(dy) > 1 || !moved ||
        (moved == 2 && flags & COVEY_PATH_FOUR_NEIGHBOURS) || !cost_at(plain, x + dx, y + dy) ||
        !cost_at(plain, x + dx, y) || !cost_at(plain, x, y + dy))
        return INFINITY;
    return sqrt(moved) * (cost_at(plain, x, y) + cost_at(plain, x + dx, y + dy)) / 2;
}

/* Dijkstra's algorithm, with an unsorted list for a queue. */
static double *distances_from(const plain_map *plain, uint32_t from, uint32_t flags)
{
    size_t cells = (size_t)plain->width * plain->height, waiting = 0;
    double *distances = calloc(cells, sizeof *distances);
    int *queue = calloc(cells, sizeof *queue);
    REQUIRE(distances && queue);
    for (size_t i = 0; i < cells; i++)
        distances[i] = INFINITY;
    queue[waiting++] = y_of(from) * plain->width + x_of(from);
    distances[queue[0]] = 0;
    while (waiting > 0) {
        size_t best = 0;
        for (size_t i = 1; i < waiting; i++)
            best = distances[queue[i]] < distances[queue[best]] ? i : best;
        int cell = queue[best], x = cell % plain->width, y = cell / plain->width;
        queue[best] = queue[--waiting];
        for (int i = 0; i < 9; i++) {
            int dx = i % 3 - 1, dy = i / 3 - 1, next = cell + dy * plain->width + dx;
            double distance = distances[cell] + step_cost(plain, x, y, dx, dy, flags);
            if (isinf(distance) || distance >= distances[next])
                continue;
            if (isinf(distances[next]))
                queue[waiting++] = next;
            distances[next] = distance;
        }
    }
    free(queue);
    return distances;
}

/* Returns the reachable cell nearest to `to`, and stores its distance from the start in `cost`. */
static uint32_t nearest_to(const plain_map *plain, const covey_path_request *request, double *cost)
{
    double *distances = distances_from(plain, request->from, request->flags), least = INFINITY;
    uint32_t best = 0;
    for (int y = 0; y < plain->height; y++)
        for (int x = 0; x < plain->width; x++) {
            double dx = x - x_of(request->to), dy = y - y_of(request->to);
            double square = dx * dx + dy * dy, distance = distances[y * plain->width + x];
            if (isinf(distance) || square > least || (square == least && distance > *cost - 1e-8))
                continue;
            least = square;
            *cost = distance;
            best = covey_cell_word(x, y);
        }
    free(distances);
    return best;
}

/* Narrows the interval of time in which a line that moves by `move` is within half a cell of
 * `offset`. */
static void clip(int offset, int move, double *enter, double *leave)
{
    if (move) {
        double one = (offset - 0.5) / move, other = (offset + 0.5) / move;
        *enter = fmax(*enter, fmin(one, other));
        *leave = fmin(*leave, fmax(one, other));
    }
}

/* Adds up the cost of a line by clipping it to each cell of its bounding box. Returns infinity if
 * it touches a wall. */
static double line_cost(const plain_map *plain, uint32_t from, uint32_t to)
{
    int across = x_of(to) - x_of(from), down = y_of(to) - y_of(from);
    double cost = 0;
    for (int dy = down < 0 ? down : 0; dy <= (down < 0 ? 0 : down); dy++)
        for (int dx = across < 0 ? across : 0; dx <= (across < 0 ? 0 : across); dx++) {
            double enter = 0, leave = 1;
            clip(dx, across, &enter, &leave);
            clip(dy, down, &enter, &leave);
            if (enter > leave + 1e-12)
                continue;
            int cell = cost_at(plain, x_of(from) + dx, y_of(from) + dy);
            if (!cell)
                return INFINITY;
            cost += cell * (leave - enter);
        }
    return cost * hypot(across, down);
}

static double cost_through(const plain_map *plain, const uint32_t *cells, size_t count,
                           uint32_t flags)
{
    double cost = 0;
    for (size_t i = 1; i < count; i++) {
        int x = x_of(cells[i - 1]), y = y_of(cells[i - 1]);
        REQUIRE(cells[i] != cells[i - 1]);
        cost += flags & COVEY_PATH_SMOOTH
                    ? line_cost(plain, cells[i - 1], cells[i])
                    : step_cost(plain, x, y, x_of(cells[i]) - x, y_of(cells[i]) - y, flags);
    }
    return cost;
}

static void check_cells(const plain_map *plain, uint32_t flags, const covey_path_result *result,
                        double cheapest)
{
    double cost = cost_through(plain, result->cells, result->count, flags);
    ck_assert_msg(fabs(cost - result->length) <= 1e-12 * cheapest,
                  "the cells cost %.15g, not %.15g", cost, result->length);
    ck_assert_msg(cost <= cheapest * (1 + 1e-6), "the cells cost %f, not %f", cost, cheapest);
    for (size_t i = 2; flags & COVEY_PATH_SMOOTH && i < result->count; i++)
        REQUIRE(line_cost(plain, result->cells[i - 2], result->cells[i]) >
                cost_through(plain, result->cells + i - 2, 3, flags) * (1 - 1e-6));
}

void plain_check(const plain_map *plain, const covey_path_request *request,
                 const covey_path_result *result)
{
    plain_map eroded = erode(plain, (int)request->clearance);
    bool starts = cost_at(&eroded, x_of(request->from), y_of(request->from));
    double cheapest = INFINITY;
    uint32_t end = starts ? nearest_to(&eroded, request, &cheapest) : 0;
    REQUIRE(result->found == (starts && end == request->to));
    if (result->found || (starts && request->flags & COVEY_PATH_PARTIAL)) {
        REQUIRE(result->count > 0 && result->cells[0] == request->from);
        REQUIRE(result->cells[result->count - 1] == end);
        check_cells(&eroded, request->flags, result, cheapest);
    } else {
        REQUIRE(result->count == 0 && result->length == 0);
    }
    free(eroded.cells);
}
