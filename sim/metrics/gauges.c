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

static bool add(covey_reader *reader, const covey_casting *casting, const covey_gauge *gauge)
{
    covey_company *company = casting->company;
    const char *name = covey_reader_format(reader, "%s.%s", casting->role.name, gauge->name);
    company->metrics[company->metric_count++] = (covey_role_metric){
        name, casting, covey_gauge_field(&casting->repertoire->behaviour, gauge), gauge->statistic};
    return name != NULL;
}

bool covey_gauges_list(covey_reader *reader, covey_company *company)
{
    size_t count = 0;
    for (size_t i = 0; i < company->casting_count; i++)
        count += 1 + company->castings[i].repertoire->offer.gauge_count;
    if (!(company->metrics = covey_reader_alloc(reader, count * sizeof *company->metrics)))
        return false;
    for (size_t i = 0; i < company->casting_count; i++) {
        const covey_casting *casting = &company->castings[i];
        const covey_offer *offer = &casting->repertoire->offer;
        if (!add(reader, casting, &(covey_gauge){.name = COVEY_COUNT_GAUGE}))
            return false;
        for (size_t gauge = 0; gauge < offer->gauge_count; gauge++)
            if (!add(reader, casting, &offer->gauges[gauge]))
                return false;
    }
    return true;
}

size_t covey_gauge_count(const covey_scenario *scenario)
{
    return scenario->company->metric_count;
}

const char *covey_gauge_name(const covey_scenario *scenario, size_t index)
{
    return scenario->company->metrics[index].name;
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
    const covey_role_metric *metric = &world->scenario.company->metrics[index];
    covey_id kind = metric->casting->role.kind;
    if (!metric->field)
        return (double)covey_runtime_population(world->runtime, kind);
    size_t stride = metric->casting->repertoire->behaviour.state->size;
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
