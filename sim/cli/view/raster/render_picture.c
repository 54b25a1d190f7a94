/* `covey view --out FILE.png`. */
#include "sim/cli/view/raster/render.h"
#include "sim/cli/view/view_showing.h"

typedef struct sitting {
    showing *showing;
    painter painter;
} sitting;

static exit_status watch(void *user, bool is_last)
{
    sitting *sitting = user;
    const showing *showing = sitting->showing;
    /* With stop_when, any tick may turn out to be the last. */
    bool is_near = !showing->request->viewing.tick.given ||
                   showing->last - covey_world_tick(showing->world) <= showing->look->trail;
    if ((is_near && !painter_watch(&sitting->painter)) ||
        (is_last && !painter_paint(&sitting->painter)))
        return complain(STATUS_FAILED, "out of memory");
    return STATUS_DONE;
}

exit_status show_as_picture(showing *showing, bool *is_made)
{
    uint32_t field;
    exit_status status = showing_field(showing, &field);
    if (status != STATUS_DONE)
        return status;
    sitting sitting = {.showing = showing};
    status = painter_open(&sitting.painter, showing->world, showing->look, field)
                 ? showing_run(showing, watch, &sitting)
                 : complain(STATUS_FAILED, "out of memory");
    if (status == STATUS_DONE)
        status = canvas_write_png(&sitting.painter.canvas, &showing->out);
    *is_made = status == STATUS_DONE;
    painter_close(&sitting.painter);
    return status;
}
