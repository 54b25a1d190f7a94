/* JSON written straight into a growing buffer: any state or message by its layout, and its parts.
 *
 * A float has the fewest digits that read back to the same bits, or is one of the strings "NaN",
 * "Infinity" and "-Infinity". An id is its name, or null for nobody. A field of several elements is
 * an array. A blob is {"blob": TYPE, "digest": HEX}, with its "words" if it is an array of them, or
 * null for none. */
#ifndef COVEY_SIM_CLI_FORMAT_JSON_WRITER_H
#define COVEY_SIM_CLI_FORMAT_JSON_WRITER_H

#include <covey/covey.h>

/* Starts as zeros. Set `size` to 0 to use it again. */
typedef struct json_text {
    char *bytes; /* with no NUL at the end */
    size_t size, capacity;
    bool has_failed; /* there was no memory for some of it */
} json_text;

void json_text_release(json_text *text);
/* The text so far, ended by a NUL that `size` does not count; "" after a failure. */
const char *json_text_view(json_text *text);

/* These two add text as it is, such as punctuation. */
void json_text_raw(json_text *text, const char *raw);
void json_text_bytes(json_text *text, const char *raw, size_t size);

/* In quotes and escaped. A byte that is not part of valid UTF-8 becomes U+FFFD. */
void json_text_string(json_text *text, const char *string);
/* Adds `"name":`, after a comma unless it is the first in its object. */
void json_text_key(json_text *text, const char *name);
void json_text_whole(json_text *text, uint64_t whole);
void json_text_double(json_text *text, double number);
/* As a string of 16 hexadecimal digits. */
void json_text_hash(json_text *text, uint64_t hash);
void json_text_id(json_text *text, const covey_runtime *runtime, covey_id id);
void json_text_blob(json_text *text, covey_runtime *runtime, covey_blob blob);

/* The value of one field of a record. */
void json_text_field(json_text *text, covey_runtime *runtime, const covey_field *field,
                     const void *record);
/* An object with a key for each field. */
void json_text_record(json_text *text, covey_runtime *runtime, const covey_layout *layout,
                      const void *record);

#endif
