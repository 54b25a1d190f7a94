/* The table of metrics. */
#include "sim/command/tables.h"

#include "sim/command/cells.h"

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
    cell_of_whole(output, covey_world_tick(world));
    for (size_t i = 0; i < metrics->count; i++)
        cell_of_number(output, metrics->values[i]);
    cells_end_row(output);
    return COVEY_OK;
}

const table metrics_table = {write_header, write_row};
