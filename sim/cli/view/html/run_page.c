/* `covey view --out FILE.html`, for a scenario or a trace. */
#include <inttypes.h>
#include <stdarg.h>

#include "sim/cli/format/number_figure.h"
#include "sim/cli/view/html/frames.h"
#include "sim/cli/view/html/series.h"
#include "sim/cli/view/view_showing.h"

/* The camera's reach in an open world is the mean over this many frames on each side. */
#define STEADYING_FRAMES 10

typedef struct take {
    showing *showing;
    reel reel;
    series series;
} take;

static exit_status watch(void *user, bool is_last)
{
    take *take = user;
    if (reel_watch(&take->reel, is_last) && series_watch(&take->series, take->reel.world, is_last))
        return STATUS_DONE;
    return complain(STATUS_FAILED, "out of memory for the page; lower --budget");
}

/* ---- The data ---- */

static double steady_reach(const reel *reel, size_t index)
{
    size_t first = index > STEADYING_FRAMES ? index - STEADYING_FRAMES : 0, count = 0;
    double sum = 0;
    for (; first + count < reel->count && first + count <= index + STEADYING_FRAMES; count++)
        sum += reel->frames[first + count].focus.reach;
    return sum / (double)count;
}

static void write_frames(const reel *reel, bool is_exact, page *page)
{
    json_text *data = &page->data, rules = {0};
    size_t roster = 0, rule_count = 0;
    json_text_raw(&rules, "[");
    write_raw(data, "frames", "[");
    for (size_t i = 0; i < reel->count; i++) {
        const frame *frame = &reel->frames[i], *before = i ? frame - 1 : NULL;
        write_raw(data, NULL, "\n{");
        write_number(data, "tick", (double)frame->tick);
        write_numbers(data, "centre", frame->focus.centre, frame->sample.dimensions);
        write_number(data, "reach", steady_reach(reel, i));
        write_numbers(data, "sent", frame->sent, frame->flow_count);
        sample_write(&frame->sample, before ? &before->sample : NULL, &roster, is_exact, page);
        backdrop_write(&reel->workshop, &frame->backdrop, before ? &before->backdrop : NULL, page,
                       &rules, &rule_count);
        json_text_raw(data, "}");
    }
    json_text_raw(data, "]");
    write_raw(data, "rules", json_text_view(&rules));
    json_text_raw(data, "]");
    data->has_failed |= rules.has_failed;
    json_text_release(&rules);
}

static void write_world(const reel *reel, json_text *data)
{
    const covey_world_info *info = &reel->workshop.info;
    write_numbers(data, "size", info->size, info->dimensions);
    write_string(data, "edges", info->edges);
    write_raw(data, "grid", info->map_width ? "" : "null");
    if (info->map_width)
        relief_write_grid(&reel->workshop.relief, data);
    write_raw(data, "groups", "[");
    for (uint32_t group = 0; group < info->group_count; group++)
        write_string(data, NULL, covey_world_group_name(reel->world, group));
    json_text_raw(data, "],\"gates\":[");
    double line[4];
    const char *name;
    for (size_t i = 0; (name = covey_world_gate(reel->world, i, line)); i++) {
        write_raw(data, NULL, "{");
        write_string(data, "name", name);
        write_numbers(data, "line", line, COVEY_COUNT(line));
        json_text_raw(data, "}");
    }
    json_text_raw(data, "]");
}

/* ---- In words ---- */

COVEY_PRINTF(2, 3) static void say(json_text *text, const char *format, ...)
{
    char words[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    json_text_raw(text, words);
}

static void tell_world(const reel *reel, json_text *facts)
{
    const covey_world_info *info = &reel->workshop.info;
    size_t most = 0;
    bool varies = false;
    for (size_t i = 0; i < reel->count; i++) {
        most = reel->frames[i].alive > most ? reel->frames[i].alive : most;
        varies |= reel->frames[i].alive != reel->frames[0].alive;
    }
    say(facts, "%s%s boid%s · ", varies ? "Up to " : "", grouped(most).text, plural(most));
    if (strcmp(info->edges, "open") == 0)
        say(facts, "an open %" PRIu32 "-D world", info->dimensions);
    else
        for (uint32_t axis = 0; axis < info->dimensions; axis++)
            say(facts, "%s%g", axis ? " × " : "", info->size[axis]);
    say(facts, "%s", strcmp(info->edges, "wrap") == 0 ? ", wrapped" : "");
}

static void tell_facts(const reel *reel, json_text *facts)
{
    if (reel->workshop.info.group_count || reel->workshop.info.map_width)
        tell_world(reel, facts);
    else
        say(facts, "Actors with no place in a world");
    say(facts, " · ticks %s to %s", grouped(reel->frames[0].tick).text,
        grouped(reel->frames[reel->count - 1].tick).text);
}

static void tell_thinning(const take *take, bool is_exact, json_text *notes)
{
    const reel *reel = &take->reel;
    uint32_t scale = reel->workshop.relief.scale;
    whole_number asked = take->showing->request->every;
    bool fits = is_exact && reel->every == (asked.given ? asked.value : 1) &&
                reel->boid_every == 1 && !reel->routes.is_full;
    if (fits && reel->every == 1)
        say(notes, reel->workshop.info.group_count ? "Every boid is here at every tick."
                                                   : "Every tick is here.");
    else if (fits)
        say(notes, "Thinned by --every:");
    else
        say(notes, "Thinned, for a budget of %g MB:", (double)take->showing->look->budget / 1e6);
    if (reel->every > 1)
        say(notes, " one tick in %s is kept, and motion between them is interpolated;",
            grouped(reel->every).text);
    if (reel->boid_every > 1)
        say(notes, " one boid in %s is kept, by number, but all of any group of up to %d;",
            grouped(reel->boid_every).text, SMALL_GROUP);
    if (!is_exact)
        say(notes, " positions are rounded to 16 bits and velocities to 8;");
    if (reel->routes.is_full)
        say(notes, " the later paths are left out;");
    if (notes->size && notes->bytes[notes->size - 1] == ';')
        notes->bytes[notes->size - 1] = '.';
    if (scale > 1)
        say(notes, " The map is shown in blocks of %" PRIu32 " × %" PRIu32 " cells.", scale, scale);
    if (take->series.every > 1 && reel->every > 1)
        say(notes, " Metrics are %sat every frame and at one tick in %s.",
            reel->workshop.info.group_count ? "of all the boids, " : "",
            grouped(take->series.every).text);
}

static void compose(const take *take, bool is_exact, page *page)
{
    const look *look = take->showing->look;
    const reel *reel = &take->reel;
    json_text *data = &page->data, facts = {0}, notes = {0};
    page_begin(page, look, "run", take->showing->request->scenario);
    write_raw(data, "exact", is_exact ? "true" : "false");
    write_string(data, "colour", look->by_heading ? "heading" : "group");
    write_string(data, "field", take->showing->request->viewing.field);
    write_number(data, "trail", (double)look->trail);
    write_numbers(data, "turn", (double[]){look->yaw, look->pitch}, 2);
    write_world(reel, data);
    write_frames(reel, is_exact, page);
    write_number(
        data, "routes",
        (double)page_add_deflated(page, reel->routes.notes.bytes, reel->routes.notes.size));
    write_key(data, "flows");
    flows_write(&reel->flows, covey_world_runtime(reel->world), data);
    write_key(data, "metrics");
    series_write(&take->series, reel, data);
    tell_facts(reel, &facts);
    tell_thinning(take, is_exact, &notes);
    page_end(page, json_text_view(&facts), json_text_view(&notes));
    data->has_failed |= facts.has_failed || notes.has_failed;
    json_text_release(&facts);
    json_text_release(&notes);
}

/* The reel's own size is an estimate, so it is the page that decides. */
static exit_status publish(take *take)
{
    uint64_t budget = take->showing->look->budget;
    page page;
    for (bool is_exact = reel_size(&take->reel, true) <= budget;; is_exact = false) {
        compose(take, is_exact, &page);
        if (page_size(&page) <= budget || (!is_exact && !reel_thin(&take->reel)))
            break;
        page_release(&page);
    }
    exit_status status = page_size(&page) <= budget ? page_write(&page, &take->showing->out)
                                                    : complain_of_budget(&page);
    page_release(&page);
    return status;
}

exit_status show_as_page(showing *showing, bool *is_made)
{
    uint32_t field;
    exit_status status = showing_field(showing, &field);
    if (status != STATUS_DONE)
        return status;
    whole_number every = showing->request->every;
    uint64_t budget = showing->look->budget;
    take take = {.showing = showing};
    status = reel_open(&take.reel, showing->world, showing->first, every.given ? every.value : 1,
                       budget) &&
                     series_open(&take.series, showing->world, showing->first, budget)
                 ? showing_run(showing, watch, &take)
                 : complain(STATUS_FAILED, "out of memory");
    /* What led up to a failure is worth seeing too. */
    if (take.reel.count) {
        exit_status published = publish(&take);
        *is_made = published == STATUS_DONE;
        status = status == STATUS_DONE ? published : status;
    }
    reel_close(&take.reel);
    series_close(&take.series);
    return status;
}
