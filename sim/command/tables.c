#include "sim/command/tables.h"

#include <string.h>

#include "sim/command/decimal.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* Names have at most a few hundred bytes, so a row always has room. An apostrophe in front keeps a
 * spreadsheet from running a name as a formula. */
static char *put_name(char *next, const char *name)
{
    if (strspn(name, LETTERS) > 0 && !name[strspn(name, LETTERS "0123456789.-")])
        return stpcpy(next, name);
    *next++ = '"';
    if (strspn(name, "=+-@'") > 0)
        *next++ = '\'';
    for (; *name; name++) {
        if (*name == '"')
            *next++ = '"';
        *next++ = *name;
    }
    *next++ = '"';
    return next;
}

static char *put_comma(char *next)
{
    *next = ',';
    return next + 1;
}

/* ---- The trajectory ---- */

static void write_trajectory_header(output *output, const covey_world *world)
{
    (void)world;
    output_end_row(output, stpcpy(output_begin_row(output), "tick,id,group,x,y,vx,vy"));
}

/* A cell that many rows share, worked out once. */
typedef struct label {
    size_t length;
    char text[OUTPUT_LONGEST_ROW / 16];
} label;

static char *put_label(char *next, const label *label)
{
    memcpy(next, label->text, label->length);
    return next + label->length;
}

static char *put_motion(char *next, const covey_boid *boid)
{
    next = decimal_of_double(put_comma(next), boid->x);
    next = decimal_of_double(put_comma(next), boid->y);
    next = decimal_of_float(put_comma(next), boid->vx);
    return decimal_of_float(put_comma(next), boid->vy);
}

static covey_status write_trajectory_rows(output *output, const covey_world *world,
                                          covey_error *error)
{
    (void)error;
    label tick = {0}, group = {0};
    tick.length = (size_t)(decimal_of_whole(tick.text, covey_world_tick(world)) - tick.text);
    uint32_t labelled = COVEY_EVERY_GROUP;
    const covey_runtime *runtime = covey_world_runtime(world);
    for (covey_span span = {0}; covey_runtime_view(runtime, covey_world_boids(world), &span);) {
        const covey_boid *boids = span.records;
        for (uint32_t i = 0; i < span.count && !output->failure; i++) {
            if (boids[i].group != labelled) {
                labelled = boids[i].group;
                const char *name = covey_world_group_name(world, labelled);
                group.length = (size_t)(put_name(group.text, name) - group.text);
            }
            char *next = put_label(output_begin_row(output), &tick);
            next = decimal_of_whole(put_comma(next), covey_number_of(span.first + i));
            output_end_row(output, put_motion(put_label(put_comma(next), &group), &boids[i]));
        }
    }
    return COVEY_OK;
}

const table trajectory_table = {write_trajectory_header, write_trajectory_rows};

/* ---- The metrics ---- */

static void write_metrics_header(output *output, const covey_world *world)
{
    char *next = stpcpy(output_begin_row(output), "tick");
    const char *name;
    for (size_t i = 0;
         i < covey_world_usual_metrics(world) && (name = covey_world_metric_name(world, i)); i++)
        next = put_name(put_comma(next), name);
    output_end_row(output, next);
}

static covey_status write_metrics_row(output *output, const covey_world *world, covey_error *error)
{
    char *next = decimal_of_whole(output_begin_row(output), covey_world_tick(world));
    const char *name;
    for (size_t i = 0;
         i < covey_world_usual_metrics(world) && (name = covey_world_metric_name(world, i)); i++) {
        double value;
        covey_status status = covey_world_measure(world, name, &value, error);
        if (status != COVEY_OK)
            return status;
        next = decimal_of_double(put_comma(next), value);
    }
    output_end_row(output, next);
    return COVEY_OK;
}

const table metrics_table = {write_metrics_header, write_metrics_row};
