#include "actors/path/host_request.h"

#include <covey/supervision.h>

static const covey_layout set_off_timer = COVEY_SIGNAL("set off");
static const covey_layout deliver_type = COVEY_SIGNAL("deliver");

typedef struct courier {
    uint64_t tag;
    uint32_t from, to, flags, clearance;
    /* The answer, for one round. */
    uint64_t version;
    double length;
    covey_blob cells;
    uint32_t found;
} courier;

static const covey_field fields[] = {
    COVEY_FIELD(courier, tag, COVEY_U64),       COVEY_FIELD(courier, from, COVEY_U32),
    COVEY_FIELD(courier, to, COVEY_U32),        COVEY_FIELD(courier, flags, COVEY_U32),
    COVEY_FIELD(courier, clearance, COVEY_U32), COVEY_FIELD(courier, version, COVEY_U64),
    COVEY_FIELD(courier, length, COVEY_F64),    COVEY_FIELD(courier, cells, COVEY_BLOB),
    COVEY_FIELD(courier, found, COVEY_U32),
};
static const covey_layout state = COVEY_LAYOUT("courier", courier, fields);

static void set_off(covey_context *context, void *own, const covey_message *message)
{
    (void)message;
    const covey_setup *setup = covey_settings(context);
    const courier *self = own;
    covey_send(context, setup->paths, &covey_path_request_type,
               &(covey_path_request){covey_bulletin(context, setup->keeper), self->from, self->to,
                                     self->flags, self->clearance, self->tag});
}

/* It waits a round, since the host's stop may come just behind the answer. */
static void take_answer(covey_context *context, void *own, const covey_message *message)
{
    courier *self = own;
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
    const courier *self = own;
    covey_send(
        context, COVEY_HOST, &covey_path_answer_type,
        &(covey_path_answer){self->tag, self->version, self->length, self->cells, self->found});
    covey_stop(context);
}

static void give_up(covey_context *context, void *own, const covey_message *message)
{
    (void)own, (void)message;
    const covey_setup *setup = covey_settings(context);
    covey_send(context, setup->paths, &covey_cancel_type, NULL);
}

/* A restart has cancelled its request. */
static void set_off_again(covey_context *context, void *own, const covey_message *message)
{
    (void)own, (void)message;
    covey_set_timer(context,
                    (covey_timer){covey_self(context), &set_off_timer, .phase = COVEY_PHASE_MOVE});
}

static const covey_handler handlers[] = {
    {&set_off_timer, .one = set_off},
    {&covey_path_answer_type, .one = take_answer},
    {&deliver_type, .one = deliver},
    {&covey_stop_type, .one = give_up},
    {&covey_restarted_type, .one = set_off_again},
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

/* It sets off after the inputs' phase, in which the keeper publishes the host's edits. */
covey_status covey_host_request_spawn(const covey_setup *setup, covey_path_request request,
                                      covey_id *id)
{
    courier self = {request.tag, request.from, request.to, request.flags,
                    .clearance = request.clearance};
    covey_status status = covey_runtime_spawn(setup->runtime, setup->couriers, &self, 1, id);
    if (status != COVEY_OK)
        return status;
    return covey_runtime_set_timer(setup->runtime,
                                   (covey_timer){*id, &set_off_timer, .phase = COVEY_PHASE_MOVE});
}
