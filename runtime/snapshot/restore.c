/* Opens a snapshot, and takes it through its two passes. */
#include "runtime/store/blob_gc.h"
#include "runtime/snapshot/journal.h"
#include "runtime/base/mix.h"
#include "runtime/snapshot/restore_restorer.h"
#include "runtime/snapshot/save.h"

/* So that a moment, and any delay added to it, fits its 64 bits. */
#define MAX_TICK ((uint64_t)1 << 58)

static void get_tie(covey_restorer *in)
{
    covey_runtime *runtime = in->runtime;
    covey_tie tie = {.owner = covey_get_stored_id(in)};
    tie.sort = (uint32_t)covey_get(&in->bytes, 1);
    tie.other = tie.sort == COVEY_RESTARTED_AT ? covey_get(&in->bytes, 8) : covey_get_stored_id(in);
    tie.count = covey_get(&in->bytes, 8);
    if (covey_require(&in->bytes, tie.sort < COVEY_TIE_SORTS) && in->applying)
        covey_require_memory(&in->bytes, covey_ties_add(&runtime->supervision.ties,
                                                        &runtime->options.allocator, tie));
}

static void get_score(covey_restorer *in)
{
    covey_name name = covey_get_name(&in->bytes);
    uint64_t total = covey_get(&in->bytes, 8);
    covey_scorecard *card = covey_scorecard_called(&in->runtime->scores, name.text);
    if (card && in->applying)
        card->total = total;
}

static void get_runtime(covey_restorer *in)
{
    covey_runtime *runtime = in->runtime;
    uint64_t seed = covey_get(&in->bytes, 8), counters[COVEY_STORED_COUNTERS];
    in->tick = covey_get(&in->bytes, 8);
    covey_require(&in->bytes, in->tick < MAX_TICK);
    for (int counter = 0; counter < COVEY_STORED_COUNTERS; counter++)
        counters[counter] = covey_get(&in->bytes, 8);
    if (in->applying) {
        covey_runtime_empty(runtime);
        runtime->options.seed = seed;
        runtime->tick = in->tick;
        runtime->now = covey_moment_of(in->tick, COVEY_PHASES - 1);
        memcpy(runtime->shards[0].counters, counters, sizeof counters);
    }

    covey_restore_names(in);
    covey_restore_actors(in);
    covey_restore_mail(in);
    for (uint64_t left = covey_get(&in->bytes, 4); left && in->bytes.status == COVEY_OK; left--)
        get_score(in);
    while (in->bytes.at < in->bytes.end)
        get_tie(in);
}

/* Leaves the reader between the version and the checksum. */
static covey_status open_snapshot(covey_restorer *in, const unsigned char *bytes, size_t size)
{
    covey_error *error = &in->runtime->error;
    if (!bytes || size < COVEY_SNAPSHOT_MAGIC_SIZE + 4 + 8 ||
        memcmp(bytes, COVEY_SNAPSHOT_MAGIC, COVEY_SNAPSHOT_MAGIC_SIZE) != 0)
        return covey_error_set(error, COVEY_ERROR_INPUT, "these bytes are not a covey snapshot");
    in->bytes.end = bytes + size;
    in->bytes.at = in->bytes.end - 8;
    uint64_t checksum = covey_get(&in->bytes, 8);
    in->bytes.at = bytes + COVEY_SNAPSHOT_MAGIC_SIZE;
    in->bytes.end -= 8;
    uint32_t version = (uint32_t)covey_get(&in->bytes, 4);
    if (version < 1 || version > COVEY_SNAPSHOT_VERSION)
        return covey_error_set(error, COVEY_ERROR_INPUT,
                               "the snapshot has format %u, and this covey reads 1 to %d; upgrade "
                               "covey",
                               version, COVEY_SNAPSHOT_VERSION);
    if (checksum != XXH3_64bits(bytes, size - 8))
        return covey_error_set(error, COVEY_ERROR_INPUT,
                               "the snapshot is damaged or cut short; its checksum is wrong");
    return COVEY_OK;
}

covey_status covey_restore_through(const covey_customs *customs, covey_runtime *runtime,
                                   const void *bytes, size_t size)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    covey_restorer *in = covey_allocate_zeroed(allocator, 1, sizeof *in);
    if (!in)
        return covey_runtime_out_of_memory(runtime);
    in->bytes = (covey_decoder){.subject = "snapshot",
                                .error = &runtime->error,
                                .allocator = allocator,
                                .get_reference = covey_get_stored_reference};
    in->runtime = runtime;
    in->customs = customs;
    bool was_deaf = covey_journal_deafen(runtime, true);
    in->bytes.status = open_snapshot(in, bytes, size);
    const unsigned char *body = in->bytes.at;
    for (int pass = 0; pass < 2 && in->bytes.status == COVEY_OK; pass++) {
        in->applying = pass == 1;
        in->bytes.at = body;
        get_runtime(in);
    }
    covey_status status = in->bytes.status;
    if (status != COVEY_OK && in->applying) {
        runtime->broken = true;
        runtime->breakage = runtime->error;
    }
    /* No tick need ever come to collect these. */
    for (size_t i = 0; !in->applying && i < in->blob_count; i++)
        covey_blob_discard(&runtime->blobs, in->blobs[i]);
    covey_journal_deafen(runtime, was_deaf);
    if (status == COVEY_OK) {
        covey_collect_blobs(runtime);
        covey_journal_restored(runtime, bytes, size);
    }
    covey_release(allocator, in->blobs);
    covey_release(allocator, in->groups);
    covey_release(allocator, in->types);
    covey_decoder_release(&in->bytes);
    covey_release(allocator, in);
    return status;
}

covey_status covey_runtime_restore(covey_runtime *runtime, const void *bytes, size_t size)
{
    return covey_restore_through(NULL, runtime, bytes, size);
}
