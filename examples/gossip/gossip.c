/* A plugin that simulates a gossip protocol. When a node hears a newer rumour than the one it has,
 * it passes that on to `fanout` random nodes in each of the next `patience` ticks, and then stops.
 *
 *     cc -shared -fPIC -O2 $(pkg-config --cflags covey) gossip.c -o gossip.so
 *     covey run gossip.yaml --plugin gossip.so --metrics -
 */
#include <covey/covey.h>

typedef struct parameters {
    uint32_t fanout, patience;
} parameters;

typedef struct node {
    uint32_t rumour; /* the id of the newest rumour that this node has heard */
    uint32_t hops;   /* how many nodes had passed that rumour on */
    uint16_t ticks_left;
    uint8_t informed, spreading;
} node;

typedef struct rumour {
    uint32_t id, hops;
} rumour;

static const covey_field node_fields[] = {
    COVEY_FIELD(node, rumour, COVEY_U32),     COVEY_FIELD(node, hops, COVEY_U32),
    COVEY_FIELD(node, ticks_left, COVEY_U16), COVEY_FIELD(node, informed, COVEY_U8),
    COVEY_FIELD(node, spreading, COVEY_U8),
};
static const covey_field rumour_fields[] = {
    COVEY_FIELD(rumour, id, COVEY_U32),
    COVEY_FIELD(rumour, hops, COVEY_U32),
};

static const covey_layout node_state = COVEY_LAYOUT("node", node, node_fields);
static const covey_layout rumour_type = COVEY_LAYOUT("rumour", rumour, rumour_fields);
static const covey_layout chat_timer = COVEY_SIGNAL("chat");

static void hear(covey_context *context, void *state, const covey_message *message)
{
    node *self = state;
    const rumour *news = message->data;
    if (self->informed && news->id <= self->rumour)
        return;
    const parameters *given = covey_parameters(context);
    *self = (node){news->id, news->hops, (uint16_t)given->patience, .informed = 1, .spreading = 1};
}

/* Picks a random node other than the current one. */
static covey_id pick_peer(covey_context *context, const covey_role *role)
{
    uint32_t number = covey_random_below(covey_random(context, 0), role->count - 1);
    return covey_actor_id(role->kind, number + (number >= covey_number_of(covey_self(context))));
}

/* Most nodes have nothing to send, so this handler takes a run of up to 256 nodes in one call. */
static void chat(covey_context *context, const covey_run *run)
{
    const covey_role *role = covey_settings(context);
    const parameters *given = covey_parameters(context);
    node *nodes = run->states;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        node *self = &nodes[lane];
        if (!self->spreading)
            continue;
        covey_select(context, lane);
        for (uint32_t told = 0; told < given->fanout && role->count > 1; told++)
            covey_send(context, pick_peer(context, role), &rumour_type,
                       &(rumour){self->rumour, self->hops + 1});
        self->spreading = --self->ticks_left > 0;
    }
}

static const covey_handler handlers[] = {
    {&rumour_type, .one = hear},
    {&chat_timer, .run = chat},
};

static const covey_behaviour behaviour = {
    .struct_size = sizeof behaviour,
    .name = "gossip",
    .state = &node_state,
    .handlers = handlers,
    .handler_count = COVEY_COUNT(handlers),
};

static const covey_parameter declared[] = {
    {COVEY_FIELD(parameters, fanout, COVEY_U32), .fallback = "3", .low = 0, .high = 1000,
     .help = "How many nodes it tells in a tick."},
    {COVEY_FIELD(parameters, patience, COVEY_U32), .fallback = "2", .low = 1, .high = 10000,
     .help = "For how many ticks it does so."},
};

static const covey_gauge gauges[] = {
    {"informed", "informed", COVEY_STATISTIC_MEAN},
    {"spreading", "spreading", COVEY_STATISTIC_SUM},
    {"hops", "hops", COVEY_STATISTIC_MAX},
};

/* The timer fires in phase 1, so that it follows the scenario's events, which arrive in phase 0. */
static const covey_timer timers[] = {{.type = &chat_timer, .phase = 1, .every = 1}};

static const covey_offer offer = {
    .struct_size = sizeof offer,
    .behaviour = &behaviour,
    .help = "Passes on the newest `rumour` that it has heard, for a while.",
    .parameters = declared,
    .parameter_count = COVEY_COUNT(declared),
    .parameters_size = sizeof(parameters),
    .gauges = gauges,
    .gauge_count = COVEY_COUNT(gauges),
    .timers = timers,
    .timer_count = COVEY_COUNT(timers),
};

const covey_offer *const *covey_plugin_v1(void)
{
    static const covey_offer *const offers[] = {&offer, NULL};
    return offers;
}
