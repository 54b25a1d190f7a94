/* Measuring: finds which passes the wanted metrics need, makes each once, and reads them off. */
#include "sim/metrics/metrics.h"

#include <string.h>

#include "runtime/base/os_locale.h"
#include "sim/io/diagnostics.h"
#include "sim/metrics/gauges.h"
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
    covey_short_string remedy;
    if (covey_find_metric(&world->scenario.metrics, metric, index, &remedy))
        return COVEY_OK;
    return covey_error_set(error, COVEY_ERROR_ARGUMENT, "there is no metric %s; %s",
                           covey_quote(metric).text, remedy.text);
}

static void find_fates(const covey_world *world, covey_metric_scope *scopes)
{
    covey_group_metrics *all = &scopes[world->scenario.group_count].found;
    for (uint32_t group = 0; group < world->scenario.group_count; group++) {
        covey_group_metrics *found = &scopes[group].found;
        found->arrived =
            (double)covey_counters_outcome(world->flocking, group, COVEY_OUTCOME_ARRIVED);
        found->caught =
            (double)covey_counters_outcome(world->flocking, group, COVEY_OUTCOME_CAUGHT);
        all->caught += found->caught;
    }
    all->arrived = (double)covey_flocking_arrived(world->flocking);
}

static void find_unreachable(const covey_world *world, covey_metric_scope *scopes)
{
    const uint32_t groups = world->scenario.group_count, axes = covey_world_dimensions(world);
    for (covey_span span = {0};
         covey_runtime_view(world->runtime, covey_world_boids(world), &span);) {
        for (uint32_t i = 0; i < span.count; i++) {
            const covey_boid3 boid = covey_boid_at(span.records, i, axes);
            if ((boid.route & COVEY_ROUTE_UNREACHABLE) && boid.group < groups) {
                scopes[boid.group].found.unreachable++;
                scopes[groups].found.unreachable++;
            }
        }
    }
}

static bool make_passes(const covey_world *world, covey_metric_scope *scopes, uint32_t wanted)
{
    scopes[world->scenario.group_count].found.boids =
        (double)covey_runtime_population(world->runtime, covey_world_boids(world));
    if (wanted & (COVEY_PASS_HEADINGS | COVEY_PASS_CENTRES))
        covey_measure_motion(world, scopes, wanted);
    if (wanted & COVEY_PASS_AGES)
        covey_measure_ages(world, scopes);
    if ((wanted & COVEY_PASS_UNREACHABLE) && world->scenario.map)
        find_unreachable(world, scopes);
    if (wanted & COVEY_PASS_COUNTERS)
        find_fates(world, scopes);
    return !(wanted & (COVEY_PASS_NEAREST | COVEY_PASS_CLUSTERS)) ||
           covey_measure_spacing(world, scopes);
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
    covey_metric_scope *scopes = scenario->metrics.scopes;
    memset(scopes, 0, (scenario->group_count + 1) * sizeof *scopes);
    uint32_t wanted = 0;
    for (size_t i = 0; i < asked->count; i++) {
        const covey_metric *metric = metric_at(asked, i);
        scopes[metric->scope].passes |= metric->passes;
        wanted |= metric->passes;
    }
    if (!make_passes(asked->world, scopes, wanted))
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
    return covey_with_c_locale(measure, &(measurement){world, indexes, count, values}, error);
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

/* Which metrics a scenario has, and in what order. */

typedef struct quantity {
    const char *name;
    size_t offset;
    uint32_t passes;
    int axis; /* a world must have it */
} quantity;

#define FINDING(member) offsetof(covey_group_metrics, member)

/* These are the columns of a metrics file, so a new one goes at the end of its table. */
static const quantity standard[] = {
    {"boids", FINDING(boids), COVEY_PASS_POPULATION, 0},
    {"polarisation", FINDING(polarisation), COVEY_PASS_HEADINGS, 0},
    {"angular_momentum", FINDING(angular_momentum), COVEY_PASS_CENTRES | COVEY_PASS_SPIN, 0},
    {"mean_speed", FINDING(mean_speed), COVEY_PASS_HEADINGS, 0},
    {"cache_age", FINDING(cache_age), COVEY_PASS_AGES, 0},
    {"arrived", FINDING(arrived), COVEY_PASS_COUNTERS, 0},
    {"caught", FINDING(caught), COVEY_PASS_COUNTERS, 0},
};
_Static_assert(COVEY_COUNT(standard) == COVEY_STANDARD_METRICS, "the public header counts them");

static const quantity by_axis[] = {
    {"centre_x", FINDING(centre[0]), COVEY_PASS_CENTRES, 0},
    {"centre_y", FINDING(centre[1]), COVEY_PASS_CENTRES, 1},
    {"centre_z", FINDING(centre[2]), COVEY_PASS_CENTRES, 2},
    {"heading_x", FINDING(heading[0]), COVEY_PASS_HEADINGS, 0},
    {"heading_y", FINDING(heading[1]), COVEY_PASS_HEADINGS, 1},
    {"heading_z", FINDING(heading[2]), COVEY_PASS_HEADINGS, 2},
};

static const quantity costly[] = {
    {"nearest_distance", FINDING(nearest_distance), COVEY_PASS_NEAREST, 0},
    {"clusters", FINDING(clusters), COVEY_PASS_CLUSTERS, 0},
    {"unreachable", FINDING(unreachable), COVEY_PASS_UNREACHABLE, 0},
};

/* ---- Reading one ---- */

static double read_finding(const covey_world *world, const covey_metric *metric)
{
    const covey_group_metrics *found = &world->scenario.metrics.scopes[metric->scope].found;
    return *(const double *)((const char *)found + metric->which);
}

static double read_gate(const covey_world *world, const covey_metric *metric)
{
    return (double)covey_runtime_scored(world->runtime, world->scenario.gates[metric->which].score);
}

static double read_gauge(const covey_world *world, const covey_metric *metric)
{
    return covey_gauge_measure(world, metric->which);
}

/* ---- Listing them ---- */

typedef struct listing {
    covey_reader *reader;
    covey_scenario *scenario;
    bool failed;
} listing;

/* `owner` is NULL for a metric of the whole world. */
static void add(listing *listing, const char *owner, covey_metric metric)
{
    covey_metrics *metrics = &listing->scenario->metrics;
    if (owner)
        metric.name = covey_reader_format(listing->reader, "%s.%s", owner, metric.name);
    listing->failed |= !metric.name;
    metrics->list[metrics->count++] = metric;
}

static void add_table(listing *listing, uint32_t scope, const quantity *table, size_t count)
{
    const covey_scenario *scenario = listing->scenario;
    const char *owner = scope < scenario->group_count ? scenario->groups[scope].name : NULL;
    for (const quantity *next = table; next < table + count; next++) {
        /* The runtime knows how many boids there are, but not how many in each group. */
        uint32_t passes =
            owner && next->passes == COVEY_PASS_POPULATION ? COVEY_PASS_HEADINGS : next->passes;
        if (next->axis < scenario->space.axes)
            add(listing, owner,
                (covey_metric){next->name, read_finding, next->offset, scope, passes});
    }
}

#define TABLE(table) (table), COVEY_COUNT(table)

bool covey_list_metrics(covey_reader *reader, covey_scenario *scenario)
{
    const uint32_t all = scenario->group_count;
    const size_t each = COVEY_COUNT(standard) + COVEY_COUNT(by_axis) + COVEY_COUNT(costly);
    size_t most = (all + 1) * each + scenario->gate_count + covey_gauge_count(scenario);
    covey_metrics *metrics = &scenario->metrics;
    metrics->list = covey_reader_alloc(reader, most * sizeof *metrics->list);
    metrics->scopes = covey_reader_alloc(reader, (all + 1) * sizeof *metrics->scopes);
    if (!metrics->list || !metrics->scopes)
        return false;

    listing listing = {reader, scenario, false};
    add_table(&listing, all, TABLE(standard));
    for (size_t i = 0; i < scenario->gate_count; i++)
        add(&listing, scenario->gates[i].name, (covey_metric){"crossed", read_gate, i, all, 0});
    for (size_t i = 0; i < covey_gauge_count(scenario); i++)
        add(&listing, NULL, (covey_metric){covey_gauge_name(scenario, i), read_gauge, i, all, 0});
    for (uint32_t group = 0; group < all; group++) {
        add_table(&listing, group, TABLE(standard));
        add_table(&listing, group, TABLE(by_axis));
    }
    metrics->usual_count = metrics->count;
    add_table(&listing, all, TABLE(costly));
    for (uint32_t group = 0; group < all; group++)
        add_table(&listing, group, TABLE(costly));
    return !listing.failed;
}

bool covey_find_metric(const covey_metrics *metrics, const char *name, size_t *index,
                       covey_short_string *remedy)
{
    for (*index = 0; *index < metrics->count; ++*index)
        if (strcmp(metrics->list[*index].name, name) == 0)
            return true;
    covey_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < metrics->count; i++)
        covey_suggestion_add(&suggestion, metrics->list[i].name);
    *remedy = covey_suggestion_text(&suggestion);
    *index = 0;
    return false;
}

/* How far the flock's cache lags behind the boids. */

static void settle(covey_metric_scope *scope)
{
    if (scope->entries)
        scope->found.cache_age = (double)scope->ages / (double)scope->entries;
}

void covey_measure_ages(const covey_world *world, covey_metric_scope *scopes)
{
    const uint32_t groups = world->scenario.group_count, axes = covey_world_dimensions(world);
    /* Entries keep the low 32 bits of their tick, and the difference wraps with them. */
    uint32_t now = (uint32_t)covey_world_tick(world);
    for (covey_span span = {0};
         covey_runtime_view(world->runtime, covey_world_flock(world), &span);) {
        for (uint32_t i = 0; i < span.count;) {
            uint32_t group = covey_sighting_at(span.records, i, axes).group, first = i;
            uint64_t ages = 0;
            for (; i < span.count && covey_sighting_at(span.records, i, axes).group == group; i++)
                ages += now - covey_sighting_at(span.records, i, axes).tick;
            covey_metric_scope *scope = &scopes[group < groups ? group : groups];
            scope->ages += ages;
            scope->entries += i - first;
        }
    }
    for (uint32_t group = 0; group < groups; group++) {
        settle(&scopes[group]);
        scopes[groups].ages += scopes[group].ages;
        scopes[groups].entries += scopes[group].entries;
    }
    settle(&scopes[groups]);
}
