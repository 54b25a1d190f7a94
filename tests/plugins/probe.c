/* Actors that do nothing, with a state that has every sort of field. The level of the one whose
 * number is `broken` is NaN, and any other's is its number. */
#include <covey/covey.h>

#include <math.h>

typedef struct probe {
    double level;
    float place[2];
    int8_t debt;
    uint64_t id;
    covey_id friend;
    char motto[4];
} probe;

typedef struct counter {
    double level;
    uint32_t count;
} counter;

typedef struct settings {
    uint32_t broken;
} settings;

static const covey_field probe_fields[] = {
    COVEY_FIELD(probe, level, COVEY_F64), COVEY_FIELD(probe, place, COVEY_F32),
    COVEY_FIELD(probe, debt, COVEY_I8),   COVEY_FIELD(probe, id, COVEY_U64),
    COVEY_FIELD(probe, friend, COVEY_ID), COVEY_FIELD(probe, motto, COVEY_TEXT)};
static const covey_field counter_fields[] = {COVEY_FIELD(counter, count, COVEY_U32),
                                             COVEY_FIELD(counter, level, COVEY_F64)};
static const covey_layout probe_state = COVEY_LAYOUT("probe", probe, probe_fields);
static const covey_layout counter_state = COVEY_LAYOUT("counter", counter, counter_fields);
static const covey_layout tally_type = COVEY_SIGNAL("tally");

static void initialise(const covey_role *role, uint32_t number, void *state)
{
    const settings *given = role->parameters;
    *(probe *)state = (probe){number == given->broken ? (double)NAN : (double)number,
                              {0.1F, -2},
                              INT8_MIN,
                              UINT64_MAX,
                              number ? covey_actor_id(role->kind, number - 1) : COVEY_NOBODY,
                              {'a', ',', 'b', 'c'}};
}

static void count(covey_context *context, void *state, const covey_message *message)
{
    (void)context, (void)message;
    ((counter *)state)->count++;
}

static const covey_handler handlers[] = {{&tally_type, .one = count}};
static const covey_behaviour probe_behaviour = {
    .struct_size = sizeof probe_behaviour, .name = "probe", .state = &probe_state};
static const covey_behaviour counter_behaviour = {.struct_size = sizeof counter_behaviour,
                                                  .name = "counter",
                                                  .state = &counter_state,
                                                  .handlers = handlers,
                                                  .handler_count = COVEY_COUNT(handlers)};

static const covey_parameter parameters[] = {
    {.field = COVEY_FIELD(settings, broken, COVEY_U32), .fallback = "99"}};
static const covey_gauge gauges[] = {{"least", "level", COVEY_STATISTIC_MIN},
                                     {"most", "level", COVEY_STATISTIC_MAX}};

const covey_offer *const *covey_plugin_v1(void)
{
    static const covey_offer probes = {.struct_size = sizeof probes,
                                       .behaviour = &probe_behaviour,
                                       .parameters = parameters,
                                       .parameter_count = COVEY_COUNT(parameters),
                                       .parameters_size = sizeof(settings),
                                       .gauges = gauges,
                                       .gauge_count = COVEY_COUNT(gauges),
                                       .initialise = initialise};
    static const covey_offer counters = {.struct_size = sizeof counters,
                                         .behaviour = &counter_behaviour};
    static const covey_offer *const offers[] = {&probes, &counters, NULL};
    return offers;
}
