#include "sim/cli/run/outputs_choice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add(choice *choice, bool *is_chosen, size_t first, size_t end)
{
    for (size_t index = first; index < end; index++) {
        if (!is_chosen[index])
            choice->indexes[choice->count++] = index;
        is_chosen[index] = true;
    }
}

size_t choice_name_length(const char *list)
{
    const char *name = list + strspn(list, " ");
    const char *closing = *name == '"' ? strchr(name + 1, '"') : NULL;
    const char *rest = closing ? closing : name;
    return (size_t)(rest - list) + strcspn(rest, ",");
}

/* Cuts off the first name. "a,b".boids and "a,b.boids" both lose their quotes. */
static char *take_name(char **list)
{
    char *name = *list + strspn(*list, " "), *end = *list + choice_name_length(*list);
    *list = *end ? end + 1 : NULL;
    *end = '\0';
    char *closing = *name == '"' ? strchr(name + 1, '"') : NULL;
    if (!closing || !strpbrk(name, ",="))
        return name;
    memmove(closing, closing + 1, strlen(closing));
    return name + 1;
}

static covey_status add_named(choice *choice, bool *is_chosen, const covey_world *world,
                              char *names, size_t total, covey_error *error)
{
    while (names) {
        const char *name = take_name(&names);
        size_t index;
        if (strcmp(name, "usual") == 0)
            add(choice, is_chosen, 0, covey_world_usual_metrics(world));
        else if (strcmp(name, "all") == 0)
            add(choice, is_chosen, 0, total);
        else if (covey_world_find_metric(world, name, &index, error) == COVEY_OK)
            add(choice, is_chosen, index, index + 1);
        else
            return error->status = COVEY_ERROR_INPUT;
    }
    return COVEY_OK;
}

covey_status choice_try(choice *choice, const covey_world *world, const char *list,
                        covey_error *error)
{
    size_t total = COVEY_STANDARD_METRICS;
    while (covey_world_metric_name(world, total))
        total++;
    *choice = (struct choice){.indexes = calloc(total, sizeof(size_t)),
                              .values = calloc(total, sizeof(double))};
    bool *is_chosen = calloc(total, sizeof(bool));
    char *names = strdup(list ? list : "usual");
    covey_status status = choice->indexes && choice->values && is_chosen && names
                              ? add_named(choice, is_chosen, world, names, total, error)
                              : covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    free(is_chosen);
    free(names);
    return status;
}

exit_status choice_make(choice *choice, const covey_world *world, const char *list)
{
    covey_error error;
    covey_status status = choice_try(choice, world, list, &error);
    if (status == COVEY_ERROR_INPUT)
        return complain(STATUS_BAD_INPUT, "--measure: %s", error.message);
    return status == COVEY_OK ? STATUS_DONE : complain_of(&error);
}

void choice_release(choice *choice)
{
    free(choice->indexes);
    free(choice->values);
    *choice = (struct choice){0};
}

covey_status choice_measure(choice *choice, const covey_world *world, covey_error *error)
{
    return covey_world_measure_many(world, choice->indexes, choice->count, choice->values, error);
}

const char *choice_find_nan(const choice *choice, const covey_world *world)
{
    for (size_t i = 0; i < choice->count; i++)
        if (isnan(choice->values[i]))
            return covey_world_metric_name(world, choice->indexes[i]);
    return NULL;
}
