/* Reads a map from a PGM, which is Netpbm's grey image. It has P2 or P5, the width, the height and
 * the value of white, and then the pixels, as text for P2 and as bytes for P5. If a file holds
 * several images, the first is the map. */
#include <string.h>

#include "sim/map/read.h"

/* Robot occupancy maps use this grey, out of 255, for unexplored space. */
#define UNKNOWN_SPACE 205

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Takes the next word that is not in a comment. It is empty at the end of the file. */
static covey_string_view next_word(covey_lines *file)
{
    const char *next = file->next, *end = file->source->end;
    for (bool in_comment = false; next < end; next++) {
        in_comment = *next == '#' || (in_comment && *next != '\n' && *next != '\r');
        if (!in_comment && !is_space(*next))
            break;
    }
    covey_string_view word = {next, next};
    while (word.end < end && !is_space(*word.end) && *word.end != '#')
        word.end++;
    file->next = word.end;
    return word;
}

static bool is_plain(const covey_source *source)
{
    covey_lines file = covey_lines_of(NULL, source);
    return covey_view_is(next_word(&file), "p2");
}

static bool is_raw(const covey_source *source)
{
    return source->end - source->text > 2 && memcmp(source->text, "P5", 2) == 0 &&
           (is_space(source->text[2]) || source->text[2] == '#');
}

/* True if a Netpbm image starts here, after any spaces. */
static bool starts_image(const char *next, const char *end)
{
    while (next < end && is_space(*next))
        next++;
    return end - next > 2 && next[0] == 'P' && next[1] >= '1' && next[1] <= '7' &&
           (is_space(next[2]) || next[2] == '#');
}

static covey_map_rules with_threshold(const covey_lines *file, covey_map_rules rules)
{
    if (rules.kind == COVEY_DEFAULT_THRESHOLD &&
        !(file->reader->format1 & COVEY_FORMAT1_LENIENT_IMAGES)) {
        rules.kind = COVEY_SHADE_ABOVE;
        rules.threshold = UNKNOWN_SPACE;
    }
    return rules;
}

static bool read_header(covey_lines *file, covey_map_grid *grid, uint32_t *white)
{
    covey_string_view words[4];
    for (size_t i = 0; i < COVEY_COUNT(words); i++)
        words[i] = next_word(file);
    if (file->next == file->source->end)
        return COVEY_REFUSE_AT(file, file->next - 1,
                               "the file is truncated; a PGM has a width, a height, the value of "
                               "white and then its pixels");
    if (!covey_read_map_side(file, words[1], "width", &grid->width) ||
        !covey_read_map_side(file, words[2], "height", &grid->height))
        return false;
    return (covey_view_to_whole(words[3], white) && *white >= 1 && *white <= UINT16_MAX) ||
           COVEY_REFUSE_AT(file, words[3].text,
                           "the value of white must be a whole number from 1 to 65535, not %s",
                           covey_view_quote(words[3]).text);
}

static bool refuse_count(covey_lines *file, const char *place, const covey_map_grid *grid,
                         size_t found)
{
    size_t wanted = (size_t)grid->width * grid->height;
    return COVEY_REFUSE_AT(file, place, "there are %zu pixels, but %u by %u makes %zu; %s", found,
                           grid->width, grid->height, wanted,
                           found < wanted ? "the file is truncated, or that size is wrong"
                                          : "correct the size in the header");
}

static bool read_plain(covey_lines *file, const covey_map_rules *given, covey_map_grid *grid)
{
    const covey_map_rules rules = with_threshold(file, *given);
    uint32_t white = 0, shade = 0;
    if (!read_header(file, grid, &white))
        return false;
    size_t found = 0, wanted = (size_t)grid->width * grid->height;
    const char *surplus = file->source->end;
    covey_lines ahead = *file;
    for (covey_string_view word; covey_view_length(word = next_word(&ahead));) {
        if (starts_image(word.text, file->source->end))
            break;
        surplus = found++ == wanted ? word.text : surplus;
    }
    if (found != wanted)
        return refuse_count(file, surplus, grid, found);
    if (!covey_map_grid_allocate(file->reader, grid))
        return false;
    for (size_t i = 0; i < wanted; i++) {
        covey_string_view word = next_word(file);
        if (!covey_view_to_whole(word, &shade) || shade > white)
            return COVEY_REFUSE_AT(file, word.text,
                                   "a pixel must be a whole number from 0 to %u, not %s", white,
                                   covey_view_quote(word).text);
        grid->cells[i] = covey_cell_of_shade(&rules, shade, white);
    }
    return true;
}

/* One white-space character comes before the pixels. On Windows that may have become CR LF, but the
 * LF could also be the first pixel, so the size of the file decides. */
static const char *find_pixels(const covey_lines *file, size_t size)
{
    const char *space = file->next, *end = file->source->end;
    if (*space == '#')
        while (space + 1 < end && *space != '\n' && *space != '\r')
            space++;
    bool is_pair = (size_t)(end - space) >= size + 2 && memcmp(space, "\r\n", 2) == 0;
    return space + 1 + is_pair;
}

static bool read_raw(covey_lines *file, const covey_map_rules *given, covey_map_grid *grid)
{
    const covey_map_rules rules = with_threshold(file, *given);
    uint32_t white = 0;
    if (!read_header(file, grid, &white))
        return false;
    size_t wanted = (size_t)grid->width * grid->height, depth = white > UINT8_MAX ? 2 : 1;
    const char *start = find_pixels(file, wanted * depth);
    size_t size = (size_t)(file->source->end - start);
    if (size > wanted * depth && starts_image(start + wanted * depth, file->source->end))
        size = wanted * depth;
    while (size > wanted * depth && is_space(start[size - 1]))
        size--;
    const char *place = start - (size == 0);
    if (size / depth != wanted)
        return refuse_count(file, place, grid, size / depth);
    if (!covey_map_grid_allocate(file->reader, grid))
        return false;
    const unsigned char *pixel = (const unsigned char *)start;
    for (size_t i = 0; i < wanted; i++, pixel += depth) {
        uint32_t shade = depth == 2 ? (uint32_t)pixel[0] << 8 | pixel[1] : pixel[0];
        if (shade > white)
            return COVEY_REFUSE_AT(file, place,
                                   "the pixel at (%zu, %zu) is %u, but white is %u; correct the "
                                   "header",
                                   i % grid->width, i / grid->width, shade, white);
        grid->cells[i] = covey_cell_of_shade(&rules, shade, white);
    }
    return true;
}

const covey_map_format covey_plain_pgm_format = {
    "a PGM",         is_plain,         read_plain,
    .is_text = true, .is_image = true, .options = COVEY_OPEN_ABOVE_OPTION};
const covey_map_format covey_raw_pgm_format = {"a PGM", is_raw, read_raw, .is_image = true,
                                               .options = COVEY_OPEN_ABOVE_OPTION};
