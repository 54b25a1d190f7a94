#include "runtime/observe/scene_record.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/base/field.h"
#include "runtime/context.h"
#include "runtime/deferred.h"
#include "runtime/observe/tap_state.h"
#include "runtime/store/layout.h"

covey_status covey_runtime_follow(covey_runtime *runtime, covey_id actor, covey_scene_taker *take,
                                  void *user, covey_tap **tap)
{
    char name[COVEY_NAME_ROOM];
    covey_nature nature = covey_runtime_nature(runtime, actor);
    if (nature == COVEY_NATURE_KIND)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "only one actor can be run alone; give its number, as in %s/0",
                               covey_runtime_kind_name(runtime, actor));
    if (nature != COVEY_NATURE_ACTOR && nature != COVEY_NATURE_SERVICE)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "only one actor or a service can be run alone, and %s is %s",
                               covey_runtime_name(runtime, actor, name, sizeof name),
                               nature == COVEY_NATURE_POOL ? "a pool" : "neither");
    if (!take || !tap || (runtime->tap_state && runtime->tap_state->recorder))
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "following needs a function, a place for the tap's handle, and a "
                               "runtime that follows nobody yet");
    covey_scene_recorder *recorder =
        covey_allocate_zeroed(&runtime->options.allocator, 1,
                              sizeof *recorder + runtime->options.threads * sizeof(covey_deeds));
    covey_status status = recorder ? covey_tap_state_attach(runtime, (covey_tap_options){0}, tap)
                                   : covey_runtime_out_of_memory(runtime);
    if (!recorder || status != COVEY_OK) {
        covey_release(&runtime->options.allocator, recorder);
        return status;
    }
    recorder->runtime = recorder->memory.runtime = recorder->scene.runtime = runtime;
    recorder->actor = actor;
    recorder->take = take;
    recorder->user = user;
    runtime->tap_state->recorder = recorder;
    return COVEY_OK;
}

void covey_scene_recorder_destroy(covey_scene_recorder *recorder)
{
    if (!recorder)
        return;
    const covey_runtime_options *options = &recorder->runtime->options;
    for (uint32_t shard = 0; shard < options->threads; shard++)
        covey_release(&options->allocator, recorder->deeds[shard].list.items);
    covey_script_release(&recorder->memory);
    covey_script_release(&recorder->scene);
    covey_release(&options->allocator, recorder->lined_up.items);
    covey_release(&options->allocator, recorder->spare.items);
    covey_release(&options->allocator, recorder);
}

void covey_scene_recorder_forget(covey_scene_recorder *recorder)
{
    recorder->has_told_ledger = recorder->has_told_bulletins = false;
    recorder->memory.has_failed = recorder->scene.has_failed = false;
}

static const covey_kind *kind_followed(const covey_scene_recorder *recorder)
{
    return &recorder->runtime->kinds[covey_id_kind(recorder->actor)];
}

/* ---- What it remembers ---- */

static void note_state(covey_scene_recorder *recorder)
{
    const covey_runtime *runtime = recorder->runtime;
    const covey_kind *kind = kind_followed(recorder);
    const covey_id actor = recorder->actor;
    const covey_page *page = covey_page_table_page(covey_page_table_of(runtime, actor), actor);
    covey_script *memory = &recorder->memory;
    memory->size = 0;
    covey_script_record(memory, kind->record, covey_runtime_state(runtime, actor));
    if (kind->annex)
        covey_script_record(memory, kind->annex, covey_runtime_annex(runtime, actor));
    for (uint32_t stream = 0; stream < COVEY_STREAMS; stream++)
        covey_script_number(
            memory, page && page->draws[stream] ? page->draws[stream][covey_id_lane(actor)] : 0);
}

/* Only a service's own mail changes its ledger, so that is told once, and again after a restart. */
static void note_ledger(covey_scene_recorder *recorder)
{
    const covey_layout *layout = kind_followed(recorder)->record;
    uint64_t restarts = covey_runtime_restarts(recorder->runtime, recorder->actor);
    covey_script *memory = &recorder->memory;
    if (recorder->has_told_ledger && recorder->restarts == restarts)
        return;
    recorder->has_told_ledger = true;
    recorder->restarts = restarts;
    memory->size = 0;
    for (covey_span span = {0}; covey_runtime_view(recorder->runtime, recorder->actor, &span);)
        for (size_t i = 0; i < span.count; i++) {
            covey_script_number(memory, span.first + i);
            covey_script_record(memory, layout, (const char *)span.records + i * layout->size);
        }
    covey_script_number(memory, 0);
}

void covey_scene_recorder_begin_round(covey_scene_recorder *recorder)
{
    for (uint32_t shard = 0; shard < recorder->runtime->options.threads; shard++)
        recorder->deeds[shard].count = 0;
    (recorder->actor & COVEY_ID_SERVICE ? note_ledger : note_state)(recorder);
}

static void tell_bulletins(covey_scene_recorder *recorder)
{
    const covey_runtime *runtime = recorder->runtime;
    for (uint32_t kind = 1; kind < runtime->kind_count; kind++) {
        uint64_t key = covey_blob_key(&runtime->blobs, runtime->kinds[kind].bulletin);
        if (recorder->has_told_bulletins && key == recorder->bulletins[kind])
            continue;
        recorder->bulletins[kind] = key;
        covey_script_number(&recorder->scene, kind);
        covey_script_blob(&recorder->scene, runtime->kinds[kind].bulletin);
    }
    covey_script_number(&recorder->scene, 0);
    recorder->has_told_bulletins = true;
}

/* ---- What it hears and does ---- */

/* Opens an envelope that has an end on the actor's page, and keeps what has the actor there. */
static size_t pick_out(const covey_message *envelope, covey_id actor, bool as_sender,
                       covey_message messages[COVEY_MAX_RUN])
{
    if (covey_id_page_start(as_sender ? envelope->from : envelope->to) !=
        covey_id_page_start(actor))
        return 0;
    size_t count = covey_envelopes_count(envelope, 1), kept = 0;
    covey_envelopes_expand(envelope, 1, messages);
    for (size_t i = 0; i < count; i++)
        if ((as_sender ? messages[i].from : messages[i].to) == actor)
            messages[kept++] = messages[i];
    return kept;
}

void covey_scene_recorder_note(covey_scene_recorder *recorder, covey_context *context,
                               const covey_message *envelope, bool is_order)
{
    /* A pool places orders in the name of whoever asked. */
    if (context->kind != kind_followed(recorder))
        return;
    covey_deeds *deeds = &recorder->deeds[context->shard];
    covey_message messages[COVEY_MAX_RUN];
    size_t count = pick_out(envelope, recorder->actor, true, messages);
    if (!count || !covey_messages_reserve(context, &deeds->list, deeds->count + count))
        return;
    memcpy(&deeds->list.items[deeds->count], messages, count * sizeof *messages);
    if (is_order)
        deeds->list.items[deeds->count].from = COVEY_NOBODY;
    deeds->count += count;
}

/* Adds to what is lined up, and returns how many that now has. */
static size_t line_up(covey_scene_recorder *recorder, size_t count, const covey_message *more,
                      size_t some)
{
    covey_tap_state *tap_state = recorder->runtime->tap_state;
    covey_messages *line = &recorder->lined_up, *spare = &recorder->spare;
    if (!some ||
        !covey_tap_state_reserve(tap_state, &line->items, &line->capacity, count + some,
                                 sizeof *more) ||
        !covey_tap_state_reserve(tap_state, &spare->items, &spare->capacity, count + some,
                                 sizeof *more))
        return count;
    memcpy(&line->items[count], more, some * sizeof *more);
    return count + some;
}

/* Members act side by side, so a service's mail is told by receiver and its orders by rank. */
static size_t account_for_service(covey_scene_recorder *recorder, bool orders)
{
    size_t count = 0;
    for (uint32_t shard = 0; shard < recorder->runtime->options.threads; shard++)
        for (size_t i = 0; i < recorder->deeds[shard].count; i++) {
            covey_message deed = recorder->deeds[shard].list.items[i];
            if (orders != (deed.from == COVEY_NOBODY))
                continue;
            deed.from = orders ? covey_deferred_describe(recorder->runtime, &deed).rank : deed.to;
            count = line_up(recorder, count, &deed, 1);
        }
    covey_sort_by_sender(recorder->lined_up.items, count, UINT64_MAX, recorder->spare.items);
    for (size_t i = 0; i < count; i++)
        (orders ? covey_account_for_order : covey_account_for_mail)(&recorder->scene,
                                                                    &recorder->lined_up.items[i]);
    return count;
}

size_t covey_scene_recorder_account(covey_scene_recorder *recorder)
{
    if (recorder->actor & COVEY_ID_SERVICE) {
        size_t count = account_for_service(recorder, false);
        return count + account_for_service(recorder, true);
    }
    const covey_deeds *deeds = &recorder->deeds[covey_shard_of(recorder->runtime, recorder->actor)];
    for (size_t i = 0; i < deeds->count; i++) {
        const covey_message *deed = &deeds->list.items[i];
        (deed->from ? covey_account_for_mail : covey_account_for_order)(&recorder->scene, deed);
    }
    covey_account_for_state(&recorder->scene, recorder->actor);
    return deeds->count;
}

/* Lines up the actor's mail as one thread would have delivered it. */
static size_t gather_mail(covey_scene_recorder *recorder)
{
    size_t count = 0;
    for (uint32_t shard = 0; shard < recorder->runtime->options.threads; shard++) {
        const covey_tap_log *log = &recorder->runtime->tap_state->logs[shard];
        for (size_t i = 0; i < log->arrival_count; i++) {
            covey_message messages[COVEY_MAX_RUN];
            if (log->arrivals[i].outcome == COVEY_MAIL_DELIVERED)
                count =
                    line_up(recorder, count, messages,
                            pick_out(&log->arrivals[i].envelope, recorder->actor, false, messages));
        }
    }
    if ((recorder->actor & COVEY_ID_SERVICE) && recorder->runtime->tap_state->next.round > 1)
        covey_sort_by_sender(recorder->lined_up.items, count, UINT64_MAX, recorder->spare.items);
    return count;
}

void covey_scene_recorder_report(covey_scene_recorder *recorder)
{
    covey_tap_state *tap_state = recorder->runtime->tap_state;
    covey_script *scene = &recorder->scene, *memory = &recorder->memory;
    size_t count = gather_mail(recorder);
    if (!count)
        return;
    scene->size = 0;
    covey_script_number(scene, recorder->actor);
    covey_script_number(scene, recorder->runtime->now);
    covey_script_number(scene, memory->size > 0);
    covey_script_put(scene, memory->bytes, memory->size);
    memory->size = 0;
    tell_bulletins(recorder);
    for (size_t i = 0; i < count; i++) {
        const covey_message *message = &recorder->lined_up.items[i];
        covey_script_number(scene, message->from);
        covey_script_name(scene, message->type->name);
        covey_script_record(scene, message->type, message->data);
    }
    covey_script_number(scene, 0);
    covey_scene_recorder_account(recorder);
    if (covey_tap_state_check(tap_state, !scene->has_failed && !memory->has_failed))
        recorder->take(recorder->user, scene->bytes, scene->size);
}

static void print_element(covey_script *account, covey_field_type type, uint64_t bits)
{
    const covey_runtime *runtime = account->runtime;
    char name[COVEY_NAME_ROOM];
    if (type == COVEY_ID)
        covey_script_print(account, "%s", covey_runtime_name(runtime, bits, name, sizeof name));
    else if (type == COVEY_BLOB)
        covey_script_print(account, "blob %016" PRIx64, covey_blob_digest(&runtime->blobs, bits));
    else
        covey_script_print(account, "%s", covey_bits_to_text(type, bits).text);
}

/* NULL stands for zeros. */
static void print_fields(covey_script *account, const covey_layout *layout, const void *record)
{
    for (uint32_t i = 0; layout && i < layout->field_count; i++) {
        const covey_field *field = &layout->fields[i];
        uint32_t count = field->size / covey_field_width(field->type);
        for (uint32_t at = 0; at < count; at++) {
            if (count > 1)
                covey_script_print(account, "\t%s[%u] = ", field->name, at);
            else
                covey_script_print(account, "\t%s = ", field->name);
            print_element(account, field->type, record ? covey_field_bits(field, record, at) : 0);
        }
    }
}

static void print_line(covey_script *account, const char *verb, const covey_message *message)
{
    char name[COVEY_NAME_ROOM];
    covey_script_print(account, "%s", verb);
    if (message->type)
        covey_script_print(account, " \"%s\"", message->type->name);
    if (message->to)
        covey_script_print(account, "%s %s", message->type ? " to" : "",
                           covey_runtime_name(account->runtime, message->to, name, sizeof name));
}

void covey_account_for_mail(covey_script *account, const covey_message *message)
{
    print_line(account, "sent", message);
    print_fields(account, message->type, message->data);
    covey_script_put(account, "\n", 1);
}

void covey_account_for_order(covey_script *account, const covey_message *order)
{
    covey_deferred_view view = covey_deferred_describe(account->runtime, order);
    print_line(account, view.verb, &view.subject);
    if (view.after || view.phase || view.every)
        covey_script_print(account, " (after %u, phase %u, every %u)", view.after, view.phase,
                           view.every);
    print_fields(account, view.layout, view.subject.data);
    covey_script_put(account, "\n", 1);
}

void covey_account_for_state(covey_script *account, covey_id actor)
{
    const covey_kind *kind = &account->runtime->kinds[covey_id_kind(actor)];
    const covey_page_table *table = covey_page_table_of(account->runtime, actor);
    covey_page *page = table ? covey_page_table_page(table, actor) : NULL;
    size_t lane = covey_id_lane(actor);
    if (!page)
        return;
    covey_script_print(account, "kept its state");
    print_fields(account, kind->record, page->records + lane * kind->record->size);
    if (kind->annex)
        print_fields(account, kind->annex,
                     page->annexes ? page->annexes + lane * kind->annex->size : NULL);
    covey_script_put(account, "\n", 1);
}

/* ---- Comparing ---- */

typedef struct quotation {
    char text[400];
} quotation;

static int phrase_length(const char *text, size_t size, size_t start)
{
    size_t end = start;
    while (end < size && end - start < 190 && text[end] != '\t' && text[end] != '\n')
        end++;
    return (int)(end - start);
}

/* The start of the line that holds a place, and the field there if it is in one. */
static quotation quote(const char *text, size_t size, size_t place)
{
    quotation said = {"did nothing more"};
    if (place == size)
        return said;
    size_t field = place;
    while (field && text[field - 1] != '\t' && text[field - 1] != '\n')
        field--;
    size_t line = field;
    while (line && text[line - 1] != '\n')
        line--;
    (void)snprintf(said.text, sizeof said.text, "%.*s%s%.*s", phrase_length(text, size, line),
                   text + line, field > line ? " with " : "",
                   field > line ? phrase_length(text, size, field) : 0, text + field);
    return said;
}

covey_status covey_account_compare(const covey_script *rehearsed, const char *recorded, size_t size,
                                   covey_id actor)
{
    covey_runtime *runtime = rehearsed->runtime;
    size_t same = 0;
    while (same < size && same < rehearsed->size && recorded[same] == rehearsed->bytes[same])
        same++;
    if (same == size && same == rehearsed->size)
        return COVEY_OK;
    char name[COVEY_NAME_ROOM];
    return covey_error_set(&runtime->error, COVEY_ERROR_DIFFERENCE,
                           "at tick %" PRIu64 ", in the whole run %s %s, but alone it %s",
                           runtime->tick, covey_runtime_name(runtime, actor, name, sizeof name),
                           quote(recorded, size, same).text,
                           quote(rehearsed->bytes, rehearsed->size, same).text);
}
