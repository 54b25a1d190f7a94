/* Property tests of crowds. Each draws a map, edits, goals, speeds and models, and checks every
 * tick against the test's own geometry: no boid crosses a wall or senses through one, and every
 * boid that can reach a goal arrives. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/reference_map.h"

#define GROUPS 3
#define GROUP_SIZE 16
#define BOIDS (GROUPS * GROUP_SIZE)
#define EDITS 12
#define TICKS_BETWEEN_EDITS 4
enum {
    LAST_EDIT = EDITS * TICKS_BETWEEN_EDITS
};
/* A line that passes a wall within this many cells may be judged either way. */
#define SLACK 1e-5

typedef struct group_plan {
    int model; /* an index into `models` */
    int clearance;
    double stride; /* the furthest that a boid goes in a tick, in cells */
    double radius, close_radius;
} group_plan;

static const char *const models[] = {"boids", "vicsek", "couzin"};

typedef struct trial {
    grid grid, earlier; /* in the present tick, and in the one before */
    double cell_size;
    patch edits[EDITS]; /* two of every three are walls, and the third is an opening */
    group_plan groups[GROUPS];
    char text[4096];
    covey_world *world;
    covey_boid boids[BOIDS]; /* as they were after the tick before */
    bool is_gone[BOIDS], is_unreachable[BOIDS];
    covey_sighting cache[BOIDS]; /* as the flock was last told */
    int hidden_pairs;
} trial;

/* ---- Drawing a scenario ---- */

static void add_text(trial *self, const char *format, ...) COVEY_PRINTF(2, 3);

static void add_text(trial *self, const char *format, ...)
{
    size_t used = strlen(self->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->text + used, sizeof self->text - used, format, arguments);
    va_end(arguments);
}

static void add_goals(trial *self, uint64_t *seed)
{
    add_text(self, "goal: [");
    for (uint32_t left = 1 + draw_below(seed, 2); left > 0; left--) {
        double x = draw_between(seed, 0, GRID_WIDTH), y = draw_between(seed, 0, GRID_HEIGHT);
        add_text(self, "[%.9g, %.9g],", x * self->cell_size, y * self->cell_size);
    }
    add_text(self, "]");
}

/* The weights are the model's defaults. Lengths and speeds are drawn in cells. */
static void add_group(trial *self, uint64_t *seed, int index, double dt)
{
    static const double strides[] = {0.3, 1, 1, 3, 7};
    group_plan *plan = &self->groups[index];
    plan->model = (int)draw_below(seed, COVEY_COUNT(models));
    plan->stride = strides[draw_below(seed, COVEY_COUNT(strides))];
    plan->radius = draw_between(seed, 3, 12) * self->cell_size;
    plan->close_radius = draw_between(seed, 0.5, 3) * self->cell_size;
    plan->clearance = draw_below(seed, 5) == 0;
    const double speed = plan->stride * self->cell_size / dt;
    add_text(self, "  g%d: {count: %d, model: %s, clearance: %d, ", index, GROUP_SIZE,
             models[plan->model], plan->clearance);
    add_text(self, "navigate: %s, ", draw_below(seed, 2) ? "field" : "path");
    add_text(self, "on_arrival: %s, ", draw_below(seed, 4) ? "leave" : "stay");
    add_text(self, "goal_radius: %g, ", draw_between(seed, 0.2, 2) * self->cell_size);
    if (plan->model == 0)
        add_text(self,
                 "min_speed: %.17g, max_speed: %.17g, radius: %.17g, separation_radius: %.17g, ",
                 speed / 2, speed, plan->radius, plan->close_radius);
    else if (plan->model == 1)
        add_text(self, "speed: %.17g, radius: %.17g, ", speed, plan->radius);
    else
        add_text(self, "speed: %.17g, repulsion_radius: %.17g, ", speed, plan->close_radius);
    if (index == 0 && draw_below(seed, 3) == 0)
        add_text(self, "catch: {g1: {radius: %g, cooldown: 30}}, ", 3 * self->cell_size);
    add_goals(self, seed);
    add_text(self, "}\n");
}

static void begin(trial *self, uint64_t seed)
{
    static const double cell_sizes[] = {1, 1, 0.3, 2.7};
    *self = (trial){0};
    self->grid = draw_below(&seed, 2) ? draw_rubble(&seed)
                                      : draw_rooms(&seed, 1 + (int)draw_below(&seed, 4));
    grid_write(&self->grid, "map.txt");
    self->cell_size = cell_sizes[draw_below(&seed, COVEY_COUNT(cell_sizes))];
    const double dt = draw_below(&seed, 2) ? 1 : draw_between(&seed, 0.3, 1.5);
    add_text(self, "seed: %u\ndt: %.17g\n", draw_below(&seed, 1000), dt);
    add_text(self, "world: {map: map.txt, cell_size: %g}\n", self->cell_size);
    add_text(self, "navigation: {cells_per_tick: 1000, replans_per_tick: 4}\ngroups:\n");
    for (int index = 0; index < GROUPS; index++)
        add_group(self, &seed, index, dt);
    add_text(self, "events:\n- {at: %u, group: g2, ", 1 + draw_below(&seed, LAST_EDIT));
    add_goals(self, &seed);
    add_text(self, "}\n");
    for (int i = 0; i < EDITS; i++) {
        patch edit = self->edits[i] = draw_patch(&seed, 9);
        add_text(self, "- {at: %d, %s: [%d, %d, %d, %d]}\n", (i + 1) * TICKS_BETWEEN_EDITS,
                 i % 3 == 2 ? "open" : "block", edit.x, edit.y, edit.width, edit.height);
    }
    self->world = open_world(self->text, NULL);
    for (uint32_t i = 0; i < BOIDS; i++)
        self->boids[i] = boid_at(self->world, i);
}

/* ---- The test's own geometry ---- */

typedef struct cell {
    int x, y;
} cell;

static cell cell_of(const trial *self, double x, double y)
{
    return (cell){(int)floor(x / self->cell_size), (int)floor(y / self->cell_size)};
}

static bool is_wall(const grid *map, cell at)
{
    return grid_is_wall(map, at.x, at.y);
}

static bool is_clear(const grid *map, cell at, int clearance)
{
    bool is_open = true;
    for (int y = at.y - clearance; y <= at.y + clearance; y++)
        for (int x = at.x - clearance; x <= at.x + clearance; x++)
            is_open &= !grid_is_wall(map, x, y);
    return is_open;
}

typedef struct cell_set {
    bool has[GRID_HEIGHT][GRID_WIDTH];
} cell_set;

/* Adds the cells that can be reached from `at`. It goes no further from a cell that is open on
 * `ends`. */
static void flood(cell_set *set, const grid *map, int clearance, const grid *ends, cell at)
{
    if (!is_clear(map, at, clearance) || set->has[at.y][at.x])
        return;
    set->has[at.y][at.x] = true;
    for (int side = 0; side < 4 && !(ends && !is_wall(ends, at)); side++)
        flood(set, map, clearance, ends,
              (cell){at.x + (side == 0) - (side == 1), at.y + (side == 2) - (side == 3)});
}

/* Narrows the share of a segment that lies between two values on one axis. */
static void clip(double from, double to, double low, double high, double share[2])
{
    double enters = (low - from) / (to - from), leaves = (high - from) / (to - from);
    if (from == to) {
        share[1] = from >= low && from <= high ? share[1] : -1;
        return;
    }
    share[0] = fmax(share[0], fmin(enters, leaves));
    share[1] = fmin(share[1], fmax(enters, leaves));
}

/* Returns whether the segment meets any wall, once each wall has been grown by `margin` cells. */
static bool meets_wall(const trial *self, const covey_sighting *a, const covey_sighting *b,
                       double margin)
{
    const cell low = cell_of(self, fmin(a->x, b->x), fmin(a->y, b->y));
    const cell high = cell_of(self, fmax(a->x, b->x), fmax(a->y, b->y));
    const double size = self->cell_size;
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            double share[2] = {0, 1};
            if (!grid_is_wall(&self->grid, x, y))
                continue;
            clip(a->x / size, b->x / size, x - margin, x + 1 + margin, share);
            clip(a->y / size, b->y / size, y - margin, y + 1 + margin, share);
            if (share[0] <= share[1])
                return true;
        }
    }
    return false;
}

/* ---- Sensing ---- */

/* The count in an answer is of the asker's own group within its radius. For `couzin`, the count
 * that is checked is of the boids of any group that repel it. */
static void check_answer(trial *self, uint32_t asker, const covey_wide_answer *answer)
{
    const covey_sighting *own = &self->cache[asker];
    const group_plan *plan = &self->groups[own->group];
    const bool is_couzin = plan->model == 2;
    const double radius = is_couzin ? plan->close_radius : plan->radius;
    uint32_t fewest = 0, most = 0, pushing = 0;
    for (uint32_t i = 0; i < BOIDS; i++) {
        const covey_sighting *other = &self->cache[i];
        const double distance = hypot(other->x - own->x, other->y - own->y);
        if (i == asker || other->tick != own->tick ||
            distance > 1.0001 * fmax(radius, plan->close_radius))
            continue;
        const bool may_see = !meets_wall(self, own, other, -SLACK);
        const bool counts = is_couzin || other->group == own->group;
        most += counts && may_see && distance < 1.0001 * radius;
        fewest += counts && distance < 0.9999 * radius && !meets_wall(self, own, other, SLACK);
        pushing += may_see && distance < 1.0001 * plan->close_radius;
        self->hidden_pairs += counts && !may_see;
    }
    const uint32_t count = is_couzin ? answer->close : answer->neighbours;
    if (count < fewest || count > most)
        ck_abort_msg("tick %u: boid %u senses %u, not %u to %u, in\n%s", own->tick, asker, count,
                     fewest, most, self->text);
    if (plan->model == 0 && !pushing && (answer->crowd_x != 0 || answer->crowd_y != 0))
        ck_abort_msg("tick %u: boid %u is pushed through a wall in\n%s", own->tick, asker,
                     self->text);
    if (answer->prey && meets_wall(self, own, &self->cache[answer->prey - 1], -SLACK))
        ck_abort_msg("tick %u: boid %u catches through a wall in\n%s", own->tick, asker,
                     self->text);
}

static void watch_mail(void *user, const covey_mail *mail)
{
    trial *self = user;
    for (uint32_t i = 0; i < mail->count; i++) {
        const char *message = (const char *)mail->messages + (size_t)i * mail->type->size;
        covey_wide_answer answer = {0};
        if (mail->type == &covey_report_type) {
            memcpy(&self->cache[covey_number_of(mail->from[i])], message, mail->type->size);
        } else if (mail->type == &covey_answer_type || mail->type == &covey_wide_answer_type) {
            memcpy(&answer, message, mail->type->size);
            check_answer(self, covey_number_of(mail->to[i]), &answer);
        }
    }
}

/* ---- Moving ---- */

/* `to` is NULL for a boid that was removed, which is right only if it had nowhere to go. */
static bool is_fair_displacement(const trial *self, cell from, const cell *to)
{
    cell_set reached = {0};
    flood(&reached, &self->earlier, 0, &self->grid, from);
    if (to)
        return !is_wall(&self->grid, *to) &&
               (reached.has[to->y][to->x] ||
                grid_joins(&self->earlier, from.x, from.y, to->x, to->y));
    for (int y = 0; y < GRID_HEIGHT; y++)
        for (int x = 0; x < GRID_WIDTH; x++)
            if (reached.has[y][x] && !grid_is_wall(&self->grid, x, y))
                return false;
    return true;
}

/* A boid that slides never turns back, so its way lies within the rectangle that its ends span. */
static void check_move(const trial *self, uint32_t number, const double *position)
{
    const covey_boid *boid = &self->boids[number];
    const cell from = cell_of(self, boid->x, boid->y);
    const cell to = position ? cell_of(self, position[0], position[1]) : from;
    const bool is_fair = is_wall(&self->grid, from)
                             ? is_fair_displacement(self, from, position ? &to : NULL)
                             : position && grid_joins(&self->grid, from.x, from.y, to.x, to.y);
    if (!is_fair)
        ck_abort_msg("tick %d: boid %u went from cell (%d, %d) to (%d, %d) in\n%s",
                     (int)covey_world_tick(self->world), number, from.x, from.y, to.x, to.y,
                     self->text);
}

static void take_events(trial *self)
{
    const covey_step_event *events;
    size_t count;
    ck_assert(covey_world_events(self->world, &events, &count) == COVEY_OK);
    for (size_t i = 0; i < count; i++) {
        const covey_step_event *event = &events[i];
        const uint32_t number = covey_number_of(event->actor);
        check_move(self, number, event->kind == COVEY_EVENT_REMOVED ? NULL : event->position);
        self->is_unreachable[number] |= event->kind == COVEY_EVENT_UNREACHABLE;
    }
}

static void take_tick(trial *self)
{
    const int tick = (int)covey_world_tick(self->world) + 1, edit = tick / TICKS_BETWEEN_EDITS - 1;
    if (tick <= LAST_EDIT && tick % TICKS_BETWEEN_EDITS == 0) {
        self->earlier = self->grid;
        grid_paint(&self->grid, self->edits[edit], edit % 3 == 2 ? '.' : '#');
    }
    if (covey_world_step(self->world, 1) != COVEY_OK)
        ck_abort_msg("%s", covey_world_error(self->world)->message);
    take_events(self);
    for (uint32_t i = 0; i < BOIDS; i++) {
        const covey_boid *boid = covey_runtime_state(
            covey_world_runtime(self->world), covey_actor_id(covey_world_boids(self->world), i));
        self->is_gone[i] = !boid;
        if (!boid)
            continue;
        check_move(self, i, (const double[]){boid->x, boid->y});
        self->boids[i] = *boid;
    }
}

/* ---- Arriving ---- */

static bool can_reach_goal(const trial *self, const covey_boid *boid)
{
    covey_group_info group = {.struct_size = sizeof group};
    ck_assert(covey_world_describe_group(self->world, boid->group, &group) == COVEY_OK);
    cell_set reached = {0};
    flood(&reached, &self->grid, self->groups[boid->group].clearance, NULL,
          cell_of(self, boid->x, boid->y));
    bool can_reach = false;
    for (size_t i = 0; i < group.goal_count; i++) {
        cell goal = cell_of(self, group.goals[2 * i], group.goals[2 * i + 1]);
        can_reach |= reached.has[goal.y][goal.x];
    }
    return can_reach;
}

START_TEST(no_boid_crosses_a_wall_or_senses_through_one)
{
    trial self;
    begin(&self, 500 + (uint64_t)_i);
    covey_tap *tap;
    const covey_tap_options options = {sizeof options, watch_mail, &self, false};
    ck_assert(covey_runtime_add_tap(covey_world_runtime(self.world), &options, &tap) == COVEY_OK);
    while (covey_world_tick(self.world) < (uint64_t)2 * LAST_EDIT)
        take_tick(&self);
    ck_assert_int_gt(self.hidden_pairs, 0);
    covey_world_close(self.world);
}
END_TEST

/* Returns the first boid that has not arrived, although it could or although no event says that it
 * cannot. Returns -1 if there is none. */
static int find_straggler(const trial *self)
{
    for (int i = 0; i < BOIDS; i++)
        if (!self->is_gone[i] && !(self->boids[i].route & COVEY_ROUTE_ARRIVED) &&
            (!self->is_unreachable[i] || can_reach_goal(self, &self->boids[i])))
            return i;
    return -1;
}

/* The limit lets the slowest boids go 300 cells at a tenth of their speed. */
START_TEST(every_boid_that_can_reach_a_goal_arrives)
{
    trial self;
    begin(&self, 1000 + (uint64_t)_i);
    int straggler = 0;
    while (straggler >= 0 && covey_world_tick(self.world) < 10000) {
        for (int tick = 0; tick < 2 * LAST_EDIT; tick++)
            take_tick(&self);
        straggler = find_straggler(&self);
    }
    if (straggler >= 0)
        ck_abort_msg("boid %d is still at (%g, %g) in\n%s", straggler, self.boids[straggler].x,
                     self.boids[straggler].y, self.text);
    covey_world_close(self.world);
}
END_TEST

void add_world_random_crowds_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_boid_crosses_a_wall_or_senses_through_one, 0, 16);
    tcase_add_loop_test(tests, every_boid_that_can_reach_a_goal_arrives, 0, 32);
}
