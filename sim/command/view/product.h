/* A file that is made whole beside its place and then moved there, so that a failure leaves any
 * earlier one as it was. */
#ifndef COVEY_SIM_COMMAND_VIEW_PRODUCT_H
#define COVEY_SIM_COMMAND_VIEW_PRODUCT_H

#include <stdio.h>

#include "sim/command/exit.h"

typedef struct product {
    const char *path; /* as it was asked for */
    char *target;     /* where that leads */
    char *draft;      /* NULL if the target is a pipe or a device, and is written directly */
    FILE *stream;
} product;

/* It may not be one of `inputs`, which end in NULL. From now on an interrupt is only noted. */
exit_status product_begin(product *product, const char *path, const char *const *inputs);
/* Keeps it if making it was done. Returns that, unless keeping it fails. */
exit_status product_end(product *product, exit_status made);

#endif
