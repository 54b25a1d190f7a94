#include "sim/trace/recorder.h"

#include <stdio.h>
#include <string.h>

#include "runtime/base/os.h"
#include "runtime/base/os_file.h"
#include "sim/plugin/roles.h"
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

void covey_recorder_write(covey_recorder *recorder, covey_topic track, uint64_t tick,
                          const covey_mcap_bytes *parts, size_t count)
{
    covey_mutex_lock(&recorder->lock);
    if (tick > COVEY_MAX_TRACED_TICKS)
        stop(recorder, &(covey_error){COVEY_ERROR_LIMIT, "a trace cannot hold so late a tick"});
    if (!recorder->has_stopped)
        check(recorder, covey_trace_writer_add(&recorder->writing, track, tick, parts, count));
    covey_mutex_unlock(&recorder->lock);
}

/* What was written before a recording stopped is whole, so that goes out too. */
void covey_recorder_flush(covey_recorder *recorder)
{
    covey_mutex_lock(&recorder->lock);
    check(recorder, covey_mcap_flush(recorder->writing.file));
    covey_mutex_unlock(&recorder->lock);
}

void covey_recorder_fail(covey_recorder *recorder, const covey_error *cause)
{
    covey_mutex_lock(&recorder->lock);
    stop(recorder, cause);
    covey_mutex_unlock(&recorder->lock);
}

/* ---- Beginning ---- */

static void destroy(covey_recorder *recorder)
{
    covey_world *world = recorder->world;
    covey_capture_writer_destroy(recorder->capture);
    covey_journal_clear(&recorder->journal);
    covey_mcap_writer_close(recorder->writing.file);
    covey_draft_close(recorder->file, COVEY_DRAFT_DISCARDED, NULL);
    covey_release(&world->allocator, recorder->path);
    covey_buffer_clear(&recorder->draft);
    covey_release(&world->allocator, recorder->early_counts);
    covey_mutex_clear(&recorder->lock);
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
    covey_buffer *schema = &recorder->draft;
    covey_metrics_channel_schema(schema, world);
    if (recorder->options.capture_messages)
        recorder->capture = covey_capture_writer_new(world->runtime, recorder);
    if (schema->failed || (recorder->options.capture_messages && !recorder->capture))
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the trace");
    recorder->writing.compresses_fast = recorder->options.capture_messages;
    covey_status status =
        covey_trace_writer_open(&recorder->writing, &world->allocator, descriptor, name,
                                (covey_mcap_bytes){schema->bytes, schema->size}, error);
    if (status != COVEY_OK)
        return status;
    recorder->journal = (covey_journal){.listener = recorder,
                                        .tick_has_run = covey_recorder_note_tick,
                                        .was_restored = covey_recorder_note_rollback};
    covey_journal_init(&recorder->journal, world->runtime);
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
    if (given &&
        covey_copy_sized_checked(&options, sizeof options, given, "covey_record_options", error))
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
    covey_mutex_init(&recorder->lock);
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
    covey_file_info output, input;
    const char *name;
    if (!covey_path_stat(path, &output) || !output.is_regular)
        return NULL;
    for (size_t i = 0; (name = covey_world_input_path(world, i)); i++)
        if (covey_path_stat(name, &input) && input.device == output.device &&
            input.inode == output.inode)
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

/* What a recorder writes, and when. docs/reference/trace-format.md describes each record. */

#define FLUSH_NANOSECONDS 500000000

static void lack_memory(covey_recorder *recorder)
{
    covey_recorder_fail(recorder,
                        &(covey_error){COVEY_ERROR_MEMORY, "out of memory for the trace"});
}

static covey_buffer *begin_draft(covey_recorder *recorder)
{
    recorder->draft.size = 0;
    return &recorder->draft;
}

/* Writes the draft, and after it bytes that are too many to be worth copying. */
static void write_draft(covey_recorder *recorder, covey_topic track, uint64_t tick,
                        const void *rest, size_t size)
{
    covey_mcap_bytes parts[] = {{recorder->draft.bytes, recorder->draft.size}, {rest, size}};
    if (recorder->draft.failed)
        lack_memory(recorder);
    covey_recorder_write(recorder, track, tick, parts, size ? 2 : 1);
}

static void write_state(covey_recorder *recorder, covey_topic track, uint64_t hash,
                        const void *snapshot, size_t size)
{
    covey_buffer *out = begin_draft(recorder);
    covey_buffer_put(out, 8, recorder->step);
    covey_buffer_put(out, 8, hash);
    write_draft(recorder, track, recorder->tick, snapshot, size);
    recorder->step_has_snapshot = snapshot;
}

static void write_snapshot(covey_recorder *recorder, uint64_t hash)
{
    covey_world *world = recorder->world;
    void *bytes;
    size_t size;
    if (covey_runtime_snapshot(world->runtime, &bytes, &size) != COVEY_OK) {
        covey_recorder_fail(recorder, covey_runtime_error(world->runtime));
        return;
    }
    write_state(recorder, COVEY_TOPIC_SNAPSHOTS, hash, bytes, size);
    covey_release(&world->allocator, bytes);
}

/* False if there were none. */
static bool write_inputs(covey_recorder *recorder)
{
    covey_mcap_bytes page;
    if (!covey_journal_take_page(&recorder->journal, &page.data, &page.size))
        lack_memory(recorder);
    if (page.size)
        covey_recorder_write(recorder, COVEY_TOPIC_INPUTS, recorder->tick + 1, &page, 1);
    return page.size;
}

/* ---- Metrics and counts ---- */

static uint64_t metrics_every(const covey_recorder *recorder)
{
    const covey_runtime *runtime = recorder->world->runtime;
    uint64_t actors = 0;
    covey_id kind;
    for (size_t i = 0; (kind = covey_runtime_kind_at(runtime, i)); i++)
        actors += covey_runtime_population(runtime, kind);
    return recorder->options.metrics_every ? recorder->options.metrics_every
                                           : covey_metrics_channel_interval(actors);
}

static void write_metrics(covey_recorder *recorder)
{
    covey_error error;
    recorder->metrics_step = recorder->step;
    if (covey_metrics_channel_row(begin_draft(recorder), recorder->world, &error) != COVEY_OK)
        covey_recorder_fail(recorder, &error);
    write_draft(recorder, COVEY_TOPIC_METRICS, recorder->tick, NULL, 0);
}

static void note_early_counts(covey_recorder *recorder)
{
    const covey_runtime *runtime = recorder->world->runtime;
    const covey_layout *type;
    covey_traffic traffic;
    size_t capacity = 0;
    for (size_t i = 0; covey_stats_of_type(runtime, i, &type, &traffic); i++) {
        if (!covey_reserve(&recorder->world->allocator, &recorder->early_counts, &capacity, i + 1,
                           sizeof *recorder->early_counts)) {
            lack_memory(recorder);
            return;
        }
        recorder->early_counts[recorder->early_type_count++] = traffic.messages;
    }
}

static void write_counts(covey_recorder *recorder)
{
    covey_buffer *out = begin_draft(recorder);
    const covey_layout *type;
    covey_traffic traffic;
    covey_buffer_put(out, 8, recorder->step);
    for (size_t i = 0; covey_stats_of_type(recorder->world->runtime, i, &type, &traffic); i++) {
        uint64_t early = i < recorder->early_type_count ? recorder->early_counts[i] : 0;
        if (traffic.messages > early) {
            covey_put_name(out, type->name);
            covey_buffer_put(out, 8, traffic.messages - early);
        }
    }
    write_draft(recorder, COVEY_TOPIC_COUNTS, recorder->tick, NULL, 0);
}

static void flush_if_due(covey_recorder *recorder)
{
    uint64_t now = covey_nanoseconds_now();
    if (now < recorder->next_counts)
        return;
    recorder->next_counts = now + FLUSH_NANOSECONDS;
    write_counts(recorder);
    covey_recorder_flush(recorder);
}

/* ---- What happens ---- */

static void write_head(covey_recorder *recorder)
{
    const covey_scenario *scenario = &recorder->world->scenario;
    const covey_runtime_options *limits = covey_journal_options(&recorder->journal);
    size_t files = 0;
    for (const covey_input_file *input = scenario->inputs; input; input = input->next)
        files++;
    covey_buffer *out = begin_draft(recorder);
    covey_buffer_put(out, 4, COVEY_TRACE_FORMAT);
    covey_buffer_put_string(out, "covey " PACKAGE_VERSION);
    covey_buffer_put(out, 1, limits->realtime);
    covey_buffer_put(out, 1, recorder->options.capture_messages);
    covey_buffer_put(out, 8, recorder->options.snapshot_every);
    covey_buffer_put(out, 8, limits->max_rounds);
    covey_buffer_put(out, 8, limits->max_mail_bytes);
    covey_buffer_put(out, 1, (scenario->format1 & COVEY_FORMAT1_READERS) != 0);
    covey_buffer_put(out, 1, (scenario->format1 & COVEY_FORMAT1_MODELS) != 0);
    covey_buffer_put(out, 4, files);
    covey_buffer_put(out, 4, scenario->override_count);
    for (size_t i = 0; i < scenario->override_count; i++)
        covey_buffer_put_string(out, scenario->overrides[i]);
    covey_buffer_put(out, 4, recorder->world->plugin_count);
    for (size_t i = 0; i < recorder->world->plugin_count; i++) {
        covey_buffer_put_string(out, recorder->world->plugins[i].name);
        covey_buffer_put(out, 8, recorder->world->plugins[i].digest);
    }
    write_draft(recorder, COVEY_TOPIC_HEAD, recorder->tick, NULL, 0);
}

void covey_recorder_note_beginning(covey_recorder *recorder)
{
    const covey_world *world = recorder->world;
    recorder->tick = covey_world_tick(world);
    note_early_counts(recorder);
    write_head(recorder);
    for (const covey_input_file *input = world->scenario.inputs; input; input = input->next) {
        covey_buffer_put_string(begin_draft(recorder), input->path);
        write_draft(recorder, COVEY_TOPIC_FILES, recorder->tick, input->bytes, input->size);
    }
    write_snapshot(recorder, covey_world_hash(world));
    write_metrics(recorder);
    flush_if_due(recorder);
}

/* Moves on to the world's present state, and returns its hash. */
static uint64_t take_step(covey_recorder *recorder)
{
    recorder->step++;
    recorder->tick = covey_world_tick(recorder->world);
    recorder->is_at_failure = false;
    return covey_world_hash(recorder->world);
}

void covey_recorder_note_tick(void *listener)
{
    covey_recorder *recorder = listener;
    write_inputs(recorder);
    if (recorder->has_stopped)
        return;
    uint64_t hash = take_step(recorder);
    write_state(recorder, COVEY_TOPIC_HASHES, hash, NULL, 0);
    if (recorder->tick % metrics_every(recorder) == 0)
        write_metrics(recorder);
    if (recorder->tick % recorder->options.snapshot_every == 0)
        write_snapshot(recorder, hash);
    flush_if_due(recorder);
}

void covey_recorder_note_rollback(void *listener, const void *snapshot, size_t size)
{
    covey_recorder *recorder = listener;
    if (!recorder->has_stopped)
        write_state(recorder, COVEY_TOPIC_ROLLBACKS, take_step(recorder), snapshot, size);
}

/* Every step fails in the same way until the world is mended, so only the first is written. */
void covey_recorder_note_failure(covey_recorder *recorder, const covey_error *failure)
{
    if (recorder->is_at_failure)
        return;
    recorder->is_at_failure = true;
    write_inputs(recorder);
    covey_buffer *out = begin_draft(recorder);
    covey_buffer_put(out, 8, ++recorder->step);
    covey_buffer_put(out, 8, failure->status);
    write_draft(recorder, COVEY_TOPIC_FAILURES, recorder->tick + 1, failure->message,
                strlen(failure->message));
    write_counts(recorder);
    covey_recorder_flush(recorder);
}

void covey_recorder_note_end(covey_recorder *recorder)
{
    bool is_whole =
        !recorder->is_at_failure && covey_runtime_step_on(recorder->world->runtime, 0) == COVEY_OK;
    /* After any inputs, the world is no longer as its last tick left it. */
    if (is_whole && !write_inputs(recorder)) {
        if (recorder->metrics_step != recorder->step)
            write_metrics(recorder);
        /* A trace does not replay with another build of its behaviours, and then only a snapshot
         * can show which field differs. */
        if (recorder->world->scenario.roles->entry_count && !recorder->step_has_snapshot)
            write_snapshot(recorder, covey_world_hash(recorder->world));
    }
    write_counts(recorder);
    covey_buffer *out = begin_draft(recorder);
    covey_buffer_put(out, 1, is_whole);
    covey_buffer_put(out, 8, is_whole ? covey_world_hash(recorder->world) : 0);
    write_draft(recorder, COVEY_TOPIC_END, recorder->tick, NULL, 0);
}

/* A record of this size has a chunk to itself, which those who want other tracks need not unpack.
 */
#define LARGE_RECORD ((size_t)256 << 10)

/* Captured messages are mostly the low bytes of floats, on which a slower level gains little. */
#define HURRIED_LEVEL (-20)

static covey_status add_channels(covey_trace_writer *writing, covey_mcap_bytes definition)
{
    uint16_t schema = 0;
    covey_status status = covey_mcap_write_schema(
        writing->file, &(covey_mcap_schema){"covey.Metrics", "jsonschema", definition}, &schema);
    for (covey_topic track = 0; track < COVEY_TOPIC_COUNT && status == COVEY_OK; track++) {
        bool is_json = track == COVEY_TOPIC_METRICS;
        covey_mcap_channel channel = {covey_topic_name(track), is_json ? "json" : "covey",
                                      is_json ? schema : 0};
        status = covey_mcap_write_channel(writing->file, &channel, &writing->channels[track]);
    }
    return status;
}

covey_status covey_trace_writer_open(covey_trace_writer *writing, const covey_allocator *allocator,
                                     int descriptor, const char *name, covey_mcap_bytes schema,
                                     covey_error *error)
{
    char library[64];
    (void)snprintf(library, sizeof library, "covey %s", covey_version());
    covey_mcap_writer_options options = {.allocator = allocator,
                                         .library = library,
                                         .level = writing->compresses_fast ? HURRIED_LEVEL : 0};
    covey_status status = covey_mcap_writer_open(&writing->file, descriptor, name, &options, error);
    if (status != COVEY_OK)
        return status;
    status = add_channels(writing, schema);
    return status == COVEY_OK ? COVEY_OK
                              : covey_error_set(error, status, "%s",
                                                covey_mcap_writer_error(writing->file)->message);
}

covey_status covey_trace_writer_add(covey_trace_writer *writing, covey_topic track, uint64_t tick,
                                    const covey_mcap_bytes *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    bool stands_alone = size >= LARGE_RECORD && track != COVEY_TOPIC_MESSAGES;
    if (stands_alone)
        (void)covey_mcap_flush(writing->file);
    covey_status status = covey_mcap_write_parts(writing->file, writing->channels[track],
                                                 tick * COVEY_TICK_NANOSECONDS, parts, count);
    return stands_alone ? covey_mcap_flush(writing->file) : status;
}
