/* `covey view`: finds what is to be shown, and as what. */
#include "sim/cli/view/view.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/cli/commands.h"
#include "sim/cli/format/output_file.h"
#include "sim/cli/run/progress.h"
#include "sim/cli/signals.h"
#include "sim/cli/trace/trace.h"
#include "sim/cli/view/html/sweep_page.h"
#include "sim/cli/view/raster/render.h"
#include "sim/cli/warnings.h"

/* By its first bytes, unless reading them would take them from a pipe. */
static bool is_trace(const char *path)
{
    static const char magic[] = "\x89MCAP";
    char start[sizeof magic - 1];
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    bool has_magic =
        file && fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof start) == 0;
    if (file)
        (void)fclose(file);
    return has_magic || names_format(path, ".mcap");
}

exit_status perform_view(const request *request)
{
    if (!request->scenario || !request->out)
        return complain(STATUS_BAD_INPUT,
                        "view needs %s, as in 'covey view flock.yaml --out flock.html'",
                        request->scenario ? "--out" : "a scenario, a trace or a sweep's table");
    if (medium_of(request->out) == MEDIUM_NONE)
        return complain(STATUS_BAD_INPUT,
                        "--out must end in .html, .png, .mp4 or .gif, which %s does not",
                        request->out);
    look look;
    exit_status status = look_of(request, &look);
    if (status != STATUS_DONE)
        return status;
    if (names_format(request->scenario, ".csv") || names_format(request->scenario, ".tsv"))
        return show_sweep(request, &look);

    showing showing;
    bool is_made = false;
    status = showing_open(&showing, request, &look, is_trace(request->scenario));
    if (status == STATUS_DONE)
        status = look.medium == MEDIUM_PAGE  ? show_as_page(&showing, &is_made)
                 : look.medium == MEDIUM_PNG ? show_as_picture(&showing, &is_made)
                                             : show_as_film(&showing, &is_made);
    return showing_close(&showing, status, is_made);
}

/* A picture is of one tick, and needs those just before it for the trails. */
static exit_status choose_ticks(showing *showing, uint64_t first, uint64_t last)
{
    const request *request = showing->request;
    bool is_picture = showing->look->medium == MEDIUM_PNG;
    whole_number from = request->from_tick,
                 until = is_picture ? request->viewing.tick : request->until_tick;
    showing->last = until.given ? until.value : last;
    showing->first = from.given ? from.value : first;
    if (showing->last < first || showing->last > last || showing->first < first ||
        showing->first > showing->last)
        return complain(STATUS_BAD_INPUT, "%s, from %" PRIu64 " to %" PRIu64 "%s",
                        is_picture
                            ? "--tick must be one of the run's ticks"
                            : "--from and --until must be in order, and among the run's ticks",
                        first, last, showing->trace ? "" : "; --ticks makes it longer");
    if (is_picture && showing->trace && showing->last - first > showing->look->trail)
        showing->first = showing->last - showing->look->trail;
    return STATUS_DONE;
}

static exit_status open_scenario(showing *showing)
{
    exit_status status = request_open_world(showing->request, &showing->world);
    if (status != STATUS_DONE)
        return status;
    return choose_ticks(showing, 0, covey_world_final_tick(showing->world));
}

static exit_status open_trace(showing *showing)
{
    const request *request = showing->request;
    if (request->override_count)
        return complain(STATUS_BAD_INPUT,
                        "a trace is shown as it was run, without --set, --seed or --ticks; use "
                        "--until, or branch it with 'covey resume'");
    exit_status status = request_open_trace(request->scenario, &showing->trace);
    if (status != STATUS_DONE)
        return status;
    const covey_trace_facts *facts = covey_trace_facts_of(showing->trace);
    status = choose_ticks(showing, facts->first_tick, facts->last_tick);
    if (status != STATUS_DONE)
        return status;
    return request_replay(request, showing->trace, showing->first, showing->last, &showing->world);
}

static exit_status open_output(showing *showing)
{
    const request *request = showing->request;
    showing->out = (output){.option = "--out", .path = request->out, .is_whole = true};
    exit_status status =
        outputs_open(&showing->out, 1, (sources){request, .world = showing->world}, NULL);
    showing->is_open = status == STATUS_DONE;
    return status;
}

/* Other actors have no place in the world. */
static exit_status check_drawable(const showing *showing)
{
    covey_world_info info = {.struct_size = sizeof info};
    if (showing->look->medium == MEDIUM_PAGE ||
        covey_world_describe(showing->world, &info) != COVEY_OK || info.group_count ||
        info.map_width)
        return STATUS_DONE;
    return complain(STATUS_BAD_INPUT, "there are no boids and no map to draw; an .html page shows "
                                      "the metrics and messages of other actors");
}

exit_status showing_open(showing *showing, const request *request, const look *look, bool is_trace)
{
    *showing = (struct showing){.request = request, .look = look};
    exit_status status = is_trace ? open_trace(showing) : open_scenario(showing);
    if (status == STATUS_DONE)
        status = check_drawable(showing);
    return status == STATUS_DONE ? open_output(showing) : status;
}

exit_status showing_close(showing *showing, exit_status status, bool is_made)
{
    if (showing->is_open && is_made)
        status = outputs_close(&showing->out, 1, status);
    else if (showing->is_open)
        outputs_discard(&showing->out, 1);
    covey_world_close(showing->world);
    covey_trace_close(showing->trace);
    return status;
}

static covey_status step(showing *showing, uint32_t ticks, bool *is_over)
{
    covey_world *world = showing->world;
    covey_status status = showing->trace ? covey_world_step(world, ticks)
                                         : covey_world_advance(world, ticks, is_over);
    if (showing->trace)
        *is_over = covey_world_replay_has_ended(world);
    else
        *is_over |= covey_world_tick(world) >= showing->last;
    return status;
}

exit_status showing_find_end(showing *showing)
{
    covey_world *world = showing->world;
    if (showing->trace || !covey_world_may_stop_early(world))
        return STATUS_DONE;
    void *start = NULL;
    size_t size;
    covey_status status = covey_world_snapshot(world, &start, &size);
    if (status == COVEY_OK) {
        progress progress = progress_start(!showing->request->quiet, showing->last);
        /* A tick that fails will fail again, and is reported then. */
        bool is_over = false;
        warnings_mute_worlds(true);
        for (uint32_t ticks = 0;
             !is_over && !is_interrupted() && step(showing, ticks, &is_over) == COVEY_OK; ticks = 1)
            progress_update(&progress, covey_world_tick(world));
        progress_end(&progress);
        if (is_over && covey_world_tick(world) >= showing->first)
            showing->last = covey_world_tick(world);
        status = covey_world_restore(world, start, size);
        warnings_mute_worlds(false);
    }
    covey_release(NULL, start);
    if (status != COVEY_OK)
        return complain(STATUS_FAILED, "%s", covey_world_error(world)->message);
    return is_interrupted() ? complain(STATUS_INTERRUPTED, "interrupted before the first frame")
                            : STATUS_DONE;
}

exit_status showing_run(showing *showing, watcher *watch, void *user)
{
    covey_world *world = showing->world;
    progress progress = progress_start(!showing->request->quiet, showing->last);
    exit_status status = STATUS_DONE;
    bool is_over = false, is_cut_short = false, has_failed = false;
    for (uint32_t ticks = 0; status == STATUS_DONE && !is_over && !is_cut_short; ticks = 1) {
        has_failed = step(showing, ticks, &is_over) != COVEY_OK;
        if (has_failed)
            break;
        is_cut_short = is_interrupted();
        progress_update(&progress, covey_world_tick(world));
        if (covey_world_tick(world) >= showing->first)
            status = watch(user, is_over || is_cut_short);
    }
    progress_end(&progress);
    uint64_t tick = covey_world_tick(world);
    if (has_failed)
        return complain(STATUS_FAILED, "%s", covey_world_error(world)->message);
    if (status == STATUS_DONE && is_cut_short)
        return complain(STATUS_INTERRUPTED, "interrupted at tick %" PRIu64 " of %" PRIu64, tick,
                        showing->last);
    uint64_t wanted = showing->request->viewing.tick.given ? showing->last : showing->first;
    if (status == STATUS_DONE && tick < wanted)
        return complain(STATUS_BAD_INPUT,
                        "stop_when ends the run at tick %" PRIu64 ", before tick %" PRIu64
                        "; choose an earlier one",
                        tick, wanted);
    return status;
}

exit_status showing_field(const showing *showing, uint32_t *field)
{
    const char *name = showing->request->viewing.field;
    *field = name ? NO_FIELD : FIRST_FIELD;
    if (!name || covey_world_find_group(showing->world, name, field) == COVEY_OK)
        return STATUS_DONE;
    *field = NO_FIELD;
    if (strcmp(name, "none") == 0)
        return STATUS_DONE;
    return complain(STATUS_BAD_INPUT, "--field must be a group or none: %s",
                    covey_world_error(showing->world)->message);
}
