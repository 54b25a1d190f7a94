#include "sim/cli/serve/request.h"

#include <stdarg.h>

#include "sim/cli/warnings.h"

#define LONGEST_REQUEST ((size_t)1 << 20)

json_text *parcel_key(parcel *parcel, const char *key)
{
    if (!parcel->text.size)
        json_text_raw(&parcel->text, "{");
    json_text_key(&parcel->text, key);
    return &parcel->text;
}

void separate(json_text *text)
{
    if (text->size && text->bytes[text->size - 1] != '[')
        json_text_raw(text, ",");
}

void json_text_cell(json_text *text, uint32_t word)
{
    json_text_raw(text, "[");
    json_text_whole(text, covey_cell_x(word));
    json_text_raw(text, ",");
    json_text_whole(text, covey_cell_y(word));
    json_text_raw(text, "]");
}

void parcel_flag(parcel *parcel, const char *key, bool flag)
{
    json_text_raw(parcel_key(parcel, key), flag ? "true" : "false");
}

void parcel_vector(parcel *parcel, const char *key, const double *numbers, size_t count)
{
    json_text *text = parcel_key(parcel, key);
    json_text_raw(text, "[");
    for (size_t i = 0; i < count; i++) {
        separate(text);
        json_text_double(text, numbers[i]);
    }
    json_text_raw(text, "]");
}

/* zmsg_addmem would abort if there were no room. */
static bool add_part(zmsg_t *message, const void *bytes, size_t size)
{
    zframe_t *part = zframe_new(bytes, size);
    return part && zmsg_append(message, &part) == 0;
}

void parcel_attach(parcel *parcel, const void *bytes, size_t size)
{
    if (!parcel->parts)
        parcel->parts = zmsg_new();
    parcel->text.has_failed |= !add_part(parcel->parts, bytes, size);
}

static void parcel_release(parcel *parcel)
{
    json_text_release(&parcel->text);
    zmsg_destroy(&parcel->parts);
    *parcel = (struct parcel){0};
}

void parcel_send(parcel *parcel, zmsg_t **envelope, zsock_t *socket)
{
    json_text_raw(&parcel->text, "}");
    if (socket &&
        (parcel->text.has_failed || !add_part(*envelope, parcel->text.bytes, parcel->text.size))) {
        warning("out of memory, so a reply or a frame is lost");
    } else if (socket) {
        for (zframe_t *part; parcel->parts && (part = zmsg_pop(parcel->parts));)
            zmsg_append(*envelope, &part);
        (void)zmsg_send(envelope, socket);
    }
    zmsg_destroy(envelope);
    parcel_release(parcel);
}

/* ---- Errors ---- */

void call_fail(call *call, const char *kind, const char *format, ...)
{
    if (call->error_kind)
        return;
    call->error_kind = kind;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(call->error.message, sizeof call->error.message, format, arguments);
    va_end(arguments);
}

bool call_check(call *call, covey_status status, const covey_error *error)
{
    bool is_argument = status == COVEY_ERROR_ARGUMENT || status == COVEY_ERROR_INPUT;
    if (status != COVEY_OK)
        call_fail(call,
                  is_argument                    ? "argument"
                  : status == COVEY_ERROR_STALE  ? "stale"
                  : status == COVEY_ERROR_MEMORY ? "memory"
                                                 : "failed",
                  "%s", error->message);
    return !call->error_kind;
}

bool call_did(call *call, covey_status status)
{
    return call_check(call, status, covey_world_error(call->world));
}

void *call_allocate(call *call, size_t count, size_t size)
{
    void *room = calloc(count + 1, size);
    if (!room)
        call_fail(call, "memory", "the server is out of memory");
    return room;
}

/* ---- Coming and going ---- */

/* REQ sockets and proxies end their envelopes with an empty part. A DEALER need not. */
static size_t envelope_parts(zmsg_t *message)
{
    size_t count = 1;
    for (zframe_t *part = zmsg_first(message); count < zmsg_size(message); count++) {
        if (!zframe_size(part))
            return count;
        part = zmsg_next(message);
    }
    return 1;
}

static void parse(call *call, zframe_t *text)
{
    size_t size = text ? zframe_size(text) : 0;
    json_error_t error;
    if (size > LONGEST_REQUEST)
        call_fail(call, "request", "a request's JSON may have %zu bytes, not %zu", LONGEST_REQUEST,
                  size);
    else if (!(call->body = json_loadb(size ? (const char *)zframe_data(text) : "", size,
                                       JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error)))
        call_fail(call, "request",
                  json_error_code(&error) == json_error_numeric_overflow
                      ? "at byte %d, %s; send a whole number from 2^63 up as a string of digits"
                      : "the request is not JSON: at byte %d, %s",
                  error.position, error.text);
    else if (!json_is_object(call->body))
        call_fail(call, "request", "a request is a JSON object, as in {\"request\": \"help\"}");
}

call *call_new(covey_world *world, zmsg_t **message)
{
    call *call = calloc(1, sizeof *call);
    if (call) {
        *call = (struct call){world, zmsg_new(), .size = zmsg_content_size(*message)};
        for (size_t count = envelope_parts(*message); count > 0; count--) {
            zframe_t *part = zmsg_pop(*message);
            zmsg_append(call->envelope, &part);
        }
        zframe_t *text = zmsg_pop(*message);
        parse(call, text);
        zframe_destroy(&text);
        call->payload = zmsg_pop(*message);
        if (zmsg_size(*message))
            call_fail(call, "request", "a request has its JSON, and at most one binary part");
    }
    if (!call)
        warning("out of memory, so a request is lost");
    zmsg_destroy(message);
    return call;
}

bool call_is_from_same_client(const call *one, const call *other)
{
    return zframe_eq(zmsg_first(one->envelope), zmsg_first(other->envelope));
}

static void describe_error(call *call)
{
    parcel *reply = &call->reply;
    parcel_release(reply);
    json_text_raw(parcel_key(reply, "error"), "{");
    json_text_string(parcel_key(reply, "kind"), call->error_kind);
    json_text_string(parcel_key(reply, "message"), call->error.message);
    json_text_raw(&reply->text, "}");
}

void call_finish(call *call, zsock_t *socket)
{
    parcel *reply = &call->reply;
    if (reply->text.has_failed)
        call_fail(call, "memory", "the server has no memory for the reply");
    if (call->error_kind)
        describe_error(call);
    parcel_flag(reply, "ok", !call->error_kind);
    json_text_whole(parcel_key(reply, "tick"), covey_world_tick(call->world));
    char *id = json_dumps(json_object_get(call->body, "id"), JSON_ENCODE_ANY | JSON_COMPACT);
    if (id)
        json_text_raw(parcel_key(reply, "id"), id);
    free(id);
    parcel_send(reply, &call->envelope, socket);
    zframe_destroy(&call->payload);
    json_decref(call->body);
    free(call);
}
