/* The actor that stands for one of the host's path requests. */
#include "actors/path/host_request.h"

#include <covey/supervision.h>

static const covey_layout send_timer = COVEY_SIGNAL("set off");
static const covey_layout deliver_type = COVEY_SIGNAL("deliver");

typedef struct host_request {
    uint64_t tag;
    uint32_t from, to, flags, clearance;
    /* These hold the answer for one round. */
    uint64_t version;
    double length;
    covey_blob cells;
    uint32_t found;
} host_request;

static const covey_field fields[] = {
    COVEY_FIELD(host_request, tag, COVEY_U64),       COVEY_FIELD(host_request, from, COVEY_U32),
    COVEY_FIELD(host_request, to, COVEY_U32),        COVEY_FIELD(host_request, flags, COVEY_U32),
    COVEY_FIELD(host_request, clearance, COVEY_U32), COVEY_FIELD(host_request, version, COVEY_U64),
    COVEY_FIELD(host_request, length, COVEY_F64),    COVEY_FIELD(host_request, cells, COVEY_BLOB),
    COVEY_FIELD(host_request, found, COVEY_U32),
};
static const covey_layout state = COVEY_LAYOUT("courier", host_request, fields);

static void send_request(covey_context *context, void *own, const covey_message *message)
{
    (void)message;
    const covey_setup *setup = covey_settings(context);
    const host_request *self = own;
    covey_send(context, setup->paths, &covey_path_request_type,
               &(covey_path_request){covey_bulletin(context, setup->keeper), self->from, self->to,
                                     self->flags, self->clearance, self->tag});
}

/* The answer is held for a round, since the host's stop may arrive just behind it. */
static void take_answer(covey_context *context, void *own, const covey_message *message)
{
    host_request *self = own;
    const covey_path_answer *answer = message->data;
    self->version = answer->version;
    self->length = answer->length;
    self->cells = answer->cells;
    self->found = answer->found;
    covey_send(context, covey_self(context), &deliver_type, NULL);
}

static void deliver(covey_context *context, void *own, const covey_message *message)
{
    (void)message;
    const host_request *self = own;
    covey_send(
        context, COVEY_HOST, &covey_path_answer_type,
        &(covey_path_answer){self->tag, self->version, self->length, self->cells, self->found});
    covey_stop(context);
}

static void cancel_request(covey_context *context, void *own, const covey_message *message)
{
    (void)own, (void)message;
    const covey_setup *setup = covey_settings(context);
    covey_send(context, setup->paths, &covey_cancel_type, NULL);
}

/* A restart of the workers has cancelled the request, so it is sent again. */
static void resend(covey_context *context, void *own, const covey_message *message)
{
    (void)own, (void)message;
    covey_set_timer(context,
                    (covey_timer){covey_self(context), &send_timer, .phase = COVEY_PHASE_MOVE});
}

static const covey_handler handlers[] = {
    {&send_timer, .one = send_request},     {&covey_path_answer_type, .one = take_answer},
    {&deliver_type, .one = deliver},        {&covey_stop_type, .one = cancel_request},
    {&covey_restarted_type, .one = resend},
};

static const covey_behaviour behaviour = {
    .struct_size = sizeof behaviour,
    .name = "courier",
    .state = &state,
    .handlers = handlers,
    .handler_count = COVEY_COUNT(handlers),
};

covey_status covey_host_request_register(covey_setup *setup)
{
    return covey_runtime_register(setup->runtime, &behaviour, setup, &setup->couriers);
}

/* The request is sent after the input phase, in which the keeper publishes the host's edits. */
covey_status covey_host_request_spawn(const covey_setup *setup, covey_path_request request,
                                      covey_id *id)
{
    host_request self = {request.tag, request.from, request.to, request.flags,
                         .clearance = request.clearance};
    covey_status status = covey_runtime_spawn(setup->runtime, setup->couriers, &self, 1, id);
    if (status != COVEY_OK)
        return status;
    return covey_runtime_set_timer(setup->runtime,
                                   (covey_timer){*id, &send_timer, .phase = COVEY_PHASE_MOVE});
}
