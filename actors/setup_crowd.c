#include "actors/setup_crowd.h"

#include <covey/events.h>

#include "actors/path/host_request.h"
#include "actors/boid/navigate.h"
#include "actors/path/navigator.h"
#include "actors/tally.h"
#include "actors/map/keeper.h"
#include "actors/path/worker.h"

covey_status covey_crowd_register(covey_flocking *rules)
{
    covey_cast *cast = &rules->cast;
    const covey_navigation_options *navigation = &cast->navigation;
    covey_status status = covey_tally_register(rules);
    if (status == COVEY_OK)
        status = covey_runtime_add_type(cast->runtime, &covey_arrival_type);
    if (status != COVEY_OK || !navigation->map)
        return status;
    status = covey_keeper_register(cast->runtime, (covey_map *)covey_map_retain(navigation->map),
                                   &cast->flood, &cast->keeper);
    cast->flood_settings =
        (covey_flood_settings){cast->keeper, .cells_per_tick = navigation->cells_per_tick,
                               .format1 = rules->options.format1};
    if (status == COVEY_OK)
        status = covey_flood_register(cast->runtime, &cast->flood_settings, &cast->flood);
    if (status == COVEY_OK)
        status = covey_paths_register(cast->runtime, navigation->path_delay, &cast->paths);
    if (status == COVEY_OK)
        status = covey_navigator_register(rules);
    if (status == COVEY_OK)
        status = covey_courier_register(cast);
    return status;
}

static bool uses_field(const covey_flocking *rules, uint32_t index)
{
    const covey_group_options *group = &rules->options.groups[index];
    return rules->cast.flood && group->goal_count && group->navigate == COVEY_BY_FIELD;
}

static covey_status request_field(const covey_flocking *rules, uint32_t index)
{
    const covey_cast *cast = &rules->cast;
    const covey_group_options *group = &rules->options.groups[index];
    covey_flood_request request = {.field = index, .neighbours = 8, .clearance = group->clearance};
    if (uses_field(rules, index)) {
        covey_ground ground = {cast->navigation.map, &rules->space, cast->navigation.cell_size};
        uint32_t cells[COVEY_MAX_GOALS];
        for (size_t i = 0; i < group->goal_count; i++)
            cells[i] = covey_ground_cell(&ground, group->goals[COVEY_AXES * i],
                                         group->goals[COVEY_AXES * i + 1]);
        request.goals =
            covey_blob_of_words(covey_runtime_blobs(cast->runtime), cells, group->goal_count);
        if (!request.goals)
            return covey_runtime_out_of_memory(cast->runtime);
    }
    return covey_runtime_send(cast->runtime, cast->flood, &covey_flood_request_type, &request);
}

covey_status covey_crowd_redirect(const covey_flocking *before, const covey_flocking *rules)
{
    covey_status status = COVEY_OK;
    for (uint32_t index = 0; status == COVEY_OK && index < rules->group_count; index++) {
        bool needs_route =
            !before || before->groups[index].destination != rules->groups[index].destination;
        if (needs_route && (uses_field(rules, index) || (before && uses_field(before, index))))
            status = request_field(rules, index);
        if (status == COVEY_OK && before &&
            before->groups[index].goals_key != rules->groups[index].goals_key)
            status = covey_runtime_send(rules->cast.runtime, rules->cast.boids,
                                        &covey_redirect_type, &(covey_count){index});
    }
    return status;
}
