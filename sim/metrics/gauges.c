#include "sim/metrics/gauges.h"

#include <math.h>
#include <string.h>

#include "sim/plugin/fields.h"
#include "sim/plugin/roles.h"
#include "sim/world/world.h"

const covey_field *covey_gauge_field(const covey_behaviour *behaviour, const covey_gauge *gauge)
{
    const covey_layout *state = behaviour->state;
    for (uint32_t i = 0; state && gauge->field && i < state->field_count; i++)
        if (strcmp(state->fields[i].name, gauge->field) == 0)
            return &state->fields[i];
    return NULL;
}

static bool add(covey_reader *reader, const covey_role_entry *role_entry, const covey_gauge *gauge)
{
    covey_role_table *roles = role_entry->roles;
    const char *name = covey_reader_format(reader, "%s.%s", role_entry->role.name, gauge->name);
    roles->metrics[roles->metric_count++] = (covey_role_metric){
        name, role_entry, covey_gauge_field(&role_entry->checked_offer->behaviour, gauge),
        gauge->statistic};
    return name != NULL;
}

bool covey_gauges_list(covey_reader *reader, covey_role_table *roles)
{
    size_t count = 0;
    for (size_t i = 0; i < roles->entry_count; i++)
        count += 1 + roles->entries[i].checked_offer->offer.gauge_count;
    if (!(roles->metrics = covey_reader_alloc(reader, count * sizeof *roles->metrics)))
        return false;
    for (size_t i = 0; i < roles->entry_count; i++) {
        const covey_role_entry *role_entry = &roles->entries[i];
        const covey_offer *offer = &role_entry->checked_offer->offer;
        if (!add(reader, role_entry, &(covey_gauge){.name = COVEY_COUNT_GAUGE}))
            return false;
        for (size_t gauge = 0; gauge < offer->gauge_count; gauge++)
            if (!add(reader, role_entry, &offer->gauges[gauge]))
                return false;
    }
    return true;
}

size_t covey_gauge_count(const covey_scenario *scenario)
{
    return scenario->roles->metric_count;
}

const char *covey_gauge_name(const covey_scenario *scenario, size_t index)
{
    return scenario->roles->metrics[index].name;
}

/* A NaN stays, whichever actor has it. */
static double combine(covey_statistic statistic, double so_far, double value)
{
    if (isnan(value))
        return value;
    if (statistic == COVEY_STATISTIC_MIN)
        return value < so_far ? value : so_far;
    if (statistic == COVEY_STATISTIC_MAX)
        return value > so_far ? value : so_far;
    return so_far + value;
}

/* In id order, so that every machine gets the same bits. */
double covey_gauge_measure(const covey_world *world, size_t index)
{
    const covey_role_metric *metric = &world->scenario.roles->metrics[index];
    covey_id kind = metric->role_entry->role.kind;
    if (!metric->field)
        return (double)covey_runtime_population(world->runtime, kind);
    size_t stride = metric->role_entry->checked_offer->behaviour.state->size;
    uint64_t count = 0;
    double result = 0;
    for (covey_span span = {0}; covey_runtime_view(world->runtime, kind, &span);) {
        const unsigned char *first = (const unsigned char *)span.records + metric->field->offset;
        for (size_t i = 0; i < span.count; i++) {
            double value = covey_element_value(metric->field->type, first + i * stride);
            result = count++ ? combine(metric->statistic, result, value) : value;
        }
    }
    return count && metric->statistic == COVEY_STATISTIC_MEAN ? result / (double)count : result;
}
