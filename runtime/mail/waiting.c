/* The table of the stores of waiting mail, and how to walk each of them. */
#include "runtime/mail/waiting.h"

#include "runtime/network/network.h"
#include "runtime/snapshot/hash.h"
#include "runtime/snapshot/save.h"

static void visit_message(covey_waiting_visitor *visitor, void *user, covey_message message,
                          uint64_t due, const void *item)
{
    visitor(user, &(covey_waiting_mail){covey_mail_view_of_message(&message), due, item});
}

/* Visits the entries in the order of their delivery. */
static void visit_calendar(const covey_context *shard, covey_waiting_visitor *visitor, void *user)
{
    const covey_calendar *calendar = &shard->runtime->calendar;
    for (size_t i = calendar->slot_count; i--;) {
        const covey_calendar_slot *slot = &calendar->slots[i];
        for (const covey_calendar_entry *entry = NULL;
             (entry = covey_calendar_next_entry(slot, entry));)
            visit_message(visitor, user,
                          (covey_message){entry->from, entry->to, entry->type, entry->data},
                          slot->moment, entry);
    }
}

static void clear_calendar(covey_runtime *runtime)
{
    covey_calendar_clear(&runtime->calendar, &runtime->options.allocator);
}

static void visit_requests(const covey_context *shard, covey_waiting_visitor *visitor, void *user)
{
    for (const covey_errand *errand = shard->runtime->errands.first; errand;
         errand = errand->next) {
        covey_message request = {errand->sender, errand->pool->id, errand->pool->options.request,
                                 errand->request};
        visit_message(visitor, user, request, errand->due, errand);
    }
}

static void visit_inbox(const covey_context *shard, covey_waiting_visitor *visitor, void *user)
{
    const covey_inbox *inbox = &shard->runtime->inbox;
    for (size_t i = 0; i < inbox->count; i++) {
        const covey_letter *letter = &inbox->letters[i];
        visit_message(visitor, user,
                      (covey_message){letter->from, COVEY_HOST, letter->type, letter->data},
                      letter->tick, letter);
    }
}

const covey_mail_store covey_mail_stores[COVEY_STORES] = {
    [COVEY_STORE_CALENDAR] = {.visit = visit_calendar,
                              .clear = clear_calendar,
                              .hash = covey_hash_calendar_entry,
                              .save = covey_save_calendar},
    [COVEY_STORE_NETWORK] = {.visit = covey_net_visit,
                             .is_sharded = true,
                             .clear = covey_net_clear,
                             .hash = covey_hash_delayed_batch,
                             .save = covey_save_network},
    [COVEY_STORE_REQUESTS] = {.visit = visit_requests,
                              .clear = covey_errands_clear,
                              .hash = covey_hash_request,
                              .save = covey_save_requests},
    [COVEY_STORE_INBOX] = {.visit = visit_inbox, .clear = covey_inbox_reset},
};

void covey_waiting_visit(const covey_runtime *runtime, covey_store_id store,
                         covey_waiting_visitor *visitor, void *user)
{
    uint32_t shards = covey_mail_stores[store].is_sharded ? runtime->options.threads : 1;
    for (uint32_t shard = 0; shard < shards; shard++)
        covey_mail_stores[store].visit(&runtime->shards[shard], visitor, user);
}

void covey_waiting_clear(covey_runtime *runtime)
{
    for (covey_store_id store = 0; store < COVEY_STORES; store++)
        covey_mail_stores[store].clear(runtime);
}
