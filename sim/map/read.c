#include "sim/map/read.h"

#include <string.h>

#include "sim/map/format.h"

/* The first that recognises a file reads it. */
static const covey_map_format *const formats[] = {
    &covey_png_format,       &covey_raw_format,       &covey_raw_pgm_format,
    &covey_plain_pgm_format, &covey_moving_ai_format, &covey_plain_text_format};

#define CONVERT "convert it to PNG or PGM"

/* What people try, by how it starts. */
static const struct stranger {
    const char *start, *is, *remedy;
} strangers[] = {
    {"\xff\xd8\xff", "a JPEG image", CONVERT},
    {"GIF8", "a GIF image", CONVERT},
    {"BM", "a BMP image", CONVERT},
    {"II*", "a TIFF image", CONVERT},
    {"RIFF", "a WebP image or other media", CONVERT},
    {"P1", "a PBM image", CONVERT},
    {"P4", "a PBM image", CONVERT},
    {"P3", "a PPM image", CONVERT},
    {"P6", "a PPM image", CONVERT},
    {"\x1f\x8b", "compressed", "unpack it first"},
    {"PK\x03\x04", "a zip archive or a spreadsheet", "give the map as text, PNG or PGM"},
    {"version ", "a .scen file of queries, not a map", "give it to 'covey path --queries'"},
};

static bool check_start(covey_reader *reader, const char *name, const unsigned char *bytes,
                        size_t size)
{
    for (size_t i = 0; i < COVEY_COUNT(strangers); i++) {
        size_t length = strlen(strangers[i].start);
        if (size >= length && memcmp(bytes, strangers[i].start, length) == 0)
            return COVEY_REFUSE(reader, ((covey_mark){name, 1, 1}), "this is %s; %s",
                                strangers[i].is, strangers[i].remedy);
    }
    return true;
}

static const covey_map_format *format_of(const covey_source *source, bool is_text)
{
    for (size_t i = 0; i < COVEY_COUNT(formats); i++)
        if (formats[i]->is_text == is_text && formats[i]->recognises(source))
            return formats[i];
    return NULL;
}

bool covey_grid_read(covey_reader *reader, const char *name, const unsigned char *bytes,
                     size_t size, covey_grid *grid)
{
    *grid = (covey_grid){0};
    const char *start = size ? (const char *)bytes : "";
    covey_source source = {.name = name, .text = start, .end = start + size};
    const covey_map_format *format = format_of(&source, false);
    if (!format && check_start(reader, name, bytes, size) &&
        covey_source_copy(reader, &source, name, COVEY_MAX_MAP_MEBIBYTES, start, size))
        format = format_of(&source, true);
    covey_lines file = covey_lines_of(reader, &source);
    bool is_read = format && format->read(&file, grid);
    covey_source_release(reader, &source);
    return is_read;
}

covey_status covey_map_read(covey_map **map, const char *name, const unsigned char *bytes,
                            size_t size, const covey_allocator *allocator, covey_error *error)
{
    covey_error failure = {0};
    covey_store store = {.allocator = allocator ? *allocator : (covey_allocator){0}};
    covey_reader reader = {.store = &store, .error = &failure};
    covey_grid grid;
    *map = NULL;
    if (covey_grid_read(&reader, name, bytes, size, &grid)) {
        *map = covey_map_new(allocator, grid.width, grid.height, grid.cells);
        if (!*map)
            covey_reader_exhausted(&reader);
    }
    covey_release(allocator, grid.cells);
    covey_store_release(&store);
    return *map ? COVEY_OK : covey_error_set(error, failure.status, "%s", failure.message);
}
