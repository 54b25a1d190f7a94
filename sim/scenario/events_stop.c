#include "sim/scenario/events_stop.h"

#include "sim/scenario/value_types.h"

#define MOST_TICKS 1e15
#define LARGEST_BOUND 1e300

static bool read_name(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    binding.scenario->stop.name = node->text;
    return node->text[0] || covey_refuse_value(reader, binding.key, node);
}

static void write_name(covey_writer *writer, covey_binding binding)
{
    covey_write_string(writer, binding.scenario->stop.name);
}

static covey_phrase explain_name(const covey_key *key)
{
    (void)key;
    return (covey_phrase){"a metric's name"};
}

static const covey_key_type name_type = {read_name, write_name, explain_name, false};

static bool stops_above(const void *scenario)
{
    return ((const covey_scenario *)scenario)->stop.is_at_least;
}

static bool stops_below(const void *scenario)
{
    return !stops_above(scenario);
}

#define IN_STOP(member)                                                                            \
    .offset = offsetof(covey_scenario, stop.member), .size = sizeof(((covey_stop_rule *)0)->member)

/* clang-format off */
static const covey_key stop_keys[] = {
    {"metric", &name_type, .help = "The metric to watch. Required."},
    {"at_most", &covey_number_type, IN_STOP(bound), .low = -LARGEST_BOUND, .high = LARGEST_BOUND,
     .applies = stops_below, .help = "The run ends when the metric is this or less."},
    {"at_least", &covey_number_type, IN_STOP(bound), .low = -LARGEST_BOUND, .high = LARGEST_BOUND,
     .applies = stops_above, .help = "Or when it is this or more. Give one of the two."},
    {"from", &covey_whole_type, IN_STOP(from), .fallback = "1", .high = MOST_TICKS,
     .help = "The first tick at whose end the metric is tested."},
};
/* clang-format on */

const covey_section covey_stop_section = {"stop_when", stop_keys, COVEY_COUNT(stop_keys), NULL};

static bool read_stop(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    if (node->kind == COVEY_MAPPING && !covey_section_type.read(reader, binding, node))
        return false;
    const covey_node *at_least = covey_given(node, "at_least");
    binding.scenario->stop.is_at_least = at_least != NULL;
    if (binding.scenario->stop.name && !at_least != !covey_given(node, "at_most"))
        return true;
    return COVEY_REFUSE(reader, node->mark,
                        "stop_when needs a metric and either at_most or at_least, as in "
                        "'{metric: boids, at_most: 0}'");
}

static void write_stop(covey_writer *writer, covey_binding binding)
{
    covey_section_type.write(writer, binding);
}

static covey_phrase explain_stop(const covey_key *key)
{
    return covey_section_type.explain(key);
}

const covey_key_type covey_stop_when_type = {read_stop, write_stop, explain_stop, false};

bool covey_check_stop(covey_reader *reader, covey_scenario *scenario)
{
    covey_stop_rule *stop = &scenario->stop;
    covey_phrase remedy;
    if (!stop->name || covey_find_metric(&scenario->metrics, stop->name, &stop->metric, &remedy))
        return true;
    const covey_node *named = covey_given(covey_given(scenario->root, "stop_when"), "metric");
    return COVEY_REFUSE(reader, named->mark, "there is no metric %s; %s",
                        covey_quote(stop->name).text, remedy.text);
}
