#include "sim/scenario/groups_goals.h"

#include <string.h>

#include "sim/io/number.h"
#include "sim/scenario/validate.h"

_Static_assert(offsetof(covey_group_options, goal_count) - offsetof(covey_group_options, goals) ==
                   offsetof(covey_goals, count),
               "a group keeps its goals as covey_goals does");

/* A map's far edge belongs to no cell. */
static bool check_inside(covey_reader *reader, const covey_scenario *scenario, int axis,
                         const covey_node *node, double position)
{
    if (scenario->map && !(position >= 0 && position < scenario->size[axis]))
        return COVEY_REFUSE(reader, node->mark,
                            "this goal is outside the map: %c is %.12g, but must be at least 0 and "
                            "below %.12g; a goal is in world units, and x is the column",
                            "xy"[axis], position, scenario -> size[axis]);
    return covey_may_start_at(scenario, axis, position) ||
           COVEY_REFUSE(reader, node->mark,
                        "this goal is outside the world: %c is %.12g, but the world runs %s; move "
                        "the goal, or change world.size",
                        "xyz"[axis], position, covey_start_range(scenario, axis).text);
}

static bool read_point(covey_reader *reader, covey_binding binding, const covey_node *node,
                       double point[])
{
    const int axes = binding.scenario->space.axes;
    if (node->kind == COVEY_LIST && node->count == (axes == 3 ? 2 : 3))
        return COVEY_REFUSE(
            reader, node->mark,
            "this goal has %zu numbers, but world.size makes this a %d-D world; give %d",
            node->count, axes, axes);
    if (node->kind != COVEY_LIST || node->count != (size_t)axes)
        return covey_refuse_value(reader, binding.key, node);
    const covey_node *item = node->first;
    for (int axis = 0; axis < axes; axis++, item = item->next) {
        if (!covey_number_read(item->text, &point[axis]))
            return covey_refuse_value(reader, binding.key, item);
        point[axis] += 0; /* -0 becomes 0 */
        if (!check_inside(reader, binding.scenario, axis, item, point[axis]))
            return false;
    }
    return true;
}

static bool read_goals(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    if (node->kind != COVEY_LIST || node->count > COVEY_MAX_GOALS)
        return covey_refuse_value(reader, binding.key, node);
    bool is_one = node->first && node->first->kind == COVEY_SCALAR;
    size_t count = is_one ? 1 : node->count, axes = (size_t)binding.scenario->space.axes;
    double *points = covey_reader_take(reader, count * axes * sizeof *points);
    if (!points)
        return false;
    const covey_node *item = is_one ? node : node->first;
    for (size_t i = 0; item && i < count; i++, item = item->next)
        if (!read_point(reader, binding, item, &points[i * axes]))
            return false;
    memcpy(covey_binding_field(binding), &(covey_goals){points, count}, sizeof(covey_goals));
    return true;
}

static void write_goals(covey_writer *writer, covey_binding binding)
{
    covey_goals goals;
    memcpy(&goals, covey_binding_field(binding), sizeof goals);
    covey_write(writer, "%s", goals.count == 1 ? "" : "[");
    const size_t axes = (size_t)binding.scenario->space.axes;
    for (size_t i = 0; i < goals.count * axes; i++)
        covey_write(writer, "%s%s%s%s", i ? ", " : "", i % axes ? "" : "[",
                    covey_number_phrase(goals.points[i]).text, (i + 1) % axes ? "" : "]");
    covey_write(writer, "%s", goals.count == 1 ? "" : "]");
}

static covey_phrase explain_goals(const covey_key *key)
{
    (void)key;
    covey_phrase phrase = {0};
    covey_phrase_add(&phrase, "`[x, y]`, or in 3-D `[x, y, z]`, or a list of up to %d of them",
                     COVEY_MAX_GOALS);
    return phrase;
}

const covey_key_type covey_goals_type = {read_goals, write_goals, explain_goals, true};
