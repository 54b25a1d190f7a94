/* What a command line asks a picture, a film or a page to look like. */
#ifndef COVEY_SIM_CLI_VIEW_OPTIONS_H
#define COVEY_SIM_CLI_VIEW_OPTIONS_H

#include "sim/cli/args.h"
#include "sim/cli/view/palette.h"

typedef enum medium {
    MEDIUM_NONE,
    MEDIUM_PAGE,
    MEDIUM_PNG,
    MEDIUM_MP4,
    MEDIUM_GIF
} medium;

typedef struct look {
    medium medium;
    const palette *palette;
    const char *theme; /* NULL to leave it to the browser */
    bool by_heading;
    uint32_t width, height; /* 0 to suit the world */
    double yaw, pitch;      /* in degrees */
    uint64_t trail;         /* in ticks */
    uint64_t budget;        /* of a page, in bytes */
    uint64_t fps;
} look;

/* By the ending of a file's name. */
medium medium_of(const char *path);

exit_status look_of(const request *request, look *look);

/* The size of a picture of something that is `aspect` times as wide as it is high. */
void look_size(const look *look, double aspect, uint32_t *width, uint32_t *height);

#endif
