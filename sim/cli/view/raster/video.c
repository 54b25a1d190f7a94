/* `covey view --out FILE.mp4`, and FILE.gif. */
#include "sim/cli/signals.h"
#include "sim/cli/view/raster/video_encoder.h"
#include "sim/cli/view/raster/render.h"
#include "sim/cli/view/view_showing.h"

/* Unless --every says otherwise, a long run is sped up to this. */
#define MP4_SECONDS 60
#define GIF_SECONDS 15

typedef struct shoot {
    const showing *showing;
    painter painter;
    encoder encoder;
    uint64_t every, frames;
} shoot;

static exit_status watch(void *user, bool is_last)
{
    shoot *shoot = user;
    uint64_t tick = covey_world_tick(shoot->showing->world);
    bool is_shot = is_last || (tick - shoot->showing->first) % shoot->every == 0;
    if (!painter_watch(&shoot->painter) || (is_shot && !painter_paint(&shoot->painter)))
        return complain(STATUS_FAILED, "out of memory");
    if (is_shot) {
        /* An interrupted write would leave half a frame in the pipe. */
        sigset_t before = interrupts_block();
        canvas_write_raw(&shoot->painter.canvas, shoot->encoder.frames);
        (void)fflush(shoot->encoder.frames);
        interrupts_unblock(&before);
        shoot->frames++;
    }
    return ferror(shoot->encoder.frames) ? STATUS_FAILED : STATUS_DONE;
}

static exit_status choose_every(showing *showing, uint64_t *every)
{
    const look *look = showing->look;
    *every = showing->request->every.value;
    if (showing->request->every.given)
        return STATUS_DONE;
    uint64_t most = look->fps * (look->medium == MEDIUM_GIF ? GIF_SECONDS : MP4_SECONDS);
    exit_status status =
        showing->last - showing->first > most ? showing_find_end(showing) : STATUS_DONE;
    *every = (showing->last - showing->first) / (most + 1) + 1;
    return status;
}

exit_status show_as_film(showing *showing, bool *is_made)
{
    const look *look = showing->look;
    shoot shoot = {.showing = showing};
    uint32_t field;
    exit_status status = showing_field(showing, &field);
    if (status == STATUS_DONE)
        status = choose_every(showing, &shoot.every);
    if (status != STATUS_DONE)
        return status;
    status = painter_open(&shoot.painter, showing->world, look, field)
                 ? encoder_start(&shoot.encoder, look, &shoot.painter.canvas, &showing->out)
                 : complain(STATUS_FAILED, "out of memory");
    if (status == STATUS_DONE) {
        status = showing_run(showing, watch, &shoot);
        exit_status encoded = encoder_finish(&shoot.encoder, &showing->out);
        *is_made = encoded == STATUS_DONE && shoot.frames;
        status = status == STATUS_DONE ? encoded : status;
    }
    painter_close(&shoot.painter);
    return status;
}
