#include "sim/cli/view/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define USUAL_MEGABYTES 20
#define USUAL_TRAIL 20
#define LEAST_SIDE 16
#define MOST_SIDE 8192
/* A GIF's delays are in hundredths of a second, and browsers play a delay of 1 as if it were 10. */
#define MOST_GIF_FPS 50

medium medium_of(const char *path)
{
    static const struct {
        const char *ending;
        medium medium;
    } endings[] = {{".html", MEDIUM_PAGE},
                   {".htm", MEDIUM_PAGE},
                   {".png", MEDIUM_PNG},
                   {".mp4", MEDIUM_MP4},
                   {".gif", MEDIUM_GIF}};
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; ending && i < COVEY_COUNT(endings); i++)
        if (strcasecmp(ending, endings[i].ending) == 0)
            return endings[i].medium;
    return MEDIUM_NONE;
}

/* Two numbers with one of the `joiners` between them. */
static bool read_pair(const char *text, const char *joiners, double pair[2])
{
    size_t length = strcspn(text, joiners);
    char first[32], *end, *last;
    if (!length || length >= sizeof first || !text[length])
        return false;
    memcpy(first, text, length);
    first[length] = '\0';
    pair[0] = strtod(first, &end);
    pair[1] = strtod(text + length + 1, &last);
    return !*end && !*last && last > text + length + 1 && isfinite(pair[0]) && isfinite(pair[1]);
}

static bool is_side(double side)
{
    return side >= LEAST_SIDE && side <= MOST_SIDE && side == floor(side);
}

static exit_status read_size(const char *text, look *look)
{
    double size[2];
    if (!read_pair(text, "xX,", size) || !is_side(size[0]) || !is_side(size[1]))
        return complain(STATUS_BAD_INPUT,
                        "--size must be a width and a height from %d to %d pixels, as in "
                        "1280x720, not '%s'",
                        LEAST_SIDE, MOST_SIDE, text);
    look->width = (uint32_t)size[0];
    look->height = (uint32_t)size[1];
    if (look->medium == MEDIUM_MP4 && (look->width % 2 || look->height % 2))
        return complain(STATUS_BAD_INPUT, "--size must be even for an MP4, which %s is not", text);
    return STATUS_DONE;
}

static exit_status read_turn(const char *text, look *look)
{
    double turn[2];
    if (!read_pair(text, ",", turn) || fabs(turn[1]) > 90)
        return complain(STATUS_BAD_INPUT,
                        "--turn must be degrees round and degrees up, to 90, as in 30,20, not '%s'",
                        text);
    look->yaw = turn[0];
    look->pitch = turn[1];
    return STATUS_DONE;
}

/* Sets `is_second` by an option that has two values. */
static exit_status read_either(const char *option, const char *text, const char *first,
                               const char *second, bool *is_second)
{
    *is_second = text && strcmp(text, second) == 0;
    if (!text || *is_second || strcmp(text, first) == 0)
        return STATUS_DONE;
    return complain(STATUS_BAD_INPUT, "%s must be %s or %s, not '%s'", option, first, second, text);
}

/* An option that would do nothing is a mistake about what is being made. */
static exit_status check_fit(const request *request, medium medium)
{
    const viewing *asked = &request->viewing;
    bool is_film = medium == MEDIUM_MP4 || medium == MEDIUM_GIF;
    bool has_range = request->from_tick.given || request->until_tick.given || request->every.given;
    const char *misfit = NULL;
    if (asked->tick.given && medium != MEDIUM_PNG)
        misfit = "--tick is for a .png; --from and --until choose the ticks of anything else";
    else if (has_range && medium == MEDIUM_PNG)
        misfit = "a .png is of one tick, so give --tick and not --from, --until or --every";
    else if (asked->fps.given && !is_film)
        misfit = "--fps is for an .mp4 or a .gif";
    else if (asked->fps.value > MOST_GIF_FPS && medium == MEDIUM_GIF)
        misfit = "--fps must be from 1 to 50 for a .gif; raise --every to play it faster, or write "
                 "an .mp4";
    else if (asked->budget.given && medium != MEDIUM_PAGE)
        misfit = "--budget is for an .html page";
    else if (asked->size && (medium == MEDIUM_PAGE || medium == MEDIUM_NONE))
        misfit = "--size is for a picture or a film";
    return misfit ? complain(STATUS_BAD_INPUT, "%s", misfit) : STATUS_DONE;
}

exit_status look_of(const request *request, look *look)
{
    const viewing *asked = &request->viewing;
    medium medium = medium_of(request->out);
    *look = (struct look){
        .medium = medium,
        .theme = asked->theme,
        .yaw = 30,
        .pitch = 24,
        .trail = asked->trail.given ? asked->trail.value : USUAL_TRAIL,
        .budget = 1000000 * (asked->budget.given ? asked->budget.value : USUAL_MEGABYTES),
        .fps = asked->fps.given ? asked->fps.value : (medium == MEDIUM_GIF ? 25 : 30)};
    bool is_dark;
    exit_status status = read_either("--theme", asked->theme, "light", "dark", &is_dark);
    look->palette = is_dark ? &dark_palette : &light_palette;
    if (status == STATUS_DONE)
        status = read_either("--colour", asked->colour, "group", "heading", &look->by_heading);
    if (status == STATUS_DONE && asked->size)
        status = read_size(asked->size, look);
    if (status == STATUS_DONE && asked->turn)
        status = read_turn(asked->turn, look);
    return status == STATUS_DONE ? check_fit(request, medium) : status;
}

void look_size(const look *look, double aspect, uint32_t *width, uint32_t *height)
{
    double longer = look->medium == MEDIUM_GIF ? 640 : 1280;
    double shorter = fmax(longer / fmax(aspect, 1 / aspect), longer / 8);
    uint32_t sides[] = {(uint32_t)longer, (uint32_t)(shorter / 2) * 2};
    *width = look->width ? look->width : sides[aspect < 1];
    *height = look->height ? look->height : sides[aspect >= 1];
}
