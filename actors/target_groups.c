#include "actors/target_groups.h"

#include "actors/setup.h"

#include <math.h>
#include <string.h>

/* Where that group is, or would go. */
static uint32_t place_of(const covey_quarries *quarries, uint32_t group)
{
    uint32_t place = 0;
    while (place < quarries->count && quarries->items[place].group < group)
        place++;
    return place;
}

static bool is_at(const covey_quarries *quarries, uint32_t place, uint32_t group)
{
    return place < quarries->count && quarries->items[place].group == group;
}

bool covey_quarries_any(const covey_quarries *quarries, covey_relation relation)
{
    for (uint32_t i = 0; i < quarries->count; i++)
        if (quarries->items[i].terms[relation].holds)
            return true;
    return false;
}

covey_terms covey_quarries_get(const covey_quarries *quarries, uint32_t group,
                               covey_relation relation)
{
    uint32_t place = place_of(quarries, group);
    return is_at(quarries, place, group) ? quarries->items[place].terms[relation]
                                         : (covey_terms){0};
}

bool covey_quarries_put(covey_quarries *quarries, uint32_t group, covey_relation relation,
                        covey_terms terms)
{
    uint32_t place = place_of(quarries, group);
    covey_quarry *quarry = quarries->items + place;
    if (!is_at(quarries, place, group)) {
        if (!terms.holds || quarries->count == COVEY_MAX_QUARRIES)
            return !terms.holds;
        memmove(quarry + 1, quarry, (quarries->count++ - place) * sizeof *quarry);
        *quarry = (covey_quarry){.group = group};
    }
    quarry->terms[relation] = terms.holds ? terms : (covey_terms){0};
    for (int other = 0; other < COVEY_RELATION_COUNT; other++)
        if (quarry->terms[other].holds)
            return true;
    memmove(quarry, quarry + 1, (--quarries->count - place) * sizeof *quarry);
    return true;
}

covey_quarry_list covey_quarries_list(const covey_quarries *quarries)
{
    covey_quarry_list list = {0};
    for (uint32_t i = 0; i < quarries->count; i++) {
        for (int relation = 0; relation < COVEY_RELATION_COUNT; relation++) {
            const covey_terms *terms = &quarries->items[i].terms[relation];
            const double numbers[COVEY_QUARRY_NUMBERS] = {
                quarries->items[i].group, relation, terms->cooldown, terms->weight,
                isinf(terms->radius) ? -1 : terms->radius};
            if (terms->holds)
                memcpy(&list.numbers[COVEY_QUARRY_NUMBERS * list.count++], numbers, sizeof numbers);
        }
    }
    return list;
}

bool covey_quarries_from(covey_quarries *quarries, const double *numbers, size_t count,
                         uint32_t group_count)
{
    const double least[] = {0, 0, 0, -COVEY_MAX_WEIGHT, -1};
    const double most[] = {group_count - 1, COVEY_CATCH, UINT32_MAX, COVEY_MAX_WEIGHT,
                           COVEY_MAX_LENGTH};
    *quarries = (covey_quarries){0};
    for (; count > 0; count--, numbers += COVEY_QUARRY_NUMBERS) {
        for (size_t i = 0; i < COVEY_QUARRY_NUMBERS; i++)
            if (!(numbers[i] >= least[i] && numbers[i] <= most[i]))
                return false;
        covey_terms terms = {true, (uint32_t)numbers[2], numbers[3],
                             numbers[4] < 0 ? INFINITY : numbers[4]};
        if (!covey_quarries_put(quarries, (uint32_t)numbers[0], (covey_relation)numbers[1], terms))
            return false;
    }
    return true;
}
