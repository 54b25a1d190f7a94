/* Numbers for summaries. They are passed by value, so several can go in one printf. */
#ifndef COVEY_SIM_CLI_FORMAT_NUMBER_FIGURE_H
#define COVEY_SIM_CLI_FORMAT_NUMBER_FIGURE_H

#include "sim/cli/format/number.h"

typedef struct figure {
    char text[DECIMAL_ROOM + 1];
} figure;

/* It reads back to the same bits. */
figure exactly(double number);
/* 1,234,567 */
figure grouped(uint64_t whole);
/* "s", or nothing for 1. */
const char *plural(uint64_t count);

#endif
