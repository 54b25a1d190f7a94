/* Builds the JSON schema and the rows of a trace's metrics. */
#include "sim/trace/metrics_channel.h"

#include "runtime/base/os_locale.h"
#include "sim/io/json_writer.h"

/* A row costs about as much as two ticks, which only a small world can afford often. */
#define ACTORS_IN_A_SMALL_WORLD 1000
#define ACTORS_FOR_EACH_TICK 500

/* The interval is rounded up to 1, 2 or 5 times a power of ten. */
uint64_t covey_metrics_channel_interval(uint64_t actors)
{
    if (actors <= ACTORS_IN_A_SMALL_WORLD)
        return 1;
    uint64_t least = actors / ACTORS_FOR_EACH_TICK, power = 1;
    while (power * 5 < least)
        power *= 10;
    return power >= least ? power : power * 2 >= least ? power * 2 : power * 5;
}

static void write_property(covey_json *json, const char *name, const char *type)
{
    covey_json_begin_object(json, name);
    covey_json_string(json, "type", type);
    covey_json_end(json);
}

void covey_metrics_channel_schema(covey_buffer *out, const covey_world *world)
{
    covey_json json = {.text = *out};
    covey_json_begin_object(&json, NULL);
    covey_json_string(&json, "type", "object");
    covey_json_begin_object(&json, "properties");
    write_property(&json, "tick", "integer");
    for (size_t i = 0; i < covey_world_usual_metrics(world); i++)
        write_property(&json, covey_world_metric_name(world, i), "number");
    covey_json_end(&json);
    covey_json_end(&json);
    *out = json.text;
}

typedef struct row {
    covey_buffer *out;
    const covey_world *world;
    double *values;
    size_t count;
} row;

static covey_status put_row(void *task, covey_error *error)
{
    const row *row = task;
    covey_status status =
        covey_world_measure_many(row->world, NULL, row->count, row->values, error);
    if (status != COVEY_OK)
        return status;
    covey_json json = {.text = *row->out};
    covey_json_begin_object(&json, NULL);
    covey_json_whole(&json, "tick", covey_world_tick(row->world));
    for (size_t i = 0; i < row->count; i++)
        covey_json_double(&json, covey_world_metric_name(row->world, i), row->values[i]);
    covey_json_end(&json);
    *row->out = json.text;
    return COVEY_OK;
}

covey_status covey_metrics_channel_row(covey_buffer *out, const covey_world *world,
                                       covey_error *error)
{
    row row = {out, world, .count = covey_world_usual_metrics(world)};
    row.values = covey_allocate(out->allocator, row.count, sizeof *row.values);
    if (!row.values)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the trace's metrics");
    covey_status status = covey_with_c_locale(put_row, &row, error);
    covey_release(out->allocator, row.values);
    return status;
}
