/* Tests boids over a simulated network, against a reference that keeps its own cache and adds up
 * its neighbours by brute force. A tap tells the reference only which messages arrived when, and
 * never what was in them. */
#include <covey/reflect.h>

#include <math.h>
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

#define BOIDS 40
#define TICKS 24
#define SIDE 16.0
#define RADIUS 5.0
#define STOPPED 7 /* the boid that is stopped in tick 9 */

typedef struct motion {
    double p[3], v[3];
} motion;

typedef struct sums {
    int count;
    double offset[3], velocity[3];
} sums;

typedef struct reference {
    covey_world *world;
    uint32_t axes;
    motion before_steering[TICKS + 1][BOIDS];
    uint32_t cached[BOIDS]; /* the tick of each entry; 0 for none */
    sums answers[TICKS + 1][BOIDS];
    uint32_t used[BOIDS];
    /* What has arrived in this tick, indexed by the tick that it describes. */
    bool reported[TICKS + 1][BOIDS], asked[TICKS + 1][BOIDS], answered[TICKS + 1][BOIDS];
    /* These counts let a test show that it met each case. */
    uint32_t overtaken, superseded, outdated, coasted, steered, longest_wait;
} reference;

static void note_arrivals(void *user, const covey_mail *mail)
{
    reference *self = user;
    bool is_answer = strcmp(mail->type->name, "late_answer") == 0;
    bool is_report = strcmp(mail->type->name, "report") == 0;
    if (mail->outcome != COVEY_MAIL_DELIVERED ||
        !(is_answer || is_report || strcmp(mail->type->name, "ask") == 0))
        return;
    const covey_field *field = covey_field_called(mail->type, is_answer ? "asked" : "tick");
    for (size_t i = 0; i < mail->count; i++) {
        uint32_t tick, boid = covey_number_of(is_answer ? mail->to[i] : mail->from[i]);
        memcpy(&tick, (const char *)mail->messages + i * mail->type->size + field->offset, 4);
        (is_answer ? self->answered : is_report ? self->reported : self->asked)[tick][boid] = true;
        if (is_report && mail->mark.tick - tick > self->longest_wait)
            self->longest_wait = (uint32_t)(mail->mark.tick - tick);
    }
}

static bool motion_of(const reference *self, uint32_t number, motion *found)
{
    const void *state = covey_runtime_state(covey_world_runtime(self->world),
                                            covey_actor_id(covey_world_boids(self->world), number));
    covey_boid3 boid = state ? covey_boid_at(state, 0, self->axes) : (covey_boid3){0};
    *found = (motion){{boid.x, boid.y, boid.z}, {boid.vx, boid.vy, boid.vz}};
    return state;
}

static double length_of(const double *vector)
{
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

static sums look_around(const reference *self, uint32_t asker, uint32_t tick)
{
    sums seen = {0};
    for (uint32_t other = 0; other < BOIDS; other++) {
        const motion *entry = &self->before_steering[self->cached[other]][other];
        double offset[3];
        for (int axis = 0; axis < 3; axis++)
            offset[axis] =
                remainder(entry->p[axis] - self->before_steering[tick][asker].p[axis], SIDE);
        if (other == asker || !self->cached[other] || length_of(offset) >= RADIUS)
            continue;
        seen.count++;
        for (int axis = 0; axis < 3; axis++) {
            seen.offset[axis] += offset[axis];
            seen.velocity[axis] += entry->v[axis];
        }
    }
    return seen;
}

/* This uses the weights of the scenarios below, whose limits are never reached. */
static void steer_as_boid(double *v, const sums *seen)
{
    for (int axis = 0; seen->count && axis < 3; axis++)
        v[axis] += 0.05 * seen->offset[axis] / seen->count +
                   0.3 * (seen->velocity[axis] / seen->count - v[axis]);
}

static void steer_as_vicsek(double *v, const sums *seen)
{
    for (int axis = 0; axis < 3; axis++)
        v[axis] += seen->velocity[axis];
    double length = length_of(v);
    for (int axis = 0; axis < 3; axis++)
        v[axis] *= 0.7 / length;
}

static void run_flock(reference *self, uint32_t now)
{
    if (now == 9)
        self->cached[STOPPED] = 0;
    for (uint32_t boid = 0; boid < BOIDS; boid++) {
        for (uint32_t tick = 1; tick <= now && !(boid == STOPPED && now >= 9); tick++) {
            self->overtaken += self->reported[tick][boid] && tick < self->cached[boid];
            if (self->reported[tick][boid] && tick > self->cached[boid])
                self->cached[boid] = tick;
        }
    }
    for (uint32_t boid = 0; boid < BOIDS; boid++)
        for (uint32_t tick = 1; tick <= now; tick++)
            if (self->asked[tick][boid])
                self->answers[tick][boid] = look_around(self, boid, tick);
}

/* Returns the tick of the ask whose answer the boid should steer by, or 0 if there is none. */
static uint32_t choose_answer(reference *self, uint32_t boid)
{
    uint32_t latest = 0;
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        self->superseded += self->answered[tick][boid] && latest > self->used[boid];
        latest = self->answered[tick][boid] ? tick : latest;
    }
    self->outdated += latest && latest < self->used[boid];
    return latest > self->used[boid] ? self->used[boid] = latest : 0;
}

static void check_tick(reference *self, uint32_t now, void (*steer)(double *, const sums *))
{
    motion *before = self->before_steering[now], after;
    for (uint32_t boid = 0; boid < BOIDS; boid++)
        motion_of(self, boid, &before[boid]);
    memset(self->reported, 0, sizeof self->reported);
    memset(self->asked, 0, sizeof self->asked);
    memset(self->answered, 0, sizeof self->answered);
    step_to(self->world, now);
    for (uint32_t boid = 0; boid < BOIDS; boid++)
        if (motion_of(self, boid, &after))
            memcpy(before[boid].p, after.p, sizeof after.p);
    run_flock(self, now);
    for (uint32_t boid = 0; boid < BOIDS; boid++) {
        motion wanted = before[boid];
        uint32_t asked = choose_answer(self, boid);
        if (asked)
            steer(wanted.v, &self->answers[asked][boid]);
        *(asked ? &self->steered : &self->coasted) += 1;
        for (int axis = 0; motion_of(self, boid, &after) && axis < 3; axis++)
            ck_assert_msg(fabs(after.v[axis] - wanted.v[axis]) <= (asked ? 1e-4 : 0),
                          "tick %u, boid %u: %g, not %g", now, boid, after.v[axis], wanted.v[axis]);
    }
}

/* Runs a world and checks each tick against the reference, which lasts until the next call.
 * `variant` is 0 to 3, for each of two models in 2-D and in 3-D. */
static const reference *run_with_reference(int variant, const char *network, const char *more)
{
    static reference self;
    char scenario[600];
    (void)snprintf(
        scenario, sizeof scenario,
        "world: {size: [16, 16%s]}\nnetwork: %s\ngroups:\n a: {count: 40, radius: 5, %s}\n"
        "events:\n - {at: 9, send: {to: boid/7, type: stop}}\n%s",
        variant % 2 ? ", 16" : "", network,
        variant / 2 ? "model: vicsek, speed: 0.7"
                    : "cohesion: 0.05, alignment: 0.3, separation: 0, min_speed: 0, "
                      "max_speed: 4, max_force: 100",
        more);
    memset(&self, 0, sizeof self);
    self.world = open_world(scenario, NULL);
    self.axes = covey_world_dimensions(self.world);
    covey_runtime *runtime = covey_world_runtime(self.world);
    covey_tap *tap;
    covey_tap_options options = {sizeof options, note_arrivals, .user = &self};
    MUST(runtime, covey_runtime_add_tap(runtime, &options, &tap));
    for (uint32_t tick = 1; tick <= TICKS; tick++)
        check_tick(&self, tick, variant / 2 ? steer_as_vicsek : steer_as_boid);
    covey_world_close(self.world);
    return &self;
}

START_TEST(with_jitter_and_loss_boids_steer_as_the_reference_does)
{
    static const char *const networks[] = {"{jitter: 3, loss: 0.2}", "{latency: 1, jitter: 4}"};
    for (size_t i = 0; i < COVEY_COUNT(networks); i++) {
        const reference *seen = run_with_reference(_i, networks[i], "");
        ck_assert(seen->overtaken > 20 && seen->superseded > 10 && seen->outdated > 10);
        ck_assert(seen->steered > 200 && seen->coasted > 100);
        ck_assert_uint_eq(seen->longest_wait, i ? 5 : 3);
    }
}

/* The stopped boid steers in ticks 5 to 8, and the others from tick 5 to the end. */
START_TEST(with_latency_alone_every_boid_steers_from_one_round_trip_on)
{
    const reference *seen = run_with_reference(_i, "{latency: 2}", "");
    ck_assert_uint_eq(seen->steered, (BOIDS - 1) * (TICKS - 4) + 4);
    ck_assert(seen->longest_wait == 2 && seen->overtaken + seen->superseded + seen->outdated == 0);
}

START_TEST(when_latency_ends_the_fresh_mail_overtakes_the_old)
{
    const reference *seen = run_with_reference(
        _i, "{latency: 3}", " - {at: 12, set: {network.latency: 0}}\nflock: {poll_every: 2}");
    ck_assert(seen->overtaken > 0 && seen->superseded > 0);
}

/* Ten boids lose six ticks, and then all lose three. */
START_TEST(boids_that_are_cut_off_coast)
{
    const reference *seen = run_with_reference(0, "{loss: 1e-12}",
                                               " - {at: 10, partition: boid/20-29, until: 15}\n"
                                               " - {at: 20, partition: flock, until: 22}");
    ck_assert_uint_eq(seen->steered, (BOIDS - 1) * (TICKS - 3) + 8 - 10 * 6);
}

START_TEST(with_every_message_lost_boids_coast_and_the_cache_stays_empty)
{
    ck_assert_uint_eq(run_with_reference(_i, "{loss: 1}", "")->steered, 0);
}

static const char *const flocks[] = {
    "groups: {a: {count: 300, think_every: 2}, b: {count: 20, radius: all}}",
    "groups: {a: {count: 300, model: vicsek, radius: 8, noise: 1, speed: 1}}",
    "groups: {a: {count: 300, model: couzin, prefer: {direction: [1, 0], weight: 0.5}}}",
    "groups: {a: {count: 200, nearest: 3, flee: {b: {weight: 1, radius: 9}}},\n"
    " b: {count: 30, chase: {a: {weight: 1, radius: 9}}, catch: {a: {radius: 2, cooldown: 3}}}}",
    "groups: {a: {count: 100, goal: [50, 50]}, b: {count: 20, goal: [9, 9], navigate: path}}\n"
    "world: {walls: [[30, 0, 1, 40]]}",
};

static void expect_same_boids(const covey_world *one, const covey_world *other)
{
    covey_span a = {0}, b = {0};
    uint32_t axes = covey_world_dimensions(one);
    while (covey_runtime_view(covey_world_runtime(one), covey_world_boids(one), &a)) {
        ck_assert(covey_runtime_view(covey_world_runtime(other), covey_world_boids(other), &b));
        ck_assert(a.first == b.first && a.count == b.count);
        for (uint32_t i = 0; i < a.count; i++) {
            covey_boid3 p = covey_boid_at(a.records, i, axes),
                        q = covey_boid_at(b.records, i, axes);
            ck_assert(p.x == q.x && p.y == q.y && p.z == q.z && p.vx == q.vx && p.vz == q.vz);
        }
    }
}

/* This shows that every model steers by a late answer exactly as it does by a prompt one. */
START_TEST(a_network_that_loses_nothing_changes_no_flight)
{
    for (int axes = 2; axes <= (_i == 2 || _i == 4 ? 2 : 3); axes++) {
        const char *size = axes == 2 ? "world.size=[60, 60]" : "world.size=[30, 30, 30]";
        covey_world *plain = open_world(flocks[_i], OVERRIDES(size));
        covey_world *networked = open_world(flocks[_i], OVERRIDES(size, "network.loss=1e-12"));
        step_to(plain, 20);
        step_to(networked, 20);
        expect_same_boids(plain, networked);
        covey_world_close(plain);
        covey_world_close(networked);
    }
}

START_TEST(conditions_that_are_all_zero_change_no_hash)
{
    uint64_t hash = hash_after(flocks[0], NULL, 5);
    ck_assert_uint_eq(hash_after(flocks[0], OVERRIDES("network={latency: 0, loss: 0}"), 5), hash);
    ck_assert_uint_eq(
        hash_after(flocks[0], OVERRIDES("events=[{at: 2, set: {network.jitter: 0}}]"), 5), hash);
}

START_TEST(what_a_host_does_to_the_network_is_recorded_and_replayed)
{
    covey_world *world = open_world(flocks[0], NULL), *replay;
    covey_runtime *runtime = covey_world_runtime(world);
    covey_id boids = covey_world_boids(world);
    covey_partition cut = {sizeof cut, covey_actor_id(boids, 5), covey_actor_id(boids, 99),
                           .until = 6};
    ck_assert_int_eq(covey_world_record(world, "t.mcap", NULL, NULL), COVEY_OK);
    step_to(world, 2);
    ck_assert_int_eq(covey_world_set_number(world, "network.jitter", 2), COVEY_OK);
    MUST(runtime, covey_runtime_partition(runtime, &cut));
    step_to(world, 10);
    ck_assert_uint_gt(covey_runtime_in_transit(runtime), 0);
    uint64_t hash = covey_world_hash(world);
    covey_world_close(world);

    covey_trace *trace;
    ck_assert_int_eq(covey_trace_open(&trace, "t.mcap", NULL, NULL), COVEY_OK);
    ck_assert_int_eq(covey_world_replay(&replay, trace, 0, 10, NULL, NULL), COVEY_OK);
    step_to(replay, 10);
    ck_assert_uint_eq(covey_world_hash(replay), hash);
    covey_world_close(replay);
    covey_trace_close(trace);
}

START_TEST(a_wrong_network_link_or_partition_is_refused_with_its_place)
{
#define BIRDS "\ngroups: {a: {}}"
    EXPECT_ALL({"network: {loss: 1.5}" BIRDS, "1:17", "loss must be a number from 0 to 1"},
               {"network: {latency: 0.5}" BIRDS, "1:20", "a whole number from 0 to 1e6"},
               {"network: {jiter: 1}" BIRDS, "1:11", "did you mean 'jitter'?"},
               {"network: 3" BIRDS, "1:10", "must hold keys such as 'latency: 0'"},
               {"links: {from: boid}" BIRDS, "1:8", "links must be a list"},
               {"links: [boid]" BIRDS, "1:9", "a link must be a mapping"},
               {"links: [{from: boid}]" BIRDS, "1:9", "needs both from and to"},
               {"links: [{from: boid/1, to: flock}]" BIRDS, "1:16", "from must be a name"},
               {"links: [{from: boid, to: flock}]" BIRDS, "1:9", "use 'network:"},
               {"events: [{at: 1, partition: a}]" BIRDS, "1:29", "partition must be `NAME/0-99`"},
               {"events: [{at: 1, partition: boid/100}]" BIRDS, "1:29", "there are 100"},
               {"events: [{at: 1, partition: boid, every: 2}]" BIRDS, "1:35", "cannot repeat"},
               {"events: [{at: 5, partition: boid, until: 2}]" BIRDS, "1:42", "make it 5 or more"},
               {"events: [{at: 1, set: {network.los: 1}}]" BIRDS, "1:24", "did you mean 'loss'?"},
               {"events: [{at: 1, set: {links.0.loss: 1}}]" BIRDS, "1:24", "the 0 in links"});
}

void add_world_boid_latency_tests(TCase *tests)
{
    tcase_add_loop_test(tests, with_jitter_and_loss_boids_steer_as_the_reference_does, 0, 4);
    tcase_add_loop_test(tests, with_latency_alone_every_boid_steers_from_one_round_trip_on, 0, 4);
    tcase_add_loop_test(tests, when_latency_ends_the_fresh_mail_overtakes_the_old, 0, 4);
    tcase_add_test(tests, boids_that_are_cut_off_coast);
    tcase_add_loop_test(tests, with_every_message_lost_boids_coast_and_the_cache_stays_empty, 0, 4);
    tcase_add_loop_test(tests, a_network_that_loses_nothing_changes_no_flight, 0,
                        COVEY_COUNT(flocks));
    tcase_add_test(tests, conditions_that_are_all_zero_change_no_hash);
    tcase_add_test(tests, what_a_host_does_to_the_network_is_recorded_and_replayed);
    tcase_add_test(tests, a_wrong_network_link_or_partition_is_refused_with_its_place);
}
