#include "sim/cli/sweep/plan.h"

#include <covey/sweep.h>

#include <string.h>

#include "sim/cli/run/metric_set.h"
#include "sim/io/json_writer.h"

#define MOST_METRICS 100000

static bool are_strings(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_string(json_array_get(list, i)))
            return false;
    return json_is_array(list);
}

/* Whatever else is wrong with a combination reads as 0 or as no value. */
bool plan_adopt(plan *plan, json_t *document)
{
    *plan = (struct plan){.document = document};
    json_int_t seeds = 0, shard = 0, shards = 0;
    if (!document || json_unpack(document, "{so so so sI s[II]}", "keys", &plan->keys, "metrics",
                                 &plan->metrics, "combinations", &plan->combinations, "seeds",
                                 &seeds, "shard", &shard, &shards) != 0)
        return false;
    plan->key_count = json_array_size(plan->keys);
    plan->metric_count = json_array_size(plan->metrics);
    plan->combination_count = json_array_size(plan->combinations);
    if (!are_strings(plan->keys) || !are_strings(plan->metrics) ||
        plan->metric_count > MOST_METRICS || plan->combination_count == 0 || seeds < 1 ||
        (size_t)seeds > MAX_RUNS / plan->combination_count || shard < 0 || shard >= shards)
        return false;
    plan->seeds = (size_t)seeds;
    plan->run_count = plan->seeds * plan->combination_count;
    plan->shard = (size_t)shard;
    plan->shards = (size_t)shards;
    return true;
}

static void write_value(covey_json *json, const char *key, json_t *value)
{
    if (json_is_object(value)) {
        covey_json_begin_object(json, key);
        for (void *next = json_object_iter(value); next; next = json_object_iter_next(value, next))
            write_value(json, json_object_iter_key(next), json_object_iter_value(next));
        covey_json_end(json);
    } else if (json_is_array(value)) {
        covey_json_begin_array(json, key);
        for (size_t i = 0; i < json_array_size(value); i++)
            write_value(json, NULL, json_array_get(value, i));
        covey_json_end(json);
    } else if (json_is_integer(value)) {
        covey_json_signed(json, key, json_integer_value(value));
    } else { /* The only other values in a plan are strings and nulls. */
        covey_json_string(json, key, json_string_value(value));
    }
}

covey_buffer plan_to_json(const plan *plan)
{
    covey_json json = {0};
    write_value(&json, NULL, plan->document);
    return json.text;
}

void plan_clear(plan *plan)
{
    json_decref(plan->document);
    *plan = (struct plan){0};
}

bool plans_agree(const plan *a, const plan *b)
{
    return a->seeds == b->seeds && json_equal(a->keys, b->keys) &&
           json_equal(a->metrics, b->metrics) && json_equal(a->combinations, b->combinations);
}

const char *plan_key(const plan *plan, size_t key)
{
    return json_string_value(json_array_get(plan->keys, key));
}

const char *plan_metric(const plan *plan, size_t metric)
{
    return json_string_value(json_array_get(plan->metrics, metric));
}

bool is_label(const char *key)
{
    return strncmp(key, COVEY_LABEL_PREFIX, strlen(COVEY_LABEL_PREFIX)) == 0;
}

static const json_t *item_of(const plan *plan, size_t run, size_t index)
{
    return json_array_get(json_array_get(plan->combinations, run / plan->seeds), index);
}

uint64_t plan_fingerprint(const plan *plan, size_t run)
{
    return (uint64_t)json_integer_value(item_of(plan, run, COMBINATION_FINGERPRINT));
}

uint64_t plan_seed(const plan *plan, size_t run)
{
    return (uint64_t)json_integer_value(item_of(plan, run, COMBINATION_SEED)) + run % plan->seeds;
}

const char *plan_value(const plan *plan, size_t run, size_t key)
{
    return json_string_value(item_of(plan, run, COMBINATION_VALUES + key));
}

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
        size_t length = metric_name_length(name);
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
    metric_set metric_set;
    covey_error error;
    covey_status status = metric_set_parse(
        &metric_set, world, json_string_value(json_array_get(measure, NAME)), &error);
    bool is_noted =
        status == COVEY_OK ||
        (status == COVEY_ERROR_INPUT &&
         json_array_set_new(measure, OBJECTION, json_string_nocheck(error.message)) == 0);
    for (size_t i = 0; i < metric_set.count && is_noted; i++)
        is_noted = json_object_set_nocheck(json_array_get(measure, METRICS),
                                           covey_world_metric_name(world, metric_set.indexes[i]),
                                           json_null()) == 0;
    metric_set_clear(&metric_set);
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
            return report_error(STATUS_BAD_INPUT, "--measure: %s",
                                json_string_value(json_array_get(measure, OBJECTION)));
        }
        failures |= json_object_update(all, found);
    }
    for (void *next = json_object_iter(all); next; next = json_object_iter_next(all, next))
        failures |= json_array_append_new(metrics, json_string(json_object_iter_key(next)));
    json_decref(all);
    return failures ? report_error(STATUS_FAILED, "out of memory") : STATUS_DONE;
}
