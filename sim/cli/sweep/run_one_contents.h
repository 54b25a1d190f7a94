/* A whole file in memory. */
#ifndef COVEY_SIM_CLI_SWEEP_RUN_ONE_CONTENTS_H
#define COVEY_SIM_CLI_SWEEP_RUN_ONE_CONTENTS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as zeros. Free `data` with covey_release and no allocator. */
typedef struct contents {
    char *data;
    size_t size, capacity;
} contents;

/* Appends what is left to read, stopping once there is more than `most`. False leaves errno set. */
bool contents_read(contents *contents, int descriptor, size_t most);
/* The same from a path, or from standard input for "-". */
bool contents_read_path(contents *contents, const char *path, size_t most);

#endif
