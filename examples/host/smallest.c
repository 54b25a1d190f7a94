/* The smallest host: runs a scenario for 100 ticks, and prints its hash. */
#include <covey/covey.h>

#include <inttypes.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    covey_world *world;
    covey_error error = {.message = "usage: smallest SCENARIO"};
    if (count != 2 || covey_world_open(&world, arguments[1], NULL, &error) != COVEY_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    covey_status status = covey_world_step(world, 100);
    if (status == COVEY_OK)
        printf("%016" PRIx64 "\n", covey_world_hash(world));
    else
        (void)fprintf(stderr, "%s\n", covey_world_error(world)->message);
    covey_world_close(world);
    return status != COVEY_OK;
}
