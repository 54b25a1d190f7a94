/* Reads the .scen files of the Moving AI benchmarks, which list path queries and their lengths.
 * Version 1 is here, with what the versions share, and version 2 is in scen_v2.c. */
#include "sim/map/scen.h"

#include <string.h>

#include "runtime/base/os_file.h"
#include "sim/io/number.h"
#include "sim/map/read.h"

/* ---- One query ---- */

bool covey_scen_read_whole(covey_scen_file *file, covey_string_view word, const char *what,
                           uint32_t bound, uint32_t *whole)
{
    return (covey_view_to_whole(word, whole) && *whole < bound) ||
           COVEY_REFUSE_AT(&file->lines, word.text,
                           "%s must be a whole number from 0 to %u, not %s", what, bound - 1,
                           covey_view_quote(word).text);
}

static bool read_cell(covey_scen_file *file, covey_string_view x_word, covey_string_view y_word,
                      const char *what, uint32_t *cell)
{
    const covey_map_grid *grid = &file->chart->grid;
    uint32_t x = 0, y = 0;
    bool has_x = covey_view_to_whole(x_word, &x) && x < grid->width;
    if (has_x && covey_view_to_whole(y_word, &y) && y < grid->height) {
        *cell = covey_cell_word(x, y);
        return true;
    }
    covey_string_view wrong = has_x ? y_word : x_word;
    return COVEY_REFUSE_AT(&file->lines, wrong.text,
                           "the %s is outside the map: its %c must be a whole number from 0 to %u, "
                           "not %s",
                           what, has_x ? 'y' : 'x', (has_x ? grid->height : grid->width) - 1,
                           covey_view_quote(wrong).text);
}

static bool read_length(covey_scen_file *file, covey_string_view word, double *length)
{
    char text[COVEY_MAX_NUMBER_LENGTH + 1] = "";
    if (covey_view_length(word) < sizeof text)
        memcpy(text, word.text, covey_view_length(word));
    /* Lengths are never written with thousands separators. */
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    return (covey_number_read(text, length) && (*length >= 0 || *length == -1)) ||
           COVEY_REFUSE_AT(&file->lines, word.text,
                           "the length must be a number such as 12.5, or -1 for no path, not %s",
                           covey_view_quote(word).text);
}

bool covey_scen_add_query(covey_scen_file *file, const covey_scen_query *words,
                          const uint8_t *cells)
{
    covey_stored_chart *chart = file->chart;
    covey_trip trip = {0};
    double length = 0;
    if (!read_cell(file, words->start_x, words->start_y, "start", &trip.from) ||
        !read_cell(file, words->goal_x, words->goal_y, "goal", &trip.to) ||
        !read_length(file, words->length, &length))
        return false;
    if (length == 0 && trip.from != trip.to)
        length = -1;
    uint32_t x = covey_cell_x(trip.from), y = covey_cell_y(trip.from);
    if (length >= 0 && cells && cells[(size_t)y * chart->grid.width + x] >= COVEY_WALL)
        return COVEY_REFUSE_AT(&file->lines, words->start_x.text,
                               "the start (%u, %u) is in a wall; check that this is the right map, "
                               "and that x comes before y",
                               x, y);

    const covey_allocator *allocator = &chart->arena.allocator;
    size_t count = chart->chart.trip_count;
    if (!covey_reserve(allocator, &chart->trips, &chart->trip_capacity, count + 1, sizeof trip) ||
        !covey_reserve(allocator, &chart->lengths, &chart->length_capacity, count + 1,
                       sizeof length))
        return covey_reader_out_of_memory(file->lines.reader);
    chart->trips[count] = trip;
    chart->lengths[count] = length;
    chart->chart.trip_count++;
    return true;
}

bool covey_scen_check_size(covey_scen_file *file, const char *place, uint32_t width,
                           uint32_t height)
{
    const covey_map_grid *grid = &file->chart->grid;
    if (width == grid->width && height == grid->height)
        return true;
    return COVEY_REFUSE_AT(
        &file->lines, place,
        "this is for a map %u wide and %u high, but %s is %u wide and %u high; %s", width, height,
        file->chart->map_name, grid->width, grid->height,
        width == grid->height && height == grid->width
            ? "swap the two, and check the order of x and y"
            : "give the map that these queries are for");
}

/* ---- The files that a .scen file names ---- */

covey_string_view covey_base_name(covey_string_view name)
{
    covey_string_view base = {name.end, name.end};
    while (base.text > name.text && base.text[-1] != '/' && base.text[-1] != '\\')
        base.text--;
    return base;
}

/* If `*path` is still NULL, and the two parts joined name an existing file, sets `*path` to that.
 * Returns false only if there is no memory. */
static bool try_path(covey_scen_file *file, covey_string_view first, covey_string_view second,
                     const char **path)
{
    if (*path || covey_view_length(first) + covey_view_length(second) >= COVEY_PATH_SIZE)
        return true;
    const char *whole =
        covey_reader_format(file->lines.reader, "%.*s%.*s", (int)covey_view_length(first),
                            first.text, (int)covey_view_length(second), second.text);
    covey_file_info info;
    if (whole && covey_path_stat(whole, &info) && info.is_regular)
        *path = whole;
    return whole != NULL;
}

bool covey_scen_find_file(covey_scen_file *file, covey_string_view name, const char **path)
{
    const char *slash = strrchr(file->path, '/');
    covey_string_view folder = {file->path, slash ? slash + 1 : file->path};
    *path = NULL;
    if (!try_path(file, folder, covey_base_name(name), path))
        return false;
    if (name.text < name.end && *name.text == '/')
        folder.end = folder.text;
    return try_path(file, folder, name, path);
}

bool covey_scen_find_same_stem(covey_scen_file *file, const char *ending, const char **path)
{
    const char *dot = strrchr(file->path, '.');
    *path = NULL;
    return !dot || strchr(dot, '/') ||
           try_path(file, (covey_string_view){file->path, dot},
                    (covey_string_view){ending, ending + strlen(ending)}, path);
}

/* ---- Versions 1 and 1.0, which have a row for each query ---- */

typedef struct row {
    covey_string_view map, width, height;
    covey_scen_query query;
} row;

/* The map's name may hold spaces, so the row is parsed from both ends. */
static bool split(covey_scen_file *file, covey_string_view line, row *words)
{
    covey_scen_query *query = &words->query;
    covey_string_view *from_last[] = {&query->length,  &query->goal_y,  &query->goal_x,
                                      &query->start_y, &query->start_x, &words->height,
                                      &words->width};
    covey_string_view rest = line, bucket = covey_view_take_word(&rest);
    for (size_t i = 0; i < COVEY_COUNT(from_last); i++)
        *from_last[i] = covey_view_take_last_word(&rest);
    words->map = covey_view_trim(rest);
    if (!covey_view_length(words->map))
        return COVEY_REFUSE_AT(&file->lines, line.end,
                               "this row is short; it needs a bucket, a map, its width and height, "
                               "the start's x and y, the goal's and a length, between tabs or "
                               "spaces");
    uint32_t number = 0;
    return covey_scen_read_whole(file, bucket, "the bucket", UINT32_MAX, &number);
}

static bool read_named_map(covey_scen_file *file, covey_string_view name)
{
    const char *path = NULL;
    if (!covey_scen_find_file(file, name, &path) ||
        (!path && !covey_scen_find_same_stem(file, "", &path)) ||
        (!path && !covey_scen_find_same_stem(file, ".map", &path)))
        return false;
    covey_location location = covey_source_location(file->lines.source, name.text);
    if (!path)
        return COVEY_REFUSE(
            file->lines.reader, location,
            "the map %s is not beside this file; put it there, or give it first, as "
            "in 'covey path MAP --queries FILE'",
            covey_view_quote(covey_base_name(name)).text);
    return covey_chart_read_map(file->lines.reader, file->chart, path, &location);
}

/* A row's map name is ignored if no such file exists, since it may just be out of date. A name that
 * leads to a different file from the first row's is an error. */
static bool check_same_map(covey_scen_file *file, covey_string_view name, covey_string_view before)
{
    size_t length = covey_view_length(name);
    const char *path = NULL, *first = file->chart->map_name;
    if (length == covey_view_length(before) && memcmp(name.text, before.text, length) == 0)
        return true;
    return covey_scen_find_file(file, name, &path) &&
           (!path || strcmp(path, first) == 0 ||
            COVEY_REFUSE_AT(&file->lines, name.text,
                            "this row is for %s, but the first is for %s; give each map a file of "
                            "its own queries",
                            path, first));
}

static bool add_row(covey_scen_file *file, const row *words)
{
    uint32_t width = 0, height = 0;
    return covey_read_map_side(&file->lines, words->width, "width", &width) &&
           covey_read_map_side(&file->lines, words->height, "height", &height) &&
           covey_scen_check_size(file, words->width.text, width, height) &&
           covey_scen_add_query(file, &words->query, file->chart->grid.cells);
}

static bool read_v1(covey_scen_file *file)
{
    covey_stored_chart *chart = file->chart;
    bool is_given = chart->map_name != NULL;
    covey_string_view line, before = {0};
    for (row words; covey_lines_next(&file->lines, &line); before = words.map) {
        if (!split(file, line, &words))
            return false;
        bool has_map = is_given || (before.text ? check_same_map(file, words.map, before)
                                                : read_named_map(file, words.map));
        if (!has_map || !add_row(file, &words))
            return false;
    }
    return chart->map_name ||
           COVEY_REFUSE_AT(&file->lines, line.text,
                           "there are no queries, and so no map; add a row for each query");
}

/* ---- The whole file ---- */

/* The tolerance on a length depends on how many digits the version's files give. */
static const struct version {
    const char *name;
    double absolute_tolerance, relative_tolerance;
    bool (*read)(covey_scen_file *file);
} versions[] = {
    {"1", 0, 1e-5, read_v1},
    {"1.0", 0.00501, 0, read_v1},
    {"2", 0, 1e-5, covey_scen_read_v2},
    {"2.0", 0, 1e-5, covey_scen_read_v2},
};

static bool read_version(covey_scen_file *file)
{
    covey_lines_skip_title(&file->lines, (const char *const[]){"version"}, 1);
    covey_string_view line;
    covey_lines_next(&file->lines, &line);
    covey_string_view rest = line, word = covey_view_take_word(&rest), name = covey_view_trim(rest);
    if (!covey_view_is(word, "version"))
        return COVEY_REFUSE_AT(
            &file->lines, word.text,
            "a .scen file starts with 'version 1', 'version 1.0' or 'version 2', "
            "but this starts with %s",
            covey_view_quote(line).text);
    for (size_t i = 0; i < COVEY_COUNT(versions); i++)
        if (covey_view_is(name, versions[i].name)) {
            file->chart->absolute_tolerance = versions[i].absolute_tolerance;
            file->chart->relative_tolerance = versions[i].relative_tolerance;
            return versions[i].read(file);
        }
    return COVEY_REFUSE_AT(&file->lines, name.text, "the version must be 1, 1.0 or 2, not %s",
                           covey_view_quote(name).text);
}

/* A spreadsheet pads every line to the widest one, which has at least this many separators. */
#define MIN_SEPARATORS 6

static size_t count_in(const char *line, size_t length, char character)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += line[i] == character;
    return count;
}

/* Turns a spreadsheet's separators and quotes into spaces, so that every word keeps its column. */
static void blank_separators(char *line)
{
    for (size_t length; *line; line += length + strspn(line + length, "\r\n")) {
        length = strcspn(line, "\r\n");
        char separator = '\t';
        for (const char *next = ";,"; *next && separator == '\t'; next++)
            if (memchr(line, *next, length) && count_in(line, length, *next) >= MIN_SEPARATORS)
                separator = *next;
        bool is_quoted = false;
        for (char *next = line; next < line + length; next++) {
            is_quoted ^= *next == '"';
            if (*next == '"' || (*next == separator && !is_quoted))
                *next = ' ';
        }
    }
}

bool covey_chart_read_queries(covey_reader *reader, covey_stored_chart *chart, const char *path)
{
    covey_source source = {0};
    bool is_read = covey_source_read(reader, &source, path, COVEY_MAX_MAP_MEBIBYTES, NULL);
    if (is_read && strpbrk(source.text, ";,\""))
        blank_separators(source.block);
    is_read =
        is_read && read_version(&(covey_scen_file){covey_lines_of(reader, &source), chart, path});
    covey_source_clear(reader, &source);
    return is_read;
}
