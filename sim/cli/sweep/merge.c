/* Reads the shards' checkpoints twice: first to check that their plans agree, and then for their
 * rows. */
#include "sim/cli/sweep/merge.h"

#include <stdio.h>
#include <string.h>

#define MAX_NAMED_SHARDS 20

static exit_status check_shard(setup *setup, checkpoint *shard, const char *path, const char *first)
{
    if (!shard->plan.document)
        return report_error(STATUS_BAD_INPUT,
                            "%s was stopped before it began; run that shard again", path);
    if (!setup->plan.document) {
        setup->plan = shard->plan;
        shard->plan = (plan){0};
    } else if (!plans_agree(&setup->plan, &shard->plan)) {
        return report_error(
            STATUS_BAD_INPUT,
            "%s and %s are not shards of one sweep: the scenario, a file that it reads "
            "or the options differ",
            first, path);
    }
    return STATUS_DONE;
}

exit_status plan_merge(setup *setup, json_t *inputs)
{
    const string_list *paths = &setup->args->files;
    exit_status status = STATUS_DONE;
    for (size_t i = 0; i < paths->count && status == STATUS_DONE; i++) {
        checkpoint shard = {0};
        status = checkpoint_read(&shard, paths->items[i]);
        if (status == STATUS_DONE)
            status = check_shard(setup, &shard, paths->items[i], paths->items[0]);
        if (status == STATUS_DONE &&
            (json_object_set_nocheck(inputs, paths->items[i], json_null()) != 0 ||
             json_object_set_nocheck(inputs, shard.path, json_null()) != 0))
            status = report_error(STATUS_FAILED, "out of memory");
        checkpoint_close(&shard);
    }
    if (status != STATUS_DONE)
        return status;
    json_t *whole = setup->plan.document;
    if (json_object_set_new(whole, "shard", json_pack("[ii]", 0, 1)) != 0 ||
        !plan_adopt(&setup->plan, whole))
        return report_error(STATUS_FAILED, "out of memory");
    return STATUS_DONE;
}

static bool has_missing_run(const run_queue *queue, size_t shard, size_t shards)
{
    for (size_t run = shard; run < queue->setup->plan.run_count; run += shards)
        if (!queue->rows[run] && !queue->has_failed[run])
            return true;
    return false;
}

static void report_missing_runs(const run_queue *queue, size_t shards)
{
    char list[MAX_NAMED_SHARDS * 48] = "", *next = list;
    size_t named = 0, runs = queue->setup->plan.run_count;
    for (size_t shard = 0; shard < shards && shard < runs && named <= MAX_NAMED_SHARDS; shard++) {
        if (!has_missing_run(queue, shard, shards))
            continue;
        if (named++ < MAX_NAMED_SHARDS)
            next += sprintf(next, "%s%zu/%zu", named > 1 ? ", " : "", shard, shards);
        else
            next = stpcpy(next, " and more");
    }
    if (named > 0)
        report_error(STATUS_FAILED,
                     "runs are missing from shard%s %s; finish or add %s, and merge again",
                     named > 1 ? "s" : "", list, named > 1 ? "them" : "it");
}

exit_status merge_shards(run_queue *queue)
{
    const string_list *paths = &queue->setup->args->files;
    size_t shards = 1;
    exit_status status = STATUS_DONE;
    for (size_t i = 0; i < paths->count && status == STATUS_DONE; i++) {
        checkpoint shard = {0};
        status = checkpoint_read(&shard, paths->items[i]);
        if (status == STATUS_DONE)
            status = run_queue_merge(queue, &shard);
        shards = shard.plan.shards > shards ? shard.plan.shards : shards;
        checkpoint_close(&shard);
    }
    if (status == STATUS_DONE)
        report_missing_runs(queue, shards);
    return status;
}
