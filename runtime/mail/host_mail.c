/* The host's inbox, the queue of posts from other threads, and the view of what the host has
 * sent. */
#include "runtime/mail/host_mail.h"

#include <inttypes.h>

#include "runtime/base/base.h"
#include "runtime/context.h"
#include "runtime/mail/busiest_sender.h"
#include "runtime/observe/dead_letters.h"
#include "runtime/observe/tap.h"
#include "runtime/runtime.h"
#include "runtime/store/layout.h"

/* ---- To the host ---- */

static bool keep_letter(covey_context *context, const covey_message *message)
{
    covey_runtime *runtime = context->runtime;
    covey_inbox *inbox = &runtime->inbox;
    if (inbox->bytes > runtime->options.max_mail_bytes)
        return false; /* The failure has been recorded already. */
    context->self = message->from;
    inbox->bytes += sizeof(covey_letter) + message->type->size;
    if (inbox->bytes > runtime->options.max_mail_bytes) {
        if (inbox->count)
            context->self = covey_busiest_in_store(runtime, COVEY_STORE_INBOX);
        covey_context_fail(context, COVEY_ERROR_LIMIT,
                           "was the busiest sender when the host's inbox passed %" PRIu64 " bytes; "
                           "step fewer ticks at a time, or raise max_mail_bytes",
                           runtime->options.max_mail_bytes);
        return false;
    }
    void *copy = covey_arena_allocate(&inbox->contents, &runtime->chunk_pool, message->type->size);
    if (!copy || !covey_reserve_ahead(&runtime->options.allocator, &inbox->letters,
                                      &inbox->capacity, inbox->count + 1, sizeof *inbox->letters)) {
        covey_fail_for_memory(context);
        return false;
    }
    memcpy(copy, message->data, message->type->size);
    inbox->letters[inbox->count++] =
        (covey_letter){runtime->tick, message->from, message->type, copy};
    return true;
}

void covey_deliver_to_host(covey_context *context, const covey_message *messages, size_t count)
{
    COVEY_TAP(context->runtime, covey_tap_arrivals(context, messages, count, COVEY_MAIL_DELIVERED));
    for (size_t i = 0; i < count && keep_letter(context, &messages[i]); i++)
        covey_count_taken(context, &messages[i]);
}

const covey_letter *covey_runtime_inbox(const covey_runtime *runtime, size_t *count)
{
    *count = runtime->inbox.count;
    return runtime->inbox.letters;
}

void covey_inbox_reset(covey_runtime *runtime)
{
    covey_inbox *inbox = &runtime->inbox;
    if (!inbox->bytes)
        return;
    covey_arena_reset(&inbox->contents, &runtime->chunk_pool);
    inbox->count = 0;
    inbox->bytes = 0;
}

/* ---- From other threads ---- */

covey_status covey_runtime_post(covey_runtime *runtime, covey_id to, const covey_layout *type,
                                const void *data, covey_error *error)
{
    covey_status status = covey_layout_check(type, error);
    if (status != COVEY_OK)
        return status;
    if (covey_layout_holds_blobs(type))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "'%s' holds a blob, which could be freed while it waits; use "
                               "covey_runtime_send between steps",
                               type->name);
    covey_post_queue *post_queue = &runtime->post_queue;
    covey_mutex_lock(&post_queue->lock);
    if (post_queue->mail.bytes > runtime->options.max_mail_bytes)
        status = covey_error_set(error, COVEY_ERROR_LIMIT,
                                 "more than %" PRIu64 " bytes have been posted since the last "
                                 "tick; step the world, or raise max_mail_bytes",
                                 runtime->options.max_mail_bytes);
    else if (!covey_calendar_add(&post_queue->mail, &runtime->options.allocator, 0,
                                 &(covey_message){COVEY_HOST, to, type, data}))
        status = covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    post_queue->has_mail = true;
    covey_mutex_unlock(&post_queue->lock);
    return status;
}

covey_status covey_post_queue_flush(covey_runtime *runtime)
{
    covey_post_queue *post_queue = &runtime->post_queue;
    if (!post_queue->has_mail)
        return COVEY_OK;
    covey_calendar_slot slot = {0};
    covey_mutex_lock(&post_queue->lock);
    covey_calendar_take(&post_queue->mail, 1, &slot);
    post_queue->has_mail = false;
    covey_mutex_unlock(&post_queue->lock);

    covey_status status = COVEY_OK;
    for (const covey_calendar_entry *entry = NULL;
         status == COVEY_OK && (entry = covey_calendar_next_entry(&slot, entry));)
        if (covey_type_index(runtime, entry->type) < runtime->type_count)
            status = covey_runtime_send(runtime, entry->to, entry->type, entry->data);
        else
            covey_count_dropped(runtime->shards,
                                &(covey_message){COVEY_HOST, entry->to, entry->type, NULL},
                                COVEY_DROP_UNHANDLED);
    covey_release(&runtime->options.allocator, slot.bytes);
    return status;
}

void covey_host_mail_clear(covey_runtime *runtime)
{
    covey_arena_return_chunks(&runtime->inbox.contents, &runtime->chunk_pool, false);
    covey_release(&runtime->options.allocator, runtime->inbox.letters);
    covey_calendar_clear(&runtime->post_queue.mail, &runtime->options.allocator);
    covey_mutex_clear(&runtime->post_queue.lock);
}

/* ---- From the host, waiting in the calendar for the next tick ---- */

/* `*place` is one more than the offset of the entry that was last looked at. */
bool covey_runtime_outbox(const covey_runtime *runtime, size_t *place, covey_message *message)
{
    const covey_calendar *calendar = &runtime->calendar;
    const covey_calendar_slot *slot =
        calendar->slot_count ? &calendar->slots[calendar->slot_count - 1] : NULL;
    if (!slot || slot->moment != covey_moment_of(runtime->tick + 1, 0) || *place > slot->size)
        return false;
    const covey_calendar_entry *entry =
        *place ? (const covey_calendar_entry *)(slot->bytes + *place - 1) : NULL;
    while ((entry = covey_calendar_next_entry(slot, entry))) {
        *place = (size_t)((const unsigned char *)entry - slot->bytes) + 1;
        if (entry->from == COVEY_HOST) {
            *message = (covey_message){entry->from, entry->to, entry->type, entry->data};
            return true;
        }
    }
    return false;
}

/* The calendar's revision serves for the runtime's, because every tick in which anything happens
 * takes a slot from the calendar. */
uint64_t covey_runtime_revision(const covey_runtime *runtime)
{
    return runtime->calendar.revision;
}
