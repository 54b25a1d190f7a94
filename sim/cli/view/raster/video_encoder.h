/* ffmpeg, taking raw frames through a pipe. No shell is involved, and the only name that it is
 * given is that of a draft. */
#ifndef COVEY_SIM_CLI_VIEW_RASTER_VIDEO_ENCODER_H
#define COVEY_SIM_CLI_VIEW_RASTER_VIDEO_ENCODER_H

#include <sys/types.h>

#include "sim/cli/view/raster/canvas.h"
#include "sim/cli/view/options.h"

typedef struct encoder {
    pid_t process;
    FILE *frames;
} encoder;

exit_status encoder_start(encoder *encoder, const look *look, const canvas *canvas,
                          const output *output);
/* Waits for it, and says so if it failed. */
exit_status encoder_finish(encoder *encoder, const output *output);

#endif
