/* The metrics that --measure asks for. */
#ifndef COVEY_SIM_CLI_RUN_OUTPUTS_CHOICE_H
#define COVEY_SIM_CLI_RUN_OUTPUTS_CHOICE_H

#include <covey/covey.h>

#include "sim/cli/main_exit.h"

typedef struct choice {
    size_t *indexes; /* each at most once */
    double *values;  /* room for as many */
    size_t count;
    bool has_had_nan; /* so that a table warns of it only once */
} choice;

/* `list` is names with commas between, among which `usual` and `all` stand for those metrics. NULL
 * is `usual`. Release the choice whatever the status. */
exit_status choice_make(choice *choice, const covey_world *world, const char *list);
/* The same, but without complaining. A name that the world lacks is COVEY_ERROR_INPUT. */
covey_status choice_try(choice *choice, const covey_world *world, const char *list,
                        covey_error *error);
void choice_release(choice *choice);

/* The length of a list's first name. A comma within double quotes belongs to it. */
size_t choice_name_length(const char *list);

/* Fills in its values. */
covey_status choice_measure(choice *choice, const covey_world *world, covey_error *error);
/* The name of the first metric whose value is NaN, or NULL. */
const char *choice_find_nan(const choice *choice, const covey_world *world);

#endif
