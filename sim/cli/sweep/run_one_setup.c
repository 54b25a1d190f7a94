#include "sim/cli/sweep/run_one_setup.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The library refuses a scenario long before this, and says what its limit is. */
#define MOST_SCENARIO_BYTES ((size_t)32 << 20)
#define MOST_PLUGIN_BYTES ((size_t)1 << 30)
#define FNV_START 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3
/* Stored records depend on this. covey_world_fingerprint tells versions apart where it matters. */
#define PROGRAM_SALT "0.1.0"

exit_status setup_read_scenario(setup *setup)
{
    const char *path = setup->request->scenario;
    if (contents_read_path(&setup->scenario, path, MOST_SCENARIO_BYTES))
        return STATUS_DONE;
    covey_error error;
    bool is_at_fault = status_of_unreadable(errno) == STATUS_BAD_INPUT;
    covey_error_set(&error, is_at_fault ? COVEY_ERROR_INPUT : COVEY_ERROR_SYSTEM,
                    "%s: cannot read the scenario: %s", path, strerror(errno));
    return complain_of(&error);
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
    const words *plugins = &setup->request->plugins;
    for (size_t i = 0; i < plugins->count && status == STATUS_DONE; i++) {
        contents file = {0};
        if (contents_read_path(&file, plugins->items[i], MOST_PLUGIN_BYTES))
            setup->program = hashed(setup->program, file.data, file.size);
        else
            status = complain(status_of_unreadable(errno), "cannot read the plugin %s: %s",
                              plugins->items[i], strerror(errno));
        covey_release(NULL, file.data);
    }
    return status;
}

void setup_release(setup *setup)
{
    covey_release(NULL, setup->scenario.data);
    plan_release(&setup->plan);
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
    size_t most = setup->request->override_count + plan->key_count + 1;
    size_t room = sizeof "seed=18446744073709551615";
    for (size_t key = 0; key < plan->key_count; key++)
        if (assigned_value(plan, run, key))
            room += strlen(plan_key(plan, key)) + strlen(plan_value(plan, run, key)) + 2;
    const char **overrides = malloc(most * sizeof *overrides + room);
    if (!overrides)
        return NULL;
    char *text = (char *)(overrides + most);
    for (*count = 0; *count < setup->request->override_count; ++*count)
        overrides[*count] = setup->request->overrides[*count];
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
    covey_options options = request_options(setup->request);
    const char **overrides = overrides_of(setup, run, is_seeded, &options.override_count);
    if (!overrides)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    options.overrides = overrides;
    options.threads = threads;
    const char *path = setup->request->scenario;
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
    print_word("  covey run", setup->request->scenario);
    for (size_t i = 0; i < setup->request->plugins.count; i++)
        print_word(" --plugin", setup->request->plugins.items[i]);
    if (plan_fingerprint(&setup->plan, run))
        (void)fprintf(stderr, " --seed %" PRIu64, plan_seed(&setup->plan, run));
    for (size_t i = 0; i < count; i++)
        print_word(" --set", overrides[i]);
    (void)fputc('\n', stderr);
    free(overrides);
}
