/* Parses the value of --measure, and measures the metrics that it names. */
#include "sim/cli/run/metric_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_range(metric_set *set, bool *is_chosen, size_t first, size_t end)
{
    for (size_t index = first; index < end; index++) {
        if (!is_chosen[index])
            set->indexes[set->count++] = index;
        is_chosen[index] = true;
    }
}

size_t metric_name_length(const char *list)
{
    const char *name = list + strspn(list, " ");
    const char *closing = *name == '"' ? strchr(name + 1, '"') : NULL;
    const char *rest = closing ? closing : name;
    return (size_t)(rest - list) + strcspn(rest, ",");
}

/* Cuts the first name off the list, and returns it. Quotes are removed whether they are written as
 * "a,b".boids or as "a,b.boids". */
static char *take_name(char **list)
{
    char *name = *list + strspn(*list, " "), *end = *list + metric_name_length(*list);
    *list = *end ? end + 1 : NULL;
    *end = '\0';
    char *closing = *name == '"' ? strchr(name + 1, '"') : NULL;
    if (!closing || !strpbrk(name, ",="))
        return name;
    memmove(closing, closing + 1, strlen(closing));
    return name + 1;
}

static covey_status add_named(metric_set *set, bool *is_chosen, const covey_world *world,
                              char *names, size_t total, covey_error *error)
{
    while (names) {
        const char *name = take_name(&names);
        size_t index;
        if (strcmp(name, "usual") == 0)
            add_range(set, is_chosen, 0, covey_world_usual_metrics(world));
        else if (strcmp(name, "all") == 0)
            add_range(set, is_chosen, 0, total);
        else if (covey_world_find_metric(world, name, &index, error) == COVEY_OK)
            add_range(set, is_chosen, index, index + 1);
        else
            return error->status = COVEY_ERROR_INPUT;
    }
    return COVEY_OK;
}

covey_status metric_set_parse(metric_set *set, const covey_world *world, const char *list,
                              covey_error *error)
{
    size_t total = COVEY_STANDARD_METRICS;
    while (covey_world_metric_name(world, total))
        total++;
    *set = (metric_set){.indexes = calloc(total, sizeof(size_t)),
                        .values = calloc(total, sizeof(double))};
    bool *is_chosen = calloc(total, sizeof(bool));
    char *names = strdup(list ? list : "usual");
    covey_status status = set->indexes && set->values && is_chosen && names
                              ? add_named(set, is_chosen, world, names, total, error)
                              : covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    free(is_chosen);
    free(names);
    return status;
}

exit_status metric_set_init(metric_set *set, const covey_world *world, const char *list)
{
    covey_error error;
    covey_status status = metric_set_parse(set, world, list, &error);
    if (status == COVEY_ERROR_INPUT)
        return report_error(STATUS_BAD_INPUT, "--measure: %s", error.message);
    return status == COVEY_OK ? STATUS_DONE : report_library_error(&error);
}

void metric_set_clear(metric_set *set)
{
    free(set->indexes);
    free(set->values);
    *set = (metric_set){0};
}

covey_status metric_set_measure(metric_set *set, const covey_world *world, covey_error *error)
{
    return covey_world_measure_many(world, set->indexes, set->count, set->values, error);
}

const char *metric_set_find_nan(const metric_set *set, const covey_world *world)
{
    for (size_t i = 0; i < set->count; i++)
        if (isnan(set->values[i]))
            return covey_world_metric_name(world, set->indexes[i]);
    return NULL;
}
