/* Records a host that does one of everything that a journal holds, into the file that it is given.
 */
#include <covey/covey.h>
#include <stdio.h>
#include <stdlib.h>

static void must(covey_status status, const covey_error *error)
{
    if (status != COVEY_OK) {
        (void)fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static void direct(covey_world *world)
{
    const covey_error *error = covey_world_error(world);
    covey_id id;
    covey_boid_options boid = {sizeof boid, .tag = 7, .position = {1.5, 1.5}};
    covey_path_options path = {sizeof path, .to_x = 11, .to_y = 7};
    must(covey_world_add_boid(world, &boid, &id), error);
    must(covey_world_block_cells(world, (covey_rectangle){5, 0, 1, 6}), error);
    must(covey_world_request_path(world, &path, &id), error);
    must(covey_world_set_number(world, "groups.a.max_speed", 0.75), error);
    must(covey_world_set_number(world, "flock.poll_every", 2), error);
}

static void meddle(covey_world *world)
{
    covey_runtime *runtime = covey_world_runtime(world);
    const covey_error *error = covey_runtime_error(runtime);
    covey_id club, first = covey_actor_id(covey_world_boids(world), 0);
    must(covey_runtime_group(runtime, "club", &club), error);
    must(covey_runtime_join(runtime, club, first), error);
    must(covey_runtime_join(runtime, club, first + 1), error);
    must(covey_runtime_leave(runtime, club, first), error);
    must(covey_runtime_set_timer(runtime, (covey_timer){club, &covey_stop_type, 0, 2, 0}), error);
    must(covey_runtime_set_timer(runtime, (covey_timer){first, &covey_stop_type, 0, 2, 0}), error);
    covey_runtime_cancel_timer(runtime, first, &covey_stop_type);
    covey_error posting;
    must(covey_runtime_post(runtime, first + 2, &covey_stop_type, NULL, &posting), &posting);
}

int main(int count, char **arguments)
{
    static const char scenario[] = "groups: {a: {count: 5, goal: [11, 1], on_arrival: stay}}";
    uint8_t cells[12 * 8];
    memset(cells, 1, sizeof cells);
    covey_options options = {sizeof options, .cells = cells, .map_width = 12, .map_height = 8};
    covey_world *world;
    covey_error error;
    must(covey_world_open_text(&world, scenario, strlen(scenario), "game.yaml", &options, &error),
         &error);
    must(covey_world_record(world, count == 2 ? arguments[1] : NULL, NULL, &error), &error);
    direct(world);
    must(covey_world_step(world, 4), covey_world_error(world));
    void *saved;
    size_t size;
    must(covey_world_snapshot(world, &saved, &size), covey_world_error(world));
    must(covey_world_step(world, 3), covey_world_error(world));
    must(covey_world_restore(world, saved, size), covey_world_error(world));
    covey_release(NULL, saved);
    meddle(world);
    must(covey_world_step(world, 6), covey_world_error(world));
    must(covey_world_end_trace(world, &error), &error);
    printf("%016llx\n", (unsigned long long)covey_world_hash(world));
    covey_world_close(world);
    return 0;
}
