/* Counts boids' outcomes, and their crossings of gates. */
#include "actors/boid/counters.h"

#include <stdio.h>

#include "actors/params.h"

#define NAME_ROOM 256

covey_status covey_counters_start(covey_params *params, covey_gate *gates, size_t gate_count)
{
    static const char *const outcomes[COVEY_OUTCOMES] = {"arrived", "caught"};
    covey_counters *counters = &params->setup.counting;
    covey_status status = COVEY_OK;
    char name[NAME_ROOM];
    for (size_t i = 0; i < gate_count && status == COVEY_OK; i++) {
        (void)snprintf(name, sizeof name, "gate/%s", gates[i].name);
        status = covey_runtime_score(params->setup.runtime, name, &gates[i].score);
    }
    for (uint32_t group = 0; group < params->group_count; group++) {
        for (int outcome = 0; outcome < COVEY_OUTCOMES && status == COVEY_OK; outcome++) {
            (void)snprintf(name, sizeof name, "%s/%u", outcomes[outcome], group);
            status = covey_runtime_score(params->setup.runtime, name,
                                         &counters->outcomes[group][outcome]);
        }
    }
    counters->gates = gates;
    counters->gate_count = gate_count;
    return status;
}

uint64_t covey_counters_outcome(const covey_params *params, uint32_t group,
                                covey_boid_outcome outcome)
{
    return (uint64_t)covey_runtime_scored(params->setup.runtime,
                                          params->setup.counting.outcomes[group][outcome]);
}

void covey_count_outcome(covey_context *context, const covey_params *params, uint32_t group,
                         covey_boid_outcome outcome)
{
    covey_score_add(context, params->setup.counting.outcomes[group % COVEY_MAX_GROUPS][outcome], 1);
}

/* ---- Gates ----
 *
 * The arithmetic is in whole quanta and exact, so a boid is always on one side of a line or the
 * other, and crossing back undoes a crossing. */

typedef struct point {
    int64_t x, y;
} point;

typedef struct line {
    point from, to;
} line;

static point point_at(const covey_space *space, double x, double y)
{
    return (point){covey_space_quanta(space, x), covey_space_quanta(space, y)};
}

/* Returns 1 if the point is to the left of the line, as drawn with y downwards, 0 if it is on the
 * line, and -1 if it is to the right. */
static int side_of(line line, point point)
{
    __extension__ typedef __int128 wide;
    wide area = (wide)(point.x - line.from.x) * (line.to.y - line.from.y) -
                (wide)(point.y - line.from.y) * (line.to.x - line.from.x);
    return (area > 0) - (area < 0);
}

static bool are_apart(int64_t a, int64_t b, int64_t c, int64_t d)
{
    return (a < b ? b : a) < (c < d ? c : d) || (c < d ? d : c) < (a < b ? a : b);
}

/* Returns 1 if a step crosses the gate to its left, -1 if to its right, and otherwise 0. A boid
 * that is exactly on the gate counts as on its left. */
static int crossing_of(line gate, line step)
{
    if (are_apart(gate.from.x, gate.to.x, step.from.x, step.to.x) ||
        are_apart(gate.from.y, gate.to.y, step.from.y, step.to.y))
        return 0;
    int change = (side_of(gate, step.to) >= 0) - (side_of(gate, step.from) >= 0);
    return change && side_of(step, gate.from) * side_of(step, gate.to) <= 0 ? change : 0;
}

/* A step that touches an edge may meet the gate from the far side of the world. */
static int wrapped_crossing_of(line gate, line step, point size)
{
    for (int64_t x = -size.x; x <= size.x; x += size.x) {
        for (int64_t y = -size.y; y <= size.y; y += size.y) {
            line image = {{step.from.x + x, step.from.y + y}, {step.to.x + x, step.to.y + y}};
            int crossing = crossing_of(gate, image);
            if (crossing)
                return crossing;
        }
    }
    return 0;
}

static bool is_inside(point point, struct point size)
{
    return point.x > 0 && point.y > 0 && point.x < size.x && point.y < size.y;
}

static void count_gate(covey_context *context, const covey_space *space, const covey_gate *gate,
                       const line *steps, uint32_t count)
{
    const line ends = {point_at(space, gate->ends[0][0], gate->ends[0][1]),
                       point_at(space, gate->ends[1][0], gate->ends[1][1])};
    const point size = point_at(space, space->size[0], space->size[1]);
    int64_t net = 0;
    for (const line *step = steps; step < steps + count; step++) {
        bool is_plain = space->edges != COVEY_WRAP ||
                        (is_inside(step->from, size) && is_inside(step->to, size));
        net += is_plain ? crossing_of(ends, *step) : wrapped_crossing_of(ends, *step, size);
    }
    covey_score_add(context, gate->score, net);
}

void covey_count_crossings(covey_context *context, const covey_params *params, const covey_run *run,
                           void (*move)(covey_context *, const covey_params *, const covey_run *))
{
    if (params->setup.counting.gate_count == 0) {
        move(context, params, run);
        return;
    }
    const covey_space *space = &params->space;
    const uint32_t count = run->count;
    double before[COVEY_MAX_RUN][COVEY_AXES];
    for (uint32_t lane = 0; lane < count; lane++) {
        covey_boid3 boid = covey_boid_at(run->states, lane, (uint32_t)space->axes);
        before[lane][0] = boid.x;
        before[lane][1] = boid.y;
    }
    move(context, params, run);

    line steps[COVEY_MAX_RUN];
    for (uint32_t lane = 0; lane < count; lane++) {
        covey_boid3 boid = covey_boid_at(run->states, lane, (uint32_t)space->axes);
        double x = before[lane][0], y = before[lane][1];
        /* The position of a boid that has failed may be outside the world, or NaN. */
        bool is_in_world = covey_space_contains(space, 0, x) && covey_space_contains(space, 1, y) &&
                           covey_space_contains(space, 0, boid.x) &&
                           covey_space_contains(space, 1, boid.y);
        steps[lane] = (line){{0, 0}, {0, 0}};
        if (is_in_world)
            steps[lane] = (line){point_at(space, x, y),
                                 point_at(space, x + covey_space_offset(space, 0, x, boid.x),
                                          y + covey_space_offset(space, 1, y, boid.y))};
    }
    for (size_t i = 0; i < params->setup.counting.gate_count; i++)
        count_gate(context, space, &params->setup.counting.gates[i], steps, count);
}
