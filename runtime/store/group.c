/* Adds, finds and removes the members of a named group. */
#include "runtime/store/group.h"

#include <string.h>

/* Sets `place` to the index at which the actor's page is or would be, and returns whether it is
 * there. */
static bool find_page(const covey_group *group, covey_id actor, size_t *place)
{
    covey_id first = covey_id_page_start(actor);
    size_t after = group->page_count;
    for (*place = 0; *place < after;) {
        size_t middle = *place + (after - *place) / 2;
        if (group->pages[middle].first < first)
            *place = middle + 1;
        else
            after = middle;
    }
    return *place < group->page_count && group->pages[*place].first == first;
}

bool covey_group_add(covey_group *group, const covey_allocator *allocator, covey_id actor)
{
    size_t place;
    if (!find_page(group, actor, &place)) {
        if (!covey_reserve(allocator, &group->pages, &group->page_capacity, group->page_count + 1,
                           sizeof *group->pages))
            return false;
        memmove(&group->pages[place + 1], &group->pages[place],
                (group->page_count++ - place) * sizeof *group->pages);
        group->pages[place] = (covey_group_page){.first = covey_id_page_start(actor)};
    }
    covey_lanes *members = &group->pages[place].members;
    group->population += !covey_lanes_has(members, covey_id_lane(actor));
    covey_lanes_add(members, covey_id_lane(actor));
    return true;
}

bool covey_group_has(const covey_group *group, covey_id actor)
{
    size_t place;
    return find_page(group, actor, &place) &&
           covey_lanes_has(&group->pages[place].members, covey_id_lane(actor));
}

void covey_group_remove(covey_group *group, covey_id actor)
{
    size_t place;
    if (!find_page(group, actor, &place))
        return;
    covey_lanes *members = &group->pages[place].members;
    group->population -= covey_lanes_has(members, covey_id_lane(actor));
    covey_lanes_remove(members, covey_id_lane(actor));
    if (covey_lanes_find(members, 0, true) == COVEY_PAGE_SIZE)
        memmove(&group->pages[place], &group->pages[place + 1],
                (--group->page_count - place) * sizeof *group->pages);
}
