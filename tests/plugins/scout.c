/* A plugin for the tests. Its actors put a question each to the flock, the flood and the path
 * workers, and keep the answers where metrics can show them. */
#include <covey/covey.h>

#define OWN_FIELD (COVEY_MAX_FLOOD_FIELDS - 1)

typedef struct errand {
    uint32_t from[2], to[2];
} errand;

typedef struct scout {
    double centre_x, distance, length;
    uint32_t boids, cells;
} scout;

static const covey_field scout_fields[] = {
    COVEY_FIELD(scout, centre_x, COVEY_F64), COVEY_FIELD(scout, distance, COVEY_F64),
    COVEY_FIELD(scout, length, COVEY_F64),   COVEY_FIELD(scout, boids, COVEY_U32),
    COVEY_FIELD(scout, cells, COVEY_U32),
};
static const covey_layout scout_state = COVEY_LAYOUT("scout", scout, scout_fields);
static const covey_layout look_timer = COVEY_SIGNAL("look");

static void set_out(covey_context *context, void *state, const covey_message *message)
{
    (void)state, (void)message;
    const covey_role *role = covey_settings(context);
    const errand *given = covey_parameters(context);
    uint32_t goal = covey_cell_word(given->to[0], given->to[1]);
    covey_send(
        context, role->flood, &covey_flood_request_type,
        &(covey_flood_request){.field = OWN_FIELD,
                               .neighbours = 4,
                               .goals = covey_blob_of_words(covey_blobs_of(context), &goal, 1)});
    covey_send(context, role->paths, &covey_path_request_type,
               &(covey_path_request){.map = covey_bulletin(context, role->keeper),
                                     .from = covey_cell_word(given->from[0], given->from[1]),
                                     .to = goal,
                                     .flags = COVEY_PATH_FOUR_NEIGHBOURS});
}

static void look(covey_context *context, void *state, const covey_message *message)
{
    (void)state, (void)message;
    const covey_role *role = covey_settings(context);
    const errand *given = covey_parameters(context);
    covey_send(context, role->flock, &covey_count_type, &(covey_count){COVEY_EVERY_GROUP});
    covey_send(context, role->flood, &covey_where_type,
               &(covey_where){OWN_FIELD, covey_cell_word(given->from[0], given->from[1])});
}

static void hear_summary(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    const covey_summary *summary = message->data;
    ((scout *)state)->boids = summary->size;
    ((scout *)state)->centre_x = summary->x;
}

static void hear_way(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    const covey_way *way = message->data;
    ((scout *)state)->distance = way->reached ? way->distance : 0;
}

static void hear_path(covey_context *context, void *state, const covey_message *message)
{
    const covey_path_answer *answer = message->data;
    size_t count;
    covey_blob_words(covey_blobs_of(context), answer->cells, &count);
    ((scout *)state)->length = answer->length;
    ((scout *)state)->cells = (uint32_t)count;
}

static const covey_handler handlers[] = {
    {&covey_started_type, .one = set_out},       {&look_timer, .one = look},
    {&covey_summary_type, .one = hear_summary},  {&covey_way_type, .one = hear_way},
    {&covey_path_answer_type, .one = hear_path},
};

static const covey_behaviour behaviour = {.struct_size = sizeof behaviour,
                                          .name = "scout",
                                          .state = &scout_state,
                                          .handlers = handlers,
                                          .handler_count = COVEY_COUNT(handlers)};

static covey_status need_map(const covey_role *role, covey_runtime *runtime, covey_error *error)
{
    (void)runtime;
    return role->keeper ? COVEY_OK
                        : covey_error_set(error, COVEY_ERROR_INPUT, "a scout needs a map");
}

static const covey_parameter parameters[] = {
    {COVEY_FIELD(errand, from, COVEY_U32), .fallback = "[0, 0]"},
    {COVEY_FIELD(errand, to, COVEY_U32), .help = "The cell to reach."},
};
static const covey_gauge gauges[] = {
    {"boids", "boids", COVEY_STATISTIC_MIN},       {"centre_x", "centre_x", COVEY_STATISTIC_MAX},
    {"distance", "distance", COVEY_STATISTIC_MIN}, {"length", "length", COVEY_STATISTIC_MEAN},
    {"cells", "cells", COVEY_STATISTIC_SUM},
};
static const covey_timer timer = {.type = &look_timer, .phase = COVEY_PHASE_ASK, .every = 1};

static const covey_offer offer = {.struct_size = sizeof offer,
                                  .behaviour = &behaviour,
                                  .parameters = parameters,
                                  .parameter_count = COVEY_COUNT(parameters),
                                  .parameters_size = sizeof(errand),
                                  .gauges = gauges,
                                  .gauge_count = COVEY_COUNT(gauges),
                                  .timers = &timer,
                                  .timer_count = 1,
                                  .prepare = need_map};

const covey_offer *const *covey_plugin_v1(void)
{
    static const covey_offer *const offers[] = {&offer, NULL};
    return offers;
}
