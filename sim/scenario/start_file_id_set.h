/* The ids that the rows of a start file have had so far. Each group may number its own. */
#ifndef COVEY_SIM_SCENARIO_START_FILE_ID_SET_H
#define COVEY_SIM_SCENARIO_START_FILE_ID_SET_H

#include "sim/io/csv.h"

/* Starts as zeros. */
typedef struct covey_id_set {
    uint64_t *slots; /* digests, or 0 where there is none */
    size_t count, capacity;
} covey_id_set;

/* False if memory runs out. An id that stands for a missing one, such as NA, is never a repeat. */
bool covey_id_set_add(covey_reader *reader, covey_id_set *set, covey_cell group, covey_cell id,
                      bool *is_repeat);
void covey_id_set_release(covey_reader *reader, covey_id_set *set);

#endif
