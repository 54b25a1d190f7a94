/* What a command line asks a picture, a film or a page to look like. */
#ifndef COVEY_SIM_CLI_VIEW_OPTIONS_H
#define COVEY_SIM_CLI_VIEW_OPTIONS_H

#include "sim/cli/common/args.h"
#include "sim/cli/view/palette.h"

/* In place of a group's number, for the field that is shown. */
#define NO_FIELD UINT32_MAX
#define FIRST_FIELD (UINT32_MAX - 1)

typedef enum view_format {
    VIEW_UNKNOWN,
    VIEW_HTML,
    VIEW_PNG,
    VIEW_MP4,
    VIEW_GIF
} view_format;

typedef struct style {
    view_format view_format;
    const palette *palette;
    const char *theme; /* NULL to leave it to the browser */
    bool by_heading;
    uint32_t width, height; /* 0 to suit the world */
    double yaw, pitch;      /* in degrees */
    uint64_t trail;         /* in ticks */
    uint64_t budget;        /* of a page, in bytes */
    uint64_t fps;
} style;

/* By the ending of a file's name. */
view_format view_format_of(const char *path);

exit_status style_from_args(const args *args, style *style);

/* The size of a picture of something that is `aspect` times as wide as it is high. */
void style_picture_size(const style *style, double aspect, uint32_t *width, uint32_t *height);

#endif
