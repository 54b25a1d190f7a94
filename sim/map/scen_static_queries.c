/* Versions 1 and 1.0: a row for each query, which names its map. */
#include <string.h>

#include "sim/map/scen.h"

typedef struct row {
    covey_stretch map, width, height;
    covey_query_words query;
} row;

/* The map's name may hold spaces, so the row is taken from both ends. */
static bool split(covey_queries *queries, covey_stretch line, row *words)
{
    covey_query_words *query = &words->query;
    covey_stretch *from_last[] = {&query->length,  &query->goal_y, &query->goal_x, &query->start_y,
                                  &query->start_x, &words->height, &words->width};
    covey_stretch rest = line, bucket = covey_take_word(&rest);
    for (size_t i = 0; i < COVEY_COUNT(from_last); i++)
        *from_last[i] = covey_take_last_word(&rest);
    words->map = covey_stretch_trimmed(rest);
    if (!covey_stretch_length(words->map))
        return COVEY_REFUSE_AT(&queries->lines, line.end,
                               "this row is short; it needs a bucket, a map, its width and height, "
                               "the start's x and y, the goal's and a length, between tabs or "
                               "spaces");
    uint32_t number = 0;
    return covey_queries_whole(queries, bucket, "the bucket", UINT32_MAX, &number);
}

static bool read_named_map(covey_queries *queries, covey_stretch name)
{
    const char *path = NULL;
    if (!covey_queries_find(queries, name, &path) ||
        (!path && !covey_queries_find_namesake(queries, "", &path)) ||
        (!path && !covey_queries_find_namesake(queries, ".map", &path)))
        return false;
    covey_mark mark = covey_source_mark(queries->lines.source, name.text);
    if (!path)
        return COVEY_REFUSE(
            queries->lines.reader, mark,
            "the map %s is not beside this file; put it there, or give it first, as "
            "in 'covey path MAP --queries FILE'",
            covey_stretch_phrase(covey_bare_name(name)).text);
    return covey_chart_read_map(queries->lines.reader, queries->chart, path, &mark);
}

/* A name may simply be wrong, but one that leads to another map is meant. */
static bool check_same_map(covey_queries *queries, covey_stretch name, covey_stretch before)
{
    size_t length = covey_stretch_length(name);
    const char *path = NULL, *first = queries->chart->map_name;
    if (length == covey_stretch_length(before) && memcmp(name.text, before.text, length) == 0)
        return true;
    return covey_queries_find(queries, name, &path) &&
           (!path || strcmp(path, first) == 0 ||
            COVEY_REFUSE_AT(&queries->lines, name.text,
                            "this row is for %s, but the first is for %s; give each map a file of "
                            "its own queries",
                            path, first));
}

static bool add_row(covey_queries *queries, const row *words)
{
    uint32_t width = 0, height = 0;
    return covey_lines_side(&queries->lines, words->width, "width", &width) &&
           covey_lines_side(&queries->lines, words->height, "height", &height) &&
           covey_queries_check_size(queries, words->width.text, width, height) &&
           covey_queries_add(queries, &words->query, queries->chart->grid.cells);
}

bool covey_queries_read_static(covey_queries *queries)
{
    covey_stored_chart *chart = queries->chart;
    bool is_given = chart->map_name != NULL;
    covey_stretch line, before = {0};
    for (row words; covey_lines_next(&queries->lines, &line); before = words.map) {
        if (!split(queries, line, &words))
            return false;
        bool has_map = is_given || (before.text ? check_same_map(queries, words.map, before)
                                                : read_named_map(queries, words.map));
        if (!has_map || !add_row(queries, &words))
            return false;
    }
    return chart->map_name ||
           COVEY_REFUSE_AT(&queries->lines, line.text,
                           "there are no queries, and so no map; add a row for each query");
}
