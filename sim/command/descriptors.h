#ifndef COVEY_SIM_COMMAND_DESCRIPTORS_H
#define COVEY_SIM_COMMAND_DESCRIPTORS_H

#include <stdbool.h>
#include <unistd.h>

/* czmq aborts if it cannot have the descriptors that it wants. */
static inline bool has_spare_descriptors(int count)
{
    if (count == 0)
        return true;
    int spare = dup(STDERR_FILENO);
    if (spare < 0)
        return false;
    bool has_rest = has_spare_descriptors(count - 1);
    close(spare);
    return has_rest;
}

#endif
