#include "sim/scenario/start.h"

#include <math.h>
#include <string.h>

#include "actors/records.h"
#include "sim/scenario/notation.h"
#include "sim/scenario/rules.h"
#include "sim/scenario/section.h"
#include "sim/scenario/terrain.h"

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

/* What a file holds at its last tick. */
typedef struct survey {
    covey_csv from; /* at the first row of that tick */
    covey_notation notation;
    double tick;
    size_t rows;
    covey_cell group; /* the first that it names */
    bool has_many_groups;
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

static bool survey_file(covey_reader *reader, const covey_source *source, survey *found)
{
    pass pass = {0};
    if (!covey_csv_open(&pass.csv, reader, source, columns, COLUMN_COUNT))
        return false;
    pass.notation = covey_notation_of(pass.csv);
    *found = (survey){.from = pass.csv};
    for (const char *row = pass.csv.next; next_row(&pass); row = pass.csv.next) {
        if (found->rows == 0 || pass.tick > found->tick) {
            *found = (survey){.from = pass.csv, .tick = pass.tick, .group = pass.cells[GROUP]};
            found->from.next = row;
        }
        if (pass.tick == found->tick) {
            found->rows++;
            found->has_many_groups |= !is_same_text(found->group, pass.cells[GROUP]);
        }
    }
    found->notation = pass.notation;
    return !pass.csv.failed;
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

/* A file of one group serves a group of any name, unless its own is reading it too. */
static bool goes_by_name(const covey_scenario *scenario, const covey_boid_group *group,
                         const survey *survey)
{
    for (uint32_t i = 0; i < scenario->group_count; i++) {
        const covey_boid_group *other = &scenario->groups[i];
        if (other->start && strcmp(other->start, group->start) == 0 &&
            names_group(survey->group, other))
            return true;
    }
    return survey->has_many_groups;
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

static bool next_row_of(pass *pass, const survey *survey, const covey_boid_group *only)
{
    while (next_row(pass))
        if (pass->tick == survey->tick && (!only || names_group(pass->cells[GROUP], only)))
            return true;
    return false;
}

static size_t count_rows(const survey *survey, const covey_boid_group *only)
{
    if (!only || (!survey->has_many_groups && names_group(survey->group, only)))
        return survey->rows;
    size_t rows = 0;
    for (pass pass = {.csv = survey->from, .notation = survey->notation};
         next_row_of(&pass, survey, only);)
        rows++;
    return rows;
}

static bool read_group(covey_reader *reader, const covey_scenario *scenario,
                       covey_boid_group *group, const survey *survey)
{
    const covey_boid_group *only = goes_by_name(scenario, group, survey) ? group : NULL;
    size_t rows = count_rows(survey, only);
    if (only && rows == 0)
        return COVEY_REFUSE(reader, covey_source_mark(survey->from.source, survey->group.text),
                            "no row has the group %s; name the scenario's group as the file does, "
                            "such as %s, or remove the file's group column",
                            covey_quote(group->name).text,
                            covey_quote_part(survey->group.text, survey->group.length).text);
    group->boids =
        covey_allocate_zeroed(&reader->store->allocator, rows, covey_boid_size(&scenario->space));
    if (!group->boids)
        return covey_reader_exhausted(reader);

    pass pass = {.csv = survey->from, .notation = survey->notation};
    for (group->count = 0; group->count < rows && next_row_of(&pass, survey, only);) {
        covey_boid3 boid;
        if (!read_boid(&pass, scenario, &boid))
            return false;
        boid.group = (uint32_t)(group - scenario->groups);
        covey_boid_put(&scenario->space, group->boids, (size_t)group->count++, &boid);
    }
    return !pass.csv.failed && covey_notation_check(&pass.notation, &pass.csv);
}

/* Reads the file of group `first` once, for that group and all later ones that share it. */
static bool read_file(covey_reader *reader, covey_scenario *scenario, uint32_t first)
{
    const char *path = scenario->groups[first].start;
    const covey_mark *named_at = &covey_given(scenario->groups[first].node, "start")->mark;
    covey_source source = {0};
    survey survey;
    bool is_read = covey_source_read(reader, &source, path, COVEY_MAX_START_MEBIBYTES, named_at) &&
                   survey_file(reader, &source, &survey);
    for (uint32_t i = first; is_read && i < scenario->group_count; i++) {
        covey_boid_group *group = &scenario->groups[i];
        if (group->start && strcmp(group->start, path) == 0)
            is_read = read_group(reader, scenario, group, &survey);
    }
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
