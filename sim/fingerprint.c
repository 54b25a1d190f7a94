/* What a program needs to know to run a scenario many times over. */
#include <covey/sweep.h>

#include <xxhash.h>

#include "sim/conventions.h"
#include "sim/scenario/keys.h"
#include "sim/world.h"

uint64_t covey_world_seed(const covey_world *world)
{
    return world->scenario.seed;
}

typedef struct printing {
    const covey_world *world;
    uint64_t *fingerprint;
} printing;

static covey_status take_print(void *task, covey_error *error)
{
    const printing *asked = task;
    covey_scenario scenario = asked->world->scenario;
    scenario.seed = 0;
    covey_writer writer = {.allocator = &asked->world->allocator, .hides_paths = true};
    covey_section_write(&writer, &covey_top_section, &scenario, &scenario);
    char *text = NULL;
    covey_status status = covey_writer_finish(&writer, &text, error);
    if (status != COVEY_OK)
        return status;
    uint64_t hash = XXH3_64bits(text, strlen(text));
    covey_release(&asked->world->allocator, text);
    for (const covey_input *input = scenario.inputs->next; input; input = input->next)
        hash = XXH3_64bits_withSeed(input->bytes, input->size, hash);
    *asked->fingerprint = hash;
    return COVEY_OK;
}

covey_status covey_world_fingerprint(const covey_world *world, uint64_t *fingerprint,
                                     covey_error *error)
{
    if (!world || !fingerprint)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a fingerprint needs a world, and a place to go");
    *fingerprint = 0;
    return covey_with_standard_conventions(take_print, &(printing){world, fingerprint}, error);
}
