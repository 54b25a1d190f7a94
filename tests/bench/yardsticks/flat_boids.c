/* The `boids` model of docs/reference/models.md with no actors and no messages: one thread, flat
 * arrays kept in cell order, one boid per vector lane. It is the yardstick for what the actor
 * design costs.
 *
 *   cc -O3 -march=native -fno-math-errno flat_boids.c -lm -o flat_boids
 *   ./flat_boids BOIDS TICKS      (same parameters as speed-*.yaml)
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif
typedef float floats __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t mask __attribute__((vector_size(4 * LANES)));

static const float DENSITY = 0.02f, RADIUS = 10, SEPARATION_RADIUS = 4;
static const float COHESION = 0.005f, ALIGNMENT = 0.05f, SEPARATION = 0.5f;
static const float MAX_FORCE = 0.2f, MIN_SPEED = 0.5f, MAX_SPEED = 1;

typedef struct {
    float *x, *y, *vx, *vy;
} boids;
typedef struct {
    floats count, dx, dy, vx, vy, push_x, push_y;
} sums;

static int count, cells;
static float side;
static int *cell_start, *cell_of;

static boids allocate(void)
{
    size_t n = (size_t)count + LANES;
    return (boids){calloc(n, 4), calloc(n, 4), calloc(n, 4), calloc(n, 4)};
}

static floats keep(mask where, floats v)
{
    return (floats)(where & (mask)v);
}

static int cell_at(float position)
{
    int cell = (int)(position * ((float)cells / side));
    return cell < cells ? cell : cells - 1;
}

static void sort_by_cell(boids from, boids to)
{
    memset(cell_start, 0, ((size_t)cells * cells + 2) * sizeof *cell_start);
    for (int i = 0; i < count; i++)
        cell_of[i] = cell_at(from.y[i]) * cells + cell_at(from.x[i]);
    for (int i = 0; i < count; i++)
        cell_start[cell_of[i] + 2]++;
    for (int c = 2; c < cells * cells + 2; c++)
        cell_start[c] += cell_start[c - 1];
    for (int i = 0; i < count; i++) {
        int j = cell_start[cell_of[i] + 1]++;
        to.x[j] = from.x[i], to.y[j] = from.y[i], to.vx[j] = from.vx[i], to.vy[j] = from.vy[i];
    }
}

static inline void add_range(sums *s, boids b, int begin, int end, floats x, floats y, mask self)
{
    for (int j = begin; j < end; j++) {
        floats dx = b.x[j] - x, dy = b.y[j] - y, d2 = dx * dx + dy * dy, zero = {0};
        mask seen = (d2 < RADIUS * RADIUS) & (self != j);
        mask close = (d2 < SEPARATION_RADIUS * SEPARATION_RADIUS) & (d2 > 0);
        floats push = keep(close, 1 / d2);
        s->count += keep(seen, zero + 1);
        s->dx += keep(seen, dx), s->dy += keep(seen, dy);
        s->vx += keep(seen, zero + b.vx[j]), s->vy += keep(seen, zero + b.vy[j]);
        s->push_x -= dx * push, s->push_y -= dy * push;
    }
}

static sums look(boids b, int first, int last, int row)
{
    sums s = {0};
    mask self;
    for (int lane = 0; lane < LANES; lane++)
        self[lane] = first + lane;
    floats x = *(floats *)&b.x[first], y = *(floats *)&b.y[first];
    int left = cell_at(b.x[first]) - 1, right = cell_at(b.x[last]) + 1;
    for (int r = row - 1; r <= row + 1; r++) {
        int wrapped = (r + cells) % cells, *start = cell_start + wrapped * cells;
        floats ry = y + (float)(wrapped - r) / (float)cells * side;
        add_range(&s, b, start[left < 0 ? 0 : left], start[right < cells ? right + 1 : cells], x,
                  ry, self);
        if (left < 0)
            add_range(&s, b, start[cells - 1], start[cells], x + side, ry, self);
        if (right == cells)
            add_range(&s, b, start[0], start[1], x - side, ry, self);
    }
    return s;
}

static inline float at_most(float v, float limit)
{
    return v < limit ? v : limit;
}
static inline float at_least(float v, float limit)
{
    return v > limit ? v : limit;
}
static inline float wrap(float p)
{
    return p + (p < 0 ? side : 0) - (p >= side ? side : 0);
}

/* Writes a whole vector; lanes past the row's end are overwritten by the next row. */
static void move(boids from, boids to, int first, const sums *s)
{
#pragma GCC ivdep
    for (int lane = 0; lane < LANES; lane++) {
        int i = first + lane;
        float n = s->count[lane], share = 1 / at_least(n, 1), vx = from.vx[i], vy = from.vy[i];
        float ax = (COHESION * s->dx[lane] + ALIGNMENT * (s->vx[lane] - n * vx)) * share +
                   SEPARATION * s->push_x[lane];
        float ay = (COHESION * s->dy[lane] + ALIGNMENT * (s->vy[lane] - n * vy)) * share +
                   SEPARATION * s->push_y[lane];
        float scale = MAX_FORCE / at_least(sqrtf(ax * ax + ay * ay), MAX_FORCE);
        vx += ax * scale, vy += ay * scale;
        float speed = at_least(sqrtf(vx * vx + vy * vy), 1e-20f);
        scale = at_most(at_least(speed, MIN_SPEED), MAX_SPEED) / speed;
        to.vx[i] = vx * scale, to.vy[i] = vy * scale;
        to.x[i] = wrap(from.x[i] + vx * scale), to.y[i] = wrap(from.y[i] + vy * scale);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 || (count = atoi(argv[1])) < 100)
        return fputs("usage: flat_boids BOIDS TICKS (100 boids or more)\n", stderr), 2;
    int ticks = atoi(argv[2]);
    side = sqrtf((float)count / DENSITY), cells = (int)(side / RADIUS);
    cell_start = malloc(((size_t)cells * cells + 2) * sizeof *cell_start);
    cell_of = malloc((size_t)count * sizeof *cell_of);
    boids now = allocate(), sorted = allocate();
    for (int i = 0; i < count; i++) {
        double heading = drand48() * 2 * M_PI;
        now.x[i] = wrap((float)(drand48() * side)), now.y[i] = wrap((float)(drand48() * side));
        now.vx[i] = MAX_SPEED * (float)cos(heading), now.vy[i] = MAX_SPEED * (float)sin(heading);
    }
    struct timespec began, ended;
    double neighbours = 0;
    clock_gettime(CLOCK_MONOTONIC, &began);
    for (int tick = 1; tick <= ticks; tick++) {
        sort_by_cell(now, sorted);
        for (int row = 0; row < cells; row++) {
            int end = cell_start[(row + 1) * cells];
            for (int first = cell_start[row * cells]; first < end; first += LANES) {
                int last = first + LANES <= end ? first + LANES - 1 : end - 1;
                sums s = look(sorted, first, last, row);
                move(sorted, now, first, &s);
                for (int lane = 0; tick == ticks && lane <= last - first; lane++)
                    neighbours += s.count[lane];
            }
        }
    }
    clock_gettime(CLOCK_MONOTONIC, &ended);
    double ns =
        (double)(ended.tv_sec - began.tv_sec) * 1e9 + (double)(ended.tv_nsec - began.tv_nsec);
    printf("neighbours %.2f ns_per_boid_step %.1f\n", neighbours / count, ns / count / ticks);
}
