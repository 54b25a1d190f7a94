#include "sim/cli/sweep/planner.h"

#include <stdatomic.h>
#include <string.h>

#include "runtime/base/os.h"
#include "sim/cli/common/number.h"
#include "sim/cli/common/process.h"
#include "sim/cli/sweep/plan.h"
#include "sim/cli/sweep/vary.h"

static exit_status out_of_memory(void)
{
    return report_error(STATUS_FAILED, "out of memory");
}

/* ---- Combinations ---- */

static exit_status check_size(size_t combinations, size_t times)
{
    if (combinations <= MAX_COMBINATIONS / times)
        return STATUS_DONE;
    return report_error(STATUS_BAD_INPUT, "that is more than %s combinations; vary fewer values",
                        format_grouped(MAX_COMBINATIONS).text);
}

/* Replaces each combination by one for each of the values. */
static exit_status multiply(json_t **combinations, const json_t *values)
{
    exit_status status = check_size(json_array_size(*combinations), json_array_size(values));
    json_t *products = json_array();
    for (size_t i = 0; i < json_array_size(*combinations) && status == STATUS_DONE; i++) {
        for (size_t j = 0; j < json_array_size(values) && status == STATUS_DONE; j++) {
            json_t *product = json_copy(json_array_get(*combinations, i));
            if (json_array_append_new(products, product) != 0 ||
                json_array_append(product, json_array_get(values, j)) != 0)
                status = out_of_memory();
        }
    }
    json_decref(*combinations);
    *combinations = products;
    return status;
}

static exit_status append_text(json_t *list, const char *text, const char *path)
{
    if (json_array_append_new(list, text ? json_string(text) : json_null()) == 0)
        return STATUS_DONE;
    return report_error(STATUS_BAD_INPUT,
                        "%s has a cell that is not text in UTF-8; save it as that", path);
}

static exit_status add_cases(const char *path, json_t *keys, json_t *combinations)
{
    covey_cases *cases;
    covey_error error;
    if (covey_cases_read(&cases, path, NULL, &error) != COVEY_OK)
        return report_library_error(&error);
    exit_status status = check_size(covey_cases_count(cases), 1);
    for (size_t key = 0; covey_cases_key(cases, key) && status == STATUS_DONE; key++)
        status = append_text(keys, covey_cases_key(cases, key), path);
    for (size_t row = 0; row < covey_cases_count(cases) && status == STATUS_DONE; row++) {
        json_t *combination = json_pack("[ii]", 0, 0);
        if (json_array_append_new(combinations, combination) != 0)
            status = out_of_memory();
        for (size_t key = 0; covey_cases_key(cases, key) && status == STATUS_DONE; key++)
            status = append_text(combination, covey_cases_value(cases, row, key), path);
    }
    covey_cases_close(cases);
    return status;
}

static exit_status combine(const args *args, json_t *keys, json_t **combinations)
{
    *combinations = args->cases ? json_array() : json_pack("[[ii]]", 0, 0);
    if (!keys || !*combinations)
        return out_of_memory();
    exit_status status = args->cases ? add_cases(args->cases, keys, *combinations) : STATUS_DONE;
    for (size_t i = 0; i < args->varied.count && status == STATUS_DONE; i++) {
        json_t *values = json_array();
        status = vary_read(args->varied.items[i], keys, values);
        if (status == STATUS_DONE && is_label(args->varied.items[i]))
            status =
                report_error(STATUS_BAD_INPUT,
                             "--vary %s: an anchor has been copied by the time it could be set; "
                             "vary the key where it is used",
                             args->varied.items[i]);
        if (status == STATUS_DONE)
            status = multiply(combinations, values);
        json_decref(values);
    }
    return status;
}

/* ---- Keys that would undo one another ---- */

/* Whether setting the first replaces the second. */
static bool covers(const char *key, const char *other)
{
    size_t length = strlen(key);
    return strncmp(key, other, length) == 0 && (other[length] == '.' || other[length] == '\0');
}

static exit_status check_keys(const args *args, const plan *plan)
{
    bool sets_seed = false;
    for (size_t i = 0; i < args->override_count; i++)
        sets_seed |= strncmp(args->overrides[i], "seed=", strlen("seed=")) == 0;
    for (size_t key = 0; key < plan->key_count; key++) {
        sets_seed |= strcmp(plan_key(plan, key), "seed") == 0;
        for (size_t earlier = 0; earlier < key; earlier++)
            if (covers(plan_key(plan, key), plan_key(plan, earlier)))
                return report_error(STATUS_BAD_INPUT, "%s is varied, and then again by --vary %s",
                                    plan_key(plan, earlier), plan_key(plan, key));
    }
    if (sets_seed && args->seeds.given)
        return report_error(STATUS_BAD_INPUT,
                            "--seeds runs seeds 1 to N, so the key seed cannot be given as well");
    return STATUS_DONE;
}

/* ---- Trying them ---- */

typedef struct rehearsal {
    setup *setup;
    json_t *inputs;
    json_t *measures;
    json_t *refusals; /* for each combination, why it was refused, or null */
    bool is_starved;  /* one was refused for want of memory or descriptors */

    /* Threads open worlds at once, and take turns to note them, so the outcome is that of one. */
    atomic_size_t begun;
    covey_mutex lock;
    covey_condition turn;
    size_t noted;
    exit_status status;
} rehearsal;

static exit_status note_needs(rehearsal *rehearsal, const covey_world *world)
{
    exit_status status = measures_note(rehearsal->measures, world) ? STATUS_DONE : out_of_memory();
    const char *path;
    for (size_t i = 0; status == STATUS_DONE && (path = covey_world_input_path(world, i)); i++)
        if (json_object_set_nocheck(rehearsal->inputs, path, json_null()) != 0)
            status = out_of_memory();
    return status;
}

static exit_status note_world(rehearsal *rehearsal, size_t index, const covey_world *world,
                              uint64_t fingerprint)
{
    json_t *combination = json_array_get(rehearsal->setup->plan.combinations, index);
    uint64_t seed = rehearsal->setup->args->seeds.given ? 1 : covey_world_seed(world);
    if (json_array_set_new(combination, COMBINATION_FINGERPRINT,
                           json_integer((json_int_t)fingerprint)) != 0 ||
        json_array_set_new(combination, COMBINATION_SEED, json_integer((json_int_t)seed)) != 0)
        return out_of_memory();
    return note_needs(rehearsal, world);
}

/* With the lock held, for each combination in order. */
static exit_status note_outcome(rehearsal *rehearsal, size_t index, const covey_world *world,
                                uint64_t fingerprint, const covey_error *error)
{
    covey_status opened = error ? error->status : COVEY_OK;
    exit_status status = STATUS_DONE;
    if (opened == COVEY_OK)
        status = note_world(rehearsal, index, world, fingerprint);
    else if (opened == COVEY_ERROR_ARGUMENT)
        status = report_library_error(error);
    rehearsal->is_starved |= opened == COVEY_ERROR_MEMORY || opened == COVEY_ERROR_SYSTEM;
    json_t *refusal = error ? json_string_nocheck(error->message) : json_null();
    if (json_array_append_new(rehearsal->refusals, refusal) != 0 && status == STATUS_DONE)
        status = out_of_memory();
    return status;
}

/* False once the rehearsal has failed. */
static bool try_combination(rehearsal *rehearsal, size_t index)
{
    const setup *setup = rehearsal->setup;
    covey_world *world;
    uint64_t fingerprint = 0;
    covey_error error;
    covey_status opened =
        setup_open(setup, index * setup->plan.seeds, false, 1, &world, &fingerprint, &error);
    covey_mutex_lock(&rehearsal->lock);
    while (rehearsal->noted != index)
        covey_condition_wait(&rehearsal->turn, &rehearsal->lock);
    if (rehearsal->status == STATUS_DONE)
        rehearsal->status =
            note_outcome(rehearsal, index, world, fingerprint, opened == COVEY_OK ? NULL : &error);
    bool goes_on = rehearsal->status == STATUS_DONE;
    rehearsal->noted++;
    covey_condition_wake_all(&rehearsal->turn);
    covey_mutex_unlock(&rehearsal->lock);
    covey_world_close(world);
    return goes_on;
}

static void *try_combinations(void *argument)
{
    rehearsal *rehearsal = argument;
    for (size_t index; (index = rehearsal->begun++) < rehearsal->setup->plan.combination_count;)
        if (!try_combination(rehearsal, index))
            break;
    return NULL;
}

/* A thread that cannot be started is done without. */
static void try_all(rehearsal *rehearsal, size_t threads)
{
    covey_thread helpers[COVEY_MAX_THREADS];
    size_t count = 0;
    heap_keep_freed_memory();
    covey_condition_init(&rehearsal->turn);
    while (count + 1 < threads && count + 1 < rehearsal->setup->plan.combination_count &&
           count < COVEY_COUNT(helpers) &&
           covey_thread_start(&helpers[count], try_combinations, rehearsal) == 0)
        count++;
    try_combinations(rehearsal);
    while (count)
        covey_thread_join(helpers[--count]);
    covey_condition_clear(&rehearsal->turn);
}

static const char *refusal_of(const rehearsal *rehearsal, size_t index)
{
    return json_string_value(json_array_get(rehearsal->refusals, index));
}

/* NULL unless every combination that sets the key is refused. The key after the last stands for the
 * scenario itself. */
static const char *objection_to(const rehearsal *rehearsal, size_t key)
{
    const plan *plan = &rehearsal->setup->plan;
    const char *first = NULL;
    if (key < plan->key_count && is_label(plan_key(plan, key)))
        return NULL;
    for (size_t i = 0; i < plan->combination_count; i++) {
        if (key < plan->key_count && !plan_value(plan, i * plan->seeds, key))
            continue;
        if (!refusal_of(rehearsal, i))
            return NULL;
        first = first ? first : refusal_of(rehearsal, i);
    }
    return first;
}

static exit_status report_refusals(const rehearsal *rehearsal)
{
    const plan *plan = &rehearsal->setup->plan;
    for (size_t key = 0; key <= plan->key_count; key++) {
        const char *objection = objection_to(rehearsal, key);
        if (objection) {
            covey_error error;
            covey_error_set(&error, rehearsal->is_starved ? COVEY_ERROR_SYSTEM : COVEY_ERROR_INPUT,
                            "%s", objection);
            return report_library_error(&error);
        }
    }
    for (size_t i = 0; i < plan->combination_count; i++) {
        if (refusal_of(rehearsal, i)) {
            report_error(STATUS_FAILED, "combination %s of %s cannot run: %s",
                         format_grouped(i + 1).text, format_grouped(plan->combination_count).text,
                         refusal_of(rehearsal, i));
            setup_print_command(rehearsal->setup, i * plan->seeds);
        }
    }
    return STATUS_DONE;
}

static exit_status rehearse(setup *setup, json_t *inputs, size_t threads)
{
    rehearsal rehearsal = {setup, inputs, measures_of(setup->args->measure),
                           .refusals = json_array(), .lock = COVEY_MUTEX_INIT};
    rehearsal.status = rehearsal.measures ? STATUS_DONE : out_of_memory();
    if (rehearsal.status == STATUS_DONE)
        try_all(&rehearsal, threads);
    exit_status status = rehearsal.status;
    if (status == STATUS_DONE)
        status = report_refusals(&rehearsal);
    if (status == STATUS_DONE)
        status = measures_list(rehearsal.measures, setup->plan.metrics);
    setup->plan.metric_count = json_array_size(setup->plan.metrics);
    json_decref(rehearsal.measures);
    json_decref(rehearsal.refusals);
    return status;
}

exit_status plan_sweep(setup *setup, json_t *inputs, size_t threads)
{
    const args *args = setup->args;
    json_t *keys = json_array(), *combinations = NULL;
    json_int_t seeds = args->seeds.given ? (json_int_t)args->seeds.value : 1;
    exit_status status = combine(args, keys, &combinations);
    if (status == STATUS_DONE && json_array_size(combinations) > (size_t)(MAX_RUNS / seeds))
        status =
            report_error(STATUS_BAD_INPUT, "that is more than %s runs; take fewer seeds or values",
                         format_grouped(MAX_RUNS).text);
    if (status == STATUS_DONE &&
        !plan_adopt(&setup->plan, json_pack("{sO s[] sI s[II] sO}", "keys", keys, "metrics",
                                            "seeds", seeds, "shard", (json_int_t)args->shard.index,
                                            (json_int_t)(args->shard.count ? args->shard.count : 1),
                                            "combinations", combinations)))
        status = out_of_memory();
    json_decref(keys);
    json_decref(combinations);
    if (status == STATUS_DONE)
        status = check_keys(args, &setup->plan);
    return status == STATUS_DONE ? rehearse(setup, inputs, threads) : status;
}
