/* Tells a trajectory that was cut short from one whose boids left the world.
 *
 * The file has no mark at its end. But covey writes the ticks in order, and the boids of each by
 * ascending id, so a cut takes away exactly the highest ids. Boids that arrive or are caught leave
 * gaps anywhere. */
#include "sim/scenario/start_truncation.h"

#include <string.h>

#include "sim/io/lines.h"

/* The loss of the highest ids is put down to a cut if chance would do it less often than this. */
#define LEAST_LIKELIHOOD 0.001
/* A float that is written with this many digits is right to about one part in a million. */
#define DIGITS_OF_A_FLOAT 7
/* In the name of an output that was not finished. */
#define UNFINISHED ".partial"

static bool read_id(covey_csv_cell cell, uint32_t *id)
{
    return covey_view_to_whole((covey_string_view){cell.text, cell.text + cell.length}, id);
}

void covey_truncation_add_row(covey_truncation *self, const char *row, double tick,
                              const covey_csv_cell *cells)
{
    covey_tick_rows *latest = &self->latest;
    uint32_t id = 0;
    self->is_unordered |=
        !read_id(cells[self->id_column], &id) ||
        (latest->count && (tick < latest->tick || (tick == latest->tick && id <= latest->last_id)));
    if (!latest->count || tick != latest->tick) {
        self->has_losses |= latest->kept < self->previous.count;
        self->previous = *latest;
        *latest = (covey_tick_rows){row, .tick = tick};
    }
    latest->count++;
    latest->kept += self->previous.count && id <= self->previous.last_id;
    latest->last_id = id;
    self->last_group = cells[self->group_column];
}

typedef struct tally {
    size_t all, in_last_group;
} tally;

/* Counts the rows of a tick whose ids are at most `most`. */
static tally count_rows(const covey_truncation *self, covey_csv csv, const covey_tick_rows *rows,
                        uint32_t most)
{
    covey_csv_cell cells[COVEY_MAX_WANTED_COLUMNS] = {0};
    tally found = {0};
    csv.next = rows->start;
    for (uint32_t id = 0; found.all < rows->count && covey_csv_next_row(&csv, cells) &&
                          read_id(cells[self->id_column], &id) && id <= most;
         found.all++)
        found.in_last_group += covey_csv_cells_equal(cells[self->group_column], self->last_group);
    return found;
}

/* The chance that `kept` of `all`, drawn at random, are all among the first `leading`. */
static double likelihood(size_t kept, size_t leading, size_t all)
{
    double chance = 1;
    for (size_t i = 0; i < kept && i < leading && chance >= LEAST_LIKELIHOOD; i++)
        chance *= (double)(leading - i) / (double)(all - i);
    return chance;
}

/* Whether the boids above the last id could have left, as the boids of a run do. */
static bool could_have_left(const covey_truncation *self, const covey_csv *csv)
{
    tally all = count_rows(self, *csv, &self->previous, UINT32_MAX);
    tally leading = count_rows(self, *csv, &self->previous, self->latest.last_id);
    tally kept = count_rows(self, *csv, &self->latest, UINT32_MAX);
    bool are_whole_groups = leading.in_last_group == all.in_last_group;
    bool have_others_left = self->has_losses || kept.all < leading.all;
    return are_whole_groups ||
           (have_others_left && likelihood(kept.in_last_group, leading.in_last_group,
                                           all.in_last_group) >= LEAST_LIKELIHOOD);
}

/* The digits and points that end the last line before `end`. */
static covey_csv_cell last_number(const char *start, const char *end)
{
    while (end > start && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    const char *text = end;
    while (text > start && strchr(".0123456789", text[-1]))
        text--;
    return (covey_csv_cell){text, (size_t)(end - text), false};
}

/* covey ends every line, but an editor may drop the last line ending. That is told from a cut by
 * the last boid being there, with a last number that has all its digits or has not changed. */
static bool has_whole_last_line(const covey_truncation *self, const covey_source *source)
{
    if (strchr("\r\n \t", source->end[-1]))
        return true;
    covey_csv_cell number = last_number(source->text, source->end);
    size_t digits = 0;
    for (size_t i = 0; i < number.length; i++)
        digits += number.text[i] != '.' && (digits || number.text[i] != '0');
    return self->previous.count && self->latest.last_id == self->previous.last_id &&
           (digits >= DIGITS_OF_A_FLOAT ||
            covey_csv_cells_equal(number, last_number(source->text, self->latest.start)));
}

bool covey_truncation_check(const covey_truncation *self, const covey_csv *csv)
{
    const covey_tick_rows *latest = &self->latest, *previous = &self->previous;
    const covey_source *source = csv->source;
    if (self->is_unordered || !latest->count)
        return true;
    const char *slash = strrchr(source->name, '/');
    bool is_unfinished = strstr(slash ? slash : source->name, UNFINISHED);
    if (is_unfinished && !previous->count)
        return COVEY_REFUSE(csv->reader, covey_source_location(source, latest->start),
                            "this unfinished trajectory has only tick %.15g, which may be "
                            "truncated; if all its %zu boids are there, take " UNFINISHED
                            " out of the file's name",
                            latest->tick, latest->count);
    if (previous->count && latest->last_id < previous->last_id &&
        (is_unfinished || !could_have_left(self, csv)))
        return COVEY_REFUSE(csv->reader, covey_source_location(source, latest->start),
                            "this trajectory seems truncated: tick %.15g stops at id %u, with %zu "
                            "boids, and tick %.15g has %zu; remove this line and all after it, or "
                            "if the others did leave, remove the earlier ticks",
                            latest->tick, latest->last_id, latest->count, previous->tick,
                            previous->count);
    return has_whole_last_line(self, source) ||
           COVEY_REFUSE(csv->reader, covey_source_location(source, source->end),
                        "this trajectory ends in the middle of a line, so it seems truncated; "
                        "remove the rows of tick %.15g, or if they are whole, end the line",
                        latest->tick);
}
