/* Describes each table of statistics once, as its columns and a function that fills a row. The text
 * and the JSON are both made from those descriptions. */
#include "sim/cli/run/stats.h"

#include <string.h>

#include "sim/cli/common/number.h"

#define BUSIEST_SHOWN 10
#define MAX_COLUMNS 10

typedef enum cell_type {
    TEXT,
    WHOLE,
    SECONDS
} cell_type;

typedef struct column {
    const char *name; /* NULL marks the end of the columns */
    cell_type type;
} column;

typedef struct cell {
    char text[COVEY_NAME_ROOM];
    uint64_t whole;
    double seconds;
} cell;

typedef struct source {
    const covey_runtime *runtime;
    covey_busy_actor busiest[BUSIEST_SHOWN];
    size_t busy_count;
} source;

typedef enum row_status {
    NO_MORE,
    IDLE, /* the row has nothing to show, and is left out */
    FILLED
} row_status;

typedef struct table {
    const char *key, *title;
    row_status (*fill)(const source *from, size_t index, cell *cells);
    column columns[MAX_COLUMNS];
} table;

/* ---- The rows ---- */

static void put_text(cell **next, const char *text)
{
    (void)snprintf((*next)++->text, COVEY_NAME_ROOM, "%s", text);
}

static void put_name(cell **next, const source *from, covey_id id)
{
    covey_runtime_name(from->runtime, id, (*next)++->text, COVEY_NAME_ROOM);
}

static void put_whole(cell **next, uint64_t whole)
{
    (*next)++->whole = whole;
}

static void put_received(cell **next, const covey_traffic *traffic)
{
    put_whole(next, traffic->messages);
    put_whole(next, traffic->bytes);
    put_whole(next, traffic->timers);
}

static row_status fill_behaviour(const source *from, size_t index, cell *cells)
{
    covey_id id;
    covey_traffic traffic;
    if (!covey_stats_of_behaviour(from->runtime, index, &id, &traffic))
        return NO_MORE;
    uint64_t restarts = covey_runtime_restarts(from->runtime, id);
    put_text(&cells, covey_runtime_kind_name(from->runtime, id));
    put_whole(&cells, covey_runtime_nature(from->runtime, id) == COVEY_NATURE_KIND
                          ? covey_runtime_population(from->runtime, id)
                          : 1);
    put_received(&cells, &traffic);
    put_whole(&cells, traffic.sent);
    put_whole(&cells, restarts);
    cells->seconds = traffic.seconds;
    return traffic.messages || traffic.timers || traffic.sent || restarts ? FILLED : IDLE;
}

/* Each service has `max_members` consecutive indexes, some of which may be unused. A service has at
 * most one member for each of the runtime's threads, and one for the calling thread. */
static row_status fill_member(const source *from, size_t index, cell *cells)
{
    size_t max_members = covey_runtime_threads(from->runtime) + 1;
    covey_id id = covey_runtime_kind_at(from->runtime, index / max_members);
    covey_traffic traffic;
    if (!covey_stats_of_member(from->runtime, id, index % max_members, &traffic))
        return id == COVEY_NOBODY ? NO_MORE : IDLE;
    put_name(&cells, from, id);
    put_whole(&cells, index % max_members);
    put_received(&cells, &traffic);
    put_whole(&cells, traffic.notes);
    cells->seconds = traffic.seconds;
    return traffic.messages || traffic.timers || traffic.notes ? FILLED : IDLE;
}

static row_status fill_threads(const source *from, size_t index, cell *cells)
{
    covey_teamwork teamwork;
    if (index)
        return NO_MORE;
    covey_stats_of_threads(from->runtime, &teamwork);
    put_whole(&cells, covey_runtime_threads(from->runtime));
    put_whole(&cells, teamwork.shared_tasks);
    const double values[] = {teamwork.seconds, teamwork.serial_seconds, teamwork.parallel_seconds,
                             teamwork.serial_share};
    for (size_t i = 0; i < COVEY_COUNT(values); i++)
        cells[i].seconds = values[i];
    return FILLED;
}

static row_status fill_type(const source *from, size_t index, cell *cells)
{
    const covey_layout *type;
    covey_traffic traffic;
    if (!covey_stats_of_type(from->runtime, index, &type, &traffic))
        return NO_MORE;
    put_text(&cells, type->name);
    put_received(&cells, &traffic);
    return traffic.messages || traffic.timers ? FILLED : IDLE;
}

static row_status fill_busy_actor(const source *from, size_t index, cell *cells)
{
    if (index >= from->busy_count)
        return NO_MORE;
    put_name(&cells, from, from->busiest[index].actor);
    put_whole(&cells, from->busiest[index].received);
    put_whole(&cells, from->busiest[index].sent);
    return FILLED;
}

static row_status fill_dead_letters(const source *from, size_t index, cell *cells)
{
    covey_dead_letters dead;
    if (!covey_stats_of_dead_letters(from->runtime, index, &dead))
        return NO_MORE;
    put_text(&cells, dead.type->name);
    put_whole(&cells, dead.count);
    put_whole(&cells, dead.tick);
    put_name(&cells, from, dead.from);
    put_name(&cells, from, dead.to);
    put_text(&cells, covey_drop_phrase(dead.why));
    return FILLED;
}

/* clang-format off */
#define RECEIVED {"messages", WHOLE}, {"bytes", WHOLE}, {"timers", WHOLE}

static const table tables[] = {
    {"behaviours", "By behaviour", fill_behaviour,
     {{"name", TEXT}, {"actors", WHOLE}, RECEIVED, {"sent", WHOLE}, {"restarts", WHOLE},
      {"seconds", SECONDS}}},
    {"members", "Members of services", fill_member,
     {{"service", TEXT}, {"member", WHOLE}, RECEIVED, {"notes", WHOLE}, {"seconds", SECONDS}}},
    {"teamwork", "Threads", fill_threads,
     {{"count", WHOLE}, {"shared_tasks", WHOLE}, {"tick_seconds", SECONDS},
      {"serial_seconds", SECONDS}, {"parallel_seconds", SECONDS}, {"serial_share", SECONDS}}},
    {"types", "By type", fill_type, {{"name", TEXT}, RECEIVED}},
    {"busiest", "Busiest actors", fill_busy_actor,
     {{"actor", TEXT}, {"received", WHOLE}, {"sent", WHOLE}}},
    {"dead_letters", "Dead letters", fill_dead_letters,
     {{"type", TEXT}, {"count", WHOLE}, {"first_tick", WHOLE}, {"first_from", TEXT},
      {"first_to", TEXT}, {"why", TEXT}}},
};
/* clang-format on */

/* Fills in the next row that is not idle. Returns false after the last. */
static bool next_row(const table *table, const source *from, size_t *index, cell *cells)
{
    row_status status;
    while ((status = table->fill(from, (*index)++, cells)) == IDLE)
        continue;
    return status == FILLED;
}

static source source_of(const covey_runtime *runtime)
{
    source from = {.runtime = runtime};
    from.busy_count = covey_stats_busiest(runtime, from.busiest, BUSIEST_SHOWN);
    return from;
}

/* ---- As text ---- */

static void format_row(const table *table, cell *cells)
{
    for (size_t i = 0; table->columns[i].name; i++) {
        if (table->columns[i].type == WHOLE)
            (void)snprintf(cells[i].text, COVEY_NAME_ROOM, "%s",
                           format_grouped(cells[i].whole).text);
        else if (table->columns[i].type == SECONDS)
            (void)snprintf(cells[i].text, COVEY_NAME_ROOM, "%.4f", cells[i].seconds);
    }
}

/* Prints a row, or the headings if `cells` is NULL. Text is aligned to the left, and is not padded
 * at the end of a line. */
static void print_row(FILE *stream, const table *table, const int *widths, const cell *cells)
{
    for (size_t i = 0; table->columns[i].name; i++) {
        int width = table->columns[i + 1].name ? -widths[i] : 0;
        (void)fprintf(stream, "  %*s", table->columns[i].type == TEXT ? width : widths[i],
                      cells ? cells[i].text : table->columns[i].name);
    }
    (void)fputc('\n', stream);
}

static void print_table(FILE *stream, const table *table, const source *from)
{
    cell cells[MAX_COLUMNS];
    int widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; table->columns[i].name; i++)
        widths[i] = (int)strlen(table->columns[i].name);
    bool has_rows = false;
    for (size_t index = 0; next_row(table, from, &index, cells); has_rows = true) {
        format_row(table, cells);
        for (size_t i = 0; table->columns[i].name; i++)
            if ((int)strlen(cells[i].text) > widths[i])
                widths[i] = (int)strlen(cells[i].text);
    }
    (void)fprintf(stream, "\n%s%s\n", table->title, has_rows ? "" : ": none");
    if (has_rows)
        print_row(stream, table, widths, NULL);
    for (size_t index = 0; next_row(table, from, &index, cells);) {
        format_row(table, cells);
        print_row(stream, table, widths, cells);
    }
}

void print_stats(FILE *stream, const covey_runtime *runtime)
{
    source from = source_of(runtime);
    for (size_t i = 0; i < COVEY_COUNT(tables); i++)
        print_table(stream, &tables[i], &from);
}

/* ---- As JSON ---- */

static void write_row(covey_json *json, const table *table, const cell *cells)
{
    covey_json_begin_object(json, NULL);
    for (size_t i = 0; table->columns[i].name; i++) {
        const char *key = table->columns[i].name;
        if (table->columns[i].type == TEXT)
            covey_json_string(json, key, cells[i].text);
        else if (table->columns[i].type == WHOLE)
            covey_json_whole(json, key, cells[i].whole);
        else
            json_write_lossless(json, key, cells[i].seconds);
    }
    covey_json_end(json);
}

void write_stats(covey_json *json, const char *key, const covey_runtime *runtime)
{
    source from = source_of(runtime);
    covey_json_begin_object(json, key);
    for (const table *table = tables; table < tables + COVEY_COUNT(tables); table++) {
        cell cells[MAX_COLUMNS];
        covey_json_begin_array(json, table->key);
        for (size_t index = 0; next_row(table, &from, &index, cells);)
            write_row(json, table, cells);
        covey_json_end(json);
    }
    covey_json_end(json);
}
