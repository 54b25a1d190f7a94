/* The groups that a group flees, chases or catches. */
#ifndef COVEY_ACTORS_TARGET_GROUPS_H
#define COVEY_ACTORS_TARGET_GROUPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COVEY_MAX_QUARRIES 16

typedef enum covey_relation {
    COVEY_FLEE,
    COVEY_CHASE,
    COVEY_CATCH,
    COVEY_RELATION_COUNT
} covey_relation;

/* All zeros where the relation does not hold. */
typedef struct covey_terms {
    bool holds;
    uint32_t cooldown; /* ticks from one catch to the next */
    double weight;     /* of fleeing or chasing */
    double radius;     /* may be INFINITY */
} covey_terms;

/* One other group, or the group itself. */
typedef struct covey_quarry {
    uint32_t group;
    covey_terms terms[COVEY_RELATION_COUNT];
} covey_quarry;

/* In order of group, and each with some relation that holds. Starts as zeros. */
typedef struct covey_quarries {
    uint32_t count;
    covey_quarry items[COVEY_MAX_QUARRIES];
} covey_quarries;

bool covey_quarries_any(const covey_quarries *quarries, covey_relation relation);
covey_terms covey_quarries_get(const covey_quarries *quarries, uint32_t group,
                               covey_relation relation);
/* False, and nothing changes, if that would make too many. */
bool covey_quarries_put(covey_quarries *quarries, uint32_t group, covey_relation relation,
                        covey_terms terms);

/* As they are saved: for each relation that holds, its group, the relation, the cooldown, the
 * weight and the radius, with -1 for INFINITY. */
#define COVEY_QUARRY_NUMBERS 5

typedef struct covey_quarry_list {
    size_t count; /* of relations */
    double numbers[COVEY_MAX_QUARRIES * COVEY_RELATION_COUNT * COVEY_QUARRY_NUMBERS];
} covey_quarry_list;

covey_quarry_list covey_quarries_list(const covey_quarries *quarries);
/* False if a number is out of range, in a world with so many groups. */
bool covey_quarries_from(covey_quarries *quarries, const double *numbers, size_t count,
                         uint32_t group_count);

#endif
