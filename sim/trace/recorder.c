#include "sim/trace/recorder.h"

#include <string.h>
#include <sys/stat.h>

#include "sim/world/world_options.h"
#include "sim/trace/capture_write.h"
#include "sim/trace/metrics_channel.h"
#include "sim/world/world.h"

#define USUAL_SNAPSHOT_EVERY 1000

/* ---- The file, which a lock guards ---- */

static void stop(covey_recorder *recorder, const covey_error *cause)
{
    if (!recorder->has_stopped) {
        recorder->error = *cause;
        recorder->has_stopped = true;
    }
}

static void check(covey_recorder *recorder, covey_status status)
{
    if (status != COVEY_OK)
        stop(recorder, covey_mcap_writer_error(recorder->writing.file));
}

void covey_recorder_write(covey_recorder *recorder, covey_track track, uint64_t tick,
                          const covey_mcap_bytes *parts, size_t count)
{
    pthread_mutex_lock(&recorder->lock);
    if (tick > COVEY_MOST_TRACED_TICKS)
        stop(recorder, &(covey_error){COVEY_ERROR_LIMIT, "a trace cannot hold so late a tick"});
    if (!recorder->has_stopped)
        check(recorder, covey_writing_add(&recorder->writing, track, tick, parts, count));
    pthread_mutex_unlock(&recorder->lock);
}

/* What was written before a recording stopped is whole, so that goes out too. */
void covey_recorder_flush(covey_recorder *recorder)
{
    pthread_mutex_lock(&recorder->lock);
    check(recorder, covey_mcap_flush(recorder->writing.file));
    pthread_mutex_unlock(&recorder->lock);
}

void covey_recorder_fail(covey_recorder *recorder, const covey_error *cause)
{
    pthread_mutex_lock(&recorder->lock);
    stop(recorder, cause);
    pthread_mutex_unlock(&recorder->lock);
}

/* ---- Beginning ---- */

static void destroy(covey_recorder *recorder)
{
    covey_world *world = recorder->world;
    covey_captor_destroy(recorder->captor);
    covey_journal_close(&recorder->journal);
    covey_mcap_writer_close(recorder->writing.file);
    covey_draft_close(recorder->file, COVEY_DRAFT_DISCARDED, NULL);
    covey_release(&world->allocator, recorder->path);
    covey_release(&world->allocator, recorder->draft.bytes);
    covey_release(&world->allocator, recorder->early_counts);
    pthread_mutex_destroy(&recorder->lock);
    covey_release(&world->allocator, recorder);
    world->recorder = NULL;
}

static covey_status fail_to_write(const char *path, const covey_error *reason, covey_error *error)
{
    return covey_error_set(error, reason->status, "%s: cannot be written: %s", path,
                           reason->message);
}

static covey_status open_file(covey_recorder *recorder, const char *path, covey_error *error)
{
    const covey_allocator *allocator = &recorder->world->allocator;
    recorder->path = covey_allocate(allocator, strlen(path) + 1, 1);
    if (!recorder->path)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the trace");
    memcpy(recorder->path, path, strlen(path) + 1);
    covey_error reason;
    if (covey_draft_open(&recorder->file, path, 0, allocator, &reason) != COVEY_OK)
        return fail_to_write(path, &reason, error);
    return COVEY_OK;
}

static covey_status begin(covey_recorder *recorder, int descriptor, const char *name,
                          covey_error *error)
{
    covey_world *world = recorder->world;
    covey_encoder *schema = &recorder->draft;
    covey_plot_schema(schema, world);
    if (recorder->options.capture_messages)
        recorder->captor = covey_captor_new(world->runtime, recorder);
    if (schema->out_of_memory || (recorder->options.capture_messages && !recorder->captor))
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the trace");
    recorder->writing.is_hurried = recorder->options.capture_messages;
    covey_status status =
        covey_writing_open(&recorder->writing, &world->allocator, descriptor, name,
                           (covey_mcap_bytes){schema->bytes, schema->size}, error);
    if (status != COVEY_OK)
        return status;
    recorder->journal = (covey_journal){.listener = recorder,
                                        .tick_has_run = covey_recorder_note_tick,
                                        .was_restored = covey_recorder_note_rollback};
    covey_journal_open(&recorder->journal, world->runtime);
    covey_recorder_note_beginning(recorder);
    return covey_world_trace_status(world, error);
}

static const char *objection_to(const covey_world *world)
{
    if (world->recorder)
        return "the world is being recorded already; call covey_world_end_trace first";
    if (covey_runtime_step_on(world->runtime, 0) != COVEY_OK)
        return "a world whose step has failed cannot be recorded; restore a snapshot first";
    return NULL;
}

static covey_status record(covey_world *world, int descriptor, const char *name,
                           const covey_record_options *given, covey_error *error)
{
    covey_record_options options = {0};
    if (given && covey_adopt(&options, sizeof options, given, "covey_record_options", error))
        return COVEY_ERROR_ARGUMENT;
    const char *objection = objection_to(world);
    if (objection)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT, "%s", objection);
    if (!options.snapshot_every)
        options.snapshot_every = USUAL_SNAPSHOT_EVERY;
    covey_recorder *recorder = covey_allocate_zeroed(&world->allocator, 1, sizeof *recorder);
    if (!recorder)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the trace");
    recorder->world = world;
    recorder->options = options;
    recorder->draft.allocator = &world->allocator;
    recorder->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    world->recorder = recorder;
    covey_status status = descriptor < 0 ? open_file(recorder, name, error) : COVEY_OK;
    if (status == COVEY_OK)
        status =
            begin(recorder, descriptor < 0 ? covey_draft_descriptor(recorder->file) : descriptor,
                  name, error);
    if (status != COVEY_OK)
        destroy(recorder);
    return status;
}

/* By identity, so that links and other spellings are seen through. */
static const char *input_at(const covey_world *world, const char *path)
{
    struct stat output, input;
    const char *name;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return NULL;
    for (size_t i = 0; (name = covey_world_input_path(world, i)); i++)
        if (stat(name, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return name;
    return NULL;
}

covey_status covey_world_record(covey_world *world, const char *path,
                                const covey_record_options *options, covey_error *error)
{
    if (!world || !path)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT, "recording needs a world and a path");
    const char *input = input_at(world, path);
    if (input)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "the trace %s would overwrite the input %s; choose another file",
                               path, input);
    return record(world, -1, path, options, error);
}

covey_status covey_world_record_to(covey_world *world, int descriptor, const char *name,
                                   const covey_record_options *options, covey_error *error)
{
    if (!world || descriptor < 0 || !name)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "recording needs a world, an open descriptor and a name for that");
    return record(world, descriptor, name, options, error);
}

/* ---- Going on, and ending ---- */

covey_status covey_world_trace_status(const covey_world *world, covey_error *error)
{
    const covey_recorder *recorder = world ? world->recorder : NULL;
    if (!recorder || !recorder->has_stopped)
        return COVEY_OK;
    return covey_error_set(error, recorder->error.status, "%s", recorder->error.message);
}

covey_status covey_world_flush_trace(covey_world *world, covey_error *error)
{
    if (world && world->recorder)
        covey_recorder_flush(world->recorder);
    return covey_world_trace_status(world, error);
}

static covey_status close_file(covey_recorder *recorder, covey_error *error)
{
    covey_draft *file = recorder->file;
    recorder->file = NULL;
    covey_status status = covey_world_trace_status(recorder->world, error);
    if (status != COVEY_OK && covey_draft_has_earlier(file))
        covey_error_set(error, status, "%s; the earlier file is as it was, and this one is %s",
                        recorder->error.message, covey_draft_path(file));
    covey_error reason;
    if (covey_draft_close(file, status ? COVEY_DRAFT_FAILED : COVEY_DRAFT_DONE, &reason) && !status)
        return fail_to_write(recorder->path, &reason, error);
    return status;
}

covey_status covey_world_end_trace(covey_world *world, covey_error *error)
{
    covey_recorder *recorder = world ? world->recorder : NULL;
    if (!recorder)
        return COVEY_OK;
    covey_recorder_note_end(recorder);
    if (recorder->has_stopped)
        covey_recorder_flush(recorder);
    else
        check(recorder, covey_mcap_finish(recorder->writing.file));
    covey_status status = close_file(recorder, error);
    destroy(recorder);
    return status;
}
