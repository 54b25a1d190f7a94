#include "sim/cli/view/html/page.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "sim/cli/format/number.h"

/* No text in the data can then close its element, or open a comment. */
#define ESCAPED_BRACKET "\\u003c"
#define BYTES_AT_ONCE 3072

/* ---- JSON ---- */

void write_key(json_text *text, const char *key)
{
    if (key)
        json_text_key(text, key);
    else if (text->size && text->bytes[text->size - 1] != '[')
        json_text_raw(text, ",");
}

void write_raw(json_text *text, const char *key, const char *raw)
{
    write_key(text, key);
    json_text_raw(text, raw);
}

void write_number(json_text *text, const char *key, double number)
{
    write_raw(text, key, isfinite(number) ? format_exact(number).text : "null");
}

void write_rough_number(json_text *text, double number)
{
    number_text digits = {0};
    if (number == floor(number) || !(fabs(number) < FLT_MAX)) {
        write_number(text, NULL, number);
        return;
    }
    *covey_decimal_float(digits.text, (float)number) = '\0';
    write_raw(text, NULL, digits.text);
}

void write_numbers(json_text *text, const char *key, const double *numbers, size_t count)
{
    write_raw(text, key, "[");
    for (size_t i = 0; i < count; i++)
        write_number(text, NULL, numbers[i]);
    json_text_raw(text, "]");
}

void write_string(json_text *text, const char *key, const char *string)
{
    write_key(text, key);
    if (string)
        json_text_string(text, string);
    else
        json_text_raw(text, "null");
}

/* ---- Layers ---- */

static size_t to_base64(const unsigned char *bytes, size_t size, char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = 0;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            text[length++] = (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    return length;
}

size_t page_add_layer(page *page, const void *bytes, size_t size)
{
    char text[BYTES_AT_ONCE / 3 * 4];
    json_text_raw(&page->layers, page->layer_count ? ",\n\"" : "\n\"");
    for (size_t at = 0; at < size; at += BYTES_AT_ONCE) {
        size_t some = size - at < BYTES_AT_ONCE ? size - at : BYTES_AT_ONCE;
        json_text_bytes(&page->layers, text,
                        to_base64((const unsigned char *)bytes + at, some, text));
    }
    json_text_raw(&page->layers, "\"");
    return page->layer_count++;
}

unsigned char *deflate_bytes(const void *bytes, size_t size, size_t *deflated_size)
{
    uLongf room = compressBound(size);
    unsigned char *packed = malloc(room);
    if (!packed || compress2(packed, &room, size ? bytes : "", size, 4) != Z_OK) {
        free(packed);
        return NULL;
    }
    unsigned char *trimmed = realloc(packed, room);
    *deflated_size = room;
    return trimmed ? trimmed : packed;
}

size_t page_add_deflated(page *page, const void *bytes, size_t size)
{
    unsigned char *packed = deflate_bytes(bytes, size, &size);
    page->layers.has_failed |= !packed;
    size_t layer = page_add_layer(page, packed, packed ? size : 0);
    free(packed);
    return layer;
}

/* ---- The whole ---- */

void page_init(page *page, const style *style, const char *kind, const char *path)
{
    const char *slash = strrchr(path, '/');
    json_text *data = &page->data;
    *page = (struct page){0};
    json_text_raw(data, "{");
    write_string(data, "kind", kind);
    write_string(data, "title", slash ? slash + 1 : strcmp(path, "-") ? path : "standard input");
    write_string(data, "theme", style->theme);
    write_raw(data, "palette", "{\"light\":");
    palette_write(data, &light_palette);
    write_key(data, "dark");
    palette_write(data, &dark_palette);
    json_text_raw(data, "}");
}

void page_end(page *page, const char *facts, const char *notes)
{
    write_string(&page->data, "facts", facts);
    write_string(&page->data, "notes", notes);
    write_raw(&page->data, "layers", "[");
    json_text_raw(&page->layers, "]}");
}

void page_clear(page *page)
{
    json_text_release(&page->data);
    json_text_release(&page->layers);
}

uint64_t page_size(const page *page)
{
    uint64_t size = strlen((const char *)page_head) + strlen((const char *)page_tail);
    for (size_t i = 0; i < page->data.size; i++)
        size += page->data.bytes[i] == '<' ? strlen(ESCAPED_BRACKET) : 1;
    return size + page->layers.size;
}

static void write_text(output *output, const void *text)
{
    output_write(output, text, strlen(text));
}

exit_status page_write(const page *page, output *output)
{
    if (page->data.has_failed || page->layers.has_failed)
        return report_error(STATUS_FAILED, "out of memory for the page; lower --budget");
    write_text(output, page_head);
    for (size_t i = 0; i < page->data.size; i++) {
        if (page->data.bytes[i] == '<')
            write_text(output, ESCAPED_BRACKET);
        else
            output_write(output, &page->data.bytes[i], 1);
    }
    output_write(output, page->layers.bytes, page->layers.size);
    write_text(output, page_tail);
    return STATUS_DONE;
}

exit_status report_page_too_large(const page *page)
{
    return report_error(STATUS_BAD_INPUT,
                        "the page cannot be thinned to its budget; give --budget %s",
                        format_exact(ceil((double)page_size(page) / 1e6)).text);
}
