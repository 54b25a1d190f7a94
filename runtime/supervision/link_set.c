#include "runtime/supervision/link_set.h"

#include "runtime/base/mix.h"

enum {
    LESSER,
    GREATER
};

/* A node's priority is its scrambled place, so no choice of ties can make the tree deep. */
struct covey_tie_node {
    covey_tie tie;
    uint32_t below[2]; /* a free node's first is the next free one */
};

static covey_tie_node *node_at(const covey_ties *ties, uint32_t place)
{
    return &ties->nodes[place - 1];
}

static bool outranks(uint32_t place, uint32_t other)
{
    return covey_mix(place) > covey_mix(other);
}

static bool precedes(const covey_tie *a, const covey_tie *b)
{
    if (a->owner != b->owner)
        return a->owner < b->owner;
    return a->sort != b->sort ? a->sort < b->sort : a->other < b->other;
}

static covey_tie *seek(const covey_ties *ties, const covey_tie *tie)
{
    covey_tie *found = NULL;
    for (uint32_t place = ties->root; place;) {
        covey_tie_node *node = node_at(ties, place);
        bool is_too_low = precedes(&node->tie, tie);
        found = is_too_low ? found : &node->tie;
        place = node->below[is_too_low ? GREATER : LESSER];
    }
    return found && found->owner == tie->owner && found->sort == tie->sort ? found : NULL;
}

static covey_tie *find(const covey_ties *ties, const covey_tie *tie)
{
    covey_tie *found = seek(ties, tie);
    return found && found->other == tie->other ? found : NULL;
}

const covey_tie *covey_ties_find(const covey_ties *ties, covey_tie tie)
{
    return find(ties, &tie);
}

const covey_tie *covey_ties_seek(const covey_ties *ties, covey_tie tie)
{
    return seek(ties, &tie);
}

const covey_tie *covey_ties_after(const covey_ties *ties, covey_tie tie)
{
    return ++tie.other ? seek(ties, &tie) : NULL;
}

static uint32_t *toward(const covey_ties *ties, uint32_t place, const covey_tie *tie)
{
    covey_tie_node *node = node_at(ties, place);
    return &node->below[precedes(&node->tie, tie) ? GREATER : LESSER];
}

/* Goes down as far as the node's priority allows, and splits what was there beneath it. */
static void insert(covey_ties *ties, uint32_t place)
{
    covey_tie_node *node = node_at(ties, place);
    uint32_t *link = &ties->root;
    while (*link && outranks(*link, place))
        link = toward(ties, *link, &node->tie);
    uint32_t *ends[2] = {&node->below[LESSER], &node->below[GREATER]};
    for (uint32_t rest = *link; rest;) {
        int side = precedes(&node_at(ties, rest)->tie, &node->tie) ? LESSER : GREATER;
        *ends[side] = rest;
        ends[side] = &node_at(ties, rest)->below[!side];
        rest = *ends[side];
    }
    *ends[LESSER] = *ends[GREATER] = 0;
    *link = place;
}

covey_tie *covey_ties_add(covey_ties *ties, const covey_allocator *allocator, covey_tie tie)
{
    covey_tie *known = find(ties, &tie);
    if (known) {
        known->count += tie.count;
        return known;
    }
    uint32_t place = ties->first_free;
    if (place)
        ties->first_free = node_at(ties, place)->below[0];
    else if (ties->used < UINT32_MAX && covey_reserve(allocator, &ties->nodes, &ties->capacity,
                                                      ties->used + 1, sizeof *ties->nodes))
        place = (uint32_t)++ties->used;
    else
        return NULL;
    node_at(ties, place)->tie = tie;
    insert(ties, place);
    ties->count++;
    return &node_at(ties, place)->tie;
}

void covey_ties_remove(covey_ties *ties, covey_tie tie)
{
    const covey_tie *known = find(ties, &tie);
    if (!known)
        return;
    uint32_t *link = &ties->root;
    while (&node_at(ties, *link)->tie != known)
        link = toward(ties, *link, &tie);
    covey_tie_node *node = node_at(ties, *link);
    uint32_t sides[2] = {node->below[LESSER], node->below[GREATER]};
    node->below[0] = ties->first_free;
    ties->first_free = *link;
    ties->count--;
    while (sides[LESSER] && sides[GREATER]) {
        int side = outranks(sides[LESSER], sides[GREATER]) ? LESSER : GREATER;
        *link = sides[side];
        link = &node_at(ties, sides[side])->below[!side];
        sides[side] = *link;
    }
    *link = sides[LESSER] ? sides[LESSER] : sides[GREATER];
}

static void walk(const covey_ties *ties, uint32_t place, void (*visit)(void *, const covey_tie *),
                 void *visitor)
{
    for (; place; place = node_at(ties, place)->below[GREATER]) {
        walk(ties, node_at(ties, place)->below[LESSER], visit, visitor);
        visit(visitor, &node_at(ties, place)->tie);
    }
}

void covey_ties_walk(const covey_ties *ties, void (*visit)(void *visitor, const covey_tie *tie),
                     void *visitor)
{
    walk(ties, ties->root, visit, visitor);
}

void covey_ties_clear(covey_ties *ties, const covey_allocator *allocator)
{
    covey_release(allocator, ties->nodes);
    *ties = (covey_ties){0};
}
