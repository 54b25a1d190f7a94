#include "runtime/observe/scene_record_account.h"

#include "runtime/deferred.h"
#include "runtime/store/layout.h"

#include <inttypes.h>
#include <stdio.h>

static void print_element(covey_script *account, covey_field_type type, uint64_t bits)
{
    const covey_runtime *runtime = account->runtime;
    uint64_t sign = (uint64_t)1 << (8 * covey_field_width(type) - 1);
    bool is_signed =
        type == COVEY_I8 || type == COVEY_I16 || type == COVEY_I32 || type == COVEY_I64;
    char name[COVEY_NAME_ROOM];
    float single;
    double wide;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    if (type == COVEY_F32)
        covey_script_print(account, "%.9g", (double)single);
    else if (type == COVEY_F64)
        covey_script_print(account, "%.17g", wide);
    else if (type == COVEY_ID)
        covey_script_print(account, "%s", covey_runtime_name(runtime, bits, name, sizeof name));
    else if (type == COVEY_BLOB)
        covey_script_print(account, "blob %016" PRIx64, covey_blob_digest(&runtime->blobs, bits));
    else if (is_signed && (bits & sign))
        covey_script_print(account, "-%" PRIu64, 2 * sign - bits);
    else
        covey_script_print(account, "%" PRIu64, bits);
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
    covey_order_view view = covey_clerk_view(account->runtime, order);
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
    const covey_table *table = covey_table_of(account->runtime, actor);
    covey_page *page = table ? covey_table_page(table, actor) : NULL;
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
