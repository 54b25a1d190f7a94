#include "sim/io/emitter.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "sim/io/json_writer.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_/"

void covey_emit(covey_emitter *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    covey_buffer_vprintf(&writer->text, format, arguments);
    va_end(arguments);
}

static bool is_plain_yaml(const char *string)
{
    static const char *const reserved[] = {"null", "true", "false", "yes", "no",
                                           "on",   "off",  "y",     "n"};
    for (size_t i = 0; i < COVEY_COUNT(reserved); i++)
        if (strcasecmp(string, reserved[i]) == 0)
            return false;
    return strspn(string, LETTERS) > 0 && !string[strspn(string, LETTERS "0123456789.-")];
}

void covey_emit_string(covey_emitter *writer, const char *string)
{
    if (writer->format == COVEY_FORMAT_YAML && is_plain_yaml(string))
        covey_emit(writer, "%s", string);
    else
        covey_json_quote_for_yaml(&writer->text, string);
}

void covey_emit_begin_mapping(covey_emitter *writer)
{
    if (writer->format == COVEY_FORMAT_JSON || writer->is_in_list)
        covey_emit(writer, "{");
    writer->depth++;
    writer->has_entries = false;
}

void covey_emit_key(covey_emitter *writer, const char *key, bool holds_mapping)
{
    bool is_json = writer->format == COVEY_FORMAT_JSON;
    if (writer->is_in_list)
        covey_emit(writer, "%s", writer->has_entries ? ", " : "");
    else if (is_json)
        covey_emit(writer, "%s\n%*s", writer->has_entries ? "," : "", 2 * writer->depth, "");
    else if (writer->text.size)
        covey_emit(writer, "\n%*s", 2 * (writer->depth - 1), "");
    covey_emit_string(writer, key);
    covey_emit(writer, "%s", holds_mapping && !is_json && !writer->is_in_list ? ":" : ": ");
    writer->has_entries = true;
}

void covey_emit_end_mapping(covey_emitter *writer)
{
    writer->depth--;
    writer->has_entries = true;
    if (writer->is_in_list)
        covey_emit(writer, "}");
    else if (writer->format == COVEY_FORMAT_JSON)
        covey_emit(writer, "\n%*s}", 2 * writer->depth, "");
    if (writer->depth == 0)
        covey_emit(writer, "\n");
}

void covey_emit_begin_list(covey_emitter *writer)
{
    if (writer->format == COVEY_FORMAT_JSON)
        covey_emit(writer, "[");
    writer->is_in_list = true;
    writer->has_entries = false;
}

void covey_emit_item(covey_emitter *writer)
{
    if (writer->format == COVEY_FORMAT_JSON)
        covey_emit(writer, "%s\n%*s", writer->has_entries ? "," : "", 2 * writer->depth + 2, "");
    else
        covey_emit(writer, "\n%*s- ", 2 * writer->depth, "");
    writer->has_entries = true;
}

void covey_emit_end_list(covey_emitter *writer)
{
    if (writer->format == COVEY_FORMAT_JSON)
        covey_emit(writer, "\n%*s]", 2 * writer->depth, "");
    writer->is_in_list = false;
    writer->has_entries = true;
}

covey_status covey_emitter_finish(covey_emitter *writer, char **text, covey_error *error)
{
    if (writer->text.failed) {
        covey_buffer_clear(&writer->text);
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory while writing text");
    }
    *text = (char *)writer->text.bytes;
    return COVEY_OK;
}
