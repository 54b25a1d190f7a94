/* A named group is a set of actors. It has a set of lanes for each page on which it has members. */
#ifndef COVEY_RUNTIME_STORE_GROUP_H
#define COVEY_RUNTIME_STORE_GROUP_H

#include "runtime/store/pages.h"

typedef struct covey_group_page {
    covey_id first;
    covey_lanes members;
} covey_group_page;

typedef struct covey_group {
    char *name;
    uint64_t key; /* the name's hash */
    uint64_t population;
    covey_group_page *pages; /* in id order */
    size_t page_count, page_capacity;
} covey_group;

/* Returns false if there is no memory. */
bool covey_group_add(covey_group *group, const covey_allocator *allocator, covey_id actor);
bool covey_group_has(const covey_group *group, covey_id actor);
void covey_group_remove(covey_group *group, covey_id actor);

#endif
