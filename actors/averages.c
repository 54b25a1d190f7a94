#include "actors/averages.h"

/* No sheet of answers has this number. */
#define TOTALS_TAG UINT32_MAX

static void add_entry(covey_totals *totals, const covey_space *space, covey_velocity_scale scale,
                      const covey_sighting *entry)
{
    covey_totals_add(totals, space, (const double[]){entry->x, entry->y});
    totals->velocity[0] += covey_velocity_units(scale, entry->vx);
    totals->velocity[1] += covey_velocity_units(scale, entry->vy);
}

static float mean_velocity(const covey_averages *averages, const covey_totals *totals, int axis)
{
    if (!totals->count)
        return 0;
    return (float)((double)totals->velocity[axis] / (double)totals->count) *
           averages->velocity.unit;
}

void covey_averages_tell(covey_averages *averages, covey_context *context,
                         const covey_census *census)
{
    const covey_flocking *rules = covey_rules_of(context);
    averages->velocity = covey_velocity_scale_of(census, rules);
    averages->age = census->age;
    size_t size = rules->group_count * sizeof(covey_totals);
    covey_totals *groups = covey_member_tell(context, COVEY_EVERY_MEMBER, TOTALS_TAG, size);
    if (!groups)
        return;
    memset(groups, 0, size);
    for (covey_span span = {0}; covey_ledger_view(context, &span);) {
        const covey_sighting *entries = span.records;
        for (uint32_t i = 0; i < span.count; i++)
            add_entry(&groups[entries[i].group], &rules->space, averages->velocity, &entries[i]);
    }
}

void covey_averages_receive(covey_averages *averages, const covey_flocking *rules,
                            const covey_note *notes, size_t note_count)
{
    averages->everyone = (covey_totals){0};
    memset(averages->groups, 0, rules->group_count * sizeof *averages->groups);
    for (size_t i = 0; i < note_count; i++) {
        const covey_totals *parts = notes[i].data;
        for (uint32_t group = 0; notes[i].tag == TOTALS_TAG && group < rules->group_count;
             group++) {
            covey_totals_merge(&averages->groups[group], &parts[group], 1);
            covey_totals_merge(&averages->everyone, &parts[group], 1);
        }
    }
    for (uint32_t group = 0; group < rules->group_count; group++) {
        averages->company[group] = (covey_totals){0};
        for (uint32_t other = 0; rules->groups[group].sees_all && other < rules->group_count;
             other++)
            if (rules->groups[group].flocks_with[other])
                covey_totals_merge(&averages->company[group], &averages->groups[other], 1);
    }
}

void covey_averages_answer(const covey_averages *averages, const covey_context *context,
                           const covey_run *asks, covey_answer *answers)
{
    const covey_flocking *rules = covey_rules_of(context);
    const covey_space *space = &rules->space;
    for (uint32_t i = 0; i < asks->count; i++) {
        const covey_sighting *ask = (const covey_sighting *)asks->messages + i;
        const covey_group_rules *group = &rules->groups[ask->group];
        if (!group->sees_all)
            continue;
        covey_totals others = averages->company[ask->group];
        const covey_sighting *entry = covey_ledger_read(context, covey_id_at(asks->from, i));
        if (entry && group->flocks_with[entry->group]) {
            covey_totals own = {0};
            add_entry(&own, space, averages->velocity, entry);
            covey_totals_merge(&others, &own, -1);
        }
        answers[i].neighbours = (uint32_t)others.count;
        answers[i].dx = (float)covey_totals_offset(&others, space, 0, ask->x);
        answers[i].dy = (float)covey_totals_offset(&others, space, 1, ask->y);
        answers[i].vx = mean_velocity(averages, &others, 0);
        answers[i].vy = mean_velocity(averages, &others, 1);
    }
}

covey_summary covey_averages_summarise(const covey_averages *averages, const covey_flocking *rules,
                                       uint32_t group)
{
    static const covey_totals nobody;
    const covey_totals *totals = group < rules->group_count ? &averages->groups[group] : &nobody;
    if (group == COVEY_EVERY_GROUP)
        totals = &averages->everyone;
    return (covey_summary){.x = covey_totals_centre(totals, &rules->space, 0),
                           .y = covey_totals_centre(totals, &rules->space, 1),
                           .vx = mean_velocity(averages, totals, 0),
                           .vy = mean_velocity(averages, totals, 1),
                           .size = (uint32_t)totals->count,
                           .age = averages->age};
}
