/* The tally's behaviour. It counts arrivals, and shares out the budget for re-planning among
 * navigators. */
#include "actors/tally.h"

#include "actors/essential.h"
#include "actors/path/navigator.h"

const covey_layout covey_arrived_type = COVEY_SIGNAL("arrived");

static void count_arrival(covey_context *context, void *state, const covey_message *message)
{
    (void)context, (void)message;
    ((covey_tally *)state)->arrived++;
}

/* Navigators are served round robin. Their requests come in order of number, and one that gets no
 * reply asks again. If a tick left some of its budget unspent, every navigator has had its turn, so
 * the next tick starts again from the first. */
static void consider_replan(covey_context *context, void *state, const covey_message *message)
{
    const covey_params *initial = covey_settings(context);
    const uint32_t budget = initial->setup.navigation.replans_per_tick;
    covey_tally *self = state;
    if (self->replan_tick != covey_tick(context)) {
        self->next_navigator = self->replans < budget ? 0 : self->next_navigator;
        self->replan_tick = covey_tick(context);
        self->replans = 0;
    }
    if (self->replans >= budget || covey_number_of(message->from) < self->next_navigator)
        return;
    self->replans++;
    self->next_navigator = covey_number_of(message->from) + 1;
    covey_send(context, message->from, &covey_replan_type, message->data);
}

static const covey_field fields[] = {
    COVEY_FIELD(covey_tally, arrived, COVEY_U64),
    COVEY_FIELD(covey_tally, replan_tick, COVEY_U64),
    COVEY_FIELD(covey_tally, replans, COVEY_U32),
    COVEY_FIELD(covey_tally, next_navigator, COVEY_U32),
};
static const covey_layout state = COVEY_LAYOUT("tally", covey_tally, fields);

static const covey_handler handlers[] = {
    {&covey_arrived_type, .one = count_arrival},
    {&covey_replan_request_type, .one = consider_replan},
    {&covey_stop_type, .one = covey_refuse_stop},
};

static const covey_behaviour behaviour = {
    .struct_size = sizeof behaviour,
    .name = "tally",
    .state = &state,
    .handlers = handlers,
    .handler_count = COVEY_COUNT(handlers),
};

covey_status covey_tally_register(covey_params *params)
{
    covey_setup *setup = &params->setup;
    covey_id kind;
    covey_status status = covey_runtime_register(setup->runtime, &behaviour, params, &kind);
    return status == COVEY_OK ? covey_runtime_spawn(setup->runtime, kind, NULL, 1, &setup->tally)
                              : status;
}
