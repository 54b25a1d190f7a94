#include "actors/flock/flock_census.h"

#include <covey/service.h>

#include "actors/boid/records.h"

#include <math.h>

/* Far above any max_speed, and far below where squaring a float overflows. */
#define MAX_VELOCITY 1e15F

/* What is wrong with them, or NULL. */
static const char *fault_of(covey_extremes found, const covey_flocking *rules)
{
    if (!found.inside)
        return "a position outside the world";
    if (!(found.velocity <= MAX_VELOCITY))
        return "a velocity above 1e15 or not a number";
    return found.group < rules->group_count ? NULL : "a group that does not exist";
}

/* `senders` has no offsets if they are consecutive. */
static bool inspect(covey_context *context, const void *sightings, uint32_t count,
                    covey_ids senders, covey_extremes *found)
{
    const covey_flocking *rules = covey_rules_of(context);
    *found =
        rules->cast.kernel->measure(&rules->space, (uint32_t)covey_tick(context), sightings, count);
    if (!fault_of(*found, rules))
        return true;
    for (uint32_t i = 0; i < count; i++) {
        const char *fault =
            fault_of(rules->cast.kernel->measure(&rules->space, 0,
                                                 covey_sighting_in(&rules->space, sightings, i), 1),
                     rules);
        if (fault) {
            char name[300];
            covey_id sender = senders.offsets ? covey_id_at(senders, i) : senders.base + i;
            covey_member_act_for(context, sender);
            covey_fail(context, "%s sent it %s",
                       covey_runtime_name(rules->cast.runtime, sender, name, sizeof name), fault);
            break;
        }
    }
    return false;
}

bool covey_census_check_cached(covey_census *census, covey_context *context, covey_span span)
{
    covey_extremes found;
    if (!inspect(context, span.records, span.count, (covey_ids){.base = span.first}, &found))
        return false;
    *census = (covey_census){.age = found.age, .fastest = found.velocity};
    return true;
}

bool covey_census_check_asks(covey_context *context, const covey_run *asks)
{
    covey_extremes found;
    return inspect(context, asks->messages, asks->count, asks->from, &found);
}

void covey_census_merge(covey_census *census, const covey_census *other)
{
    census->cached += other->cached;
    census->asks += other->asks;
    census->counts += other->counts;
    census->age = other->age > census->age ? other->age : census->age;
    census->fastest = fmaxf(census->fastest, other->fastest);
}

covey_velocity_scale covey_velocity_scale_of(const covey_census *census,
                                             const covey_flocking *rules)
{
    int exponent;
    (void)frexpf(fmaxf(rules->fastest, census->fastest), &exponent);
    float unit = ldexpf(1, exponent - 22);
    return (covey_velocity_scale){unit, 0x1.8p23F * unit};
}
