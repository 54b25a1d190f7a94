/* The table of metrics, and a reader for the tick at which any table begins. */
#include "sim/cli/run/outputs_tables.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "sim/cli/format/csv_writer.h"
#include "sim/cli/warnings.h"

#define LINE_ROOM 512 /* enough for the second line of an XYZ frame */

static void write_header(output *output, const covey_world *world, const choice *metrics)
{
    cell_of_text(output, "tick");
    for (size_t i = 0; i < metrics->count; i++)
        cell_of_name(output, covey_world_metric_name(world, metrics->indexes[i]), "");
    cells_end_row(output);
}

static covey_status write_row(output *output, const covey_world *world, choice *metrics,
                              covey_error *error)
{
    covey_status status = choice_measure(metrics, world, error);
    if (status != COVEY_OK)
        return status;
    const char *name = metrics->has_had_nan ? NULL : choice_find_nan(metrics, world);
    if (name)
        warning("at tick %" PRIu64 ", %s is NaN, which is an empty cell in --metrics",
                covey_world_tick(world), name);
    metrics->has_had_nan |= name != NULL;
    cell_of_whole(output, covey_world_tick(world));
    for (size_t i = 0; i < metrics->count; i++)
        cell_of_number(output, metrics->values[i]);
    cells_end_row(output);
    return COVEY_OK;
}

const table metrics_table = {write_header, write_row};

/* ---- Earlier tables ---- */

/* Reads the start of a line, and passes over the rest. */
static bool read_line(gzFile file, char line[LINE_ROOM])
{
    if (!gzgets(file, line, LINE_ROOM))
        return false;
    for (int next = strchr(line, '\n') ? '\n' : 0; next != '\n' && next != -1;)
        next = gzgetc(file);
    return true;
}

bool table_first_tick(const char *path, uint64_t *tick)
{
    static const char csv_mark[] = "tick,", xyz_mark[] = " tick=";
    char header[LINE_ROOM], line[LINE_ROOM];
    gzFile file = gzopen(path, "rbe"); /* which reads a plain file too */
    bool has_row = file && read_line(file, header) && read_line(file, line);
    (void)gzclose(file);
    if (!has_row)
        return false;
    const char *in_xyz = strstr(line, xyz_mark);
    const char *digits = strncmp(header, csv_mark, strlen(csv_mark)) == 0 ? line
                         : in_xyz ? in_xyz + strlen(xyz_mark)
                                  : "";
    *tick = strtoull(digits, NULL, 10);
    return isdigit((unsigned char)*digits);
}
