/* Keeps a group's sorted list of target groups, and encodes it for snapshots. */
#include "actors/target_groups.h"

#include "actors/options.h"

#include <math.h>
#include <string.h>

/* Returns the index at which the group is, or at which it would be inserted. */
static uint32_t index_of(const covey_target_groups *targets, uint32_t group)
{
    uint32_t index = 0;
    while (index < targets->count && targets->items[index].group < group)
        index++;
    return index;
}

static bool is_at(const covey_target_groups *targets, uint32_t index, uint32_t group)
{
    return index < targets->count && targets->items[index].group == group;
}

bool covey_target_groups_any(const covey_target_groups *targets, covey_relation relation)
{
    for (uint32_t i = 0; i < targets->count; i++)
        if (targets->items[i].terms[relation].holds)
            return true;
    return false;
}

covey_relation_options covey_target_groups_get(const covey_target_groups *targets, uint32_t group,
                                               covey_relation relation)
{
    uint32_t index = index_of(targets, group);
    return is_at(targets, index, group) ? targets->items[index].terms[relation]
                                        : (covey_relation_options){0};
}

bool covey_target_groups_put(covey_target_groups *targets, uint32_t group, covey_relation relation,
                             covey_relation_options terms)
{
    uint32_t index = index_of(targets, group);
    covey_target_group *target = targets->items + index;
    if (!is_at(targets, index, group)) {
        if (!terms.holds || targets->count == COVEY_MAX_TARGET_GROUPS)
            return !terms.holds;
        memmove(target + 1, target, (targets->count++ - index) * sizeof *target);
        *target = (covey_target_group){.group = group};
    }
    target->terms[relation] = terms.holds ? terms : (covey_relation_options){0};
    for (int other = 0; other < COVEY_RELATION_COUNT; other++)
        if (target->terms[other].holds)
            return true;
    memmove(target, target + 1, (--targets->count - index) * sizeof *target);
    return true;
}

covey_encoded_targets covey_target_groups_encode(const covey_target_groups *targets)
{
    covey_encoded_targets list = {0};
    for (uint32_t i = 0; i < targets->count; i++) {
        for (int relation = 0; relation < COVEY_RELATION_COUNT; relation++) {
            const covey_relation_options *terms = &targets->items[i].terms[relation];
            const double numbers[COVEY_NUMBERS_PER_RELATION] = {
                targets->items[i].group, relation, terms->cooldown, terms->weight,
                isinf(terms->radius) ? -1 : terms->radius};
            if (terms->holds)
                memcpy(&list.numbers[COVEY_NUMBERS_PER_RELATION * list.count++], numbers,
                       sizeof numbers);
        }
    }
    return list;
}

bool covey_target_groups_decode(covey_target_groups *targets, const double *numbers, size_t count,
                                uint32_t group_count)
{
    const double least[] = {0, 0, 0, -COVEY_MAX_WEIGHT, -1};
    const double most[] = {group_count - 1, COVEY_CATCH, UINT32_MAX, COVEY_MAX_WEIGHT,
                           COVEY_MAX_LENGTH};
    *targets = (covey_target_groups){0};
    for (; count > 0; count--, numbers += COVEY_NUMBERS_PER_RELATION) {
        for (size_t i = 0; i < COVEY_NUMBERS_PER_RELATION; i++)
            if (!(numbers[i] >= least[i] && numbers[i] <= most[i]))
                return false;
        covey_relation_options terms = {true, (uint32_t)numbers[2], numbers[3],
                                        numbers[4] < 0 ? INFINITY : numbers[4]};
        if (!covey_target_groups_put(targets, (uint32_t)numbers[0], (covey_relation)numbers[1],
                                     terms))
            return false;
    }
    return true;
}
