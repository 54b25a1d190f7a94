/* A member's part of its service's ledger. */
#include "runtime/context.h"

static const covey_table *ledger_of(const covey_context *context)
{
    return &context->shares[covey_id_kind(context->kind->first)].table;
}

static bool holds(const covey_context *context, covey_id client)
{
    const covey_kind *kind = context->kind;
    return kind->service.ledger && client >> 32 == kind->first_record >> 32 &&
           covey_shard_of(context->runtime, client) == context->shard;
}

/* The ledger, or NULL after a failure if the client is not this member's. */
static covey_table *open_for(covey_context *context, covey_id client)
{
    if (holds(context, client))
        return &context->shares[covey_id_kind(context->kind->first)].table;
    char name[300];
    covey_context_fail(context, COVEY_ERROR_ARGUMENT,
                       "cannot keep a record for %s, which is not one of this member's clients",
                       covey_runtime_name(context->runtime, client, name, sizeof name));
    return NULL;
}

/* How many of the clients from `start` on are consecutive and on one page. */
static uint32_t stretch(covey_ids clients, uint32_t start, uint32_t count)
{
    uint32_t room = COVEY_PAGE_SIZE - covey_id_lane(covey_id_at(clients, start));
    uint32_t most = count - start < room ? count - start : room, length = 1;
    if (covey_offsets_are_dense(&clients.offsets[start], most))
        return most;
    while (length < most && clients.offsets[start + length] == clients.offsets[start] + length)
        length++;
    return length;
}

void covey_ledger_write(covey_context *context, covey_ids clients, uint32_t count,
                        const void *records)
{
    for (uint32_t start = 0, length; start < count; start += length) {
        covey_id first = covey_id_at(clients, start);
        covey_table *ledger = open_for(context, first);
        if (!ledger)
            return;
        length = stretch(clients, start, count);
        if (!covey_table_put(ledger, &context->runtime->options.allocator, first, length,
                             (const char *)records + start * ledger->record_size)) {
            covey_fail_for_memory(context);
            return;
        }
    }
}

void covey_ledger_erase(covey_context *context, covey_id client)
{
    covey_table *ledger = open_for(context, client);
    if (ledger)
        covey_table_remove(ledger, &context->runtime->options.allocator, client);
}

const void *covey_ledger_read(const covey_context *context, covey_id client)
{
    return holds(context, client) ? covey_table_record(ledger_of(context), client) : NULL;
}

bool covey_ledger_view(const covey_context *context, covey_span *span)
{
    covey_id from = span->first ? span->first + span->count : context->kind->first_record;
    return context->kind->service.ledger && covey_table_seek(ledger_of(context), from, span);
}
