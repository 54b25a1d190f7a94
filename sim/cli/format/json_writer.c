#include "sim/cli/format/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/cli/format/number.h"

/* ---- The buffer ---- */

void json_text_release(json_text *text)
{
    covey_release(NULL, text->bytes);
    *text = (json_text){0};
}

/* Where up to `size` more bytes can be written, or NULL. */
static char *room_for(json_text *text, size_t size)
{
    if (!text->has_failed && text->size + size >= text->capacity &&
        !covey_reserve(NULL, &text->bytes, &text->capacity, text->size + size + 1, 1))
        text->has_failed = true;
    return text->has_failed ? NULL : text->bytes + text->size;
}

static void end_at(json_text *text, const char *end)
{
    text->size = (size_t)(end - text->bytes);
}

const char *json_text_view(json_text *text)
{
    char *end = room_for(text, 0);
    if (!end)
        return "";
    *end = '\0';
    return text->bytes;
}

void json_text_bytes(json_text *text, const char *raw, size_t size)
{
    char *room = room_for(text, size);
    if (room && size)
        end_at(text, mempcpy(room, raw, size));
}

void json_text_raw(json_text *text, const char *raw)
{
    json_text_bytes(text, raw, strlen(raw));
}

/* ---- Strings ---- */

/* The bytes in the character at `next`, which is not ASCII; 0 if it is not valid UTF-8. */
static size_t character_size(const unsigned char *next, size_t left)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t size = *next >= 0xf0 ? 4 : *next >= 0xe0 ? 3 : 2;
    uint32_t code = *next & (0xffu >> (size + 1));
    if (*next < 0xc0 || *next > 0xf4 || size > left)
        return 0;
    for (size_t i = 1; i < size; i++) {
        if ((next[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (next[i] & 0x3fu);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[size] && code <= 0x10ffff && !is_surrogate ? size : 0;
}

static void put_characters(json_text *text, const unsigned char *next, size_t count)
{
    const size_t escape_room = sizeof "\\u0000";
    char *end = room_for(text, count * escape_room + 2);
    if (!end)
        return;
    *end++ = '"';
    for (const unsigned char *last = next + count; next < last;) {
        size_t size = *next < 0x80 ? 1 : character_size(next, (size_t)(last - next));
        if (*next == '"' || *next == '\\')
            *end++ = '\\';
        if (!size || *next < ' ' || *next == 0x7f)
            end += snprintf(end, escape_room, "\\u%04x", size ? *next : 0xfffdu);
        else if (size == 1)
            *end++ = (char)*next;
        else
            end = mempcpy(end, next, size);
        next += size ? size : 1;
    }
    *end++ = '"';
    end_at(text, end);
}

void json_text_string(json_text *text, const char *string)
{
    put_characters(text, (const unsigned char *)string, strlen(string));
}

void json_text_key(json_text *text, const char *name)
{
    if (text->size && text->bytes[text->size - 1] != '{')
        json_text_raw(text, ",");
    json_text_string(text, name);
    json_text_raw(text, ":");
}

/* ---- Numbers ---- */

void json_text_whole(json_text *text, uint64_t whole)
{
    char *room = room_for(text, COVEY_DECIMAL_SIZE);
    if (room)
        end_at(text, covey_decimal_whole(room, whole));
}

static void put_signed(json_text *text, uint64_t bits, uint32_t width)
{
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    if (bits & sign)
        json_text_raw(text, "-");
    json_text_whole(text, bits & sign ? 2 * sign - bits : bits);
}

static void put_real(json_text *text, double number, bool is_float)
{
    char *room = room_for(text, COVEY_DECIMAL_SIZE);
    if (isnan(number))
        json_text_string(text, "NaN");
    else if (isinf(number))
        json_text_string(text, number > 0 ? "Infinity" : "-Infinity");
    else if (number == 0 && signbit(number))
        json_text_raw(text, "-0.0"); /* many readers take "-0" for an integer, and lose its sign */
    else if (room)
        end_at(text, is_float ? covey_decimal_float(room, (float)number)
                              : covey_decimal_double(room, number));
}

void json_text_double(json_text *text, double number)
{
    put_real(text, number, false);
}

void json_text_hash(json_text *text, uint64_t hash)
{
    char digits[17];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    json_text_string(text, digits);
}

/* ---- Records ---- */

void json_text_id(json_text *text, const covey_runtime *runtime, covey_id id)
{
    char name[COVEY_NAME_ROOM];
    if (id == COVEY_NOBODY) {
        json_text_raw(text, "null");
    } else if (covey_runtime_nature(runtime, id) == COVEY_NATURE_ACTOR) {
        /* Most ids are actors', and this is several times faster than printf. */
        char *end = stpcpy(name, covey_runtime_kind_name(runtime, id));
        *end++ = '/';
        *covey_decimal_whole(end, covey_number_of(id)) = '\0';
        json_text_string(text, name);
    } else {
        json_text_string(text, covey_runtime_name(runtime, id, name, sizeof name));
    }
}

void json_text_blob(json_text *text, covey_runtime *runtime, covey_blob blob)
{
    const covey_blobs *blobs = covey_runtime_blobs(runtime);
    const char *type = covey_blob_type_name(blobs, blob);
    if (!type) {
        json_text_raw(text, "null");
        return;
    }
    json_text_raw(text, "{\"blob\":");
    json_text_string(text, type);
    json_text_key(text, "digest");
    json_text_hash(text, covey_blob_digest(blobs, blob));
    size_t count;
    const uint32_t *words = covey_blob_words(blobs, blob, &count);
    if (words) {
        json_text_raw(text, ",\"words\":[");
        for (size_t i = 0; i < count; i++) {
            json_text_raw(text, i ? "," : "");
            json_text_whole(text, words[i]);
        }
        json_text_raw(text, "]");
    }
    json_text_raw(text, "}");
}

static void put_element(json_text *text, covey_runtime *runtime, covey_field_type type,
                        uint64_t bits)
{
    uint32_t low_bits = (uint32_t)bits;
    float single;
    double wide;
    switch (type) {
    case COVEY_I8:
    case COVEY_I16:
    case COVEY_I32:
    case COVEY_I64:
        put_signed(text, bits, covey_field_width(type));
        break;
    case COVEY_F32:
        memcpy(&single, &low_bits, sizeof single);
        put_real(text, single, true);
        break;
    case COVEY_F64:
        memcpy(&wide, &bits, sizeof wide);
        put_real(text, wide, false);
        break;
    case COVEY_ID:
        json_text_id(text, runtime, bits);
        break;
    case COVEY_BLOB:
        json_text_blob(text, runtime, bits);
        break;
    default:
        json_text_whole(text, bits);
    }
}

void json_text_field(json_text *text, covey_runtime *runtime, const covey_field *field,
                     const void *record)
{
    uint32_t count = field->size / covey_field_width(field->type);
    if (field->type == COVEY_TEXT) {
        /* Bytes left behind a NUL are shown, since they can be why two hashes differ. */
        const unsigned char *characters = (const unsigned char *)record + field->offset;
        while (count && !characters[count - 1])
            count--;
        put_characters(text, characters, count);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (count > 1)
            json_text_raw(text, i ? "," : "[");
        put_element(text, runtime, field->type, covey_field_bits(field, record, i));
    }
    if (count > 1)
        json_text_raw(text, "]");
}

void json_text_record(json_text *text, covey_runtime *runtime, const covey_layout *layout,
                      const void *record)
{
    json_text_raw(text, "{");
    for (uint32_t i = 0; i < layout->field_count; i++) {
        json_text_key(text, layout->fields[i].name);
        json_text_field(text, runtime, &layout->fields[i], record);
    }
    json_text_raw(text, "}");
}
