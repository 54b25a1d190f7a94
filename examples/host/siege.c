/* A small game with no window, in which raiders cross a river and a tower shoots some of them. It
 * records a trace in siege.mcap. docs/guide/embedding.md explains it step by step. */
#include <covey/covey.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 24,
    HEIGHT = 12,
    RAIDERS = 40
};

static covey_world *world;

static _Noreturn void quit(const covey_error *error)
{
    (void)fprintf(stderr, "%s\n", error->message);
    exit(1);
}

static void check(covey_status status)
{
    if (status != COVEY_OK)
        quit(covey_world_error(world));
}

static void open_world(void)
{
    uint8_t cells[HEIGHT][WIDTH]; /* a river at x = 12, with bridges at y = 2 and y = 9 */
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            cells[y][x] = x == 12 && y != 2 && y != 9 ? COVEY_WALL : 1;

    const char *groups[] = {"raiders"};
    const char *keys[] = {"groups.raiders.goal=[220, 25]", "groups.raiders.goal_radius=6"};
    covey_world_plan plan = {.struct_size = sizeof plan, .cell_size = 10};
    plan.groups = groups;
    plan.group_count = 1;
    covey_options options = {.struct_size = sizeof options, .threads = 1};
    options.overrides = keys;
    options.override_count = 2;
    options.cells = cells[0];
    options.map_width = WIDTH;
    options.map_height = HEIGHT;

    covey_error error;
    if (covey_world_open_empty(&world, &plan, &options, &error) != COVEY_OK ||
        covey_world_record(world, "siege.mcap", NULL, &error) != COVEY_OK)
        quit(&error);
}

static void add_raiders(void)
{
    for (int i = 1; i <= RAIDERS; i++) {
        covey_boid_options raider = {.struct_size = sizeof raider, .position = {5, 2.5 * i}};
        raider.tag = (uint64_t)i; /* an entity, an index or anything else of yours */
        covey_id id;
        check(covey_world_add_boid(world, &raider, &id));
        if (i == RAIDERS) {
            check(covey_world_set_boid_goal(world, id, (double[]){220, 105}));
            check(covey_world_set_boid_speed(world, id, 2));
        }
    }
}

static bool build_wall(uint32_t x, uint32_t y)
{
    covey_rectangle wall = {x, y, 1, 1};
    covey_entrance gate = {.x = 5, .y = 60, .group = 0}; /* where more raiders may come in */
    covey_wall_proposal proposal = {sizeof proposal, &wall, 1, &gate, 1};
    covey_cut_off verdict = {.struct_size = sizeof verdict};
    check(covey_world_would_cut_off(world, &proposal, &verdict));
    if (!verdict.anyone)
        check(covey_world_block_cells(world, wall));
    return !verdict.anyone;
}

static int shoot(void)
{
    covey_id nearest;
    covey_boid_arrays arrays = {.struct_size = sizeof arrays, .capacity = 1, .ids = &nearest};
    size_t in_range;
    check(covey_world_boids_within(world, (double[]){150, 70}, 30, COVEY_EVERY_GROUP, &arrays,
                                   &in_range));
    if (in_range)
        check(covey_world_remove_boid(world, nearest));
    return in_range > 0;
}

static int run_tick(void)
{
    check(covey_world_step(world, 1));
    const covey_step_event *events;
    size_t count;
    check(covey_world_events(world, &events, &count));
    int arrived = 0;
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == COVEY_EVENT_ARRIVED && events[i].tag == RAIDERS)
            printf("the scout arrived at tick %" PRIu64 "\n", events[i].tick);
        arrived += events[i].kind == COVEY_EVENT_ARRIVED;
    }
    return arrived;
}

static void draw(void)
{
    double positions[RAIDERS][2];
    covey_boid_arrays arrays = {.struct_size = sizeof arrays, .capacity = RAIDERS};
    arrays.positions = positions[0]; /* or ids, groups, velocities and tags too */
    size_t count;
    check(covey_world_read_boids(world, COVEY_NOBODY, &arrays, &count));

    uint8_t cells[HEIGHT][WIDTH];
    check(covey_world_read_cells(world, (covey_rectangle){0, 0, WIDTH, HEIGHT}, cells[0]));
    for (size_t i = 0; i < count; i++)
        cells[(int)positions[i][1] / 10][(int)positions[i][0] / 10] = 0;
    for (int y = 0; y < HEIGHT; y++, putchar('\n'))
        for (int x = 0; x < WIDTH; x++)
            putchar(cells[y][x] & COVEY_WALL ? '#' : cells[y][x] ? '.' : 'r');
}

static bool roll_back(void)
{
    void *bytes;
    size_t size;
    check(covey_world_snapshot(world, &bytes, &size));
    check(covey_world_step(world, 8));
    uint64_t hash = covey_world_hash(world);

    check(covey_world_restore(world, bytes, size));
    covey_release(NULL, bytes);
    check(covey_world_step(world, 8));
    return covey_world_hash(world) == hash;
}

int main(void)
{
    open_world();
    add_raiders();
    printf("the north bridge is %s\n", build_wall(12, 2) ? "shut" : "needed");
    printf("the south bridge is %s\n", build_wall(12, 9) ? "shut" : "needed");
    printf("a rollback comes out %s\n", roll_back() ? "the same" : "differently");
    int arrived = 0, shot = 0;
    while (arrived + shot < RAIDERS && covey_world_tick(world) < 2000) {
        arrived += run_tick();
        if (covey_world_tick(world) % 10 == 0)
            shot += shoot();
        if (covey_world_tick(world) == 130)
            draw();
    }
    printf("%d arrived, and %d were shot\n", arrived, shot);
    printf("hash %016" PRIx64 "\n", covey_world_hash(world));

    covey_error error;
    if (covey_world_end_trace(world, &error) != COVEY_OK)
        quit(&error);
    covey_world_close(world);
    return 0;
}
