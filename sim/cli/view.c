/* `covey view`: finds what is to be shown and in which format, and hands it to the code in view/.
 */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/cli/common/perform.h"
#include "sim/cli/view/html/sweep_page.h"
#include "sim/cli/view/viewer.h"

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
    return has_magic || path_has_format(path, ".mcap");
}

exit_status perform_view(const args *args)
{
    if (!args->scenario || !args->out)
        return report_error(STATUS_BAD_INPUT,
                            "view needs %s, as in 'covey view flock.yaml --out flock.html'",
                            args->scenario ? "--out" : "a scenario, a trace or a sweep's table");
    if (view_format_of(args->out) == VIEW_UNKNOWN)
        return report_error(STATUS_BAD_INPUT,
                            "--out must end in .html, .png, .mp4 or .gif, which %s does not",
                            args->out);
    style style;
    exit_status status = style_from_args(args, &style);
    if (status != STATUS_DONE)
        return status;
    if (path_has_format(args->scenario, ".csv") || path_has_format(args->scenario, ".tsv"))
        return view_sweep(args, &style);

    viewer viewer;
    bool is_made = false;
    status = viewer_open(&viewer, args, &style, is_trace(args->scenario));
    if (status == STATUS_DONE)
        status = style.view_format == VIEW_HTML  ? view_as_page(&viewer, &is_made)
                 : style.view_format == VIEW_PNG ? view_as_picture(&viewer, &is_made)
                                                 : view_as_video(&viewer, &is_made);
    return viewer_close(&viewer, status, is_made);
}
