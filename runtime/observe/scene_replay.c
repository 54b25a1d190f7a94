/* Plays one scene: sets the stage as it says, calls the actor's handlers, and follows it again. */
#include "runtime/observe/scene_replay.h"

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/context.h"
#include "runtime/mail/deliver.h"
#include "runtime/observe/scene_record.h"
#include "runtime/observe/tap_state.h"
#include "runtime/registry.h"
#include "runtime/service/service.h"
#include "runtime/store/blob_gc.h"
#include "runtime/store/layout.h"

/* ---- The stage ---- */

static void recall_state(covey_prompter *prompter, covey_id actor)
{
    covey_runtime *runtime = prompter->runtime;
    const covey_allocator *allocator = &runtime->options.allocator;
    const covey_kind *kind = &runtime->kinds[covey_id_kind(actor)];
    covey_page_table *table = covey_page_table_of(runtime, actor);
    size_t lane = covey_id_lane(actor);
    if (!covey_page_table_record(table, actor) &&
        !covey_page_table_put(table, allocator, actor, 1, NULL)) {
        covey_prompter_stop(prompter, COVEY_ERROR_MEMORY);
        return;
    }
    covey_page *page = covey_page_table_page(table, actor);
    covey_prompter_record(prompter, kind->record, covey_page_table_record(table, actor));
    if (kind->annex) {
        unsigned char *annexes = covey_page_annexes(page, allocator, kind->annex->size);
        covey_prompter_record(prompter, kind->annex,
                              annexes ? annexes + lane * kind->annex->size : NULL);
    }
    for (uint32_t stream = 0; stream < COVEY_STREAMS; stream++) {
        uint64_t *draws = covey_page_draws(page, allocator, stream);
        if (draws)
            draws[lane] = covey_prompter_number(prompter);
        else
            covey_prompter_stop(prompter, COVEY_ERROR_MEMORY);
    }
}

static void recall_ledger(covey_prompter *prompter, covey_id service)
{
    covey_runtime *runtime = prompter->runtime;
    const covey_allocator *allocator = &runtime->options.allocator;
    const covey_kind *kind = &runtime->kinds[covey_id_kind(service)];
    covey_page_table *ledger = &runtime->shards->shard_kinds[covey_id_kind(service)].table;
    covey_registry_reset_service(runtime, covey_id_kind(service));
    covey_page_table_clear(ledger, allocator);
    for (covey_id client; (client = covey_prompter_number(prompter));) {
        if (!kind->service.ledger || client >> 32 != kind->first_record >> 32)
            covey_prompter_stop(prompter, COVEY_ERROR_INPUT);
        else if (covey_page_table_put(ledger, allocator, client, 1, NULL))
            covey_prompter_record(prompter, kind->record, covey_page_table_record(ledger, client));
        else
            covey_prompter_stop(prompter, COVEY_ERROR_MEMORY);
    }
}

static void post_bulletins(covey_prompter *prompter)
{
    for (uint64_t kind; (kind = covey_prompter_number(prompter));)
        if (kind < prompter->runtime->kind_count)
            prompter->runtime->kinds[kind].bulletin = covey_prompter_blob(prompter);
        else
            covey_prompter_stop(prompter, COVEY_ERROR_INPUT);
}

/* Puts the mail in the desk's envelopes, and returns how many there are. */
static size_t take_mail(covey_prompter *prompter, covey_context *context, covey_id actor)
{
    covey_messages *mail = &context->scratch.envelopes;
    size_t count = 0;
    for (covey_id from; (from = covey_prompter_number(prompter));) {
        const covey_layout *type = covey_prompter_type(prompter);
        if (!type)
            break;
        void *data = covey_messages_reserve(context, mail, count + 1)
                         ? covey_context_allocate(context, type->size)
                         : NULL;
        covey_prompter_record(prompter, type, data);
        if (prompter->status == COVEY_OK)
            mail->items[count++] = (covey_message){from, actor, type, data};
    }
    return count;
}

/* ---- The round ---- */

static void deliver(covey_context *context, covey_id actor, const covey_message *mail, size_t count)
{
    covey_runtime *runtime = context->runtime;
    context->kind = &runtime->kinds[covey_id_kind(actor)];
    if (!(actor & COVEY_ID_SERVICE)) {
        covey_deliver_to_page(context,
                              covey_page_table_page(covey_page_table_of(runtime, actor), actor),
                              mail, count);
        return;
    }
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count &&
               covey_id_page_start(mail[end].from) == covey_id_page_start(mail[start].from))
            end++;
        covey_deliver_to_service(context, &mail[start], end - start);
    }
    if (context->convened)
        covey_convene_services(runtime, 0);
}

static void clear_stage(covey_context *context)
{
    covey_runtime *runtime = context->runtime;
    covey_exchange_reset(&runtime->exchange);
    covey_arena_reset(&context->mail_arenas[runtime->side], &runtime->chunk_pool);
    context->mail_cost = context->mail_bytes = 0;
    context->convened = context->has_deferred = false;
    context->failure.error.status = COVEY_OK;
    runtime->active = 0;
}

static covey_status judge(covey_prompter *prompter, covey_id actor, covey_rehearsal *rehearsal)
{
    covey_runtime *runtime = prompter->runtime;
    covey_scene_recorder *recorder = runtime->tap_state->recorder;
    const covey_error *failure = &runtime->shards->failure.error;
    rehearsal->sent += covey_scene_recorder_account(recorder);
    if (failure->status != COVEY_OK) {
        runtime->error = *failure;
        return failure->status;
    }
    if (recorder->scene.has_failed)
        return covey_runtime_out_of_memory(runtime);
    return covey_account_compare(&recorder->scene, prompter->next, prompter->left, actor);
}

static covey_status play(covey_prompter *prompter, covey_id actor, covey_rehearsal *rehearsal)
{
    covey_runtime *runtime = prompter->runtime;
    covey_context *context = runtime->shards;
    covey_moment moment = covey_prompter_number(prompter);
    if (moment / COVEY_PHASES != runtime->tick) {
        covey_inbox_reset(runtime);
        covey_collect_blobs(runtime);
    }
    runtime->now = moment;
    runtime->tick = moment / COVEY_PHASES;
    bool has_memory = covey_prompter_number(prompter);
    if (has_memory || !(actor & COVEY_ID_SERVICE))
        (actor & COVEY_ID_SERVICE ? recall_ledger : recall_state)(prompter, actor);
    post_bulletins(prompter);
    covey_context_begin(context, COVEY_CHANNEL_MAIL);
    size_t count = take_mail(prompter, context, actor);
    if (prompter->status == COVEY_ERROR_MEMORY)
        return covey_runtime_out_of_memory(runtime);
    if (prompter->status != COVEY_OK)
        return covey_error_set(&runtime->error, COVEY_ERROR_INPUT,
                               "that is no scene, or is from a runtime with other behaviours");

    if (!rehearsal->rounds++)
        rehearsal->first_tick = runtime->tick;
    rehearsal->last_tick = runtime->tick;
    rehearsal->received += count;
    runtime->tap_state->is_handling = true;
    deliver(context, actor, context->scratch.envelopes.items, count);
    return judge(prompter, actor, rehearsal);
}

/* A rehearsal takes the follower's account for itself, so no scene is ever handed over. */
static void ignore_scene(void *user, const void *scene, size_t size)
{
    (void)user, (void)scene, (void)size;
}

covey_status covey_runtime_rehearse(covey_runtime *runtime, const void *scene, size_t size,
                                    covey_rehearsal *rehearsal)
{
    if (!scene || !rehearsal || runtime->options.threads > 1 || runtime->tap_state)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "rehearsing needs a scene, a place for the counts, and a runtime "
                               "with one thread and no tap");
    covey_prompter prompter = {runtime, scene, size, COVEY_OK};
    covey_id actor = covey_prompter_number(&prompter);
    covey_tap *tap = NULL;
    covey_status status = covey_runtime_follow(runtime, actor, ignore_scene, NULL, &tap);
    if (status != COVEY_OK)
        return status;
    runtime->broken = true;
    covey_error_set(&runtime->broken_error, COVEY_ERROR_ARGUMENT,
                    "one actor has been rehearsed without the rest; restore a snapshot first");
    fenv_t host;
    (void)fegetenv(&host);
    (void)fesetenv(FE_DFL_ENV);
    status = play(&prompter, actor, rehearsal);
    (void)fesetenv(&host);
    clear_stage(runtime->shards);
    covey_runtime_remove_tap(runtime, tap);
    return status;
}

/* ---- Writing ---- */

/* Adds `size` bytes to be filled in, with room for a NUL after them. NULL if there is no memory. */
static char *extend(covey_script *script, size_t size)
{
    script->has_failed =
        script->has_failed || !covey_reserve(&script->runtime->options.allocator, &script->bytes,
                                             &script->capacity, script->size + size + 1, 1);
    if (script->has_failed)
        return NULL;
    script->size += size;
    return script->bytes + script->size - size;
}

void covey_script_put(covey_script *script, const void *bytes, size_t size)
{
    char *room = extend(script, size);
    if (room && bytes)
        memcpy(room, bytes, size);
    else if (room)
        memset(room, 0, size);
}

void covey_script_number(covey_script *script, uint64_t number)
{
    covey_script_put(script, &number, sizeof number);
}

void covey_script_name(covey_script *script, const char *name)
{
    covey_script_number(script, strlen(name));
    covey_script_put(script, name, strlen(name));
}

void covey_script_blob(covey_script *script, covey_blob blob)
{
    const covey_blob_entry *entry = covey_blob_entry_of(&script->runtime->blobs, blob);
    covey_script_name(script, entry ? entry->type->name : "");
    if (!entry)
        return;
    size_t size = entry->type->save(entry->object, NULL);
    covey_script_number(script, size);
    char *room = extend(script, size);
    if (room)
        entry->type->save(entry->object, (unsigned char *)room);
}

void covey_script_record(covey_script *script, const covey_layout *layout, const void *record)
{
    covey_script_put(script, record, layout->size);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const covey_field *field = &layout->fields[i];
        for (uint32_t at = 0; field->type == COVEY_BLOB && at < field->size / 8; at++)
            covey_script_blob(script, record ? covey_field_bits(field, record, at) : 0);
    }
}

void covey_script_print(covey_script *script, const char *format, ...)
{
    char text[2 * COVEY_NAME_ROOM];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    covey_script_put(script, text, strlen(text));
}

void covey_script_release(covey_script *script)
{
    covey_release(&script->runtime->options.allocator, script->bytes);
}

/* ---- Reading ---- */

void covey_prompter_stop(covey_prompter *prompter, covey_status status)
{
    if (prompter->status == COVEY_OK)
        prompter->status = status;
}

static const char *take(covey_prompter *prompter, uint64_t size)
{
    if (size > prompter->left)
        covey_prompter_stop(prompter, COVEY_ERROR_INPUT);
    if (prompter->status != COVEY_OK)
        return NULL;
    prompter->next += size;
    prompter->left -= size;
    return prompter->next - size;
}

uint64_t covey_prompter_number(covey_prompter *prompter)
{
    const char *bytes = take(prompter, sizeof(uint64_t));
    return bytes ? covey_element_load((const unsigned char *)bytes, sizeof(uint64_t)) : 0;
}

static const char *take_name(covey_prompter *prompter, char name[COVEY_NAME_ROOM])
{
    uint64_t size = covey_prompter_number(prompter);
    const char *bytes = take(prompter, size <= COVEY_MAX_NAME ? size : UINT64_MAX);
    if (bytes)
        memcpy(name, bytes, size);
    name[bytes ? size : 0] = '\0';
    return name;
}

const covey_layout *covey_prompter_type(covey_prompter *prompter)
{
    char name[COVEY_NAME_ROOM];
    const covey_layout *type = covey_find_type(prompter->runtime, take_name(prompter, name));
    if (!type)
        covey_prompter_stop(prompter, COVEY_ERROR_INPUT);
    return type;
}

covey_blob covey_prompter_blob(covey_prompter *prompter)
{
    covey_blobs *blobs = &prompter->runtime->blobs;
    char name[COVEY_NAME_ROOM];
    if (!*take_name(prompter, name))
        return 0;
    const covey_registered_blob_type *known = covey_blobs_find_type(blobs, name);
    uint64_t size = covey_prompter_number(prompter);
    const unsigned char *bytes = (const unsigned char *)take(prompter, size);
    void *object = NULL;
    covey_prompter_stop(prompter, known && bytes
                                      ? covey_blob_load(blobs, known, bytes, size, &object)
                                      : COVEY_ERROR_INPUT);
    if (!known || prompter->status != COVEY_OK)
        return 0;
    covey_blob blob = covey_blob_new(blobs, known->type, object, size);
    if (!blob)
        covey_prompter_stop(prompter, COVEY_ERROR_MEMORY);
    return blob;
}

void covey_prompter_record(covey_prompter *prompter, const covey_layout *layout, void *record)
{
    if (!record)
        covey_prompter_stop(prompter, COVEY_ERROR_MEMORY);
    const char *bytes = take(prompter, layout->size);
    if (!record || !bytes)
        return;
    memcpy(record, bytes, layout->size);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const covey_field *field = &layout->fields[i];
        for (uint32_t at = 0; field->type == COVEY_BLOB && at < field->size; at += 8)
            covey_element_store((unsigned char *)record + field->offset + at, 8,
                                covey_prompter_blob(prompter));
    }
}
