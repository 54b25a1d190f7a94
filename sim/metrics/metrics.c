/* Measuring: finds which passes the wanted metrics need, makes each once, and reads them off. */
#include "sim/metrics/metrics.h"

#include <string.h>

#include "sim/io/c_locale.h"
#include "sim/world/world.h"

const char *covey_world_metric_name(const covey_world *world, size_t index)
{
    const covey_metrics *metrics = &world->scenario.metrics;
    return index < metrics->count ? metrics->list[index].name : NULL;
}

size_t covey_world_usual_metrics(const covey_world *world)
{
    return world->scenario.metrics.usual_count;
}

const char *covey_world_gate(const covey_world *world, size_t index, double ends[4])
{
    if (index >= world->scenario.gate_count)
        return NULL;
    const covey_gate *gate = &world->scenario.gates[index];
    if (ends)
        memcpy(ends, gate->ends, sizeof gate->ends);
    return gate->name;
}

covey_status covey_world_find_metric(const covey_world *world, const char *metric, size_t *index,
                                     covey_error *error)
{
    if (!world || !metric || !index)
        return covey_error_set(
            error, COVEY_ERROR_ARGUMENT,
            "finding a metric needs a world, its name, and a place for its index");
    covey_phrase remedy;
    if (covey_find_metric(&world->scenario.metrics, metric, index, &remedy))
        return COVEY_OK;
    return covey_error_set(error, COVEY_ERROR_ARGUMENT, "there is no metric %s; %s",
                           covey_quote(metric).text, remedy.text);
}

static void find_fates(const covey_world *world, covey_subject *subjects)
{
    covey_findings *all = &subjects[world->scenario.group_count].found;
    for (uint32_t group = 0; group < world->scenario.group_count; group++) {
        covey_findings *found = &subjects[group].found;
        found->arrived = (double)covey_flocking_fated(world->flocking, group, COVEY_FATE_ARRIVED);
        found->caught = (double)covey_flocking_fated(world->flocking, group, COVEY_FATE_CAUGHT);
        all->caught += found->caught;
    }
    all->arrived = (double)covey_flocking_arrived(world->flocking);
}

static void find_unreachable(const covey_world *world, covey_subject *subjects)
{
    const uint32_t groups = world->scenario.group_count, axes = covey_world_dimensions(world);
    for (covey_span span = {0};
         covey_runtime_view(world->runtime, covey_world_boids(world), &span);) {
        for (uint32_t i = 0; i < span.count; i++) {
            const covey_boid3 boid = covey_boid_at(span.records, i, axes);
            if ((boid.route & COVEY_ROUTE_UNREACHABLE) && boid.group < groups) {
                subjects[boid.group].found.unreachable++;
                subjects[groups].found.unreachable++;
            }
        }
    }
}

static bool make_passes(const covey_world *world, covey_subject *subjects, uint32_t wanted)
{
    subjects[world->scenario.group_count].found.boids =
        (double)covey_runtime_population(world->runtime, covey_world_boids(world));
    if (wanted & (COVEY_FIND_HEADINGS | COVEY_FIND_CENTRES))
        covey_find_motion(world, subjects, wanted);
    if (wanted & COVEY_FIND_AGES)
        covey_find_ages(world, subjects);
    if ((wanted & COVEY_FIND_UNREACHABLE) && world->scenario.map)
        find_unreachable(world, subjects);
    if (wanted & COVEY_FIND_FATES)
        find_fates(world, subjects);
    return !(wanted & (COVEY_FIND_NEAREST | COVEY_FIND_CLUSTERS)) ||
           covey_find_spacing(world, subjects);
}

typedef struct measurement {
    const covey_world *world;
    const size_t *indexes;
    size_t count;
    double *values;
} measurement;

static const covey_metric *metric_at(const measurement *asked, size_t place)
{
    return &asked->world->scenario.metrics.list[asked->indexes ? asked->indexes[place] : place];
}

static covey_status measure(void *task, covey_error *error)
{
    const measurement *asked = task;
    const covey_scenario *scenario = &asked->world->scenario;
    covey_subject *subjects = scenario->metrics.subjects;
    memset(subjects, 0, (scenario->group_count + 1) * sizeof *subjects);
    uint32_t wanted = 0;
    for (size_t i = 0; i < asked->count; i++) {
        const covey_metric *metric = metric_at(asked, i);
        subjects[metric->subject].passes |= metric->passes;
        wanted |= metric->passes;
    }
    if (!make_passes(asked->world, subjects, wanted))
        return covey_error_set(error, COVEY_ERROR_MEMORY,
                               "out of memory while searching for the boids' neighbours");
    for (size_t i = 0; i < asked->count; i++)
        asked->values[i] = metric_at(asked, i)->read(asked->world, metric_at(asked, i));
    return COVEY_OK;
}

covey_status covey_world_measure_many(const covey_world *world, const size_t *indexes, size_t count,
                                      double *values, covey_error *error)
{
    if (!world || (count && !values))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "measuring needs a world, and a place for values");
    for (size_t i = 0; i < count; i++) {
        size_t index = indexes ? indexes[i] : i;
        if (index >= world->scenario.metrics.count)
            return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                                   "there is no metric %zu; this world has %zu, counted from 0",
                                   index, world->scenario.metrics.count);
        values[i] = 0;
    }
    return covey_with_standard_conventions(measure, &(measurement){world, indexes, count, values},
                                           error);
}

covey_status covey_world_measure(const covey_world *world, const char *metric, double *value,
                                 covey_error *error)
{
    if (!metric || !value)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "measuring needs a metric's name, and a place for its value");
    *value = 0;
    size_t index = 0;
    covey_status status = covey_world_find_metric(world, metric, &index, error);
    return status == COVEY_OK ? covey_world_measure_many(world, &index, 1, value, error) : status;
}
