/* What the headings of a sweep's tables mean, however they have been spelt and ordered. */
#ifndef COVEY_SIM_IO_SWEEP_TABLE_HEADINGS_H
#define COVEY_SIM_IO_SWEEP_TABLE_HEADINGS_H

#include "sim/io/csv.h"

/* For covey_csv_open_by. */
covey_heading covey_judge_case(covey_cell cell);
covey_heading covey_judge_result(covey_cell cell);

/* In the order in which a sweep writes them. */
typedef enum covey_column_role {
    COVEY_KEY_COLUMN, /* or a label */
    COVEY_SEED_COLUMN,
    COVEY_HASH_COLUMN,
    COVEY_TICKS_COLUMN,
    COVEY_METRIC_COLUMN,
    COVEY_NOTE_COLUMN /* which somebody has added */
} covey_column_role;

/* Respells a key or a label as a scenario would, in place. Names in it keep their case. False if it
 * is neither. */
bool covey_heading_tidy(char *heading);
bool covey_heading_is_label(const char *heading);

/* Whether the header has seed, hash and ticks. */
bool covey_header_is_of_results(const covey_header *header);
/* Gives each column of such a table its role, and tidies `names`, which are its columns'. */
void covey_find_roles(const covey_csv *csv, char *const *names, covey_column_role *roles);

#endif
