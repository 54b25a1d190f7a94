/* flood_times MAP X Y THREADS: times what `covey field` cannot, and prints medians as JSON.
 *
 * It floods the map from (X, Y), and closes and opens a door. The door is the narrowest gap that
 * the longest route goes through, between 80% and 95% of the way from the goal. A door's time
 * covers the edit and the repair. Then it floods a map of 32 by 24 cells. */
#include "actors/flood/flood.h"
#include "actors/map/keeper.h"
#include "actors/map/map.h"

#include <covey/atlas.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    TURNS = 21,
    SMALL_WIDTH = 32,
    SMALL_HEIGHT = 24
};

typedef struct bench {
    covey_runtime *runtime;
    covey_flood_settings settings;
    covey_id flood;
} bench;

static _Noreturn void die(const char *problem)
{
    (void)fprintf(stderr, "flood_times: %s\n", problem);
    exit(2);
}

static void must(const bench *world, covey_status status)
{
    if (status != COVEY_OK)
        die(covey_runtime_error(world->runtime)->message);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

static double median(double times[TURNS])
{
    qsort(times, TURNS, sizeof *times, compare);
    return times[TURNS / 2];
}

static covey_map *read_map(const char *path)
{
    covey_chart *chart;
    covey_error error;
    if (covey_chart_read(&chart, path, NULL, NULL, &error) != COVEY_OK)
        die(error.message);
    covey_map *map = covey_map_new(NULL, chart->width, chart->height, chart->cells);
    covey_chart_close(chart);
    if (!map)
        die("out of memory for the map");
    return map;
}

/* Open ground with a wall down the middle, and a gap at its foot. */
static covey_map *small_map(void)
{
    uint8_t cells[SMALL_HEIGHT][SMALL_WIDTH];
    for (int y = 0; y < SMALL_HEIGHT; y++)
        for (int x = 0; x < SMALL_WIDTH; x++)
            cells[y][x] = x == SMALL_WIDTH / 2 && y < SMALL_HEIGHT - 2 ? COVEY_WALL + 1 : 1;
    covey_map *map = covey_map_new(NULL, SMALL_WIDTH, SMALL_HEIGHT, (const uint8_t *)cells);
    if (!map)
        die("out of memory");
    return map;
}

static void open_bench(bench *world, covey_map *map, uint32_t threads)
{
    covey_runtime_options options = {sizeof options, .threads = threads};
    covey_error error;
    *world = (bench){.settings.cells_per_tick = UINT64_MAX};
    if (covey_runtime_new(&world->runtime, &options, &error) != COVEY_OK)
        die(error.message);
    must(world, covey_keeper_register(world->runtime, map, &world->flood, &world->settings.keeper));
    must(world, covey_flood_register(world->runtime, &world->settings, &world->flood));
}

/* From sending a message until the field that it calls for has taken effect. */
static double time_message(const bench *world, covey_id to, const covey_layout *type,
                           const void *message)
{
    double began = seconds();
    must(world, covey_runtime_send(world->runtime, to, type, message));
    must(world, covey_runtime_step(world->runtime, 2));
    return seconds() - began;
}

/* The field is dropped before each turn, or the next would only be a repair of it. */
static double time_floods(const bench *world, uint32_t goal)
{
    double times[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        covey_flood_request request = {.neighbours = 8};
        time_message(world, world->flood, &covey_flood_request_type, &request);
        request.goals = covey_blob_of_words(covey_runtime_blobs(world->runtime), &goal, 1);
        times[turn] = time_message(world, world->flood, &covey_flood_request_type, &request);
    }
    return median(times);
}

static covey_way way_at(const bench *world, uint32_t cell)
{
    return covey_flood_way(world->runtime, world->flood, (covey_where){0, cell});
}

static uint32_t farthest_cell(const bench *world, const covey_map *map)
{
    uint32_t farthest = 0;
    double most = 0;
    for (uint32_t i = 0; i < map->width * map->height; i++) {
        uint32_t cell = covey_cell_word(i % map->width, i / map->width);
        double distance = way_at(world, cell).distance;
        if (distance > most) {
            most = distance;
            farthest = cell;
        }
    }
    return farthest;
}

/* The open cells in line with one, from wall to wall, along the row or along the column. */
static covey_edit gap_through(const covey_map *map, uint32_t cell, bool along_row)
{
    int32_t x = (int32_t)covey_cell_x(cell), y = (int32_t)covey_cell_y(cell), length = 0;
    int32_t across = along_row, down = !along_row;
    while (covey_map_is_open(map, x - across, y - down))
        x -= across, y -= down;
    while (covey_map_is_open(map, x + length * across, y + length * down))
        length++;
    return (covey_edit){(uint32_t)x, (uint32_t)y, .width = along_row ? (uint32_t)length : 1,
                        .height = along_row ? 1 : (uint32_t)length};
}

static covey_edit find_door(const bench *world, const covey_map *map)
{
    uint32_t cell = farthest_cell(world, map);
    covey_way way = way_at(world, cell);
    covey_edit door = {0};
    for (double most = way.distance; way.distance > 0.8 * most; way = way_at(world, cell)) {
        covey_edit gap = gap_through(map, cell, covey_cell_y(way.next) != covey_cell_y(cell));
        if (way.distance < 0.95 * most &&
            (!door.width || gap.width * gap.height < door.width * door.height))
            door = gap;
        cell = way.next;
    }
    if (!door.width)
        die("the field is too small to have a far door");
    return door;
}

static void time_door(const bench *world, covey_edit door)
{
    static const char *const names[] = {[COVEY_EDIT_BLOCK] = "close", [COVEY_EDIT_OPEN] = "open"};
    double times[COVEY_COUNT(names)][TURNS];
    unsigned long long visits[COVEY_COUNT(names)];
    for (int turn = 0; turn < TURNS; turn++) {
        for (door.action = 0; door.action < COVEY_COUNT(names); door.action++) {
            times[door.action][turn] =
                time_message(world, world->settings.keeper, &covey_edit_type, &door);
            visits[door.action] = covey_flood_progress_of(world->runtime, world->flood, 0).visits;
        }
    }
    printf("\"door\": \"%u by %u at %u %u\", ", door.width, door.height, door.x, door.y);
    for (size_t i = 0; i < COVEY_COUNT(names); i++)
        printf("\"%s_ms\": %.4f, \"%s_visits\": %llu, ", names[i], median(times[i]) * 1e3, names[i],
               visits[i]);
}

static uint32_t number(const char *text)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (end == text || *end || value >= COVEY_MAX_MAP_SIDE)
        die("X, Y and THREADS are small whole numbers");
    return (uint32_t)value;
}

int main(int count, char **arguments)
{
    if (count != 5)
        die("usage: flood_times MAP X Y THREADS");
    uint32_t goal = covey_cell_word(number(arguments[2]), number(arguments[3]));
    uint32_t threads = number(arguments[4]);
    bench world;
    covey_map *map = read_map(arguments[1]);
    open_bench(&world, (covey_map *)covey_map_retain(map), threads);
    printf("{\"flood_ms\": %.4f, ", time_floods(&world, goal) * 1e3);
    printf("\"visits\": %llu, ",
           (unsigned long long)covey_flood_progress_of(world.runtime, world.flood, 0).visits);
    time_door(&world, find_door(&world, map));
    covey_runtime_destroy(world.runtime);
    covey_map_release(map, NULL);

    open_bench(&world, small_map(), threads);
    printf("\"small_us\": %.2f}\n", time_floods(&world, covey_cell_word(0, 0)) * 1e6);
    covey_runtime_destroy(world.runtime);
    return 0;
}
