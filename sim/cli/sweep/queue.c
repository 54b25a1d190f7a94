#include "sim/cli/sweep/queue.h"

#include <covey/sweep.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/cli/format/number.h"
#include "sim/cli/signals.h"
#include "sim/cli/sweep/partial_files.h"
#include "sim/cli/sweep/results.h"

static bool is_pending(const board *board, size_t run)
{
    return plan_includes(&board->setup->plan, run) && !board->rows[run] && !board->has_failed[run];
}

/* With `skips_gaps` it does not wait for the runs that are not done. */
static void write_rows(board *board, bool skips_gaps)
{
    const plan *plan = &board->setup->plan;
    for (size_t run; (run = board->next_to_write) < plan->run_count; board->next_to_write++) {
        if (board->rows[run])
            results_write_row(&board->outputs[0], plan, run, board->rows[run]);
        else if (is_pending(board, run) && !skips_gaps)
            return;
    }
}

/* ---- Rows from before ---- */

/* Copies the rows that the board lacks, and counts in `strangers` those that are not its runs. */
static exit_status take_up(board *board, const logbook *logbook, size_t *strangers)
{
    const plan *plan = &board->setup->plan;
    *strangers = logbook->row_count;
    if (logbook->row_count == 0 || !json_equal(plan->metrics, logbook->plan.metrics))
        return STATUS_DONE;
    bool *is_known = calloc(logbook->row_count, sizeof *is_known), has_memory = is_known != NULL;
    for (size_t run = plan->shard; has_memory && run < plan->run_count; run += plan->shards) {
        size_t place = logbook_find(logbook, plan_fingerprint(plan, run), plan_seed(plan, run));
        if (place == logbook->row_count)
            continue;
        *strangers -= !is_known[place];
        is_known[place] = true;
        if (!is_pending(board, run))
            continue;
        board->rows[run] = malloc(row_size(plan));
        has_memory = board->rows[run] != NULL;
        if (!has_memory)
            break;
        memcpy(board->rows[run], logbook->rows[place], row_size(plan));
        board->score.finished++;
        board->score.reused++;
        if (logbook != &board->logbook)
            logbook_add(&board->logbook, plan, board->rows[run]);
    }
    free(is_known);
    return has_memory ? STATUS_DONE : complain(STATUS_FAILED, "out of memory");
}

exit_status board_merge(board *board, const logbook *shard)
{
    size_t strangers;
    return take_up(board, shard, &strangers);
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

static exit_status resume(board *board)
{
    const char *path = board->setup->request->out;
    bool exists;
    if (!can_resume(path, &exists))
        return STATUS_DONE;
    exit_status status = logbook_claim(&board->logbook, path);
    size_t strangers = 0;
    if (status == STATUS_DONE)
        status = take_up(board, &board->logbook, &strangers);
    board->has_other_runs = strangers > 0;
    if (status != STATUS_DONE || strangers == 0 || !exists)
        return status;
    return complain(STATUS_BAD_INPUT,
                    "%s holds %s run%s of a different sweep: the scenario, a file that it reads or "
                    "the options have changed, or this version of covey may give other results; "
                    "rename or delete it to start again, or choose another --out",
                    path, grouped(strangers).text, plural(strangers));
}

/* A record with another sweep's runs is kept under a new name, and this sweep's rows are copied. */
static void begin_logbook(board *board)
{
    const plan *plan = &board->setup->plan;
    if (board->has_other_runs)
        logbook_rotate(&board->logbook, board->setup->request->out);
    logbook_begin(&board->logbook, plan);
    for (size_t run = 0; board->has_other_runs && run < plan->run_count; run++)
        if (board->rows[run])
            logbook_add(&board->logbook, plan, board->rows[run]);
    logbook_forget(&board->logbook);
}

/* The record has every row that an earlier start of this sweep left in a partial file. */
static void remove_leftovers(const board *board)
{
    const request *request = board->setup->request;
    const plan *recorded = board->logbook.plan.document ? &board->logbook.plan : NULL;
    leftovers_remove(request->out, recorded, results_write_header);
    if (request->summary)
        leftovers_remove(request->summary, recorded, results_write_summary_header);
}

/* ---- Opening and closing ---- */

static exit_status open_outputs(board *board, json_t *inputs)
{
    const request *request = board->setup->request;
    const char **paths = calloc(json_object_size(inputs) + 2, sizeof *paths), **path = paths;
    if (!paths)
        return complain(STATUS_FAILED, "out of memory");
    for (void *next = json_object_iter(inputs); next; next = json_object_iter_next(inputs, next))
        *path++ = json_object_iter_key(next);
    *path = board->logbook.path;
    board->outputs[0] = (output){.option = "--out", .path = request->out};
    board->outputs[1] = (output){.option = "--summary", .path = request->summary};
    size_t count = request->summary ? 2 : 1;
    exit_status status = outputs_open(board->outputs, count, (sources){request, .paths = paths},
                                      request->json ? "--json" : NULL);
    board->output_count = status == STATUS_DONE ? count : 0;
    free(paths);
    return status;
}

exit_status board_open(board *board, const setup *setup, json_t *inputs)
{
    const plan *plan = &setup->plan;
    *board = (struct board){.setup = setup,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .rows = calloc(plan->run_count, sizeof(row *)),
                            .has_failed = calloc(plan->run_count, sizeof(bool))};
    if (!board->rows || !board->has_failed)
        return complain(STATUS_FAILED, "out of memory");
    for (size_t run = plan->shard; run < plan->run_count; run += plan->shards) {
        board->has_failed[run] = plan_fingerprint(plan, run) == 0;
        board->score.failed += board->has_failed[run];
        board->score.runs++;
    }
    exit_status status = resume(board);
    if (status == STATUS_DONE && board->logbook.is_open)
        remove_leftovers(board);
    if (status == STATUS_DONE)
        status = open_outputs(board, inputs);
    if (status != STATUS_DONE)
        return status;
    begin_logbook(board);
    results_write_header(&board->outputs[0], plan);
    write_rows(board, false);
    output_flush(&board->outputs[0]);
    return STATUS_DONE;
}

static int compare_hashes(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Whether there is an earlier table, and the board has a run with the hash of each of its rows. */
static bool has_earlier_rows(const board *board)
{
    covey_cases *earlier = NULL;
    if (!covey_draft_has_earlier(board->outputs[0].draft) ||
        covey_results_read(&earlier, board->outputs[0].path, NULL, NULL) != COVEY_OK)
        return false;
    uint64_t *hashes = calloc(board->score.finished + 1, sizeof *hashes);
    size_t count = 0, column = 0;
    for (size_t run = 0; hashes && run < board->setup->plan.run_count; run++)
        if (board->rows[run])
            hashes[count++] = board->rows[run]->hash;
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
static exit_status standing_of(const board *board)
{
    const score *score = &board->score;
    if (score->finished == score->runs)
        return STATUS_DONE;
    bool is_cut_short = score_left(*score) > 0 && is_interrupted();
    return !is_cut_short && score->reused > 0 && has_earlier_rows(board) ? STATUS_DONE
                                                                         : STATUS_FAILED;
}

exit_status board_close(board *board, exit_status work)
{
    progress_end(&board->progress);
    if (board->output_count > 0)
        write_rows(board, true);
    if (board->output_count > 1)
        results_write_summary(&board->outputs[1], &board->setup->plan, board->rows);
    if (work == STATUS_DONE && board->logbook.failure)
        work = STATUS_FAILED;
    exit_status standing = work == STATUS_DONE ? standing_of(board) : work;
    exit_status written = outputs_close(board->outputs, board->output_count, standing);
    if (written != standing || board->outputs[0].failure || board->outputs[1].failure)
        work = STATUS_FAILED;
    exit_status logged = logbook_close(&board->logbook);
    for (size_t run = 0; board->rows && run < board->setup->plan.run_count; run++)
        free(board->rows[run]);
    free(board->rows);
    free(board->has_failed);
    return work != STATUS_DONE ? work : logged;
}

/* ---- Dealing ---- */

static bool take(void *self, size_t *run)
{
    board *board = self;
    const size_t count = board->setup->plan.run_count;
    pthread_mutex_lock(&board->lock);
    while (board->next_to_deal < count && !is_pending(board, board->next_to_deal))
        board->next_to_deal++;
    *run = board->next_to_deal;
    bool is_dealt =
        *run < count && !board->outputs[0].failure && !board->logbook.failure && !is_interrupted();
    board->next_to_deal += is_dealt;
    pthread_mutex_unlock(&board->lock);
    return is_dealt;
}

static void give(void *self, size_t run, row *row, const char *failure)
{
    board *board = self;
    const plan *plan = &board->setup->plan;
    pthread_mutex_lock(&board->lock);
    if (row) {
        board->rows[run] = row;
        board->score.finished++;
        logbook_add(&board->logbook, plan, row);
    } else {
        board->has_failed[run] = true;
        board->score.failed++;
        progress_clear(&board->progress);
        complain(STATUS_FAILED, "run %s of %s failed: %s", grouped(run + 1).text,
                 grouped(plan->run_count).text, failure);
        setup_print_command(board->setup, run);
    }
    write_rows(board, false);
    pthread_mutex_unlock(&board->lock);
}

dealer board_dealer(board *board)
{
    return (dealer){board, take, give};
}

void board_start_progress(board *board)
{
    bool shares_terminal = board->outputs[0].is_standard && isatty(STDOUT_FILENO);
    board->progress =
        progress_start_at(!board->setup->request->quiet && !shares_terminal, "run",
                          board->score.runs - score_left(board->score), board->score.runs);
}

void board_refresh(board *board, double partial)
{
    pthread_mutex_lock(&board->lock);
    output_flush(&board->outputs[0]);
    progress_reach(&board->progress,
                   (double)(board->score.runs - score_left(board->score)) + partial);
    pthread_mutex_unlock(&board->lock);
}
