#include "sim/cli/run/outputs.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "sim/cli/format/csv_writer.h"
#include "sim/cli/trace/trace.h"
#include "sim/cli/warnings.h"

static void add_table(recording *recording, const table *table, const char *option,
                      const char *path)
{
    recording->tables[recording->count] = table;
    recording->outputs[recording->count++] = (output){.option = option, .path = path};
}

static exit_status add_trajectory(recording *recording, const char *path)
{
    bool is_xyz = names_format(path, ".xyz") || names_format(path, ".extxyz");
    bool has_groups = covey_world_group_name(recording->world, 0) != NULL;
    if (is_xyz && !has_groups)
        return complain(STATUS_BAD_INPUT,
                        "--trajectory %s: XYZ holds boids, and this scenario has none; name a .csv "
                        "file for its actors' states",
                        path);
    add_table(recording,
              is_xyz       ? &xyz_table
              : has_groups ? &trajectory_table
                           : &state_table,
              "--trajectory", path);
    return STATUS_DONE;
}

static exit_status add_tables(recording *recording, const request *request)
{
    if (request->metrics && names_format(request->metrics, ".xyz"))
        return complain(STATUS_BAD_INPUT,
                        "--metrics %s: only a --trajectory can be XYZ; name a "
                        ".csv file",
                        request->metrics);
    if (request->trace_out && is_gzipped(request->trace_out))
        return complain(STATUS_BAD_INPUT,
                        "--trace %s: a trace is compressed already; leave off "
                        "the .gz",
                        request->trace_out);
    if (request->measure && !request->metrics)
        return complain(STATUS_BAD_INPUT,
                        "--measure chooses the columns of --metrics FILE; add that");
    exit_status status =
        request->trajectory ? add_trajectory(recording, request->trajectory) : STATUS_DONE;
    if (status != STATUS_DONE || !request->metrics)
        return status;
    add_table(recording, &metrics_table, "--metrics", request->metrics);
    return choice_make(&recording->metrics, recording->world, request->measure);
}

/* A resumed run has no rows for the ticks before it, so it must not replace a table that has. */
static exit_status check_earlier_rows(const recording *recording)
{
    uint64_t tick = covey_world_tick(recording->world), first;
    for (size_t i = 0; i < recording->count && tick > 0; i++) {
        const output *output = &recording->outputs[i];
        if (covey_draft_has_earlier(output->draft) && table_first_tick(output->path, &first) &&
            first < tick)
            return complain(STATUS_BAD_INPUT,
                            "%s %s has rows from tick %" PRIu64 ", which a run from tick %" PRIu64
                            " would drop; choose another file, or delete this one",
                            output->option, output->path, first, tick);
    }
    return STATUS_DONE;
}

/* Once the files are open. */
static exit_status begin(recording *recording, const request *request)
{
    exit_status status = check_earlier_rows(recording);
    if (status == STATUS_DONE && request->trace_out)
        status = begin_trace(request, recording->world, &recording->outputs[recording->count]);
    if (status != STATUS_DONE) {
        outputs_discard(recording->outputs, recording->output_count);
        return status;
    }
    for (size_t i = 0; i < recording->count; i++) {
        recording->tables[i]->write_header(&recording->outputs[i], recording->world,
                                           &recording->metrics);
        output_end_tick(&recording->outputs[i]);
    }
    return STATUS_DONE;
}

exit_status recording_open(recording *recording, const request *request, covey_world *world)
{
    *recording = (struct recording){.every = request->every.value, .world = world};
    exit_status status = add_tables(recording, request);
    recording->output_count = recording->count;
    if (request->trace_out)
        recording->outputs[recording->output_count++] =
            (output){.option = "--trace", .path = request->trace_out};
    if (status == STATUS_DONE)
        status = check_trace_request(request);
    if (status == STATUS_DONE)
        status = outputs_open(recording->outputs, recording->output_count,
                              (sources){request, .world = world}, request->json ? "--json" : NULL);
    if (status == STATUS_DONE)
        status = begin(recording, request);
    if (status != STATUS_DONE)
        choice_release(&recording->metrics);
    return status;
}

exit_status recording_close(recording *recording, exit_status run)
{
    covey_error error;
    if (covey_world_end_trace(recording->world, &error) != COVEY_OK)
        run = complain(STATUS_FAILED, "%s", error.message);
    choice_release(&recording->metrics);
    return outputs_close(recording->outputs, recording->output_count, run);
}

static covey_status write_rows(recording *recording, covey_error *error)
{
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < recording->count && status == COVEY_OK; i++) {
        status = recording->tables[i]->write_rows(&recording->outputs[i], recording->world,
                                                  &recording->metrics, error);
        output_end_tick(&recording->outputs[i]);
    }
    return status;
}

covey_status recording_write(recording *recording, covey_error *error)
{
    recording->has_skipped = covey_world_tick(recording->world) % recording->every != 0;
    return recording->has_skipped ? COVEY_OK : write_rows(recording, error);
}

covey_status recording_write_last(recording *recording, covey_error *error)
{
    return recording->has_skipped ? write_rows(recording, error) : COVEY_OK;
}

void recording_flush(recording *recording)
{
    for (size_t i = 0; i < recording->count; i++)
        output_flush(&recording->outputs[i]);
}

uint64_t recording_gap(const recording *recording, uint64_t tick)
{
    return recording->count ? recording->every - tick % recording->every : UINT64_MAX;
}

bool recording_has_failed(const recording *recording)
{
    for (size_t i = 0; i < recording->count; i++)
        if (recording->outputs[i].failure)
            return true;
    return covey_world_trace_status(recording->world, NULL) != COVEY_OK;
}

bool recording_uses_standard_output(const recording *recording)
{
    for (size_t i = 0; i < recording->output_count; i++)
        if (recording->outputs[i].is_standard)
            return true;
    return false;
}

/* The table of metrics, and a reader for the tick at which any table begins. */

#define LINE_ROOM 512 /* enough for the second line of an XYZ frame */

static void write_header(output *output, const covey_world *world, const choice *metrics)
{
    cell_of_text(output, "tick");
    for (size_t i = 0; i < metrics->count; i++)
        cell_of_name(output, covey_world_metric_name(world, metrics->indexes[i]), "");
    cells_end_row(output);
}

static covey_status write_row(output *output, const covey_world *world, choice *metrics,
                              covey_error *error)
{
    covey_status status = choice_measure(metrics, world, error);
    if (status != COVEY_OK)
        return status;
    const char *name = metrics->has_had_nan ? NULL : choice_find_nan(metrics, world);
    if (name)
        warning("at tick %" PRIu64 ", %s is NaN, which is an empty cell in --metrics",
                covey_world_tick(world), name);
    metrics->has_had_nan |= name != NULL;
    cell_of_whole(output, covey_world_tick(world));
    for (size_t i = 0; i < metrics->count; i++)
        cell_of_number(output, metrics->values[i]);
    cells_end_row(output);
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
