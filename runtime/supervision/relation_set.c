/* The set of relations is a treap: a binary search tree by key that is also a heap by priority. Its
 * nodes are in one array. */
#include "runtime/supervision/relation_set.h"

#include "runtime/base/mix.h"

enum {
    LESSER,
    GREATER
};

/* A node's priority is a hash of its index, so no choice of keys can make the tree deep. */
struct covey_relation_node {
    covey_actor_relation relation;
    uint32_t children[2]; /* in a free node, the first is the next free node */
};

static covey_relation_node *node_at(const covey_relation_set *relations, uint32_t index)
{
    return &relations->nodes[index - 1];
}

static bool outranks(uint32_t index, uint32_t other)
{
    return covey_mix(index) > covey_mix(other);
}

static bool precedes(const covey_actor_relation *a, const covey_actor_relation *b)
{
    if (a->owner != b->owner)
        return a->owner < b->owner;
    return a->type != b->type ? a->type < b->type : a->other < b->other;
}

covey_actor_relation *covey_relation_set_seek(const covey_relation_set *relations,
                                              covey_actor_relation relation)
{
    covey_actor_relation *found = NULL;
    for (uint32_t index = relations->root; index;) {
        covey_relation_node *node = node_at(relations, index);
        bool is_too_low = precedes(&node->relation, &relation);
        found = is_too_low ? found : &node->relation;
        index = node->children[is_too_low ? GREATER : LESSER];
    }
    return found && found->owner == relation.owner && found->type == relation.type ? found : NULL;
}

covey_actor_relation *covey_relation_set_find(const covey_relation_set *relations,
                                              covey_actor_relation relation)
{
    covey_actor_relation *found = covey_relation_set_seek(relations, relation);
    return found && found->other == relation.other ? found : NULL;
}

const covey_actor_relation *covey_relation_set_after(const covey_relation_set *relations,
                                                     covey_actor_relation relation)
{
    return ++relation.other ? covey_relation_set_seek(relations, relation) : NULL;
}

static uint32_t *toward(const covey_relation_set *relations, uint32_t index,
                        const covey_actor_relation *relation)
{
    covey_relation_node *node = node_at(relations, index);
    return &node->children[precedes(&node->relation, relation) ? GREATER : LESSER];
}

/* Descends as far as the new node's priority allows, and splits the subtree there into the node's
 * two children. */
static void insert(covey_relation_set *relations, uint32_t index)
{
    covey_relation_node *node = node_at(relations, index);
    uint32_t *link = &relations->root;
    while (*link && outranks(*link, index))
        link = toward(relations, *link, &node->relation);
    uint32_t *ends[2] = {&node->children[LESSER], &node->children[GREATER]};
    for (uint32_t rest = *link; rest;) {
        int side =
            precedes(&node_at(relations, rest)->relation, &node->relation) ? LESSER : GREATER;
        *ends[side] = rest;
        ends[side] = &node_at(relations, rest)->children[!side];
        rest = *ends[side];
    }
    *ends[LESSER] = *ends[GREATER] = 0;
    *link = index;
}

covey_actor_relation *covey_relation_set_add(covey_relation_set *relations,
                                             const covey_allocator *allocator,
                                             covey_actor_relation relation)
{
    covey_actor_relation *known = covey_relation_set_find(relations, relation);
    if (known) {
        known->count += relation.count;
        return known;
    }
    uint32_t index = relations->first_free;
    if (index)
        relations->first_free = node_at(relations, index)->children[0];
    else if (relations->used < UINT32_MAX &&
             covey_reserve(allocator, &relations->nodes, &relations->capacity, relations->used + 1,
                           sizeof *relations->nodes))
        index = (uint32_t)++relations->used;
    else
        return NULL;
    node_at(relations, index)->relation = relation;
    insert(relations, index);
    return &node_at(relations, index)->relation;
}

void covey_relation_set_remove(covey_relation_set *relations, covey_actor_relation relation)
{
    const covey_actor_relation *known = covey_relation_set_find(relations, relation);
    if (!known)
        return;
    uint32_t *link = &relations->root;
    while (&node_at(relations, *link)->relation != known)
        link = toward(relations, *link, &relation);
    covey_relation_node *node = node_at(relations, *link);
    uint32_t sides[2] = {node->children[LESSER], node->children[GREATER]};
    node->children[0] = relations->first_free;
    relations->first_free = *link;
    while (sides[LESSER] && sides[GREATER]) {
        int side = outranks(sides[LESSER], sides[GREATER]) ? LESSER : GREATER;
        *link = sides[side];
        link = &node_at(relations, sides[side])->children[!side];
        sides[side] = *link;
    }
    *link = sides[LESSER] ? sides[LESSER] : sides[GREATER];
}

static void walk(const covey_relation_set *relations, uint32_t index,
                 void (*visit)(void *, const covey_actor_relation *), void *visitor)
{
    for (; index; index = node_at(relations, index)->children[GREATER]) {
        walk(relations, node_at(relations, index)->children[LESSER], visit, visitor);
        visit(visitor, &node_at(relations, index)->relation);
    }
}

void covey_relation_set_walk(const covey_relation_set *relations,
                             void (*visit)(void *visitor, const covey_actor_relation *relation),
                             void *visitor)
{
    walk(relations, relations->root, visit, visitor);
}

void covey_relation_set_clear(covey_relation_set *relations, const covey_allocator *allocator)
{
    covey_release(allocator, relations->nodes);
    *relations = (covey_relation_set){0};
}
