/* Writes and compares transcripts of what an actor did in a round. */
#include "runtime/observe/transcript.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/base/field.h"
#include "runtime/deferred.h"

/* ---- Writing ---- */

static void print_element(covey_buffer *out, const covey_runtime *runtime, covey_field_type type,
                          uint64_t bits)
{
    char name[COVEY_NAME_ROOM];
    if (type == COVEY_ID)
        covey_buffer_printf(out, "%s", covey_runtime_name(runtime, bits, name, sizeof name));
    else if (type == COVEY_BLOB)
        covey_buffer_printf(out, "blob %016" PRIx64, covey_blob_digest(&runtime->blobs, bits));
    else
        covey_buffer_printf(out, "%s", covey_bits_to_text(type, bits).text);
}

/* A NULL record stands for zeros. */
static void print_fields(covey_buffer *out, const covey_runtime *runtime,
                         const covey_layout *layout, const void *record)
{
    for (uint32_t i = 0; layout && i < layout->field_count; i++) {
        const covey_field *field = &layout->fields[i];
        uint32_t count = field->size / covey_field_width(field->type);
        for (uint32_t at = 0; at < count; at++) {
            if (count > 1)
                covey_buffer_printf(out, "\t%s[%u] = ", field->name, at);
            else
                covey_buffer_printf(out, "\t%s = ", field->name);
            print_element(out, runtime, field->type,
                          record ? covey_field_bits(field, record, at) : 0);
        }
    }
}

static void print_line(covey_buffer *out, const covey_runtime *runtime, const char *verb,
                       const covey_message *message)
{
    char name[COVEY_NAME_ROOM];
    covey_buffer_printf(out, "%s", verb);
    if (message->type)
        covey_buffer_printf(out, " \"%s\"", message->type->name);
    if (message->to)
        covey_buffer_printf(out, "%s %s", message->type ? " to" : "",
                            covey_runtime_name(runtime, message->to, name, sizeof name));
}

void covey_transcribe_mail(covey_buffer *out, const covey_runtime *runtime,
                           const covey_message *message)
{
    print_line(out, runtime, "sent", message);
    print_fields(out, runtime, message->type, message->data);
    covey_buffer_printf(out, "\n");
}

void covey_transcribe_deferred(covey_buffer *out, const covey_runtime *runtime,
                               const covey_message *call)
{
    covey_deferred_view view = covey_deferred_describe(runtime, call);
    print_line(out, runtime, view.verb, &view.subject);
    if (view.after || view.phase || view.every)
        covey_buffer_printf(out, " (after %u, phase %u, every %u)", view.after, view.phase,
                            view.every);
    print_fields(out, runtime, view.layout, view.subject.data);
    covey_buffer_printf(out, "\n");
}

void covey_transcribe_state(covey_buffer *out, const covey_runtime *runtime, covey_id actor)
{
    const covey_kind *kind = &runtime->kinds[covey_id_kind(actor)];
    const covey_page *page = covey_page_of(runtime, actor);
    size_t lane = covey_id_lane(actor);
    if (!page)
        return;
    covey_buffer_printf(out, "kept its state");
    print_fields(out, runtime, kind->record, page->records + lane * kind->record->size);
    if (kind->annex)
        print_fields(out, runtime, kind->annex,
                     page->annexes ? page->annexes + lane * kind->annex->size : NULL);
    covey_buffer_printf(out, "\n");
}

/* ---- Comparing ---- */

typedef struct excerpt {
    char text[400];
} excerpt;

/* Returns the length of the text from `start` to the next tab or newline, cut so that two such
 * phrases fit in an excerpt. */
static int phrase_length(const char *text, size_t size, size_t start)
{
    size_t end = start;
    while (end < size && end - start < 190 && text[end] != '\t' && text[end] != '\n')
        end++;
    return (int)(end - start);
}

/* Quotes the start of the line that holds `position`, and the field there if the position is in
 * one. */
static excerpt quote(const char *text, size_t size, size_t position)
{
    excerpt quoted = {"did nothing more"};
    if (position == size)
        return quoted;
    size_t field = position;
    while (field && text[field - 1] != '\t' && text[field - 1] != '\n')
        field--;
    size_t line = field;
    while (line && text[line - 1] != '\n')
        line--;
    (void)snprintf(quoted.text, sizeof quoted.text, "%.*s%s%.*s", phrase_length(text, size, line),
                   text + line, field > line ? " with " : "",
                   field > line ? phrase_length(text, size, field) : 0, text + field);
    return quoted;
}

covey_status covey_transcript_compare(covey_runtime *runtime, const covey_buffer *rehearsed,
                                      const char *recorded, size_t size, covey_id actor)
{
    const char *text = (const char *)rehearsed->bytes;
    size_t same = 0;
    while (same < size && same < rehearsed->size && recorded[same] == text[same])
        same++;
    if (same == size && same == rehearsed->size)
        return COVEY_OK;
    char name[COVEY_NAME_ROOM];
    return covey_error_set(&runtime->error, COVEY_ERROR_DIFFERENCE,
                           "at tick %" PRIu64 ", in the whole run %s %s, but alone it %s",
                           runtime->tick, covey_runtime_name(runtime, actor, name, sizeof name),
                           quote(recorded, size, same).text,
                           quote(text, rehearsed->size, same).text);
}
