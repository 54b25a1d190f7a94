#include "sim/cli/sweep/run_one.h"

#include <covey/base.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/cli/common/signals.h"
#include "sim/cli/run/metric_set.h"

typedef struct trial {
    covey_world *world;
    metric_set metric_set; /* the plan's metrics that this world has */
    size_t *columns;       /* where each of those is in the plan */
    double *sums;
    /* A run that may stop early does not know where its second half begins. So it keeps the values
     * of every tick that may yet be in it, from `oldest` on. */
    bool keeps_ticks;
    double *kept;
    size_t kept_count, kept_capacity; /* in values */
    uint64_t oldest;
} trial;

static covey_status out_of_memory(covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the metrics");
}

static covey_status choose(trial *trial, const plan *plan, covey_error *error)
{
    metric_set *metric_set = &trial->metric_set;
    metric_set->indexes = calloc(plan->metric_count, sizeof *metric_set->indexes);
    metric_set->values = calloc(plan->metric_count, sizeof *metric_set->values);
    trial->columns = calloc(plan->metric_count, sizeof *trial->columns);
    trial->sums = calloc(plan->metric_count, sizeof *trial->sums);
    if (!metric_set->indexes || !metric_set->values || !trial->columns || !trial->sums)
        return out_of_memory(error);
    for (size_t column = 0; column < plan->metric_count; column++)
        if (covey_world_find_metric(trial->world, plan_metric(plan, column),
                                    &metric_set->indexes[metric_set->count], NULL) == COVEY_OK)
            trial->columns[metric_set->count++] = column;
    return COVEY_OK;
}

static void add(trial *trial, const double *values)
{
    for (size_t i = 0; i < trial->metric_set.count; i++)
        trial->sums[i] += values[i];
}

/* How many of the kept values are of ticks before the second half of a run that ends at `tick`. */
static size_t stale_count(const trial *trial, uint64_t tick)
{
    return (size_t)(tick / 2 + 1 - trial->oldest) * trial->metric_set.count;
}

static covey_status keep(trial *trial, uint64_t tick, covey_error *error)
{
    size_t stale = stale_count(trial, tick), width = trial->metric_set.count;
    if (stale > 0 && stale >= trial->kept_count / 4) {
        trial->kept_count -= stale;
        memmove(trial->kept, trial->kept + stale, trial->kept_count * sizeof *trial->kept);
        trial->oldest = tick / 2 + 1;
    }
    if (!covey_reserve(NULL, &trial->kept, &trial->kept_capacity, trial->kept_count + width + 1,
                       sizeof *trial->kept))
        return out_of_memory(error);
    memcpy(trial->kept + trial->kept_count, trial->metric_set.values, width * sizeof *trial->kept);
    trial->kept_count += width;
    return COVEY_OK;
}

/* A row keeps NaN for a metric that its world lacks, so a run that measures one has failed. */
static covey_status measure(trial *trial, covey_error *error)
{
    const metric_set *metric_set = &trial->metric_set;
    covey_status status = metric_set_measure(&trial->metric_set, trial->world, error);
    const char *name = status == COVEY_OK ? metric_set_find_nan(metric_set, trial->world) : NULL;
    return name ? covey_error_set(error, COVEY_ERROR_INPUT, "at tick %" PRIu64 ", %s is NaN",
                                  covey_world_tick(trial->world), name)
                : status;
}

static covey_status note_tick(trial *trial, covey_error *error)
{
    uint64_t tick = covey_world_tick(trial->world);
    if (!trial->keeps_ticks && tick > 0 && tick <= covey_world_final_tick(trial->world) / 2)
        return COVEY_OK;
    covey_status status = measure(trial, error);
    if (status == COVEY_OK && trial->keeps_ticks && tick > 0)
        return keep(trial, tick, error);
    add(trial, trial->metric_set.values);
    return status;
}

static covey_status run_loop(trial *trial, _Atomic float *share, bool *is_over, covey_error *error)
{
    covey_world *world = trial->world;
    const float per_tick = 1 / ((float)covey_world_final_tick(world) + 1);
    covey_status status = COVEY_OK;
    while (status == COVEY_OK && !*is_over && !is_interrupted()) {
        /* A run of no ticks, or one that is over at the start, is measured at tick 0. */
        status = covey_world_tick(world) == 0 ? covey_world_advance(world, 0, is_over) : COVEY_OK;
        if (status == COVEY_OK && !*is_over)
            status = covey_world_advance(world, 1, is_over);
        if (status == COVEY_OK)
            status = note_tick(trial, error);
        else
            *error = *covey_world_error(world);
        atomic_store_explicit(share, (float)covey_world_tick(world) * per_tick,
                              memory_order_relaxed);
    }
    return status;
}

static row *conclude(trial *trial, const plan *plan, size_t run, covey_error *error)
{
    row *row = malloc(row_size(plan));
    if (!row) {
        out_of_memory(error);
        return NULL;
    }
    uint64_t ticks = covey_world_tick(trial->world), counted = ticks ? ticks - ticks / 2 : 1;
    *row = (struct row){plan_fingerprint(plan, run), plan_seed(plan, run),
                        covey_world_hash(trial->world), ticks};
    for (size_t i = stale_count(trial, ticks); i < trial->kept_count; i += trial->metric_set.count)
        add(trial, trial->kept + i);
    for (size_t i = 0; i < 2 * plan->metric_count; i++)
        row->values[i] = NAN;
    for (size_t i = 0; i < trial->metric_set.count; i++) {
        row->values[trial->columns[i]] = trial->sums[i] / (double)counted;
        row->values[plan->metric_count + trial->columns[i]] = trial->metric_set.values[i];
    }
    return row;
}

row *run_one(const setup *setup, size_t run, uint32_t threads, _Atomic float *share,
             covey_error *error)
{
    error->status = COVEY_OK;
    trial trial = {.oldest = 1};
    uint64_t fingerprint = 0;
    covey_status status = setup_open(setup, run, true, threads, &trial.world, &fingerprint, error);
    if (status == COVEY_OK && fingerprint != plan_fingerprint(&setup->plan, run))
        status = covey_error_set(error, COVEY_ERROR_INPUT,
                                 "a file that it reads, an option or covey itself is not as it was "
                                 "when and where the sweep began");
    if (status == COVEY_OK) {
        trial.keeps_ticks = covey_world_may_stop_early(trial.world);
        status = choose(&trial, &setup->plan, error);
    }
    bool is_over = false;
    if (status == COVEY_OK)
        status = run_loop(&trial, share, &is_over, error);
    row *row = status == COVEY_OK && is_over ? conclude(&trial, &setup->plan, run, error) : NULL;
    covey_world_close(trial.world);
    metric_set_clear(&trial.metric_set);
    free(trial.columns);
    free(trial.sums);
    covey_release(NULL, trial.kept);
    return row;
}

/* The library refuses a scenario long before this, and says what its limit is. */
#define MOST_SCENARIO_BYTES ((size_t)32 << 20)
#define MOST_PLUGIN_BYTES ((size_t)1 << 30)
#define FNV_START 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3
/* Stored records depend on this. covey_world_fingerprint tells versions apart where it matters. */
#define PROGRAM_SALT "0.1.0"

exit_status setup_read_scenario(setup *setup)
{
    const char *path = setup->args->scenario;
    if (contents_read_path(&setup->scenario, path, MOST_SCENARIO_BYTES))
        return STATUS_DONE;
    covey_error error;
    bool is_at_fault = status_of_unreadable(errno) == STATUS_BAD_INPUT;
    covey_error_set(&error, is_at_fault ? COVEY_ERROR_INPUT : COVEY_ERROR_SYSTEM,
                    "%s: cannot read the scenario: %s", path, strerror(errno));
    return report_library_error(&error);
}

static uint64_t hashed(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * FNV_PRIME;
    return hash;
}

exit_status setup_read_plugins(setup *setup)
{
    setup->program = hashed(FNV_START, PROGRAM_SALT, strlen(PROGRAM_SALT));
    exit_status status = STATUS_DONE;
    const string_list *plugins = &setup->args->plugins;
    for (size_t i = 0; i < plugins->count && status == STATUS_DONE; i++) {
        contents file = {0};
        if (contents_read_path(&file, plugins->items[i], MOST_PLUGIN_BYTES))
            setup->program = hashed(setup->program, file.data, file.size);
        else
            status = report_error(status_of_unreadable(errno), "cannot read the plugin %s: %s",
                                  plugins->items[i], strerror(errno));
        covey_release(NULL, file.data);
    }
    return status;
}

void setup_clear(setup *setup)
{
    covey_release(NULL, setup->scenario.data);
    plan_clear(&setup->plan);
}

/* ---- Opening ---- */

static const char *assigned_value(const plan *plan, size_t run, size_t key)
{
    return is_label(plan_key(plan, key)) ? NULL : plan_value(plan, run, key);
}

/* Each --set, then the combination's values, and then the seed. All are in one block. */
static const char **overrides_of(const setup *setup, size_t run, bool is_seeded, size_t *count)
{
    const plan *plan = &setup->plan;
    size_t most = setup->args->override_count + plan->key_count + 1;
    size_t room = sizeof "seed=18446744073709551615";
    for (size_t key = 0; key < plan->key_count; key++)
        if (assigned_value(plan, run, key))
            room += strlen(plan_key(plan, key)) + strlen(plan_value(plan, run, key)) + 2;
    const char **overrides = malloc(most * sizeof *overrides + room);
    if (!overrides)
        return NULL;
    char *text = (char *)(overrides + most);
    for (*count = 0; *count < setup->args->override_count; ++*count)
        overrides[*count] = setup->args->overrides[*count];
    for (size_t key = 0; key < plan->key_count; key++) {
        if (assigned_value(plan, run, key)) {
            overrides[(*count)++] = text;
            text += sprintf(text, "%s=%s", plan_key(plan, key), plan_value(plan, run, key)) + 1;
        }
    }
    if (is_seeded) {
        overrides[(*count)++] = text;
        (void)sprintf(text, "seed=%" PRIu64, plan_seed(plan, run));
    }
    return overrides;
}

covey_status setup_open(const setup *setup, size_t run, bool is_seeded, uint32_t threads,
                        covey_world **world, uint64_t *fingerprint, covey_error *error)
{
    *world = NULL;
    covey_options options = args_world_options(setup->args);
    const char **overrides = overrides_of(setup, run, is_seeded, &options.override_count);
    if (!overrides)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    options.overrides = overrides;
    options.threads = threads;
    const char *path = setup->args->scenario;
    covey_status status =
        covey_world_open_text(world, setup->scenario.data, setup->scenario.size,
                              strcmp(path, "-") ? path : "<stdin>", &options, error);
    free(overrides);
    if (status == COVEY_OK)
        status = covey_world_fingerprint(*world, fingerprint, error);
    if (status == COVEY_OK)
        *fingerprint = (*fingerprint ^ setup->program) | 1;
    return status;
}

/* ---- Repeating ---- */

/* As a shell reads it back. */
static void print_word(const char *option, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    (void)fprintf(stderr, "%s %s", option, quote);
    for (; *word; word++)
        (void)(*word == '\'' ? fputs("'\\''", stderr) : fputc(*word, stderr));
    (void)fputs(quote, stderr);
}

void setup_print_command(const setup *setup, size_t run)
{
    size_t count = 0;
    const char **overrides = overrides_of(setup, run, false, &count);
    if (!overrides)
        return;
    print_word("  covey run", setup->args->scenario);
    for (size_t i = 0; i < setup->args->plugins.count; i++)
        print_word(" --plugin", setup->args->plugins.items[i]);
    if (plan_fingerprint(&setup->plan, run))
        (void)fprintf(stderr, " --seed %" PRIu64, plan_seed(&setup->plan, run));
    for (size_t i = 0; i < count; i++)
        print_word(" --set", overrides[i]);
    (void)fputc('\n', stderr);
    free(overrides);
}

#define STEP 65536

bool contents_read(contents *contents, int descriptor, size_t most)
{
    while (contents->size <= most) {
        if (!covey_reserve(NULL, &contents->data, &contents->capacity, contents->size + STEP, 1)) {
            errno = ENOMEM;
            return false;
        }
        ssize_t got = read(descriptor, contents->data + contents->size, STEP);
        if (got == 0)
            break;
        if (got > 0)
            contents->size += (size_t)got;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool contents_read_path(contents *contents, const char *path, size_t most)
{
    if (strcmp(path, "-") == 0)
        return contents_read(contents, STDIN_FILENO, most);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return false;
    bool is_read = contents_read(contents, descriptor, most);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return is_read;
}
