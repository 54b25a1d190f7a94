/* A group's target groups are those that it flees, chases or catches. */
#ifndef COVEY_ACTORS_TARGET_GROUPS_H
#define COVEY_ACTORS_TARGET_GROUPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COVEY_MAX_TARGET_GROUPS 16

typedef enum covey_relation {
    COVEY_FLEE,
    COVEY_CHASE,
    COVEY_CATCH,
    COVEY_RELATION_COUNT
} covey_relation;

/* The options of one relation. They are all zeros if it does not hold. */
typedef struct covey_relation_options {
    bool holds;
    uint32_t cooldown; /* ticks from one catch to the next */
    double weight;     /* of fleeing or chasing */
    double radius;     /* may be INFINITY */
} covey_relation_options;

/* One target, which may be the group itself. */
typedef struct covey_target_group {
    uint32_t group;
    covey_relation_options terms[COVEY_RELATION_COUNT];
} covey_target_group;

/* The items are sorted by group, and each has at least one relation that holds. It starts as
 * zeros. */
typedef struct covey_target_groups {
    uint32_t count;
    covey_target_group items[COVEY_MAX_TARGET_GROUPS];
} covey_target_groups;

bool covey_target_groups_any(const covey_target_groups *targets, covey_relation relation);
covey_relation_options covey_target_groups_get(const covey_target_groups *targets, uint32_t group,
                                               covey_relation relation);
/* Sets or removes one relation. Returns false, and changes nothing, if that would make too many
 * target groups. */
bool covey_target_groups_put(covey_target_groups *targets, uint32_t group, covey_relation relation,
                             covey_relation_options terms);

/* The saved form of the target groups. Each relation that holds is five numbers: its group, the
 * relation, the cooldown, the weight and the radius, with -1 for INFINITY. */
#define COVEY_NUMBERS_PER_RELATION 5

typedef struct covey_encoded_targets {
    size_t count; /* of relations */
    double numbers[COVEY_MAX_TARGET_GROUPS * COVEY_RELATION_COUNT * COVEY_NUMBERS_PER_RELATION];
} covey_encoded_targets;

covey_encoded_targets covey_target_groups_encode(const covey_target_groups *targets);
/* Decodes `count` relations for a world of `group_count` groups. Returns false if a number is out
 * of range. */
bool covey_target_groups_decode(covey_target_groups *targets, const double *numbers, size_t count,
                                uint32_t group_count);

#endif
