/* Each table is a list of rows, which one pair of writers makes into text or into JSON. */
#include "sim/cli/run/stats.h"

#include <string.h>

#include "sim/cli/common/number.h"

#define BUSIEST_SHOWN 10
#define MOST_COLUMNS 10

typedef enum cell_sort {
    TEXT,
    WHOLE,
    SECONDS
} cell_sort;

typedef struct column {
    const char *name; /* NULL after the last */
    cell_sort sort;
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
    IDLE, /* so it is left out */
    FILLED
} row_status;

typedef struct table {
    const char *key, *title;
    row_status (*fill)(const source *from, size_t index, cell *cells);
    column columns[MOST_COLUMNS];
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

static void put_receipts(cell **next, const covey_traffic *traffic)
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
    put_receipts(&cells, &traffic);
    put_whole(&cells, traffic.sent);
    put_whole(&cells, restarts);
    cells->seconds = traffic.seconds;
    return traffic.messages || traffic.timers || traffic.sent || restarts ? FILLED : IDLE;
}

/* No service has more members than the calling thread and a worker for each of the others. */
static row_status fill_member(const source *from, size_t index, cell *cells)
{
    size_t places = covey_runtime_threads(from->runtime) + 1;
    covey_id id = covey_runtime_kind_at(from->runtime, index / places);
    covey_traffic traffic;
    if (!covey_stats_of_member(from->runtime, id, index % places, &traffic))
        return id == COVEY_NOBODY ? NO_MORE : IDLE;
    put_name(&cells, from, id);
    put_whole(&cells, index % places);
    put_receipts(&cells, &traffic);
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
    const double figures[] = {teamwork.seconds, teamwork.serial_seconds, teamwork.parallel_seconds,
                              teamwork.serial_share};
    for (size_t i = 0; i < COVEY_COUNT(figures); i++)
        cells[i].seconds = figures[i];
    return FILLED;
}

static row_status fill_type(const source *from, size_t index, cell *cells)
{
    const covey_layout *type;
    covey_traffic traffic;
    if (!covey_stats_of_type(from->runtime, index, &type, &traffic))
        return NO_MORE;
    put_text(&cells, type->name);
    put_receipts(&cells, &traffic);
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
    covey_dead_letters letters;
    if (!covey_stats_of_dead_letters(from->runtime, index, &letters))
        return NO_MORE;
    put_text(&cells, letters.type->name);
    put_whole(&cells, letters.count);
    put_whole(&cells, letters.tick);
    put_name(&cells, from, letters.from);
    put_name(&cells, from, letters.to);
    put_text(&cells, covey_drop_phrase(letters.why));
    return FILLED;
}

/* clang-format off */
#define RECEIPTS {"messages", WHOLE}, {"bytes", WHOLE}, {"timers", WHOLE}

static const table tables[] = {
    {"behaviours", "By behaviour", fill_behaviour,
     {{"name", TEXT}, {"actors", WHOLE}, RECEIPTS, {"sent", WHOLE}, {"restarts", WHOLE},
      {"seconds", SECONDS}}},
    {"members", "Members of services", fill_member,
     {{"service", TEXT}, {"member", WHOLE}, RECEIPTS, {"notes", WHOLE}, {"seconds", SECONDS}}},
    {"teamwork", "Threads", fill_threads,
     {{"count", WHOLE}, {"shared_tasks", WHOLE}, {"tick_seconds", SECONDS},
      {"serial_seconds", SECONDS}, {"parallel_seconds", SECONDS}, {"serial_share", SECONDS}}},
    {"types", "By type", fill_type, {{"name", TEXT}, RECEIPTS}},
    {"busiest", "Busiest actors", fill_busy_actor,
     {{"actor", TEXT}, {"received", WHOLE}, {"sent", WHOLE}}},
    {"dead_letters", "Dead letters", fill_dead_letters,
     {{"type", TEXT}, {"count", WHOLE}, {"first_tick", WHOLE}, {"first_from", TEXT},
      {"first_to", TEXT}, {"why", TEXT}}},
};
/* clang-format on */

/* Fills in the next row that is not idle. False after the last. */
static bool next_row(const table *shown, const source *from, size_t *index, cell *cells)
{
    row_status status;
    while ((status = shown->fill(from, (*index)++, cells)) == IDLE)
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

static void spell_row(const table *shown, cell *cells)
{
    for (size_t i = 0; shown->columns[i].name; i++) {
        if (shown->columns[i].sort == WHOLE)
            (void)snprintf(cells[i].text, COVEY_NAME_ROOM, "%s",
                           format_grouped(cells[i].whole).text);
        else if (shown->columns[i].sort == SECONDS)
            (void)snprintf(cells[i].text, COVEY_NAME_ROOM, "%.4f", cells[i].seconds);
    }
}

/* With no cells, the headings. Text goes to the left, and is not padded at the end of a line. */
static void print_row(FILE *stream, const table *shown, const int *widths, const cell *cells)
{
    for (size_t i = 0; shown->columns[i].name; i++) {
        int width = shown->columns[i + 1].name ? -widths[i] : 0;
        (void)fprintf(stream, "  %*s", shown->columns[i].sort == TEXT ? width : widths[i],
                      cells ? cells[i].text : shown->columns[i].name);
    }
    (void)fputc('\n', stream);
}

static void print_table(FILE *stream, const table *shown, const source *from)
{
    cell cells[MOST_COLUMNS];
    int widths[MOST_COLUMNS] = {0};
    for (size_t i = 0; shown->columns[i].name; i++)
        widths[i] = (int)strlen(shown->columns[i].name);
    bool has_rows = false;
    for (size_t index = 0; next_row(shown, from, &index, cells); has_rows = true) {
        spell_row(shown, cells);
        for (size_t i = 0; shown->columns[i].name; i++)
            if ((int)strlen(cells[i].text) > widths[i])
                widths[i] = (int)strlen(cells[i].text);
    }
    (void)fprintf(stream, "\n%s%s\n", shown->title, has_rows ? "" : ": none");
    if (has_rows)
        print_row(stream, shown, widths, NULL);
    for (size_t index = 0; next_row(shown, from, &index, cells);) {
        spell_row(shown, cells);
        print_row(stream, shown, widths, cells);
    }
}

void print_stats(FILE *stream, const covey_runtime *runtime)
{
    source from = source_of(runtime);
    for (size_t i = 0; i < COVEY_COUNT(tables); i++)
        print_table(stream, &tables[i], &from);
}

/* ---- As JSON ---- */

static void write_row(covey_json *json, const table *shown, const cell *cells)
{
    covey_json_begin_object(json, NULL);
    for (size_t i = 0; shown->columns[i].name; i++) {
        const char *key = shown->columns[i].name;
        if (shown->columns[i].sort == TEXT)
            covey_json_string(json, key, cells[i].text);
        else if (shown->columns[i].sort == WHOLE)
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
    for (const table *shown = tables; shown < tables + COVEY_COUNT(tables); shown++) {
        cell cells[MOST_COLUMNS];
        covey_json_begin_array(json, shown->key);
        for (size_t index = 0; next_row(shown, &from, &index, cells);)
            write_row(json, shown, cells);
        covey_json_end(json);
    }
    covey_json_end(json);
}
