#include "sim/scenario/world_gates.h"

#include "sim/scenario/groups.h"
#include "sim/io/number.h"

#define GATE_NUMBERS 4

static bool read_gate(covey_reader *reader, const covey_node *node, covey_gate *gate)
{
    if (!covey_is_valid_name(node->key))
        return COVEY_REFUSE(reader, node->key_mark,
                            "%s cannot name a gate; use 1 to %d bytes of printable text",
                            covey_quote(node->key).text, COVEY_MAX_NAME_BYTES);
    gate->name = node->key;
    const covey_node *wrong = node->kind == COVEY_LIST && node->count == GATE_NUMBERS ? NULL : node;
    const covey_node *item = node->first;
    for (int i = 0; i < GATE_NUMBERS && !wrong; i++, item = item->next)
        if (!covey_number_read(item->text, &gate->ends[i / COVEY_AXES][i % COVEY_AXES]))
            wrong = item;
    return !wrong || COVEY_REFUSE(reader, wrong->mark,
                                  "the gate %s must be its two ends, [x1, y1, x2, y2], not %s",
                                  covey_quote(node->key).text, covey_node_phrase(wrong).text);
}

static bool read_gates(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    covey_scenario *scenario = binding.scenario;
    if (node->kind != COVEY_MAPPING || node->count > COVEY_MAX_GATES)
        return covey_refuse_value(reader, binding.key, node);
    scenario->gates = covey_reader_take(reader, node->count * sizeof *scenario->gates);
    if (!scenario->gates)
        return false;
    for (const covey_node *entry = node->first; entry; entry = entry->next)
        if (!covey_node_is_null(entry) &&
            !read_gate(reader, entry, &scenario->gates[scenario->gate_count++]))
            return false;
    return true;
}

static void write_gates(covey_writer *writer, covey_binding binding)
{
    covey_write(writer, "{");
    for (size_t i = 0; i < binding.scenario->gate_count; i++) {
        const covey_gate *gate = &binding.scenario->gates[i];
        covey_write(writer, "%s", i ? ", " : "");
        covey_write_string(writer, gate->name);
        for (int j = 0; j < GATE_NUMBERS; j++)
            covey_write(writer, "%s%s", j ? ", " : ": [",
                        covey_number_phrase(gate->ends[j / COVEY_AXES][j % COVEY_AXES]).text);
        covey_write(writer, "]");
    }
    covey_write(writer, "}");
}

static covey_phrase explain_gates(const covey_key *key)
{
    (void)key;
    covey_phrase phrase = {0};
    covey_phrase_add(&phrase, "up to %d names, each with `[x1, y1, x2, y2]`", COVEY_MAX_GATES);
    return phrase;
}

const covey_key_type covey_gates_type = {read_gates, write_gates, explain_gates, false};

static bool check_gate(covey_reader *reader, const covey_space *space, covey_gate *gate,
                       covey_mark mark)
{
    for (int i = 0; i < GATE_NUMBERS; i++) {
        int axis = i % COVEY_AXES;
        double *end = &gate->ends[i / COVEY_AXES][axis];
        double high = space->edges == COVEY_OPEN ? space->high[axis] : space->size[axis];
        double snapped = covey_space_snap(space, *end);
        if (!(snapped >= space->low[axis] && snapped <= high))
            return COVEY_REFUSE(reader, mark,
                                "the gate %s is outside the world: %s is %.12g, but must be from "
                                "%.12g to %.12g",
                                covey_quote(gate->name).text, axis ? "y" : "x", *end,
                                space->low[axis], high);
        *end += 0; /* -0 becomes 0 */
    }
    for (int axis = 0; axis < COVEY_AXES; axis++)
        if (covey_space_quanta(space, gate->ends[0][axis]) !=
            covey_space_quanta(space, gate->ends[1][axis]))
            return true;
    return COVEY_REFUSE(reader, mark,
                        "the gate %s has no length; give its two ends, as in [40, 18, 40, 22]",
                        covey_quote(gate->name).text);
}

bool covey_check_gates(covey_reader *reader, covey_scenario *scenario)
{
    const covey_node *gates = covey_node_find(covey_node_find(scenario->root, "world"), "gates");
    for (covey_gate *gate = scenario->gates; gate && gate < scenario->gates + scenario->gate_count;
         gate++)
        if (!check_gate(reader, &scenario->space, gate, covey_node_find(gates, gate->name)->mark))
            return false;
    return true;
}
