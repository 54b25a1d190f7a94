/* Notices that a CSV trajectory ends part of the way through a tick. */
#ifndef COVEY_SIM_SCENARIO_START_TRUNCATION_H
#define COVEY_SIM_SCENARIO_START_TRUNCATION_H

#include "sim/io/csv.h"

typedef struct covey_tick_rows {
    const char *start;
    double tick;
    size_t count;
    size_t kept; /* those whose boids the tick before had too */
    uint32_t last_id;
} covey_tick_rows;

/* What the rows so far have shown. Starts as zeros, but for the columns. */
typedef struct covey_truncation {
    size_t id_column, group_column;
    bool is_unordered; /* so covey did not write it as it is, and its order shows nothing */
    bool has_losses;   /* some boid had left before the latest tick */
    covey_tick_rows previous, latest;
    covey_csv_cell last_group;
} covey_truncation;

/* Takes each row in turn, with the place where it starts. */
void covey_truncation_add_row(covey_truncation *self, const char *row, double tick,
                              const covey_csv_cell *cells);

/* After the last row: refuses the file if it seems to have been cut short. */
bool covey_truncation_check(const covey_truncation *self, const covey_csv *csv);

#endif
