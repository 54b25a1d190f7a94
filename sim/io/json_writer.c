/* The JSON writer. `covey trace dump` and the frames of `covey serve` send millions of values
 * through it, so space is reserved once for each key and value, which are then written
 * unchecked. */
#include "sim/io/json_writer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/decimal.h"
#include "sim/io/utf8.h"

#define MAX_DEPTH 64
#define ESCAPE_SIZE 6      /* the length of an escape, which is the most that a byte can become */
#define PUNCTUATION_SIZE 4 /* a comma and a colon, each with a space */

void covey_json_clear(covey_json *json)
{
    covey_buffer_clear(&json->text);
    *json = (covey_json){json->text, .is_spaced = json->is_spaced};
}

const char *covey_json_text(covey_json *json)
{
    const char *text = covey_buffer_text(&json->text);
    return text ? text : "";
}

/* Returns where up to `size` more bytes can be written, or NULL after a failure. */
static inline char *reserve(covey_buffer *text, size_t size)
{
    if (size > text->capacity - text->size)
        covey_buffer_reserve(text, size);
    return text->failed ? NULL : (char *)text->bytes + text->size;
}

static inline void commit(covey_buffer *text, const char *end)
{
    text->size = (size_t)(end - (const char *)text->bytes);
}

/* ---- Escaping ---- */

static size_t max_quoted_size(size_t size)
{
    return size * ESCAPE_SIZE + 2;
}

/* Writes the character at `*next`, which may need an escape, and moves `*next` past it. */
static char *put_special(char *out, const char **next, const char *end, bool is_for_yaml)
{
    const char *start = *next;
    uint32_t character = covey_utf8_next(next, end);
    if (character == COVEY_NOT_UTF8) /* A path may hold any bytes, but JSON may not. */
        character = 0xfffd;
    else if (character == '"' || character == '\\')
        return mempcpy(mempcpy(out, "\\", 1), start, 1);
    else if (character > 0x7f && !(is_for_yaml && covey_is_unprintable(character)))
        return mempcpy(out, start, (size_t)(*next - start));
    return out + snprintf(out, ESCAPE_SIZE + 1, "\\u%04x", character & 0xffff);
}

static inline char *put_quoted(char *out, const char *chars, size_t size, bool is_for_yaml)
{
    *out++ = '"';
    for (const char *end = chars + size; chars < end;) {
        unsigned char byte = (unsigned char)*chars;
        if (byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\') {
            *out++ = *chars++;
        } else {
            const char *next = chars; /* A copy lets `chars` stay in a register. */
            out = put_special(out, &next, end, is_for_yaml);
            chars = next;
        }
    }
    *out++ = '"';
    return out;
}

void covey_json_quote_for_yaml(covey_buffer *text, const char *string)
{
    size_t size = strlen(string);
    char *out = reserve(text, max_quoted_size(size));
    if (out)
        commit(text, put_quoted(out, string, size, true));
}

/* ---- Objects and arrays ---- */

static inline char *put_punctuation(const covey_json *json, char *out, char mark)
{
    out[0] = mark;
    out[1] = ' ';
    return out + 1 + json->is_spaced;
}

/* Writes any comma and key, and returns where a value of up to `size` bytes can follow them. The
 * caller commits the text. Returns NULL after a failure. */
static inline char *begin_value(covey_json *json, const char *key, size_t size)
{
    size_t key_size = key ? strlen(key) : 0;
    char *out = reserve(&json->text, PUNCTUATION_SIZE + max_quoted_size(key_size) + size);
    if (out && json->needs_comma)
        out = put_punctuation(json, out, ',');
    if (out && key)
        out = put_punctuation(json, put_quoted(out, key, key_size, false), ':');
    json->needs_comma = json->depth > 0;
    return out;
}

static void begin_container(covey_json *json, const char *key, bool is_array)
{
    char *out = begin_value(json, key, 1);
    if (out) {
        *out = is_array ? '[' : '{';
        commit(&json->text, out + 1);
    }
    json->arrays = json->arrays << 1 | is_array;
    json->text.failed |= ++json->depth > MAX_DEPTH;
    json->needs_comma = false;
}

void covey_json_begin_object(covey_json *json, const char *key)
{
    begin_container(json, key, false);
}

void covey_json_begin_array(covey_json *json, const char *key)
{
    begin_container(json, key, true);
}

void covey_json_end(covey_json *json)
{
    covey_buffer_put(&json->text, 1, json->arrays & 1 ? ']' : '}');
    json->arrays >>= 1;
    json->needs_comma = --json->depth > 0;
}

void covey_json_key(covey_json *json, const char *key)
{
    covey_json_value(json, key);
    json->needs_comma = false;
}

void covey_json_new_line(covey_json *json)
{
    covey_json_key(json, NULL);
    covey_buffer_put(&json->text, 1, '\n');
}

/* ---- Values ---- */

covey_buffer *covey_json_value(covey_json *json, const char *key)
{
    char *out = begin_value(json, key, 0);
    if (out)
        commit(&json->text, out);
    return &json->text;
}

void covey_json_raw(covey_json *json, const char *key, const char *value)
{
    covey_buffer_put_bytes(covey_json_value(json, key), value, strlen(value));
}

void covey_json_null(covey_json *json, const char *key)
{
    covey_json_raw(json, key, "null");
}

void covey_json_bool(covey_json *json, const char *key, bool flag)
{
    covey_json_raw(json, key, flag ? "true" : "false");
}

void covey_json_whole(covey_json *json, const char *key, uint64_t whole)
{
    char *out = begin_value(json, key, COVEY_DECIMAL_SIZE);
    if (out)
        commit(&json->text, covey_decimal_whole_fast(out, whole));
}

void covey_json_signed(covey_json *json, const char *key, int64_t integer)
{
    char *out = begin_value(json, key, 1 + COVEY_DECIMAL_SIZE);
    if (!out)
        return;
    if (integer < 0)
        *out++ = '-';
    uint64_t magnitude = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    commit(&json->text, covey_decimal_whole_fast(out, magnitude));
}

void covey_json_double(covey_json *json, const char *key, double number)
{
    char *out = begin_value(json, key, COVEY_DECIMAL_SIZE);
    if (out)
        commit(&json->text,
               isfinite(number) ? covey_decimal_double_fast(out, number) : stpcpy(out, "null"));
}

void covey_json_float(covey_json *json, const char *key, float number)
{
    char *out = begin_value(json, key, COVEY_DECIMAL_SIZE);
    if (out)
        commit(&json->text,
               isfinite(number) ? covey_decimal_float_fast(out, number) : stpcpy(out, "null"));
}

void covey_json_doubles(covey_json *json, const char *key, const double *numbers, size_t count)
{
    covey_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        covey_json_double(json, NULL, numbers[i]);
    covey_json_end(json);
}

void covey_json_chars(covey_json *json, const char *key, const char *chars, size_t size)
{
    char *out = begin_value(json, key, max_quoted_size(size));
    if (out)
        commit(&json->text, put_quoted(out, chars, size, false));
}

void covey_json_string(covey_json *json, const char *key, const char *string)
{
    if (string)
        covey_json_chars(json, key, string, strlen(string));
    else
        covey_json_null(json, key);
}
