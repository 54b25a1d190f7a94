/* Measures how the boids move together. One pass finds their headings and centres, and a second
 * finds how they turn about those centres. Each pass computes a batch's terms in loops that can be
 * vectorised, and then adds them up in order, so that the sums do not depend on the vector
 * width. */
#include "sim/metrics/motion.h"

#include <math.h>
#include <string.h>

#include "actors/angle.h"

#define QUARTER_TURN 1.5707963267948966
/* A circular mean shorter than this is rounding error, and points nowhere. */
#define SHORTEST_CIRCULAR_MEAN 1e-10

typedef double column[COVEY_COLUMN_LENGTH];

/* ---- Reading boids into columns ---- */

/* Adds boids from the cursor's span to the batch, for as long as they belong to `group`. */
static inline void read_from_span(covey_boid_columns *batch, uint32_t group, uint32_t axes)
{
    uint32_t index = batch->cursor.index, end = batch->cursor.span.count, count = batch->count;
    for (; index < end && count < COVEY_COLUMN_LENGTH; index++, count++) {
        covey_boid3 boid = covey_boid_at(batch->cursor.span.records, index, axes);
        if (boid.group != group)
            break;
        batch->position[0][count] = boid.x;
        batch->position[1][count] = boid.y;
        batch->velocity[0][count] = boid.vx;
        batch->velocity[1][count] = boid.vy;
        if (axes == 3) {
            batch->position[2][count] = boid.z;
            batch->velocity[2][count] = boid.vz;
        }
    }
    batch->cursor.index = index;
    batch->count = count;
}

static bool has_boid(covey_boid_columns *batch, const covey_metric_input *input)
{
    while (!batch->cursor.is_done && batch->cursor.index == batch->cursor.span.count) {
        batch->cursor.is_done =
            !covey_runtime_view(input->runtime, input->boids, &batch->cursor.span);
        batch->cursor.index = 0;
    }
    return !batch->cursor.is_done;
}

static uint32_t next_group(const covey_boid_columns *batch, uint32_t axes)
{
    return covey_boid_at(batch->cursor.span.records, batch->cursor.index, axes).group;
}

bool covey_boid_columns_next(covey_boid_columns *batch, const covey_metric_input *input)
{
    batch->count = 0;
    if (!has_boid(batch, input))
        return false;
    uint32_t axes = (uint32_t)input->scenario->space.axes, group = next_group(batch, axes);
    do {
        /* These are separate calls so that each is compiled for its own layout. */
        if (axes == 3)
            read_from_span(batch, group, 3);
        else
            read_from_span(batch, group, 2);
    } while (batch->count < COVEY_COLUMN_LENGTH && has_boid(batch, input) &&
             next_group(batch, axes) == group);
    batch->group = group < input->scenario->group_count ? group : input->scenario->group_count;
    return true;
}

/* ---- Arithmetic on columns ---- */

/* Scales each vector to length 1, or leaves it as zero, and stores the length that it had. */
static void normalise(column vectors[], int axes, uint32_t count, double *restrict lengths)
{
    for (uint32_t i = 0; i < count; i++)
        lengths[i] = vectors[0][i] * vectors[0][i] + vectors[1][i] * vectors[1][i];
    for (uint32_t i = 0; axes == 3 && i < count; i++)
        lengths[i] += vectors[2][i] * vectors[2][i];
    for (uint32_t i = 0; i < count; i++)
        lengths[i] = sqrt(lengths[i]);
    /* Adding 2^-500 avoids dividing by 0, and is too small to change any nonzero length that a
     * velocity or an offset can have. */
    for (int axis = 0; axis < axes; axis++)
        for (uint32_t i = 0; i < count; i++)
            vectors[axis][i] /= lengths[i] + 0x1p-500;
}

/* Does two sums at once, so that the processor need not wait for each addition before the next. */
static void add_pair(double *first, const double *a, double *second, const double *b,
                     uint32_t count)
{
    double a_sum = *first, b_sum = *second;
    for (uint32_t i = 0; i < count; i++) {
        a_sum += a[i];
        b_sum += b[i];
    }
    *first = a_sum;
    *second = b_sum;
}

static void add_one(double *sum, const double *terms, uint32_t count)
{
    double unused = 0;
    add_pair(sum, terms, &unused, terms, count);
}

/* Rounds to the nearest whole number, without a branch. */
static double rounded(double number)
{
    return (number + 0x1.8p52) - 0x1.8p52;
}

/* Treats a wrapped axis as a circle, and finds the cosine and sine of each position's angle, to
 * within 1e-13. It uses a Taylor series for the sine of a quarter of the angle, and then doubles
 * the angle twice. */
static void positions_to_angles(const double *restrict positions, double size, uint32_t count,
                                double *restrict cosines, double *restrict sines)
{
    const double per_size = 1 / size;
    for (uint32_t i = 0; i < count; i++) {
        double turns = positions[i] * per_size;
        double angle = (turns - rounded(turns)) * QUARTER_TURN, square = angle * angle;
        double fourth = square * square;
        double sine = angle * ((1 - square * (1.0 / 6)) +
                               fourth * ((1.0 / 120 - square * (1.0 / 5040)) +
                                         fourth * ((1.0 / 362880 - square * (1.0 / 39916800)) +
                                                   fourth * (1.0 / 6227020800))));
        double half_sine = 2 * sine * sqrt(1 - sine * sine), half_cosine = 1 - 2 * sine * sine;
        cosines[i] = 1 - 2 * half_sine * half_sine;
        sines[i] = 2 * half_sine * half_cosine;
    }
}

/* ---- Headings and centres ---- */

static void add_headings(covey_metric_scope *scope, covey_boid_columns *batch, int axes)
{
    column speeds;
    normalise(batch->velocity, axes, batch->count, speeds);
    add_pair(&scope->headings[0], batch->velocity[0], &scope->headings[1], batch->velocity[1],
             batch->count);
    if (axes == 3)
        add_one(&scope->headings[2], batch->velocity[2], batch->count);
    add_one(&scope->speeds, speeds, batch->count);
}

/* On a wrapped axis the two sums are of cosines and sines, for a circular mean. On any other, the
 * first is the sum of the positions. */
static void add_positions(covey_metric_scope *scope, const covey_boid_columns *batch,
                          const covey_space *space, int axes)
{
    for (int axis = 0; axis < axes; axis++) {
        double *sums = scope->positions[axis];
        if (space->edges == COVEY_WRAP) {
            column cosines, sines;
            positions_to_angles(batch->position[axis], space->size[axis], batch->count, cosines,
                                sines);
            add_pair(&sums[0], cosines, &sums[1], sines, batch->count);
        } else {
            add_one(&sums[0], batch->position[axis], batch->count);
        }
    }
}

/* Rounding can carry a mean of unit vectors just past 1. */
static double mean_length(const double sum[COVEY_MAX_AXES], double count)
{
    double length = sqrt(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]) / count;
    return length < 1 ? length : 1;
}

static double centre_of(const double sums[2], double count, const covey_space *space, int axis)
{
    if (space->edges != COVEY_WRAP)
        return sums[0] / count;
    if (fabs(sums[0]) + fabs(sums[1]) < SHORTEST_CIRCULAR_MEAN * count)
        return 0;
    double centre = covey_space_snap(space, covey_turns_of(sums[0], sums[1]) * space->size[axis]);
    return centre < 0 ? centre + space->size[axis] : centre;
}

static void finish_means(covey_metric_scope *scope, const covey_space *space, int axes)
{
    covey_group_metrics *found = &scope->found;
    if (found->boids == 0)
        return;
    found->polarisation = mean_length(scope->headings, found->boids);
    found->mean_speed = scope->speeds / found->boids;
    for (int axis = 0; axis < axes; axis++) {
        found->heading[axis] = scope->headings[axis] / found->boids;
        found->centre[axis] = centre_of(scope->positions[axis], found->boids, space, axis);
    }
}

static void merge(covey_metric_scope *all, const covey_metric_scope *group)
{
    all->found.boids += group->found.boids;
    all->speeds += group->speeds;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        all->headings[axis] += group->headings[axis];
        all->positions[axis][0] += group->positions[axis][0];
        all->positions[axis][1] += group->positions[axis][1];
    }
}

/* ---- Angular momentum ---- */

/* The batch's velocities must already be unit vectors. */
static void add_spins(covey_metric_scope *scope, const covey_boid_columns *batch,
                      const covey_space *space, int axes)
{
    const uint32_t count = batch->count;
    column outward[COVEY_MAX_AXES], terms;
    for (int axis = 0; axis < axes; axis++) {
        double centre = scope->found.centre[axis], size = space->size[axis];
        double per_size = space->edges == COVEY_WRAP ? 1 / size : 0;
        for (uint32_t i = 0; i < count; i++) {
            double offset = batch->position[axis][i] - centre;
            outward[axis][i] = offset - size * rounded(offset * per_size);
        }
    }
    normalise(outward, axes, count, terms);
    for (int about = axes == 3 ? 0 : 2; about < 3; about++) {
        int a = (about + 1) % 3, b = (about + 2) % 3;
        for (uint32_t i = 0; i < count; i++)
            terms[i] =
                outward[a][i] * batch->velocity[b][i] - outward[b][i] * batch->velocity[a][i];
        add_one(&scope->spins[about], terms, count);
    }
}

static void measure_spins(const covey_metric_input *input, covey_metric_scope *scopes, int axes)
{
    const covey_scenario *scenario = input->scenario;
    covey_metric_scope *all = &scopes[scenario->group_count];
    covey_boid_columns batch;
    memset(&batch.cursor, 0, sizeof batch.cursor);
    while (covey_boid_columns_next(&batch, input)) {
        covey_metric_scope *group = &scopes[batch.group];
        column speeds;
        normalise(batch.velocity, axes, batch.count, speeds);
        bool is_everyone = group->found.boids == all->found.boids;
        if (is_everyone || all->passes & COVEY_PASS_ANGULAR_MOMENTUM)
            add_spins(all, &batch, &scenario->space, axes);
        if (is_everyone)
            memmove(group->spins, all->spins, sizeof all->spins);
        else if (group != all && group->passes & COVEY_PASS_ANGULAR_MOMENTUM)
            add_spins(group, &batch, &scenario->space, axes);
    }
    for (covey_metric_scope *scope = scopes; scope <= all; scope++)
        if (scope->found.boids > 0)
            scope->found.angular_momentum = mean_length(scope->spins, scope->found.boids);
}

void covey_measure_motion(const covey_metric_input *input, covey_metric_scope *scopes,
                          uint32_t wanted)
{
    const covey_scenario *scenario = input->scenario;
    const int axes = scenario->space.axes;
    covey_metric_scope *all = &scopes[scenario->group_count];
    all->found.boids = 0;
    covey_boid_columns batch;
    memset(&batch.cursor, 0, sizeof batch.cursor);
    while (covey_boid_columns_next(&batch, input)) {
        covey_metric_scope *group = &scopes[batch.group];
        group->found.boids += batch.count;
        if (wanted & COVEY_PASS_HEADINGS)
            add_headings(group, &batch, axes);
        if (wanted & COVEY_PASS_CENTRES)
            add_positions(group, &batch, &scenario->space, axes);
    }
    for (covey_metric_scope *group = scopes; group < all; group++) {
        finish_means(group, &scenario->space, axes);
        merge(all, group);
    }
    finish_means(all, &scenario->space, axes);
    if (wanted & COVEY_PASS_ANGULAR_MOMENTUM)
        measure_spins(input, scopes, axes);
}
