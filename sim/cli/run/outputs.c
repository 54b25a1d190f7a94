#include "sim/cli/run/outputs.h"

#include <inttypes.h>

#include "sim/cli/trace/trace.h"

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
