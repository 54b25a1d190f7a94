#include "sim/cli/sweep/plan_measures.h"

#include <string.h>

#include "sim/cli/run/outputs_choice.h"

/* A measure is an array of these. Its metrics are the keys of an object, which keep their order. */
enum {
    NAME,
    METRICS,
    OBJECTION
};

json_t *measures_of(const char *list)
{
    json_t *measures = json_array();
    for (const char *name = list ? list : "usual";; name++) {
        size_t length = choice_name_length(name);
        if (json_array_append_new(measures,
                                  json_pack("[o{}n]", json_stringn_nocheck(name, length))) != 0) {
            json_decref(measures);
            return NULL;
        }
        name += length;
        if (!*name)
            return measures;
    }
}

static bool note(json_t *measure, const covey_world *world)
{
    choice choice;
    covey_error error;
    covey_status status =
        choice_try(&choice, world, json_string_value(json_array_get(measure, NAME)), &error);
    bool is_noted =
        status == COVEY_OK ||
        (status == COVEY_ERROR_INPUT &&
         json_array_set_new(measure, OBJECTION, json_string_nocheck(error.message)) == 0);
    for (size_t i = 0; i < choice.count && is_noted; i++)
        is_noted = json_object_set_nocheck(json_array_get(measure, METRICS),
                                           covey_world_metric_name(world, choice.indexes[i]),
                                           json_null()) == 0;
    choice_release(&choice);
    return is_noted;
}

bool measures_note(json_t *measures, const covey_world *world)
{
    for (size_t i = 0; i < json_array_size(measures); i++)
        if (!note(json_array_get(measures, i), world))
            return false;
    return true;
}

exit_status measures_list(json_t *measures, json_t *metrics)
{
    json_t *all = json_object();
    int failures = 0;
    for (size_t i = 0; i < json_array_size(measures); i++) {
        json_t *measure = json_array_get(measures, i), *found = json_array_get(measure, METRICS);
        if (json_object_size(found) == 0) {
            json_decref(all);
            return complain(STATUS_BAD_INPUT, "--measure: %s",
                            json_string_value(json_array_get(measure, OBJECTION)));
        }
        failures |= json_object_update(all, found);
    }
    for (void *next = json_object_iter(all); next; next = json_object_iter_next(all, next))
        failures |= json_array_append_new(metrics, json_string(json_object_iter_key(next)));
    json_decref(all);
    return failures ? complain(STATUS_FAILED, "out of memory") : STATUS_DONE;
}
