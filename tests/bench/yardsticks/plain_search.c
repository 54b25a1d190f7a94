/* plain_search: textbook grid searches, kept plain on purpose, as a yardstick.
 *
 *   plain_search paths MAP SCEN        A* over every row of a Moving AI scenario
 *   plain_search field MAP X Y [4|8]   distance from (X, Y) to every cell
 *
 * Build: cc -std=c11 -D_POSIX_C_SOURCE=200809L -O2 -o plain_search plain_search.c -lm
 *
 * '.', 'G' and 'S' are open; every other letter is a wall. A straight step costs
 * 1 and a diagonal step sqrt(2). A diagonal step needs both cells beside it open.
 * Times cover the search alone, not reading the files or allocating memory.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SQRT2 1.41421356237309504880
#define MAX_SIDE 16384
#define NO_GOAL (-1)
#define CLOSED (-1)
#define UNREACHED (-1.0)

/* The map has a one-cell wall around it, so a step needs no bounds check. */
typedef struct {
    int width, height, stride, cells;
    uint8_t *open;
} Map;

/* A node's fields mean something only while its stamp is the current generation. */
typedef struct {
    double g;
    uint32_t stamp;
    int slot, parent;
} Node;
typedef struct {
    double f, g;
    int cell;
} Entry;
typedef struct {
    const Map *map;
    Node *nodes;
    Entry *heap;
    int size;
    uint32_t generation;
} Search;

/* The slack is the error that the precision of the printed length allows. */
typedef struct {
    int start, goal;
    double length, slack;
} Query;

static const int DX[8] = {1, -1, 0, 0, 1, 1, -1, -1};
static const int DY[8] = {0, 0, 1, -1, 1, -1, 1, -1};

static void die(const char *subject, const char *problem)
{
    (void)fprintf(stderr, "plain_search: %s: %s\n", subject, problem);
    exit(2);
}

/* Zeroed memory with every page touched, so that page faults are not timed. */
static void *allocate(size_t count, size_t size)
{
    char *memory = calloc(count, size);
    if (!memory)
        die("memory", "not enough");
    for (size_t i = 0; i < count * size; i += 4096)
        ((volatile char *)memory)[i] = 0;
    return memory;
}

static double seconds(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

/* ---- Files ---- */

static int cell_at(const Map *map, int x, int y)
{
    if (x < 0 || y < 0 || x >= map->width || y >= map->height)
        die("position", "outside the map");
    return (y + 1) * map->stride + x + 1;
}

static Map read_map(const char *path)
{
    Map map;
    int header = 0;
    FILE *file = fopen(path, "r");
    if (!file)
        die(path, "cannot open");
    if (fscanf(file, " type %*s height %9d width %9d map%n", &map.height, &map.width, &header) !=
            2 ||
        !header)
        die(path, "bad header");
    if (map.width < 1 || map.height < 1 || map.width > MAX_SIDE || map.height > MAX_SIDE)
        die(path, "bad size");
    map.stride = map.width + 2;
    map.cells = map.stride * (map.height + 2);
    map.open = allocate(map.cells, 1);
    for (int y = 0; y < map.height; y++)
        for (int x = 0; x < map.width; x++) {
            char letter;
            if (fscanf(file, " %c", &letter) != 1)
                die(path, "too few cells");
            map.open[cell_at(&map, x, y)] = letter == '.' || letter == 'G' || letter == 'S';
        }
    (void)fclose(file);
    return map;
}

/* Real files print two decimals, six significant digits, or eight decimals. */
static double slack_for(const char *printed, int old_format)
{
    return old_format ? 0.00501 : 1e-5 * fmax(1.0, atof(printed));
}

static Query *read_scenario(const char *path, const Map *map, int *count)
{
    char version[16], length[32];
    int x0, y0, x1, y1, fields, capacity = 0;
    Query *queries = NULL;
    FILE *file = fopen(path, "r");
    if (!file)
        die(path, "cannot open");
    if (fscanf(file, " version %15s", version) != 1)
        die(path, "no version line");
    *count = 0;
    while ((fields = fscanf(file, "%*d %*s %*d %*d %9d %9d %9d %9d %31s", &x0, &y0, &x1, &y1,
                            length)) == 5) {
        if (*count == capacity) {
            capacity = 2 * capacity + 256;
            queries = realloc(queries, capacity * sizeof *queries);
            if (!queries)
                die("memory", "not enough");
        }
        queries[(*count)++] = (Query){cell_at(map, x0, y0), cell_at(map, x1, y1), atof(length),
                                      slack_for(length, !strcmp(version, "1.0"))};
    }
    if (fields != EOF || *count == 0)
        die(path, "bad row, or no rows");
    (void)fclose(file);
    return queries;
}

/* ---- Binary heap with decrease-key; ties go to the larger g ---- */

static int before(Entry a, Entry b)
{
    return a.f < b.f || (a.f == b.f && a.g > b.g);
}

static void place(Search *s, int slot, Entry entry)
{
    s->heap[slot] = entry;
    s->nodes[entry.cell].slot = slot;
}

static void sift_up(Search *s, int slot, Entry entry)
{
    for (; slot > 0 && before(entry, s->heap[(slot - 1) / 2]); slot = (slot - 1) / 2)
        place(s, slot, s->heap[(slot - 1) / 2]);
    place(s, slot, entry);
}

static int pop(Search *s)
{
    int cell = s->heap[0].cell, slot = 0;
    Entry last = s->heap[--s->size];
    for (int child; (child = 2 * slot + 1) < s->size; slot = child) {
        if (child + 1 < s->size && before(s->heap[child + 1], s->heap[child]))
            child++;
        if (!before(s->heap[child], last))
            break;
        place(s, slot, s->heap[child]);
    }
    place(s, slot, last);
    s->nodes[cell].slot = CLOSED;
    return cell;
}

/* ---- Searches ---- */

static Search new_search(const Map *map)
{
    return (Search){map, allocate(map->cells, sizeof(Node)), allocate(map->cells, sizeof(Entry)), 0,
                    0};
}

static void free_search(Search *s)
{
    free(s->nodes);
    free(s->heap);
}

static double octile(int dx, int dy)
{
    dx = abs(dx);
    dy = abs(dy);
    return dx > dy ? dx + (SQRT2 - 1) * dy : dy + (SQRT2 - 1) * dx;
}

/* A* to the goal, returning the path's length or UNREACHED; with NO_GOAL, Dijkstra to every cell.
 */
static double best_first(Search *s, int start, int goal)
{
    const uint8_t *open = s->map->open;
    int stride = s->map->stride, goal_x = goal % stride, goal_y = goal / stride;
    s->generation++;
    s->size = 0;
    if (!open[start] || (goal != NO_GOAL && !open[goal]))
        return UNREACHED;
    s->nodes[start] = (Node){0, s->generation, 0, start};
    sift_up(s, s->size++, (Entry){0, 0, start});
    while (s->size > 0) {
        int cell = pop(s), x = cell % stride, y = cell / stride;
        double here = s->nodes[cell].g;
        if (cell == goal)
            return here;
        for (int d = 0; d < 8; d++) {
            int next = cell + DY[d] * stride + DX[d], diagonal = d >= 4;
            if (!open[next])
                continue;
            if (diagonal && !(open[cell + DX[d]] && open[cell + DY[d] * stride]))
                continue;
            Node *node = &s->nodes[next];
            double g = here + (diagonal ? SQRT2 : 1);
            if (node->stamp != s->generation) {
                node->stamp = s->generation;
                node->slot = s->size++;
            } else if (node->slot == CLOSED || g >= node->g - 1e-9) {
                continue;
            }
            node->g = g;
            node->parent = cell;
            double h = goal == NO_GOAL ? 0 : octile(x + DX[d] - goal_x, y + DY[d] - goal_y);
            sift_up(s, node->slot, (Entry){g + h, g, next});
        }
    }
    return UNREACHED;
}

/* Four neighbours and unit costs; a cell that is not reached gets -1. */
static void breadth_first(const Map *map, int start, int *distance, int *queue)
{
    int head = 0, tail = 0;
    for (int cell = 0; cell < map->cells; cell++)
        distance[cell] = -1;
    if (!map->open[start])
        return;
    distance[start] = 0;
    queue[tail++] = start;
    while (head < tail) {
        int cell = queue[head++];
        for (int d = 0; d < 4; d++) {
            int next = cell + DY[d] * map->stride + DX[d];
            if (!map->open[next] || distance[next] >= 0)
                continue;
            distance[next] = distance[cell] + 1;
            queue[tail++] = next;
        }
    }
}

/* ---- Commands ---- */

/* A scenario marks "no path" with a length of 0 between two different cells. */
static int agrees(const Query *q, double found)
{
    if (q->length <= 0 && q->start != q->goal)
        return found == UNREACHED;
    return found != UNREACHED && fabs(found - q->length) <= q->slack;
}

static int run_paths(const Map *map, const char *scenario)
{
    int count, mismatches = 0;
    Query *queries = read_scenario(scenario, map, &count);
    Search search = new_search(map);
    double began = seconds();
    for (int i = 0; i < count; i++)
        mismatches += !agrees(&queries[i], best_first(&search, queries[i].start, queries[i].goal));
    double elapsed = seconds() - began;
    printf("queries %d mismatches %d us_per_query %.2f\n", count, mismatches,
           elapsed * 1e6 / count);
    free_search(&search);
    free(queries);
    return mismatches > 0;
}

static int run_field(const Map *map, int source, int neighbours)
{
    Search search = new_search(map);
    int *steps = allocate(map->cells, sizeof(int)), *queue = allocate(map->cells, sizeof(int)),
        reached = 0;
    double max = 0, sum = 0, began = seconds();
    if (neighbours == 4)
        breadth_first(map, source, steps, queue);
    else
        best_first(&search, source, NO_GOAL);
    double elapsed = seconds() - began;
    for (int cell = 0; cell < map->cells; cell++) {
        const Node *node = &search.nodes[cell];
        double distance = neighbours == 4                    ? steps[cell]
                          : node->stamp == search.generation ? node->g
                                                             : UNREACHED;
        if (distance < 0)
            continue;
        reached++;
        sum += distance;
        max = fmax(max, distance);
    }
    printf("reached %d max %.6f sum %.3f ms %.3f\n", reached, max, sum, elapsed * 1e3);
    free_search(&search);
    free(steps);
    free(queue);
    return 0;
}

int main(int argc, char **argv)
{
    int paths = argc == 4 && !strcmp(argv[1], "paths");
    int field = (argc == 5 || argc == 6) && !strcmp(argv[1], "field");
    int neighbours = argc == 6 ? atoi(argv[5]) : 8;
    if ((!paths && !field) || (neighbours != 4 && neighbours != 8))
        die("usage", "paths MAP SCEN, or field MAP X Y [4|8]");
    Map map = read_map(argv[2]);
    int status = paths ? run_paths(&map, argv[3])
                       : run_field(&map, cell_at(&map, atoi(argv[3]), atoi(argv[4])), neighbours);
    free(map.open);
    return status;
}
