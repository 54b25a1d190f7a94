/* Usage: player SCENARIO SNAPSHOT [TRACE]
 *
 * Saves a scenario's world at tick 16. For the town, it goes on to record the calls that host.c
 * leaves out. */
#include <covey/covey.h>
#include <stdio.h>

static bool save(covey_world *world, const char *path)
{
    void *bytes;
    size_t size;
    if (covey_world_snapshot(world, &bytes, &size) != COVEY_OK)
        return false;
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    covey_release(NULL, bytes);
    return file && fclose(file) == 0 && written;
}

static bool direct(covey_world *world)
{
    covey_runtime *runtime = covey_world_runtime(world);
    covey_id boids = covey_world_boids(world), first, request;
    covey_path_options path = {sizeof path, .tag = 5, .to_x = 22, .to_y = 11};
    const uint8_t cells[] = {2, 0, 3, COVEY_WALL + 4};
    covey_network network = {sizeof network, boids,       covey_world_flood(world),
                             .latency = 1,   .jitter = 1, .loss = 0.25};
    if (covey_world_scatter_boids(world, 1, NULL, NULL, 6, &first) != COVEY_OK ||
        covey_world_step(world, 1) != COVEY_OK)
        return false;
    covey_partition partition = {sizeof partition, first + 4, first + 5, .until = 26};
    return !(covey_world_remove_boid(world, first) ||
             covey_world_move_boid(world, first + 1, (double[]){3, 3}, (double[]){0, 1}) ||
             covey_world_set_boid_tag(world, first + 1, 9) ||
             covey_world_set_boid_goal(world, first + 1, (double[]){45, 21}) ||
             covey_world_set_boid_speed(world, first + 2, 0.25) ||
             covey_world_set_group_goals(world, 0, (double[]){3, 21}, 1) ||
             covey_world_write_cells(world, (covey_rectangle){2, 9, 2, 2}, cells) ||
             covey_world_request_path(world, &path, &request) ||
             covey_world_cancel_path(world, request) || covey_runtime_monitor(runtime, first + 2) ||
             covey_runtime_crash(runtime, first + 3) ||
             covey_runtime_set_network(runtime, &network) ||
             covey_runtime_partition(runtime, &partition));
}

int main(int count, char **arguments)
{
    covey_world *world;
    covey_record_options options = {sizeof options, .snapshot_every = 8};
    if (count < 3 || covey_world_open(&world, arguments[1], NULL, NULL) != COVEY_OK)
        return 2;
    bool done = covey_world_step(world, 16) == COVEY_OK && save(world, arguments[2]);
    if (done && count > 3) {
        done = covey_world_record(world, arguments[3], &options, NULL) == COVEY_OK &&
               direct(world) && covey_world_step(world, 13) == COVEY_OK &&
               covey_world_end_trace(world, NULL) == COVEY_OK;
        printf("%016llx\n", (unsigned long long)covey_world_hash(world));
    }
    if (!done)
        (void)fprintf(stderr, "%s\n", covey_world_error(world)->message);
    covey_world_close(world);
    return !done;
}
