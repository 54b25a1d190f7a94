#include "sim/io/sweep_table_headings.h"

#include <covey/sweep.h>
#include <string.h>
#include <strings.h>

#include "sim/scenario/keys.h"
#include "sim/io/csv_dialect_notation.h"

#define FINAL "_final"
#define LABEL_AS_R_SPELLS_IT "x."

/* ---- Finding the header ---- */

static bool starts_with(covey_cell cell, const char *start)
{
    return cell.length >= strlen(start) && strncasecmp(cell.text, start, strlen(start)) == 0;
}

/* Only its first step is looked at. The scenario judges the rest, and knows the remedies. */
static bool is_key(covey_cell cell)
{
    for (size_t i = 0; i < covey_top_section.key_count; i++) {
        const char *name = covey_top_section.keys[i].name;
        size_t length = strlen(name);
        if (starts_with(cell, name) && (cell.length == length || cell.text[length] == '.'))
            return true;
    }
    return false;
}

static bool is_label(covey_cell cell)
{
    return starts_with(cell, COVEY_LABEL_PREFIX) || starts_with(cell, LABEL_AS_R_SPELLS_IT);
}

static bool is_idle(covey_cell cell)
{
    /* Data frames and spreadsheets number their rows in such a column. */
    static const char *const names[] = {"", "#", "index", "level_0", "X", "X.1", "...1"};
    return covey_cell_is_among(cell, names, COVEY_COUNT(names)) || starts_with(cell, "Unnamed:");
}

/* The line with the most cells wins, so a wrong delimiter must not make a clean header. */
covey_heading covey_judge_result(covey_cell cell)
{
    if (is_idle(cell))
        return COVEY_HEADING_IDLE;
    return !cell.quoted && strcspn(cell.text, ",;\t|") < cell.length ? COVEY_HEADING_STRANGE
                                                                     : COVEY_HEADING_WANTED;
}

covey_heading covey_judge_case(covey_cell cell)
{
    covey_heading heading = covey_judge_result(cell);
    if (heading != COVEY_HEADING_WANTED)
        return heading;
    return is_label(cell) || is_key(cell) ? COVEY_HEADING_WANTED : COVEY_HEADING_STRANGE;
}

/* ---- Keys ---- */

static const covey_key *key_like(const covey_section *section, const char *step, size_t length)
{
    for (const covey_key *key = section->keys; key < section->keys + section->key_count; key++)
        if (covey_cell_is_among((covey_cell){step, length, false}, &key->name, 1))
            return key;
    return NULL;
}

/* As groups.NAME and events.N are: a name or a number comes before its keys. */
static bool is_one_of_many(const covey_section *section)
{
    char last = section->path[strlen(section->path) - 1];
    return last >= 'A' && last <= 'Z';
}

static char *next_step(char *step)
{
    step += strcspn(step, ".");
    return step + (*step == '.');
}

bool covey_heading_is_label(const char *heading)
{
    return is_label((covey_cell){heading, strlen(heading), false});
}

bool covey_heading_tidy(char *heading)
{
    if (covey_heading_is_label(heading)) {
        memcpy(heading, COVEY_LABEL_PREFIX, sizeof COVEY_LABEL_PREFIX - 1);
        return true;
    }
    bool is_in_name = false; /* which may have dots in it */
    char *step = heading;
    for (const covey_section *section = &covey_top_section; section && *step;) {
        size_t length = strcspn(step, ".");
        const covey_key *key = key_like(section, step, length);
        if (!key && !is_in_name)
            return false;
        if (key) {
            memcpy(step, key->name, length);
            section = key->section;
            is_in_name = section && is_one_of_many(section);
            step = is_in_name ? next_step(step) : step;
        }
        step = next_step(step);
    }
    return true;
}

/* ---- The columns of results ---- */

/* In the order of their roles. */
static const char *const marks_of_a_run[] = {"seed", "hash", "ticks"};

bool covey_header_is_of_results(const covey_header *header)
{
    size_t found = 0;
    for (size_t mark = 0; mark < COVEY_COUNT(marks_of_a_run); mark++)
        for (size_t i = 0; i < header->count && found == mark; i++)
            found += covey_cell_is_among(header->wanted[i], &marks_of_a_run[mark], 1);
    return found == COVEY_COUNT(marks_of_a_run);
}

static bool is_final_of(const char *name, const char *mean)
{
    size_t length = strlen(mean);
    return strncasecmp(name, mean, length) == 0 && strcasecmp(name + length, FINAL) == 0;
}

/* Each metric has two columns. That tells flock.boids, of a group called flock, from a key. */
static bool is_paired(char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (is_final_of(names[i], name) || is_final_of(name, names[i]))
            return true;
    return false;
}

/* COVEY_NOTE_COLUMN if the heading does not tell. */
static covey_column_role role_of(char *const *names, size_t count, char *name)
{
    for (size_t mark = 0; mark < COVEY_COUNT(marks_of_a_run); mark++) {
        if (strcasecmp(name, marks_of_a_run[mark]) == 0) {
            memcpy(name, marks_of_a_run[mark], strlen(name) + 1);
            return (covey_column_role)(COVEY_SEED_COLUMN + mark);
        }
    }
    if (is_paired(names, count, name))
        return COVEY_METRIC_COLUMN;
    return strcasecmp(name, "max_ticks") == 0 || covey_heading_tidy(name) ? COVEY_KEY_COLUMN
                                                                          : COVEY_NOTE_COLUMN;
}

/* Of the columns that are left, one with any number in it is a metric. */
static void find_numbers(covey_csv csv, covey_column_role *roles)
{
    size_t left = 0;
    for (size_t i = 0; i < csv.column_count; i++)
        left += roles[i] == COVEY_NOTE_COLUMN;
    for (covey_cell cells[COVEY_MAX_WANTED_COLUMNS]; left && covey_csv_row(&csv, cells);) {
        for (size_t i = 0; i < csv.column_count; i++) {
            if (roles[i] == COVEY_NOTE_COLUMN &&
                covey_notation_fits(&(covey_notation){0}, cells[i])) {
                roles[i] = COVEY_METRIC_COLUMN;
                left--;
            }
        }
    }
}

void covey_find_roles(const covey_csv *csv, char *const *names, covey_column_role *roles)
{
    size_t keys = 0;
    for (size_t i = 0; i < csv->column_count; i++) {
        roles[i] = role_of(names, csv->column_count, names[i]);
        if (i >= 2 && roles[i - 2] == COVEY_SEED_COLUMN && roles[i - 1] == COVEY_HASH_COLUMN &&
            roles[i] == COVEY_TICKS_COLUMN)
            keys = i - 2;
    }
    /* Where the order is still a sweep's, a key may have been renamed. */
    for (size_t i = 0; i < keys; i++)
        roles[i] = roles[i] == COVEY_NOTE_COLUMN ? COVEY_KEY_COLUMN : roles[i];
    find_numbers(*csv, roles);
}
