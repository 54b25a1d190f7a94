#include "runtime/observe/scene_replay_script.h"

#include "runtime/store/layout.h"
#include "runtime/registry.h"

#include <stdarg.h>
#include <stdio.h>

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
    const covey_layout *type = covey_type_called(prompter->runtime, take_name(prompter, name));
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
    const covey_blob_class *known = covey_blob_class_called(blobs, name);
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
