/* `covey view`: finds what is to be shown, and as what. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/cli/commands.h"
#include "sim/cli/format/output_file.h"
#include "sim/cli/view/view_showing.h"
#include "sim/cli/view/html/sweep_page.h"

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
