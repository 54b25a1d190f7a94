#include "actors/census.h"

#include <covey/service.h>

#include <math.h>

/* Far above any max_speed, and far below where squaring a float overflows. */
#define MAX_VELOCITY 1e15F

/* The extremes of some sightings. Floats without their sign order as their bits do, NaN last. */
typedef struct extremes {
    bool inside;
    uint32_t velocity_bits, group, age;
} extremes;

static uint32_t most(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t magnitude_bits(const float *value)
{
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    return bits & INT32_MAX;
}

static extremes measure(const covey_space *space, uint32_t now, const covey_sighting *sightings,
                        uint32_t count)
{
    extremes found = {.inside = true};
    for (const covey_sighting *next = sightings; next < sightings + count; next++) {
        if (!covey_space_holds(space, 0, next->x) || !covey_space_holds(space, 1, next->y))
            found.inside = false;
        found.velocity_bits =
            most(found.velocity_bits, most(magnitude_bits(&next->vx), magnitude_bits(&next->vy)));
        found.group = most(found.group, next->group);
        found.age = most(found.age, now - next->tick);
    }
    return found;
}

/* What is wrong with them, or NULL. */
static const char *fault_of(extremes found, const covey_flocking *rules)
{
    if (!found.inside)
        return "a position outside the world";
    if (found.velocity_bits > magnitude_bits(&(float){MAX_VELOCITY}))
        return "a velocity above 1e15 or not a number";
    return found.group < rules->group_count ? NULL : "a group that does not exist";
}

/* `senders` has no offsets if they are consecutive. */
static bool inspect(covey_context *context, const covey_sighting *sightings, uint32_t count,
                    covey_ids senders, extremes *found)
{
    const covey_flocking *rules = covey_settings(context);
    *found = measure(&rules->space, (uint32_t)covey_tick(context), sightings, count);
    if (!fault_of(*found, rules))
        return true;
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = fault_of(measure(&rules->space, 0, &sightings[i], 1), rules);
        if (fault) {
            char name[300];
            covey_id sender = senders.offsets ? covey_id_at(senders, i) : senders.base + i;
            covey_fail(context, "%s sent it %s",
                       covey_runtime_name(rules->runtime, sender, name, sizeof name), fault);
            break;
        }
    }
    return false;
}

bool covey_census_count_cache(covey_census *census, covey_context *context)
{
    for (covey_span span = {0}; covey_ledger_view(context, &span);) {
        extremes found;
        if (!inspect(context, span.records, span.count, (covey_ids){.base = span.first}, &found))
            return false;
        float fastest;
        memcpy(&fastest, &found.velocity_bits, sizeof fastest);
        census->cached += span.count;
        census->age = most(census->age, found.age);
        census->fastest = fmaxf(census->fastest, fastest);
    }
    return true;
}

bool covey_census_count_asks(covey_census *census, covey_context *context, const covey_run *asks)
{
    const covey_flocking *rules = covey_settings(context);
    const covey_sighting *sightings = asks->messages;
    extremes found;
    if (!inspect(context, sightings, asks->count, asks->from, &found))
        return false;
    census->asks += asks->count;
    /* If the highest group is 0, the first ask speaks for them all. */
    for (uint32_t i = 0; i < (found.group ? asks->count : 1); i++) {
        const covey_group_rules *group = &rules->groups[sightings[i].group];
        census->wants_totals |= group->sees_all;
        if (group->search != COVEY_NO_SEARCH)
            census->wants_search[group->search] = true;
    }
    return true;
}

void covey_census_merge(covey_census *census, const covey_census *other)
{
    census->cached += other->cached;
    census->asks += other->asks;
    census->age = most(census->age, other->age);
    census->fastest = fmaxf(census->fastest, other->fastest);
    census->wants_totals |= other->wants_totals;
    for (size_t search = 0; search < COVEY_MAX_GROUPS; search++)
        census->wants_search[search] |= other->wants_search[search];
}

covey_velocity_scale covey_velocity_scale_of(const covey_census *census,
                                             const covey_flocking *rules)
{
    int exponent;
    (void)frexpf(fmaxf(rules->fastest, census->fastest), &exponent);
    float unit = ldexpf(1, exponent - 22);
    return (covey_velocity_scale){unit, 0x1.8p23F * unit};
}
