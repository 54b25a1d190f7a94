#include "sim/cli/sweep/queue.h"

#include <covey/sweep.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/cli/common/number.h"
#include "sim/cli/common/signals.h"
#include "sim/cli/sweep/partial_files.h"
#include "sim/cli/sweep/results.h"

static bool is_pending(const run_queue *run_queue, size_t run)
{
    return plan_includes(&run_queue->setup->plan, run) && !run_queue->rows[run] &&
           !run_queue->has_failed[run];
}

/* With `skips_gaps` it does not wait for the runs that are not done. */
static void write_rows(run_queue *run_queue, bool skips_gaps)
{
    const plan *plan = &run_queue->setup->plan;
    for (size_t run; (run = run_queue->next_to_write) < plan->run_count;
         run_queue->next_to_write++) {
        if (run_queue->rows[run])
            results_write_row(&run_queue->outputs[0], plan, run, run_queue->rows[run]);
        else if (is_pending(run_queue, run) && !skips_gaps)
            return;
    }
}

/* ---- Rows from before ---- */

/* Copies the rows that the board lacks, and counts in `strangers` those that are not its runs. */
static exit_status take_up(run_queue *run_queue, const checkpoint *checkpoint, size_t *strangers)
{
    const plan *plan = &run_queue->setup->plan;
    *strangers = checkpoint->row_count;
    if (checkpoint->row_count == 0 || !json_equal(plan->metrics, checkpoint->plan.metrics))
        return STATUS_DONE;
    bool *is_known = calloc(checkpoint->row_count, sizeof *is_known), has_memory = is_known != NULL;
    for (size_t run = plan->shard; has_memory && run < plan->run_count; run += plan->shards) {
        size_t place =
            checkpoint_find(checkpoint, plan_fingerprint(plan, run), plan_seed(plan, run));
        if (place == checkpoint->row_count)
            continue;
        *strangers -= !is_known[place];
        is_known[place] = true;
        if (!is_pending(run_queue, run))
            continue;
        run_queue->rows[run] = malloc(row_size(plan));
        has_memory = run_queue->rows[run] != NULL;
        if (!has_memory)
            break;
        memcpy(run_queue->rows[run], checkpoint->rows[place], row_size(plan));
        run_queue->run_counts.finished++;
        run_queue->run_counts.reused++;
        if (checkpoint != &run_queue->checkpoint)
            checkpoint_add(&run_queue->checkpoint, plan, run_queue->rows[run]);
    }
    free(is_known);
    return has_memory ? STATUS_DONE : report_error(STATUS_FAILED, "out of memory");
}

exit_status run_queue_merge(run_queue *run_queue, const checkpoint *shard)
{
    size_t strangers;
    return take_up(run_queue, shard, &strangers);
}

/* A pipe, a device or standard output is no place to come back to. */
static bool can_resume(const char *path, bool *exists)
{
    struct stat file, standard;
    *exists = stat(path, &file) == 0;
    if (strcmp(path, "-") == 0 || (*exists && !S_ISREG(file.st_mode)))
        return false;
    return !*exists || fstat(STDOUT_FILENO, &standard) != 0 || file.st_dev != standard.st_dev ||
           file.st_ino != standard.st_ino;
}

static exit_status resume(run_queue *run_queue)
{
    const char *path = run_queue->setup->args->out;
    bool exists;
    if (!can_resume(path, &exists))
        return STATUS_DONE;
    exit_status status = checkpoint_open(&run_queue->checkpoint, path);
    size_t strangers = 0;
    if (status == STATUS_DONE)
        status = take_up(run_queue, &run_queue->checkpoint, &strangers);
    run_queue->has_other_runs = strangers > 0;
    if (status != STATUS_DONE || strangers == 0 || !exists)
        return status;
    return report_error(
        STATUS_BAD_INPUT,
        "%s holds %s run%s of a different sweep: the scenario, a file that it reads or "
        "the options have changed, or this version of covey may give other results; "
        "rename or delete it to start again, or choose another --out",
        path, format_grouped(strangers).text, plural(strangers));
}

/* A record with another sweep's runs is kept under a new name, and this sweep's rows are copied. */
static void begin_logbook(run_queue *run_queue)
{
    const plan *plan = &run_queue->setup->plan;
    if (run_queue->has_other_runs)
        checkpoint_rotate(&run_queue->checkpoint, run_queue->setup->args->out);
    checkpoint_begin(&run_queue->checkpoint, plan);
    for (size_t run = 0; run_queue->has_other_runs && run < plan->run_count; run++)
        if (run_queue->rows[run])
            checkpoint_add(&run_queue->checkpoint, plan, run_queue->rows[run]);
    checkpoint_forget(&run_queue->checkpoint);
}

/* The record has every row that an earlier start of this sweep left in a partial file. */
static void remove_leftovers(const run_queue *run_queue)
{
    const args *args = run_queue->setup->args;
    const plan *recorded = run_queue->checkpoint.plan.document ? &run_queue->checkpoint.plan : NULL;
    remove_partial_files(args->out, recorded, results_write_header);
    if (args->summary)
        remove_partial_files(args->summary, recorded, results_write_summary_header);
}

/* ---- Opening and closing ---- */

static exit_status open_outputs(run_queue *run_queue, json_t *inputs)
{
    const args *args = run_queue->setup->args;
    const char **paths = calloc(json_object_size(inputs) + 2, sizeof *paths), **path = paths;
    if (!paths)
        return report_error(STATUS_FAILED, "out of memory");
    for (void *next = json_object_iter(inputs); next; next = json_object_iter_next(inputs, next))
        *path++ = json_object_iter_key(next);
    *path = run_queue->checkpoint.path;
    run_queue->outputs[0] = (output){.option = "--out", .path = args->out};
    run_queue->outputs[1] = (output){.option = "--summary", .path = args->summary};
    size_t count = args->summary ? 2 : 1;
    exit_status status =
        outputs_open(run_queue->outputs, count, (input_files){args, .paths = paths},
                     args->json ? "--json" : NULL);
    run_queue->output_count = status == STATUS_DONE ? count : 0;
    free(paths);
    return status;
}

exit_status run_queue_open(run_queue *run_queue, const setup *setup, json_t *inputs)
{
    const plan *plan = &setup->plan;
    *run_queue = (struct run_queue){.setup = setup,
                                    .lock = COVEY_MUTEX_INIT,
                                    .rows = calloc(plan->run_count, sizeof(row *)),
                                    .has_failed = calloc(plan->run_count, sizeof(bool))};
    if (!run_queue->rows || !run_queue->has_failed)
        return report_error(STATUS_FAILED, "out of memory");
    for (size_t run = plan->shard; run < plan->run_count; run += plan->shards) {
        run_queue->has_failed[run] = plan_fingerprint(plan, run) == 0;
        run_queue->run_counts.failed += run_queue->has_failed[run];
        run_queue->run_counts.runs++;
    }
    exit_status status = resume(run_queue);
    if (status == STATUS_DONE && run_queue->checkpoint.is_open)
        remove_leftovers(run_queue);
    if (status == STATUS_DONE)
        status = open_outputs(run_queue, inputs);
    if (status != STATUS_DONE)
        return status;
    begin_logbook(run_queue);
    results_write_header(&run_queue->outputs[0], plan);
    write_rows(run_queue, false);
    output_flush(&run_queue->outputs[0]);
    return STATUS_DONE;
}

static int compare_hashes(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Whether there is an earlier table, and the board has a run with the hash of each of its rows. */
static bool has_earlier_rows(const run_queue *run_queue)
{
    covey_cases *earlier = NULL;
    if (!covey_draft_has_earlier(run_queue->outputs[0].draft) ||
        covey_results_read(&earlier, run_queue->outputs[0].path, NULL, NULL) != COVEY_OK)
        return false;
    uint64_t *hashes = calloc(run_queue->run_counts.finished + 1, sizeof *hashes);
    size_t count = 0, column = 0;
    for (size_t run = 0; hashes && run < run_queue->setup->plan.run_count; run++)
        if (run_queue->rows[run])
            hashes[count++] = run_queue->rows[run]->hash;
    while (strcmp(covey_cases_key(earlier, column), "hash") != 0)
        column++;
    bool has_all = hashes && covey_cases_count(earlier) <= count;
    if (has_all)
        qsort(hashes, count, sizeof *hashes, compare_hashes);
    for (size_t row = 0; has_all && row < covey_cases_count(earlier); row++) {
        uint64_t hash = strtoull(covey_cases_value(earlier, row, column), NULL, 16);
        has_all = bsearch(&hash, hashes, count, sizeof hash, compare_hashes) != NULL;
    }
    free(hashes);
    covey_cases_close(earlier);
    return has_all;
}

/* An interrupted sweep replaces nothing. One with failed or missing runs replaces the earlier table
 * only if that loses no row. */
static exit_status standing_of(const run_queue *run_queue)
{
    const run_counts *run_counts = &run_queue->run_counts;
    if (run_counts->finished == run_counts->runs)
        return STATUS_DONE;
    bool is_cut_short = runs_left(*run_counts) > 0 && is_interrupted();
    return !is_cut_short && run_counts->reused > 0 && has_earlier_rows(run_queue) ? STATUS_DONE
                                                                                  : STATUS_FAILED;
}

exit_status run_queue_close(run_queue *run_queue, exit_status work)
{
    progress_end(&run_queue->progress);
    if (run_queue->output_count > 0)
        write_rows(run_queue, true);
    if (run_queue->output_count > 1)
        results_write_summary(&run_queue->outputs[1], &run_queue->setup->plan, run_queue->rows);
    if (work == STATUS_DONE && run_queue->checkpoint.failure)
        work = STATUS_FAILED;
    exit_status standing = work == STATUS_DONE ? standing_of(run_queue) : work;
    exit_status written = outputs_close(run_queue->outputs, run_queue->output_count, standing);
    if (written != standing || run_queue->outputs[0].failure || run_queue->outputs[1].failure)
        work = STATUS_FAILED;
    exit_status logged = checkpoint_close(&run_queue->checkpoint);
    for (size_t run = 0; run_queue->rows && run < run_queue->setup->plan.run_count; run++)
        free(run_queue->rows[run]);
    free(run_queue->rows);
    free(run_queue->has_failed);
    return work != STATUS_DONE ? work : logged;
}

/* ---- Dealing ---- */

static bool take(void *self, size_t *run)
{
    run_queue *run_queue = self;
    const size_t count = run_queue->setup->plan.run_count;
    covey_mutex_lock(&run_queue->lock);
    while (run_queue->next_to_start < count && !is_pending(run_queue, run_queue->next_to_start))
        run_queue->next_to_start++;
    *run = run_queue->next_to_start;
    bool is_dealt = *run < count && !run_queue->outputs[0].failure &&
                    !run_queue->checkpoint.failure && !is_interrupted();
    run_queue->next_to_start += is_dealt;
    covey_mutex_unlock(&run_queue->lock);
    return is_dealt;
}

static void give(void *self, size_t run, row *row, const char *failure)
{
    run_queue *run_queue = self;
    const plan *plan = &run_queue->setup->plan;
    covey_mutex_lock(&run_queue->lock);
    if (row) {
        run_queue->rows[run] = row;
        run_queue->run_counts.finished++;
        checkpoint_add(&run_queue->checkpoint, plan, row);
    } else {
        run_queue->has_failed[run] = true;
        run_queue->run_counts.failed++;
        progress_clear(&run_queue->progress);
        report_error(STATUS_FAILED, "run %s of %s failed: %s", format_grouped(run + 1).text,
                     format_grouped(plan->run_count).text, failure);
        setup_print_command(run_queue->setup, run);
    }
    write_rows(run_queue, false);
    covey_mutex_unlock(&run_queue->lock);
}

run_source run_queue_source(run_queue *run_queue)
{
    return (run_source){run_queue, take, give};
}

void run_queue_start_progress(run_queue *run_queue)
{
    bool shares_terminal = run_queue->outputs[0].is_standard && isatty(STDOUT_FILENO);
    run_queue->progress = progress_start_at(
        !run_queue->setup->args->quiet && !shares_terminal, "run",
        run_queue->run_counts.runs - runs_left(run_queue->run_counts), run_queue->run_counts.runs);
}

void run_queue_refresh(run_queue *run_queue, double partial)
{
    covey_mutex_lock(&run_queue->lock);
    output_flush(&run_queue->outputs[0]);
    progress_set(&run_queue->progress,
                 (double)(run_queue->run_counts.runs - runs_left(run_queue->run_counts)) + partial);
    covey_mutex_unlock(&run_queue->lock);
}
