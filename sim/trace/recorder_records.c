/* What a recorder writes, and when. docs/trace-format.md describes each record. */
#include "sim/trace/recorder.h"

#include <time.h>

#include "sim/plugin/roles.h"
#include "sim/trace/metrics_channel.h"
#include "sim/world/world.h"

#define FLUSH_NANOSECONDS 500000000

static void lack_memory(covey_recorder *recorder)
{
    covey_recorder_fail(recorder,
                        &(covey_error){COVEY_ERROR_MEMORY, "out of memory for the trace"});
}

static covey_encoder *begin_draft(covey_recorder *recorder)
{
    recorder->draft.size = 0;
    return &recorder->draft;
}

/* Writes the draft, and after it bytes that are too many to be worth copying. */
static void write_draft(covey_recorder *recorder, covey_track track, uint64_t tick,
                        const void *rest, size_t size)
{
    covey_mcap_bytes parts[] = {{recorder->draft.bytes, recorder->draft.size}, {rest, size}};
    if (recorder->draft.out_of_memory)
        lack_memory(recorder);
    covey_recorder_write(recorder, track, tick, parts, size ? 2 : 1);
}

static void write_state(covey_recorder *recorder, covey_track track, uint64_t hash,
                        const void *snapshot, size_t size)
{
    covey_encoder *out = begin_draft(recorder);
    covey_put(out, 8, recorder->step);
    covey_put(out, 8, hash);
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
    write_state(recorder, COVEY_TRACK_SNAPSHOTS, hash, bytes, size);
    covey_release(&world->allocator, bytes);
}

/* False if there were none. */
static bool write_inputs(covey_recorder *recorder)
{
    covey_mcap_bytes page;
    if (!covey_journal_turn(&recorder->journal, &page.data, &page.size))
        lack_memory(recorder);
    if (page.size)
        covey_recorder_write(recorder, COVEY_TRACK_INPUTS, recorder->tick + 1, &page, 1);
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
                                           : covey_plot_spacing(actors);
}

static void write_metrics(covey_recorder *recorder)
{
    covey_error error;
    recorder->metrics_step = recorder->step;
    if (covey_plot_row(begin_draft(recorder), recorder->world, &error) != COVEY_OK)
        covey_recorder_fail(recorder, &error);
    write_draft(recorder, COVEY_TRACK_METRICS, recorder->tick, NULL, 0);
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
    covey_encoder *out = begin_draft(recorder);
    const covey_layout *type;
    covey_traffic traffic;
    covey_put(out, 8, recorder->step);
    for (size_t i = 0; covey_stats_of_type(recorder->world->runtime, i, &type, &traffic); i++) {
        uint64_t early = i < recorder->early_type_count ? recorder->early_counts[i] : 0;
        if (traffic.messages > early) {
            covey_put_name(out, type->name);
            covey_put(out, 8, traffic.messages - early);
        }
    }
    write_draft(recorder, COVEY_TRACK_COUNTS, recorder->tick, NULL, 0);
}

static void flush_if_due(covey_recorder *recorder)
{
    struct timespec clock;
    (void)clock_gettime(CLOCK_MONOTONIC, &clock);
    uint64_t now = (uint64_t)clock.tv_sec * 1000000000 + (uint64_t)clock.tv_nsec;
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
    for (const covey_input *input = scenario->inputs; input; input = input->next)
        files++;
    covey_encoder *out = begin_draft(recorder);
    covey_put(out, 4, COVEY_TRACE_FORMAT);
    covey_put_text(out, "covey " PACKAGE_VERSION);
    covey_put(out, 1, limits->realtime);
    covey_put(out, 1, recorder->options.capture_messages);
    covey_put(out, 8, recorder->options.snapshot_every);
    covey_put(out, 8, limits->max_rounds);
    covey_put(out, 8, limits->max_mail_bytes);
    covey_put(out, 1, (scenario->format1 & COVEY_FORMAT1_READERS) != 0);
    covey_put(out, 1, (scenario->format1 & COVEY_FORMAT1_MODELS) != 0);
    covey_put(out, 4, files);
    covey_put(out, 4, scenario->override_count);
    for (size_t i = 0; i < scenario->override_count; i++)
        covey_put_text(out, scenario->overrides[i]);
    covey_put(out, 4, recorder->world->plugin_count);
    for (size_t i = 0; i < recorder->world->plugin_count; i++) {
        covey_put_text(out, recorder->world->plugins[i].name);
        covey_put(out, 8, recorder->world->plugins[i].digest);
    }
    write_draft(recorder, COVEY_TRACK_HEAD, recorder->tick, NULL, 0);
}

void covey_recorder_note_beginning(covey_recorder *recorder)
{
    const covey_world *world = recorder->world;
    recorder->tick = covey_world_tick(world);
    note_early_counts(recorder);
    write_head(recorder);
    for (const covey_input *input = world->scenario.inputs; input; input = input->next) {
        covey_put_text(begin_draft(recorder), input->path);
        write_draft(recorder, COVEY_TRACK_FILES, recorder->tick, input->bytes, input->size);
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
    write_state(recorder, COVEY_TRACK_HASHES, hash, NULL, 0);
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
        write_state(recorder, COVEY_TRACK_ROLLBACKS, take_step(recorder), snapshot, size);
}

/* Every step fails in the same way until the world is mended, so only the first is written. */
void covey_recorder_note_failure(covey_recorder *recorder, const covey_error *failure)
{
    if (recorder->is_at_failure)
        return;
    recorder->is_at_failure = true;
    write_inputs(recorder);
    covey_encoder *out = begin_draft(recorder);
    covey_put(out, 8, ++recorder->step);
    covey_put(out, 8, failure->status);
    write_draft(recorder, COVEY_TRACK_FAILURES, recorder->tick + 1, failure->message,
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
        if (recorder->world->scenario.company->casting_count && !recorder->step_has_snapshot)
            write_snapshot(recorder, covey_world_hash(recorder->world));
    }
    write_counts(recorder);
    covey_encoder *out = begin_draft(recorder);
    covey_put(out, 1, is_whole);
    covey_put(out, 8, is_whole ? covey_world_hash(recorder->world) : 0);
    write_draft(recorder, COVEY_TRACK_END, recorder->tick, NULL, 0);
}
