/* Plays one scene: sets the stage as it says, calls the actor's handlers, and follows it again. */
#include "runtime/store/blob_gc.h"
#include "runtime/context.h"
#include "runtime/mail/deliver.h"
#include "runtime/service/service.h"
#include "runtime/registry.h"
#include "runtime/observe/scene_record_account.h"
#include "runtime/observe/scene_record.h"
#include "runtime/observe/tap.h"

#include <fenv.h>

/* ---- The stage ---- */

static void recall_state(covey_prompter *prompter, covey_id actor)
{
    covey_runtime *runtime = prompter->runtime;
    const covey_allocator *allocator = &runtime->options.allocator;
    const covey_kind *kind = &runtime->kinds[covey_id_kind(actor)];
    covey_table *table = covey_table_of(runtime, actor);
    size_t lane = covey_id_lane(actor);
    if (!covey_table_record(table, actor) && !covey_table_put(table, allocator, actor, 1, NULL)) {
        covey_prompter_stop(prompter, COVEY_ERROR_MEMORY);
        return;
    }
    covey_page *page = covey_table_page(table, actor);
    covey_prompter_record(prompter, kind->record, covey_table_record(table, actor));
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
    covey_table *ledger = &runtime->shards->shares[covey_id_kind(service)].table;
    covey_registry_reset_service(runtime, covey_id_kind(service));
    covey_table_clear(ledger, allocator);
    for (covey_id client; (client = covey_prompter_number(prompter));) {
        if (!kind->service.ledger || client >> 32 != kind->first_record >> 32)
            covey_prompter_stop(prompter, COVEY_ERROR_INPUT);
        else if (covey_table_put(ledger, allocator, client, 1, NULL))
            covey_prompter_record(prompter, kind->record, covey_table_record(ledger, client));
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
    covey_messages *mail = &context->desk.envelopes;
    size_t count = 0;
    for (covey_id from; (from = covey_prompter_number(prompter));) {
        const covey_layout *type = covey_prompter_type(prompter);
        if (!type)
            break;
        void *data = covey_messages_reserve(context, mail, count + 1)
                         ? covey_context_take(context, type->size)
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
        covey_deliver_to_page(context, covey_table_page(covey_table_of(runtime, actor), actor),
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
    covey_exchange_clear(&runtime->exchange);
    covey_arena_reset(&context->mail_arenas[runtime->side], &runtime->depot);
    context->mail_cost = context->mail_bytes = 0;
    context->convened = context->has_orders = false;
    context->failure.error.status = COVEY_OK;
    runtime->active = 0;
}

static covey_status judge(covey_prompter *prompter, covey_id actor, covey_rehearsal *rehearsal)
{
    covey_runtime *runtime = prompter->runtime;
    covey_follower *follower = runtime->wiretap->follower;
    const covey_error *failure = &runtime->shards->failure.error;
    rehearsal->sent += covey_follower_account(follower);
    if (failure->status != COVEY_OK) {
        runtime->error = *failure;
        return failure->status;
    }
    if (follower->scene.has_failed)
        return covey_runtime_out_of_memory(runtime);
    return covey_account_compare(&follower->scene, prompter->next, prompter->left, actor);
}

static covey_status play(covey_prompter *prompter, covey_id actor, covey_rehearsal *rehearsal)
{
    covey_runtime *runtime = prompter->runtime;
    covey_context *context = runtime->shards;
    covey_moment moment = covey_prompter_number(prompter);
    if (moment / COVEY_PHASES != runtime->tick) {
        covey_inbox_clear(runtime);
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
    runtime->wiretap->is_handling = true;
    deliver(context, actor, context->desk.envelopes.items, count);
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
    if (!scene || !rehearsal || runtime->options.threads > 1 || runtime->wiretap)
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
    covey_error_set(&runtime->breakage, COVEY_ERROR_ARGUMENT,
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
