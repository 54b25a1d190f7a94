#include "sim/map/atlas_client.h"

static const covey_field fields[] = {
    COVEY_FIELD(covey_client, answered_at, COVEY_U64), COVEY_FIELD(covey_client, count, COVEY_U32),
    COVEY_FIELD(covey_client, found, COVEY_U32),       COVEY_FIELD(covey_client, tag, COVEY_U64),
    COVEY_FIELD(covey_client, version, COVEY_U64),     COVEY_FIELD(covey_client, length, COVEY_F64),
    COVEY_FIELD(covey_client, cells, COVEY_BLOB)};
static const covey_layout layout = COVEY_LAYOUT("client", covey_client, fields);

static void on_request(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const covey_client_settings *settings = covey_settings(context);
    covey_path_request request = *(const covey_path_request *)message->data;
    request.map = covey_bulletin(context, settings->keeper);
    covey_send(context, settings->paths, &covey_path_request_type, &request);
}

static void on_cancel(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const covey_client_settings *settings = covey_settings(context);
    covey_send(context, settings->paths, message->type, NULL);
}

static void on_answer(covey_context *context, void *state, const covey_message *message)
{
    covey_client *self = state;
    const covey_path_answer *answer = message->data;
    if (self->answered_at != covey_tick(context))
        *self = (covey_client){.answered_at = covey_tick(context)};
    if (self->count == COVEY_CLIENT_BATCH) {
        covey_fail(context, "it was sent more than %d answers in a tick", COVEY_CLIENT_BATCH);
        return;
    }
    uint32_t i = self->count++;
    self->found[i] = answer->found;
    self->tag[i] = answer->tag;
    self->version[i] = answer->version;
    self->length[i] = answer->length;
    self->cells[i] = answer->cells;
}

static const covey_handler handlers[] = {{.type = &covey_path_request_type, .one = on_request},
                                         {.type = &covey_cancel_type, .one = on_cancel},
                                         {.type = &covey_path_answer_type, .one = on_answer}};

static const covey_behaviour behaviour = {.struct_size = sizeof(covey_behaviour),
                                          .name = "client",
                                          .state = &layout,
                                          .handlers = handlers,
                                          .handler_count = COVEY_COUNT(handlers)};

covey_status covey_client_register(covey_runtime *runtime, const covey_client_settings *settings,
                                   covey_id *client)
{
    covey_id kind = COVEY_NOBODY;
    covey_status status = covey_runtime_register(runtime, &behaviour, settings, &kind);
    return status == COVEY_OK ? covey_runtime_spawn(runtime, kind, NULL, 1, client) : status;
}
