/* Finds the last frame of an extended XYZ file, and the places of its properties. */
#include "sim/io/xyz.h"

#include <string.h>
#include <strings.h>

#include "sim/io/lines.h"

#define PROPERTIES "Properties"

/* The value of `Properties` in a frame's second line, without any quotes; or nothing. */
static covey_stretch properties_in(covey_stretch line)
{
    const size_t length = strlen(PROPERTIES);
    for (const char *key = line.text; (size_t)(line.end - key) > length; key++) {
        if (strncasecmp(key, PROPERTIES, length) != 0)
            continue;
        const char *sign = key + length + strspn(key + length, "\" \t");
        if (sign >= line.end || *sign != '=')
            continue;
        covey_stretch rest = {sign + 1, line.end}, value = covey_take_word(&rest);
        if (covey_stretch_length(value) > 2 && strchr("\"'", *value.text) &&
            value.end[-1] == *value.text)
            value = (covey_stretch){value.text + 1, value.end - 1};
        if (memchr(value.text, ':', covey_stretch_length(value)))
            return value;
    }
    return (covey_stretch){line.end, line.end};
}

static bool take_heading(covey_lines *lines, uint32_t *rows, covey_stretch *properties)
{
    covey_stretch line;
    if (!covey_lines_next(lines, &line) ||
        !covey_stretch_whole(covey_stretch_trimmed(line), rows) || !covey_lines_next(lines, &line))
        return false;
    *properties = properties_in(line);
    return covey_stretch_length(*properties) > 0;
}

bool covey_is_xyz(const covey_source *source)
{
    covey_lines lines = covey_lines_of(NULL, source);
    uint32_t rows;
    covey_stretch properties;
    return take_heading(&lines, &rows, &properties);
}

static bool find_last_frame(covey_csv *csv, covey_stretch *properties)
{
    covey_lines lines = covey_lines_of(csv->reader, csv->source);
    covey_stretch line;
    for (covey_lines ahead = lines; covey_lines_next(&ahead, &line); ahead = lines) {
        const char *frame = line.text;
        uint32_t rows = 0;
        if (!take_heading(&lines, &rows, properties))
            return COVEY_REFUSE_AT(&lines, frame,
                                   "a frame should start here, with its count and then a line that "
                                   "has " PROPERTIES "=; check the count of the one before");
        csv->next = lines.next;
        for (uint32_t i = 0; i < rows; i++)
            if (!covey_lines_next(&lines, &line))
                return COVEY_REFUSE_AT(&lines, frame,
                                       "this frame ends after %u of its %u rows; the file is "
                                       "truncated, so remove the frame",
                                       i, rows);
    }
    return true;
}

static covey_stretch take_part(covey_stretch *properties)
{
    const char *colon = memchr(properties->text, ':', covey_stretch_length(*properties));
    covey_stretch part = {properties->text, colon ? colon : properties->end};
    properties->text = colon ? colon + 1 : properties->end;
    return part;
}

static void place_property(covey_csv *csv, covey_stretch name, uint32_t width)
{
    static const struct {
        const char *property;
        uint32_t part;
        const char *column;
    } known[] = {{"pos", 0, "x"},          {"pos", 1, "y"},       {"pos", 2, "z"},
                 {"velo", 0, "vx"},        {"velo", 1, "vy"},     {"velo", 2, "vz"},
                 {"group", 0, "group"},    {"momenta", 0, "px"},  {"momenta", 1, "py"},
                 {"momenta", 2, "pz"},     {"masses", 0, "mass"}, {"mass", 0, "mass"},
                 {"species", 0, "species"}};
    for (size_t i = 0; i < COVEY_COUNT(known); i++) {
        if (known[i].part >= width || !covey_stretch_is(name, known[i].property))
            continue;
        for (size_t column = 0; column < csv->column_count; column++)
            if (!strcmp(csv->columns[column].name, known[i].column) && !covey_csv_has(csv, column))
                covey_csv_place(csv, column, csv->width + known[i].part);
    }
    csv->width += width;
}

static bool has_column(const covey_csv *csv, const char *name)
{
    for (size_t column = 0; column < csv->column_count; column++)
        if (!strcmp(csv->columns[column].name, name))
            return covey_csv_has(csv, column);
    return false;
}

bool covey_xyz_open(covey_csv *csv, covey_reader *reader, const covey_source *source,
                    const covey_column *columns, size_t column_count)
{
    *csv = (covey_csv){reader, source, columns, column_count, .delimiter = ' ', .end = source->end};
    for (size_t i = 0; i < column_count; i++)
        csv->places[i] = SIZE_MAX;
    covey_stretch properties = {source->text, source->text};
    if (!find_last_frame(csv, &properties))
        return false;
    bool is_sound = true;
    for (covey_stretch rest = properties; is_sound && rest.text < rest.end;) {
        covey_stretch name = take_part(&rest);
        uint32_t width = 0;
        take_part(&rest); /* its type */
        is_sound = covey_stretch_whole(take_part(&rest), &width);
        place_property(csv, name, width);
    }
    is_sound &= has_column(csv, "y") && (has_column(csv, "vy") || has_column(csv, "py"));
    return is_sound || COVEY_REFUSE(reader, covey_source_mark(source, properties.text),
                                    "the properties must include pos:R:3, and velo:R:3 or "
                                    "momenta:R:3, as in species:S:1:pos:R:3:velo:R:3");
}
