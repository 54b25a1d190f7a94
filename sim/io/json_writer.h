/* Writes JSON into a growing buffer, one value at a time, and supplies the commas and brackets.
 *
 *   covey_json json = {0};
 *   covey_json_begin_object(&json, NULL);
 *   covey_json_whole(&json, "tick", 7);
 *   covey_json_begin_array(&json, "names");
 *   covey_json_string(&json, NULL, "birds");
 *   covey_json_end(&json);
 *   covey_json_end(&json);
 *
 * That writes {"tick":7,"names":["birds"]}. Every function that writes a value takes its key, which
 * is NULL in an array and at the top level. If memory runs out, `text.failed` is set and nothing
 * more is written, so it is enough to check once at the end. The locale must be "C". */
#ifndef COVEY_SIM_IO_JSON_WRITER_H
#define COVEY_SIM_IO_JSON_WRITER_H

#include "runtime/base/buffer.h"

/* A writer starts as zeros, with `text.allocator` and `is_spaced` set if they are wanted. To stream
 * a long document, write out the text at any point and set `text.size` to 0. */
typedef struct covey_json {
    covey_buffer text;
    bool is_spaced;   /* puts a space after each comma and colon; may change between values */
    bool needs_comma; /* before the next value */
    uint32_t depth;   /* how many objects and arrays are open; more than 64 is a failure */
    uint64_t arrays;  /* a bit for each of those, set for an array, with the innermost lowest */
} covey_json;

/* Frees the text, and leaves the writer ready for a new document. */
void covey_json_clear(covey_json *json);

/* Returns the text so far, which is valid until the next write, or "" after a failure. */
const char *covey_json_text(covey_json *json);

/* ---- Objects and arrays ---- */

void covey_json_begin_object(covey_json *json, const char *key);
void covey_json_begin_array(covey_json *json, const char *key);

/* Ends the innermost open object or array. */
void covey_json_end(covey_json *json);

/* Writes a key by itself. The next call writes its value, and passes NULL for the key. */
void covey_json_key(covey_json *json, const char *key);

/* Starts a new line for the next value, which must follow. */
void covey_json_new_line(covey_json *json);

/* ---- Values ---- */

void covey_json_null(covey_json *json, const char *key);
void covey_json_bool(covey_json *json, const char *key, bool flag);
void covey_json_whole(covey_json *json, const char *key, uint64_t whole);
void covey_json_signed(covey_json *json, const char *key, int64_t integer);

/* These write digits that read back as the same number, or null if it is not finite. */
void covey_json_double(covey_json *json, const char *key, double number);
void covey_json_float(covey_json *json, const char *key, float number);
void covey_json_doubles(covey_json *json, const char *key, const double *numbers, size_t count);

/* Writes null if `string` is NULL. A byte that is not part of valid UTF-8 becomes U+FFFD. */
void covey_json_string(covey_json *json, const char *key, const char *string);

/* Writes a string of `size` bytes, which may include NULs. */
void covey_json_chars(covey_json *json, const char *key, const char *chars, size_t size);

/* Writes a value that is JSON already. */
void covey_json_raw(covey_json *json, const char *key, const char *value);

/* Writes the key, and returns the buffer. The caller must append exactly one JSON value to it. */
covey_buffer *covey_json_value(covey_json *json, const char *key);

/* Appends a quoted string that is valid as both JSON and YAML. It is escaped as covey_json_string()
 * does, and so are the few characters beyond ASCII that YAML does not allow. */
void covey_json_quote_for_yaml(covey_buffer *text, const char *string);

#endif
