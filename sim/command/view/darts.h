/* The boids in a picture: darts with trails, or specks where there are too many for that. */
#ifndef COVEY_SIM_COMMAND_VIEW_DARTS_H
#define COVEY_SIM_COMMAND_VIEW_DARTS_H

#include "sim/command/view/painter.h"

#define MOST_DARTS 6000

/* False if there is no memory. */
bool draw_darts(painter *painter);

#endif
