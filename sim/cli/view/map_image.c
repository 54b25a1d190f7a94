#include "sim/cli/view/map_image.h"

#include <math.h>
#include <stdlib.h>

#include "sim/cli/view/html/page.h"

#define MOST_SAMPLES_A_SIDE 2048
#define ARROW_PIXELS 22

static const int steps[NO_DIRECTION][2] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                           {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

bool relief_open(relief *relief, uint32_t map_width, uint32_t map_height, double cell_size)
{
    uint32_t scale =
        ((map_width > map_height ? map_width : map_height) - 1) / MOST_SAMPLES_A_SIDE + 1;
    *relief = (struct relief){.map_width = map_width,
                              .map_height = map_height,
                              .scale = scale,
                              .width = (map_width - 1) / scale + 1,
                              .height = (map_height - 1) / scale + 1,
                              .cell_size = cell_size};
    relief->count = (size_t)relief->width * relief->height;
    relief->cells = malloc(relief->count);
    relief->field = malloc(3 * relief->count);
    return relief->cells && relief->field;
}

void relief_close(relief *relief)
{
    free(relief->cells);
    free(relief->field);
    relief->cells = relief->field = NULL;
}

/* ---- Sampling ---- */

/* A wall if a third of it is, and otherwise its dearest cell. */
static uint8_t sample_block(const uint8_t *corner, size_t stride, uint32_t width, uint32_t height)
{
    uint32_t walls = 0;
    uint8_t dearest = 1;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            uint8_t cell = corner[y * stride + x];
            walls += cell >= COVEY_WALL;
            dearest = cell < COVEY_WALL && cell > dearest ? cell : dearest;
        }
    return 3 * walls >= width * height ? COVEY_WALL : dearest;
}

void relief_take_cells(relief *relief, uint32_t first_row, uint32_t rows, const uint8_t *cells)
{
    uint32_t scale = relief->scale, width = relief->map_width;
    uint8_t *sample = relief->cells + (size_t)(first_row / scale) * relief->width;
    for (uint32_t y = 0; y < rows; y += scale)
        for (uint32_t x = 0; x < width; x += scale)
            *sample++ = cells ? sample_block(cells + (size_t)y * width + x, width,
                                             least(scale, width - x), least(scale, rows - y))
                              : 1;
}

bool relief_take_field(relief *relief, covey_way (*way)(void *source, uint32_t cell), void *source)
{
    float *distances = malloc(relief->count * sizeof *distances);
    if (!distances)
        return false;
    relief->farthest = 0;
    for (size_t i = 0; i < relief->count; i++) {
        uint32_t x = (uint32_t)(i % relief->width) * relief->scale;
        uint32_t y = (uint32_t)(i / relief->width) * relief->scale;
        covey_way found = {0};
        for (uint32_t along = 0; along < relief->scale && !found.reached; along++)
            found = way(source, covey_cell_word(x + along, y + along));
        distances[i] = found.reached ? (float)found.distance : -1;
        relief->farthest = fmax(relief->farthest, found.reached ? found.distance : 0);
        relief->field[2 * relief->count + i] =
            (uint8_t)(found.reached && found.parents ? __builtin_ctz(found.parents) : NO_DIRECTION);
    }
    double unit = relief->farthest > 0 ? (UNREACHED - 1) / relief->farthest : 0;
    for (size_t i = 0; i < relief->count; i++) {
        uint32_t distance = distances[i] < 0 ? UNREACHED : (uint32_t)(distances[i] * unit + 0.5);
        relief->field[i] = (uint8_t)(distance >> 8);
        relief->field[relief->count + i] = (uint8_t)distance;
    }
    free(distances);
    return true;
}

bool relief_take_map_of(relief *relief, covey_world *world)
{
    uint32_t band = 64 * relief->scale;
    uint8_t *cells = malloc((size_t)band * relief->map_width);
    bool is_read = cells;
    for (uint32_t y = 0; is_read && y < relief->map_height; y += band) {
        covey_rectangle area = {0, y, relief->map_width, least(band, relief->map_height - y)};
        is_read = covey_world_read_cells(world, area, cells) == COVEY_OK;
        if (is_read)
            relief_take_cells(relief, y, area.height, cells);
    }
    free(cells);
    return is_read;
}

typedef struct field_source {
    covey_runtime *runtime;
    covey_id flood;
    uint32_t field;
} field_source;

static covey_way way_in_world(void *source, uint32_t cell)
{
    const field_source *from = source;
    return covey_flood_way(from->runtime, from->flood, (covey_where){from->field, cell});
}

bool relief_take_field_of(relief *relief, covey_world *world, uint32_t group)
{
    return relief_take_field(
        relief, way_in_world,
        &(field_source){covey_world_runtime(world), covey_world_flood(world), group});
}

bool has_field(covey_world *world, uint32_t group)
{
    covey_id flood = covey_world_flood(world);
    return flood && covey_flood_progress_of(covey_world_runtime(world), flood, group).in_effect;
}

uint64_t fields_digest(covey_world *world)
{
    covey_runtime *runtime = covey_world_runtime(world);
    return covey_blob_digest(covey_runtime_blobs(runtime),
                             covey_runtime_bulletin(runtime, covey_world_flood(world)));
}

/* ---- Showing ---- */

static void draw_arrow(canvas *canvas, point at, const int step[2], double length, pen pen)
{
    double unit = length / hypot(step[0], step[1]), dx = step[0] * unit, dy = step[1] * unit;
    point tip = {at.x + dx, at.y + dy};
    canvas_line(canvas, (point){at.x - dx, at.y - dy}, tip, pen);
    for (int side = -1; side <= 1; side += 2)
        canvas_line(canvas,
                    (point){at.x + 0.3 * dx + side * 0.55 * dy, at.y + 0.3 * dy - side * 0.55 * dx},
                    tip, pen);
}

static void draw_arrows(const relief *relief, canvas *canvas, const lens *lens,
                        const palette *palette, double heat)
{
    double unit = relief->scale * relief->cell_size;
    uint32_t every = (uint32_t)fmin(ceil(ARROW_PIXELS * lens->weight / (unit * lens->scale)), 1e6);
    for (uint32_t y = every / 2; y < relief->height; y += every)
        for (uint32_t x = every / 2; x < relief->width; x += every) {
            size_t sample = (size_t)y * relief->width + x;
            uint8_t direction = relief->field[2 * relief->count + sample];
            /* At full strength it is the heat that they must stand out from. */
            colour against_heat =
                relief->field[sample] < 112 ? light_palette.ink : dark_palette.ink;
            pen pen = {heat > 0.5 ? against_heat : palette->ink, lens->weight, 0.2 + heat / 2.5};
            if (direction < NO_DIRECTION && relief->cells[sample] < COVEY_WALL)
                draw_arrow(
                    canvas,
                    lens_place(lens, (double[]){(x + 0.5) * unit, (y + 0.5) * unit, 0}, NULL),
                    steps[direction], 5 * lens->weight, pen);
        }
}

typedef struct shading {
    colour cells[256], heats[256];
    double heat;
} shading;

static colour colour_at(const relief *relief, const shading *shading, point at, colour outside)
{
    double x = at.x / relief->cell_size, y = at.y / relief->cell_size;
    if (x < 0 || y < 0 || x >= relief->map_width || y >= relief->map_height)
        return outside;
    size_t sample =
        (size_t)((uint32_t)y / relief->scale) * relief->width + (uint32_t)x / relief->scale;
    uint8_t cell = relief->cells[sample];
    if (shading->heat == 0 || cell >= COVEY_WALL || relief_distance(relief, sample) == UNREACHED)
        return shading->cells[cell];
    return colour_blend(shading->cells[cell], shading->heats[relief->field[sample]], shading->heat);
}

void relief_draw(const relief *relief, canvas *canvas, const lens *lens, const palette *palette,
                 double heat)
{
    shading shading = {.heat = heat};
    for (int i = 0; i < 256; i++) {
        shading.cells[i] = colour_of_cell(palette, (uint8_t)i);
        shading.heats[i] = colour_on_ramp(palette->heat, i / 255.0);
    }
    /* Each pixel is the mean of four looks. */
    colour *pixel = canvas->pixels;
    for (uint32_t y = 0; y < canvas->height; y++)
        for (uint32_t x = 0; x < canvas->width; x++, pixel++) {
            colour looks[4];
            for (int i = 0; i < 4; i++) {
                point at = {x + (i & 1 ? 0.75 : 0.25), y + (i & 2 ? 0.75 : 0.25)};
                looks[i] = colour_at(relief, &shading, lens_under(lens, at), *pixel);
            }
            *pixel = colour_blend(colour_blend(looks[0], looks[1], 0.5),
                                  colour_blend(looks[2], looks[3], 0.5), 0.5);
        }
    if (heat > 0)
        draw_arrows(relief, canvas, lens, palette, heat);
}

void relief_write_grid(const relief *relief, json_text *text)
{
    json_text_raw(text, "{");
    write_number(text, "width", relief->width);
    write_number(text, "height", relief->height);
    write_number(text, "scale", relief->scale);
    write_number(text, "cellSize", relief->cell_size);
    json_text_raw(text, "}");
}
