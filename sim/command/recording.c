#include "sim/command/recording.h"

#include "sim/command/traces.h"

static void add_table(recording *recording, const table *table, const char *option,
                      const char *path)
{
    recording->tables[recording->count] = table;
    recording->outputs[recording->count++] = (output){.option = option, .path = path};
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
    const char *path = request->trajectory;
    if (path)
        add_table(recording,
                  names_format(path, ".xyz") || names_format(path, ".extxyz") ? &xyz_table
                                                                              : &trajectory_table,
                  "--trajectory", path);
    if (!request->metrics)
        return STATUS_DONE;
    add_table(recording, &metrics_table, "--metrics", request->metrics);
    return choice_make(&recording->metrics, recording->world, request->measure);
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
    if (status == STATUS_DONE && request->trace_out &&
        (status = begin_trace(request, world, &recording->outputs[recording->count])) !=
            STATUS_DONE)
        outputs_discard(recording->outputs, recording->output_count);
    for (size_t i = 0; i < recording->count && status == STATUS_DONE; i++)
        recording->tables[i]->write_header(&recording->outputs[i], world, &recording->metrics);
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

covey_status recording_write(recording *recording, const covey_world *world, covey_error *error)
{
    covey_status status = COVEY_OK;
    if (covey_world_tick(world) % recording->every == 0)
        for (size_t i = 0; i < recording->count && status == COVEY_OK; i++)
            status = recording->tables[i]->write_rows(&recording->outputs[i], world,
                                                      &recording->metrics, error);
    return status;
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
