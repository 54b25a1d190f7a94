#include "sim/cli/run/outputs.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "sim/cli/common/csv_writer.h"
#include "sim/cli/common/warnings.h"
#include "sim/cli/trace/trace.h"

static void add_table(run_outputs *run_outputs, const table *table, const char *option,
                      const char *path)
{
    run_outputs->tables[run_outputs->count] = table;
    run_outputs->outputs[run_outputs->count++] = (output){.option = option, .path = path};
}

static exit_status add_trajectory(run_outputs *run_outputs, const char *path)
{
    bool is_xyz = path_has_format(path, ".xyz") || path_has_format(path, ".extxyz");
    bool has_groups = covey_world_group_name(run_outputs->world, 0) != NULL;
    if (is_xyz && !has_groups)
        return report_error(
            STATUS_BAD_INPUT,
            "--trajectory %s: XYZ holds boids, and this scenario has none; name a .csv "
            "file for its actors' states",
            path);
    add_table(run_outputs,
              is_xyz       ? &xyz_table
              : has_groups ? &trajectory_table
                           : &state_table,
              "--trajectory", path);
    return STATUS_DONE;
}

static exit_status add_tables(run_outputs *run_outputs, const args *args)
{
    if (args->metrics && path_has_format(args->metrics, ".xyz"))
        return report_error(STATUS_BAD_INPUT,
                            "--metrics %s: only a --trajectory can be XYZ; name a "
                            ".csv file",
                            args->metrics);
    if (args->trace_out && is_gzipped(args->trace_out))
        return report_error(STATUS_BAD_INPUT,
                            "--trace %s: a trace is compressed already; leave off "
                            "the .gz",
                            args->trace_out);
    if (args->measure && !args->metrics)
        return report_error(STATUS_BAD_INPUT,
                            "--measure chooses the columns of --metrics FILE; add that");
    exit_status status =
        args->trajectory ? add_trajectory(run_outputs, args->trajectory) : STATUS_DONE;
    if (status != STATUS_DONE || !args->metrics)
        return status;
    add_table(run_outputs, &metrics_table, "--metrics", args->metrics);
    return metric_set_init(&run_outputs->metrics, run_outputs->world, args->measure);
}

/* A resumed run has no rows for the ticks before it, so it must not replace a table that has. */
static exit_status check_earlier_rows(const run_outputs *run_outputs)
{
    uint64_t tick = covey_world_tick(run_outputs->world), first;
    for (size_t i = 0; i < run_outputs->count && tick > 0; i++) {
        const output *output = &run_outputs->outputs[i];
        if (covey_draft_has_earlier(output->draft) && table_first_tick(output->path, &first) &&
            first < tick)
            return report_error(STATUS_BAD_INPUT,
                                "%s %s has rows from tick %" PRIu64
                                ", which a run from tick %" PRIu64
                                " would drop; choose another file, or delete this one",
                                output->option, output->path, first, tick);
    }
    return STATUS_DONE;
}

/* Once the files are open. */
static exit_status begin(run_outputs *run_outputs, const args *args)
{
    exit_status status = check_earlier_rows(run_outputs);
    if (status == STATUS_DONE && args->trace_out)
        status =
            start_recording(args, run_outputs->world, &run_outputs->outputs[run_outputs->count]);
    if (status != STATUS_DONE) {
        outputs_discard(run_outputs->outputs, run_outputs->output_count);
        return status;
    }
    for (size_t i = 0; i < run_outputs->count; i++) {
        run_outputs->tables[i]->write_header(&run_outputs->outputs[i], run_outputs->world,
                                             &run_outputs->metrics);
        output_end_tick(&run_outputs->outputs[i]);
    }
    return STATUS_DONE;
}

exit_status run_outputs_open(run_outputs *run_outputs, const args *args, covey_world *world)
{
    *run_outputs = (struct run_outputs){.every = args->every.value, .world = world};
    exit_status status = add_tables(run_outputs, args);
    run_outputs->output_count = run_outputs->count;
    if (args->trace_out)
        run_outputs->outputs[run_outputs->output_count++] =
            (output){.option = "--trace", .path = args->trace_out};
    if (status == STATUS_DONE)
        status = check_trace_options(args);
    if (status == STATUS_DONE)
        status = outputs_open(run_outputs->outputs, run_outputs->output_count,
                              (input_files){args, .world = world}, args->json ? "--json" : NULL);
    if (status == STATUS_DONE)
        status = begin(run_outputs, args);
    if (status != STATUS_DONE)
        metric_set_clear(&run_outputs->metrics);
    return status;
}

exit_status run_outputs_close(run_outputs *run_outputs, exit_status run)
{
    covey_error error;
    if (covey_world_end_trace(run_outputs->world, &error) != COVEY_OK)
        run = report_error(STATUS_FAILED, "%s", error.message);
    metric_set_clear(&run_outputs->metrics);
    return outputs_close(run_outputs->outputs, run_outputs->output_count, run);
}

static covey_status write_rows(run_outputs *run_outputs, covey_error *error)
{
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < run_outputs->count && status == COVEY_OK; i++) {
        status = run_outputs->tables[i]->write_rows(&run_outputs->outputs[i], run_outputs->world,
                                                    &run_outputs->metrics, error);
        output_end_tick(&run_outputs->outputs[i]);
    }
    return status;
}

covey_status run_outputs_write(run_outputs *run_outputs, covey_error *error)
{
    run_outputs->has_skipped = covey_world_tick(run_outputs->world) % run_outputs->every != 0;
    return run_outputs->has_skipped ? COVEY_OK : write_rows(run_outputs, error);
}

covey_status run_outputs_write_last(run_outputs *run_outputs, covey_error *error)
{
    return run_outputs->has_skipped ? write_rows(run_outputs, error) : COVEY_OK;
}

void run_outputs_flush(run_outputs *run_outputs)
{
    for (size_t i = 0; i < run_outputs->count; i++)
        output_flush(&run_outputs->outputs[i]);
}

uint64_t run_outputs_gap(const run_outputs *run_outputs, uint64_t tick)
{
    return run_outputs->count ? run_outputs->every - tick % run_outputs->every : UINT64_MAX;
}

bool run_outputs_have_failed(const run_outputs *run_outputs)
{
    for (size_t i = 0; i < run_outputs->count; i++)
        if (run_outputs->outputs[i].failure)
            return true;
    return covey_world_trace_status(run_outputs->world, NULL) != COVEY_OK;
}

bool run_outputs_use_stdout(const run_outputs *run_outputs)
{
    for (size_t i = 0; i < run_outputs->output_count; i++)
        if (run_outputs->outputs[i].is_standard)
            return true;
    return false;
}

/* The table of metrics, and a reader for the tick at which any table begins. */

#define LINE_ROOM 512 /* enough for the second line of an XYZ frame */

static void write_header(output *output, const covey_world *world, const metric_set *metrics)
{
    csv_write_text(output, "tick");
    for (size_t i = 0; i < metrics->count; i++)
        csv_write_name(output, covey_world_metric_name(world, metrics->indexes[i]), "");
    csv_end_row(output);
}

static covey_status write_row(output *output, const covey_world *world, metric_set *metrics,
                              covey_error *error)
{
    covey_status status = metric_set_measure(metrics, world, error);
    if (status != COVEY_OK)
        return status;
    const char *name = metrics->has_had_nan ? NULL : metric_set_find_nan(metrics, world);
    if (name)
        warning("at tick %" PRIu64 ", %s is NaN, which is an empty cell in --metrics",
                covey_world_tick(world), name);
    metrics->has_had_nan |= name != NULL;
    csv_write_whole(output, covey_world_tick(world));
    for (size_t i = 0; i < metrics->count; i++)
        csv_write_number(output, metrics->values[i]);
    csv_end_row(output);
    return COVEY_OK;
}

const table metrics_table = {write_header, write_row};

/* ---- Earlier tables ---- */

/* Reads the start of a line, and passes over the rest. */
static bool read_line(gzFile file, char line[LINE_ROOM])
{
    if (!gzgets(file, line, LINE_ROOM))
        return false;
    for (int next = strchr(line, '\n') ? '\n' : 0; next != '\n' && next != -1;)
        next = gzgetc(file);
    return true;
}

bool table_first_tick(const char *path, uint64_t *tick)
{
    static const char csv_mark[] = "tick,", xyz_mark[] = " tick=";
    char header[LINE_ROOM], line[LINE_ROOM];
    gzFile file = gzopen(path, "rbe"); /* which reads a plain file too */
    bool has_row = file && read_line(file, header) && read_line(file, line);
    (void)gzclose(file);
    if (!has_row)
        return false;
    const char *in_xyz = strstr(line, xyz_mark);
    const char *digits = strncmp(header, csv_mark, strlen(csv_mark)) == 0 ? line
                         : in_xyz ? in_xyz + strlen(xyz_mark)
                                  : "";
    *tick = strtoull(digits, NULL, 10);
    return isdigit((unsigned char)*digits);
}

static void add(metric_set *metric_set, bool *is_chosen, size_t first, size_t end)
{
    for (size_t index = first; index < end; index++) {
        if (!is_chosen[index])
            metric_set->indexes[metric_set->count++] = index;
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

/* Cuts off the first name. "a,b".boids and "a,b.boids" both lose their quotes. */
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

static covey_status add_named(metric_set *metric_set, bool *is_chosen, const covey_world *world,
                              char *names, size_t total, covey_error *error)
{
    while (names) {
        const char *name = take_name(&names);
        size_t index;
        if (strcmp(name, "usual") == 0)
            add(metric_set, is_chosen, 0, covey_world_usual_metrics(world));
        else if (strcmp(name, "all") == 0)
            add(metric_set, is_chosen, 0, total);
        else if (covey_world_find_metric(world, name, &index, error) == COVEY_OK)
            add(metric_set, is_chosen, index, index + 1);
        else
            return error->status = COVEY_ERROR_INPUT;
    }
    return COVEY_OK;
}

covey_status metric_set_parse(metric_set *metric_set, const covey_world *world, const char *list,
                              covey_error *error)
{
    size_t total = COVEY_STANDARD_METRICS;
    while (covey_world_metric_name(world, total))
        total++;
    *metric_set = (struct metric_set){.indexes = calloc(total, sizeof(size_t)),
                                      .values = calloc(total, sizeof(double))};
    bool *is_chosen = calloc(total, sizeof(bool));
    char *names = strdup(list ? list : "usual");
    covey_status status = metric_set->indexes && metric_set->values && is_chosen && names
                              ? add_named(metric_set, is_chosen, world, names, total, error)
                              : covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    free(is_chosen);
    free(names);
    return status;
}

exit_status metric_set_init(metric_set *metric_set, const covey_world *world, const char *list)
{
    covey_error error;
    covey_status status = metric_set_parse(metric_set, world, list, &error);
    if (status == COVEY_ERROR_INPUT)
        return report_error(STATUS_BAD_INPUT, "--measure: %s", error.message);
    return status == COVEY_OK ? STATUS_DONE : report_library_error(&error);
}

void metric_set_clear(metric_set *metric_set)
{
    free(metric_set->indexes);
    free(metric_set->values);
    *metric_set = (struct metric_set){0};
}

covey_status metric_set_measure(metric_set *metric_set, const covey_world *world,
                                covey_error *error)
{
    return covey_world_measure_many(world, metric_set->indexes, metric_set->count,
                                    metric_set->values, error);
}

const char *metric_set_find_nan(const metric_set *metric_set, const covey_world *world)
{
    for (size_t i = 0; i < metric_set->count; i++)
        if (isnan(metric_set->values[i]))
            return covey_world_metric_name(world, metric_set->indexes[i]);
    return NULL;
}
