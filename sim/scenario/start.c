#include "sim/scenario/start.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "actors/records.h"
#include "sim/scenario/notation.h"
#include "sim/scenario/rules.h"
#include "sim/scenario/section.h"
#include "sim/scenario/terrain.h"
#include "sim/scenario/xyz.h"

enum {
    X,
    Y,
    VX,
    VY,
    Z,
    VZ,
    TICK,
    GROUP,
    COLUMN_COUNT
};

static const covey_column columns[COLUMN_COUNT] = {
    [X] = {"x", .required = true, .numeric = true},
    [Y] = {"y", .required = true, .numeric = true},
    [VX] = {"vx", .required = true, .numeric = true},
    [VY] = {"vy", .required = true, .numeric = true},
    [Z] = {"z", .numeric = true},
    [VZ] = {"vz", .numeric = true},
    [TICK] = {"tick", .numeric = true},
    [GROUP] = {"group", .numeric = false},
};
_Static_assert(COLUMN_COUNT <= COVEY_MAX_WANTED_COLUMNS, "a table has room for these columns");

/* One pass over the rows of a file. */
typedef struct pass {
    covey_csv csv;
    covey_notation notation;
    covey_cell cells[COLUMN_COUNT];
    covey_cell tick_cell; /* the last that was read, to spare reading the same number again */
    double tick;
} pass;

/* A group that starts from the file. */
typedef struct taker {
    covey_boid_group *group;
    uint32_t number;
    size_t rows;   /* that name it, at the last tick */
    double tick;   /* the one at which `rows` were counted */
    bool is_named; /* at any tick */
} taker;

/* What a file holds, and for whom. */
typedef struct survey {
    covey_csv from; /* at the first row of the last tick */
    covey_notation notation;
    bool is_xyz; /* which gives groups by their numbers */
    double tick;
    size_t rows;       /* of that tick */
    covey_cell group;  /* the first that the file names */
    covey_cell stray;  /* one at that tick that no taker has; its text is NULL if there is none */
    bool goes_by_name; /* otherwise each taker has all the rows */
    taker takers[COVEY_MAX_GROUPS];
    size_t taker_count, latest_taker;
} survey;

static bool is_same_text(covey_cell a, covey_cell b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

static bool read_cell(pass *pass, int column, double *number)
{
    return covey_notation_read(&pass->notation, &pass->csv, columns[column].name,
                               pass->cells[column], number);
}

static covey_mark mark_of(const pass *pass, int column)
{
    return covey_source_mark(pass->csv.source, pass->cells[column].text);
}

/* A file without ticks is all of tick 0. */
static bool next_row(pass *pass)
{
    if (!covey_csv_row(&pass->csv, pass->cells))
        return false;
    if (!covey_csv_has(&pass->csv, TICK) ||
        (pass->tick_cell.text && is_same_text(pass->tick_cell, pass->cells[TICK])))
        return true;
    pass->tick_cell = pass->cells[TICK];
    pass->csv.failed = !read_cell(pass, TICK, &pass->tick);
    return !pass->csv.failed;
}

/* ---- Which rows are a group's ---- */

/* A trajectory puts an apostrophe before a name that a spreadsheet would take for a formula. */
static bool names_group(covey_cell cell, const covey_boid_group *group)
{
    if (cell.length > 1 && cell.text[0] == '\'' && strchr("=+-@'", cell.text[1])) {
        cell.text++;
        cell.length--;
    }
    return covey_cell_is(cell, group->name);
}

static bool numbers_group(covey_cell cell, uint32_t number)
{
    char *end = NULL;
    return cell.length && strtoul(cell.text, &end, 10) == number && end == cell.text + cell.length;
}

/* NULL if there is none. The search starts where the last ended, since groups come in stretches. */
static taker *taker_of(survey *survey, covey_cell cell)
{
    for (size_t tried = 0; tried < survey->taker_count; tried++) {
        taker *taker = &survey->takers[survey->latest_taker];
        if (survey->is_xyz ? numbers_group(cell, taker->number) : names_group(cell, taker->group))
            return taker;
        if (++survey->latest_taker == survey->taker_count)
            survey->latest_taker = 0;
    }
    return NULL;
}

/* A file of one group serves a group of any name, unless its own is reading it too. */
static void survey_row(survey *survey, const pass *pass)
{
    covey_cell group = pass->cells[GROUP];
    taker *taker = taker_of(survey, group);
    survey->group = survey->group.text ? survey->group : group;
    survey->goes_by_name |= taker || !is_same_text(survey->group, group);
    if (taker)
        taker->is_named = true;
    if (pass->tick != survey->tick)
        return;
    survey->rows++;
    if (taker) {
        taker->rows = taker->tick == pass->tick ? taker->rows + 1 : 1;
        taker->tick = pass->tick;
    } else if (!survey->stray.text) {
        survey->stray = group;
    }
}

static bool survey_file(covey_reader *reader, const covey_source *source, survey *survey)
{
    survey->is_xyz = covey_is_xyz(source);
    if (!(survey->is_xyz ? covey_xyz_open : covey_csv_open)(&survey->from, reader, source, columns,
                                                            COLUMN_COUNT))
        return false;
    pass pass = {survey->from, .notation = covey_notation_of(survey->from)};
    for (const char *row = pass.csv.next; next_row(&pass); row = pass.csv.next) {
        if (survey->rows == 0 || pass.tick > survey->tick) {
            survey->from.next = row;
            survey->tick = pass.tick;
            survey->rows = 0;
            survey->stray.text = NULL;
        }
        survey_row(survey, &pass);
    }
    survey->notation = pass.notation;
    /* A group may have any name. */
    return !pass.csv.failed && (pass.csv.places[GROUP] == 0 || covey_csv_check_last_row(&pass.csv));
}

/* A group of a trajectory may have died out, or not yet have been spawned. It could also be a slip,
 * if the file never names it and has rows that nobody takes. */
static bool check_named(const survey *survey, const taker *taker)
{
    bool is_trajectory = covey_csv_has(&survey->from, TICK);
    if (!survey->goes_by_name || taker->is_named || survey->is_xyz ||
        (is_trajectory && !survey->stray.text))
        return true;
    covey_cell other = survey->stray.text ? survey->stray : survey->group;
    return COVEY_REFUSE(survey->from.reader, covey_source_mark(survey->from.source, other.text),
                        "no row has the group %s; name the scenario's group as the file does, "
                        "such as %s, or remove the file's group column",
                        covey_quote(taker->group->name).text,
                        covey_quote_part(other.text, other.length).text);
}

/* ---- Boids ---- */

/* In 2-D, z and vz may be missing, blank or 0. */
static bool read_depth(pass *pass, const covey_scenario *scenario, double numbers[])
{
    bool deep = scenario->space.axes == 3;
    for (int column = Z; column <= VZ; column++) {
        if (deep && !covey_csv_has(&pass->csv, (size_t)column))
            return COVEY_REFUSE(pass->csv.reader, mark_of(pass, X),
                                "this file has no column %s, but world.size makes this a 3-D "
                                "world; add z and vz, or give size two numbers",
                                columns[column].name);
        if ((deep || pass->cells[column].length) && !read_cell(pass, column, &numbers[column]))
            return false;
        if (!deep && numbers[column] != 0)
            return COVEY_REFUSE(pass->csv.reader, mark_of(pass, column),
                                "a %s other than 0 needs a 3-D world; give world.size three "
                                "numbers, or remove the column",
                                columns[column].name);
    }
    return true;
}

static bool check_on_open_ground(pass *pass, const covey_scenario *scenario, double x, double y)
{
    const covey_space *space = &scenario->space;
    const double point[] = {covey_space_snap(space, x), covey_space_snap(space, y), 0, 0};
    for (int axis = 0; axis < COVEY_AXES; axis++)
        if (!(point[axis] >= 0 && point[axis] < space->size[axis]))
            return COVEY_REFUSE(pass->csv.reader, mark_of(pass, X + axis),
                                "this boid is outside the map: %s is %.12g, but must be at least 0 "
                                "and below %.12g",
                                columns[X + axis].name, axis ? y : x, scenario->size[axis]);
    covey_rectangle cell = covey_cells_under(scenario, point);
    return covey_map_is_open(scenario->map, (int32_t)cell.x, (int32_t)cell.y) ||
           COVEY_REFUSE(pass->csv.reader, mark_of(pass, X),
                        "this boid starts in a wall, at cell (%u, %u); move it to open ground",
                        cell.x, cell.y);
}

static bool read_boid(pass *pass, const covey_scenario *scenario, covey_boid3 *boid)
{
    double numbers[VZ + 1] = {0};
    for (int column = X; column <= VY; column++)
        if (!read_cell(pass, column, &numbers[column]))
            return false;
    if (!read_depth(pass, scenario, numbers) ||
        (scenario->map && !check_on_open_ground(pass, scenario, numbers[X], numbers[Y])))
        return false;
    for (int axis = 0; axis < scenario->space.axes; axis++) {
        int column = axis < COVEY_AXES ? X + axis : Z;
        if (!covey_may_start_at(scenario, axis, numbers[column]))
            return COVEY_REFUSE(pass->csv.reader, mark_of(pass, column),
                                "%s is %.12g, but the world runs %s; move the boid, or change "
                                "world.size",
                                columns[column].name, numbers[column],
                                covey_start_range(scenario, axis).text);
    }
    /* The slack admits a boid that flew at the limit, and whose velocity was rounded to floats. */
    double limit = covey_speed_limit(scenario);
    if (sqrt(numbers[VX] * numbers[VX] + numbers[VY] * numbers[VY] + numbers[VZ] * numbers[VZ]) >
        limit * (1 + 0x1p-20))
        return COVEY_REFUSE(pass->csv.reader, mark_of(pass, VX),
                            "this boid is too fast; with this world.size and dt, keep its speed "
                            "within %g",
                            limit);
    *boid = (covey_boid3){numbers[X],         numbers[Y],      (float)numbers[VX],
                          (float)numbers[VY], .z = numbers[Z], .vz = (float)numbers[VZ]};
    return true;
}

static bool make_room(covey_reader *reader, const covey_scenario *scenario, const survey *survey)
{
    for (const taker *taker = survey->takers; taker < survey->takers + survey->taker_count;
         taker++) {
        if (!check_named(survey, taker))
            return false;
        size_t own = taker->tick == survey->tick ? taker->rows : 0;
        taker->group->count = 0;
        taker->group->boids = covey_allocate_zeroed(&reader->store->allocator,
                                                    survey->goes_by_name ? own : survey->rows,
                                                    covey_boid_size(&scenario->space));
        if (!taker->group->boids)
            return covey_reader_exhausted(reader);
    }
    return true;
}

static bool deal_rows(const covey_scenario *scenario, survey *survey)
{
    pass pass = {survey->from, .notation = survey->notation};
    while (next_row(&pass)) {
        const taker *taker =
            survey->goes_by_name ? taker_of(survey, pass.cells[GROUP]) : survey->takers;
        if (pass.tick != survey->tick || !taker)
            continue;
        covey_boid3 boid;
        if (!read_boid(&pass, scenario, &boid))
            return false;
        for (size_t left = survey->goes_by_name ? 1 : survey->taker_count; left; left--, taker++) {
            boid.group = taker->number;
            covey_boid_put(&scenario->space, taker->group->boids, (size_t)taker->group->count++,
                           &boid);
        }
    }
    return !pass.csv.failed && covey_notation_check(&pass.notation, &pass.csv);
}

/* Reads the file of group `first` once, for that group and all later ones that share it. */
static bool read_file(covey_reader *reader, covey_scenario *scenario, uint32_t first)
{
    const char *path = scenario->groups[first].start;
    const covey_mark *named_at = &covey_given(scenario->groups[first].node, "start")->mark;
    survey survey = {0};
    for (uint32_t i = first; i < scenario->group_count; i++)
        if (scenario->groups[i].start && strcmp(scenario->groups[i].start, path) == 0)
            survey.takers[survey.taker_count++] = (taker){&scenario->groups[i], .number = i};
    covey_source source = {0};
    bool is_read = covey_source_read(reader, &source, path, COVEY_MAX_START_MEBIBYTES, named_at) &&
                   survey_file(reader, &source, &survey) && make_room(reader, scenario, &survey) &&
                   deal_rows(scenario, &survey);
    covey_source_release(reader, &source);
    return is_read;
}

bool covey_read_starts(covey_reader *reader, covey_scenario *scenario)
{
    for (uint32_t i = 0; i < scenario->group_count; i++) {
        const covey_boid_group *group = &scenario->groups[i];
        if (group->start && !group->boids && !read_file(reader, scenario, i))
            return false;
    }
    return true;
}
