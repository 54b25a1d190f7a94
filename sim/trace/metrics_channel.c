#include "sim/trace/metrics_channel.h"

#include <math.h>
#include <stdio.h>

#include "runtime/base/decimal.h"
#include "runtime/base/os_locale.h"

/* A row costs about as much as two ticks, which only a small world can afford often. */
#define ACTORS_IN_A_SMALL_WORLD 1000
#define ACTORS_FOR_EACH_TICK 500

uint64_t covey_metrics_channel_interval(uint64_t actors)
{
    if (actors <= ACTORS_IN_A_SMALL_WORLD)
        return 1;
    uint64_t least = actors / ACTORS_FOR_EACH_TICK, power = 1;
    while (power * 5 < least)
        power *= 10;
    return power >= least ? power : power * 2 >= least ? power * 2 : power * 5;
}

static void put_plain(covey_buffer *out, const char *text)
{
    covey_buffer_put_bytes(out, text, strlen(text));
}

static void put_key(covey_buffer *out, const char *name)
{
    put_plain(out, ",\"");
    for (; *name; name++) {
        char escape[8];
        if ((unsigned char)*name >= ' ' && *name != '"' && *name != '\\') {
            covey_buffer_put(out, 1, (unsigned char)*name);
        } else {
            (void)snprintf(escape, sizeof escape, "\\u%04x", (unsigned char)*name);
            put_plain(out, escape);
        }
    }
    put_plain(out, "\":");
}

static void put_number(covey_buffer *out, double value)
{
    char text[COVEY_DECIMAL_SIZE + 1] = "null";
    if (isfinite(value))
        *covey_decimal_double(text, value) = '\0';
    put_plain(out, text);
}

void covey_metrics_channel_schema(covey_buffer *out, const covey_world *world)
{
    put_plain(out, "{\"type\":\"object\",\"properties\":{\"tick\":{\"type\":\"integer\"}");
    for (size_t i = 0; i < covey_world_usual_metrics(world); i++) {
        put_key(out, covey_world_metric_name(world, i));
        put_plain(out, "{\"type\":\"number\"}");
    }
    put_plain(out, "}}");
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
    put_plain(row->out, "{\"tick\":");
    put_number(row->out, (double)covey_world_tick(row->world));
    for (size_t i = 0; i < row->count; i++) {
        put_key(row->out, covey_world_metric_name(row->world, i));
        put_number(row->out, row->values[i]);
    }
    put_plain(row->out, "}");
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
