#include "actors/averages.h"

#include "actors/models/model.h"
#include "actors/records.h"

/* No sheet of answers has this number. */
#define TOTALS_TAG UINT32_MAX

static void add_entry(covey_totals *totals, const covey_space *space, covey_velocity_scale scale,
                      const covey_sighting *record)
{
    covey_sighting3 entry = covey_sighting_at(record, 0, (uint32_t)space->axes);
    covey_totals_add(totals, space, (const double[]){entry.x, entry.y, entry.z});
    totals->velocity[0] += covey_velocity_units(scale, entry.vx);
    totals->velocity[1] += covey_velocity_units(scale, entry.vy);
    totals->velocity[2] += covey_velocity_units(scale, entry.vz);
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
        for (uint32_t i = 0; i < span.count; i++) {
            const covey_sighting *entry = covey_sighting_in(&rules->space, span.records, i);
            add_entry(&groups[entry->group], &rules->space, averages->velocity, entry);
        }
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

/* An answer in a plain world ends before z. */
static void give_means(const covey_averages *averages, const covey_flocking *rules,
                       const covey_totals *others, const covey_sighting3 *ask, void *room)
{
    const covey_space *space = &rules->space;
    covey_answer *answer = room;
    answer->dx = (float)covey_totals_offset(others, space, 0, ask->x);
    answer->dy = (float)covey_totals_offset(others, space, 1, ask->y);
    answer->vx = mean_velocity(averages, others, 0);
    answer->vy = mean_velocity(averages, others, 1);
    answer->neighbours = (uint32_t)others->count;
    if (space->axes == 3) {
        covey_wide_answer *wide = room;
        wide->dz = (float)covey_totals_offset(others, space, 2, ask->z);
        wide->vz = mean_velocity(averages, others, 2);
    }
}

static void give_sums(const covey_averages *averages, const covey_totals *others,
                      covey_wide_answer *answer)
{
    answer->neighbours = (uint32_t)others->count;
    answer->vx = (float)others->velocity[0] * averages->velocity.unit;
    answer->vy = (float)others->velocity[1] * averages->velocity.unit;
    answer->vz = (float)others->velocity[2] * averages->velocity.unit;
    answer->crowd_x = averages->velocity.unit;
}

void covey_averages_answer(const covey_averages *averages, const covey_context *context,
                           const covey_run *asks, void *answers)
{
    const covey_flocking *rules = covey_rules_of(context);
    const covey_space *space = &rules->space;
    const size_t size = rules->is_plain ? sizeof(covey_answer) : sizeof(covey_wide_answer);
    for (uint32_t i = 0; i < asks->count; i++) {
        covey_sighting3 ask = covey_sighting_at(asks->messages, i, (uint32_t)space->axes);
        const covey_group_rules *group = &rules->groups[ask.group];
        if (!group->sees_all)
            continue;
        covey_totals others = averages->company[ask.group];
        const covey_sighting *entry = covey_ledger_read(context, covey_id_at(asks->from, i));
        if (entry && group->flocks_with[entry->group]) {
            covey_totals own = {0};
            add_entry(&own, space, averages->velocity, entry);
            covey_totals_merge(&others, &own, -1);
        }
        void *answer = (char *)answers + i * size;
        if (group->model->velocity_term == COVEY_MEAN_VELOCITY)
            give_means(averages, rules, &others, &ask, answer);
        else
            give_sums(averages, &others, answer);
    }
}

covey_summary3 covey_averages_summarise(const covey_averages *averages, const covey_flocking *rules,
                                        uint32_t group)
{
    static const covey_totals nobody;
    const covey_totals *totals = group < rules->group_count ? &averages->groups[group] : &nobody;
    if (group == COVEY_EVERY_GROUP)
        totals = &averages->everyone;
    return (covey_summary3){.x = covey_totals_centre(totals, &rules->space, 0),
                            .y = covey_totals_centre(totals, &rules->space, 1),
                            .z = covey_totals_centre(totals, &rules->space, 2),
                            .vx = mean_velocity(averages, totals, 0),
                            .vy = mean_velocity(averages, totals, 1),
                            .vz = mean_velocity(averages, totals, 2),
                            .size = (uint32_t)totals->count,
                            .age = averages->age};
}
