/* Which metrics a scenario has, and in what order. */
#include "sim/metrics/metrics.h"

#include <string.h>

#include "sim/metrics/gauges.h"
#include "sim/io/diagnostics_suggestion.h"
#include "sim/world/world.h"

typedef struct quantity {
    const char *name;
    size_t offset;
    uint32_t passes;
    int axis; /* a world must have it */
} quantity;

#define FINDING(member) offsetof(covey_findings, member)

/* These are the columns of a metrics file, so a new one goes at the end of its table. */
static const quantity standard[] = {
    {"boids", FINDING(boids), COVEY_FIND_POPULATION, 0},
    {"polarisation", FINDING(polarisation), COVEY_FIND_HEADINGS, 0},
    {"angular_momentum", FINDING(angular_momentum), COVEY_FIND_CENTRES | COVEY_FIND_SPIN, 0},
    {"mean_speed", FINDING(mean_speed), COVEY_FIND_HEADINGS, 0},
    {"cache_age", FINDING(cache_age), COVEY_FIND_AGES, 0},
    {"arrived", FINDING(arrived), COVEY_FIND_FATES, 0},
    {"caught", FINDING(caught), COVEY_FIND_FATES, 0},
};
_Static_assert(COVEY_COUNT(standard) == COVEY_STANDARD_METRICS, "the public header counts them");

static const quantity by_axis[] = {
    {"centre_x", FINDING(centre[0]), COVEY_FIND_CENTRES, 0},
    {"centre_y", FINDING(centre[1]), COVEY_FIND_CENTRES, 1},
    {"centre_z", FINDING(centre[2]), COVEY_FIND_CENTRES, 2},
    {"heading_x", FINDING(heading[0]), COVEY_FIND_HEADINGS, 0},
    {"heading_y", FINDING(heading[1]), COVEY_FIND_HEADINGS, 1},
    {"heading_z", FINDING(heading[2]), COVEY_FIND_HEADINGS, 2},
};

static const quantity costly[] = {
    {"nearest_distance", FINDING(nearest_distance), COVEY_FIND_NEAREST, 0},
    {"clusters", FINDING(clusters), COVEY_FIND_CLUSTERS, 0},
    {"unreachable", FINDING(unreachable), COVEY_FIND_UNREACHABLE, 0},
};

/* ---- Reading one ---- */

static double read_finding(const covey_world *world, const covey_metric *metric)
{
    const covey_findings *found = &world->scenario.metrics.subjects[metric->subject].found;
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
        metric.name = covey_reader_print(listing->reader, "%s.%s", owner, metric.name);
    listing->failed |= !metric.name;
    metrics->list[metrics->count++] = metric;
}

static void add_table(listing *listing, uint32_t subject, const quantity *table, size_t count)
{
    const covey_scenario *scenario = listing->scenario;
    const char *owner = subject < scenario->group_count ? scenario->groups[subject].name : NULL;
    for (const quantity *next = table; next < table + count; next++) {
        /* The runtime knows how many boids there are, but not how many in each group. */
        uint32_t passes =
            owner && next->passes == COVEY_FIND_POPULATION ? COVEY_FIND_HEADINGS : next->passes;
        if (next->axis < scenario->space.axes)
            add(listing, owner,
                (covey_metric){next->name, read_finding, next->offset, subject, passes});
    }
}

#define TABLE(table) (table), COVEY_COUNT(table)

bool covey_list_metrics(covey_reader *reader, covey_scenario *scenario)
{
    const uint32_t all = scenario->group_count;
    const size_t each = COVEY_COUNT(standard) + COVEY_COUNT(by_axis) + COVEY_COUNT(costly);
    size_t most = (all + 1) * each + scenario->gate_count + covey_gauge_count(scenario);
    covey_metrics *metrics = &scenario->metrics;
    metrics->list = covey_reader_take(reader, most * sizeof *metrics->list);
    metrics->subjects = covey_reader_take(reader, (all + 1) * sizeof *metrics->subjects);
    if (!metrics->list || !metrics->subjects)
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
                       covey_phrase *remedy)
{
    for (*index = 0; *index < metrics->count; ++*index)
        if (strcmp(metrics->list[*index].name, name) == 0)
            return true;
    covey_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < metrics->count; i++)
        covey_suggestion_offer(&suggestion, metrics->list[i].name);
    *remedy = covey_suggestion_phrase(&suggestion);
    *index = 0;
    return false;
}
