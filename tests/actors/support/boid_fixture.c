/* Worlds of boids for tests, both fixed and random. */
#include "tests/actors/support/boid_fixture.h"

#include <math.h>

#include "actors/kernel/kernel.h"
#include "actors/params.h"

double *own_option(covey_group_options *group, const char *name)
{
    const covey_option_cursor at = covey_option_named(name);
    ck_assert_str_eq(at.option->parameter.field.name, name);
    return (double *)(void *)((char *)group + at.offset);
}

double option_of(const covey_group_options *group, const char *name)
{
    const covey_option_cursor at = covey_option_named(name);
    return covey_option_value(&at, group, 0);
}

static void add_group(world_spec *world)
{
    uint32_t index = world->group_count++;
    world->flock_mates[index][0] = index;
    world->groups[index] = (covey_group_options){.radius = 10,
                                                 .field_of_view = 360,
                                                 .think_every = 1,
                                                 .flocks_with = world->flock_mates[index],
                                                 .flocks_with_count = 1};
    *own_option(&world->groups[index], "separation_radius") = 4;
    *own_option(&world->groups[index], "cohesion") = 0.005;
    *own_option(&world->groups[index], "alignment") = 0.05;
    *own_option(&world->groups[index], "separation") = 0.5;
    *own_option(&world->groups[index], "max_force") = 0.2;
    *own_option(&world->groups[index], "min_speed") = 0.5;
    *own_option(&world->groups[index], "max_speed") = 1;
}

void default_spec(world_spec *world, double size, covey_edges edges)
{
    *world = (world_spec){.size = {size, size}, .edges = edges, .dt = 1, .poll_every = 1};
    add_group(world);
}

void add_boid(world_spec *world, double x, double y, float vx, float vy)
{
    world->boids[world->boid_count++] = (covey_boid){x, y, vx, vy, .group = 0};
}

static bool one_in(uint64_t *seed, uint32_t odds)
{
    return draw_below(seed, odds) == 0;
}

static void vary_group(world_spec *world, uint32_t index, uint64_t *seed)
{
    covey_group_options *group = &world->groups[index];
    group->radius = one_in(seed, 6) ? INFINITY : draw_between(seed, 2, one_in(seed, 3) ? 60 : 12);
    if (isfinite(group->radius) && one_in(seed, 2))
        group->field_of_view = draw_between(seed, 20, 350);
    *own_option(group, "separation_radius") = draw_between(seed, 1, 6);
    *own_option(group, "cohesion") = draw_between(seed, -0.005, 0.02);
    *own_option(group, "alignment") = draw_between(seed, 0, 0.3);
    *own_option(group, "separation") = one_in(seed, 5) ? 0 : draw_between(seed, 0.1, 0.6);
    *own_option(group, "max_force") = one_in(seed, 2) ? 50 : 0.2;
    *own_option(group, "min_speed") = one_in(seed, 2) ? 0 : 0.5;
    *own_option(group, "max_speed") = draw_between(seed, 1, 3);
    group->think_every = one_in(seed, 4) ? 2 + draw_below(seed, 3) : 1;
    group->flocks_with_count = 0;
    for (uint32_t other = 0; other < world->group_count; other++)
        if (one_in(seed, 5) != (other == index || one_in(seed, 2)))
            world->flock_mates[index][group->flocks_with_count++] = other;
}

/* Adds one clump of boids. In an open world, the clumps lie far from the origin and from one
 * another. */
static void add_clump(world_spec *world, uint32_t count, uint64_t *seed)
{
    double corner[2], span[2];
    bool everywhere = one_in(seed, 2) && world->size[0] < 1000;
    for (int axis = 0; axis < 2; axis++) {
        double size = world->size[axis];
        span[axis] = everywhere ? size : fmin(size, draw_between(seed, 5, 150));
        corner[axis] = draw_below(seed, 3) * (size - span[axis]) / 2;
        if (world->edges == COVEY_OPEN)
            corner[axis] +=
                size * 4 * ((double)draw_below(seed, 5) - 2) * (one_in(seed, 3) ? 4096 : 1);
    }
    while (count--) {
        covey_boid *boid = &world->boids[world->boid_count++];
        boid->x = corner[0] + draw_between(seed, 0, span[0]);
        boid->y = corner[1] + draw_between(seed, 0, span[1]);
        float speed = one_in(seed, 20) ? 0 : (one_in(seed, 300) ? 9.0F : 1.0F);
        boid->vx = speed * (float)draw_between(seed, -1, 1);
        boid->vy = speed * (float)draw_between(seed, -1, 1);
        boid->group = draw_below(seed, world->group_count);
    }
}

void random_spec(world_spec *world, uint64_t seed)
{
    static const double sides[] = {7, 23.3, 64, 150, 400, 777.7, 30000};
    default_spec(world, 0, (covey_edges)(seed % 3));
    seed = seed * 7919 + 1;
    world->size[0] = sides[draw_below(&seed, COVEY_COUNT(sides))];
    world->size[1] =
        one_in(&seed, 2) ? world->size[0] : sides[draw_below(&seed, COVEY_COUNT(sides))];
    world->dt = one_in(&seed, 2) ? 1 : draw_between(&seed, 0.1, 2);
    world->poll_every = one_in(&seed, 3) ? 3 : 1;
    uint32_t groups = one_in(&seed, 12) ? MOST_GROUPS : 1 + draw_below(&seed, 3);
    while (world->group_count < groups)
        add_group(world);
    for (uint32_t index = 0; index < groups; index++)
        vary_group(world, index, &seed);
    uint32_t most = one_in(&seed, 4) ? MOST_BOIDS / 3 : 150;
    for (int clump = 0; clump < 3; clump++)
        add_clump(world, most - draw_below(&seed, most / 3), &seed);
}

static void relay(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const boid_fixture *fixture = covey_settings(context);
    covey_send(context, fixture->flock, message->type, message->data);
}

static void on_reply(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    observer *self = state;
    self->replies++;
    if (message->type == &covey_answer_type)
        self->answer = *(const covey_answer *)message->data;
    else
        self->summary = *(const covey_summary *)message->data;
}

static void add_observer(boid_fixture *fixture)
{
    static const covey_field fields[] = {COVEY_FIELD(observer, answer, COVEY_U32),
                                         COVEY_FIELD(observer, summary, COVEY_U32),
                                         COVEY_FIELD(observer, replies, COVEY_U32)};
    static const covey_layout state = COVEY_LAYOUT("watcher", observer, fields);
    static const covey_handler handlers[] = {{&covey_ask_type, .one = relay},
                                             {&covey_count_type, .one = relay},
                                             {&covey_answer_type, .one = on_reply},
                                             {&covey_summary_type, .one = on_reply}};
    static const covey_behaviour behaviour = {sizeof behaviour, "watcher", &state, handlers,
                                              .handler_count = COVEY_COUNT(handlers)};
    covey_id kind;
    MUST(fixture->runtime, covey_runtime_register(fixture->runtime, &behaviour, fixture, &kind));
    MUST(fixture->runtime,
         covey_runtime_spawn(fixture->runtime, kind, NULL, 1, &fixture->observer));
}

void boid_fixture_init(boid_fixture *fixture, const world_spec *world, covey_runtime *runtime,
                       const char *kernel)
{
    covey_flocking_options options = {covey_space_make(2, world->size, world->edges),
                                      world->dt,
                                      world->poll_every,
                                      world->groups,
                                      world->group_count,
                                      kernel,
                                      .navigation = world->navigation};
    covey_error error;
    fixture->runtime = runtime;
    ck_assert_msg(covey_flocking_new(&fixture->flocking, runtime, &options, &error) == COVEY_OK,
                  "%s", error.message);
    MUST(runtime, covey_flocking_add(fixture->flocking, world->boids, world->boid_count));
    fixture->boids = fixture->flocking->setup.boids;
    fixture->flock = fixture->flocking->setup.flock;
    add_observer(fixture);
}

void boid_fixture_clear(boid_fixture *fixture)
{
    covey_runtime_destroy(fixture->runtime);
    covey_flocking_destroy(fixture->flocking);
}

void run_ticks(const boid_fixture *fixture, uint32_t ticks)
{
    MUST(fixture->runtime, covey_runtime_step(fixture->runtime, ticks));
}

const covey_boid *boid_of(const boid_fixture *fixture, uint32_t number)
{
    return covey_runtime_state(fixture->runtime, covey_actor_id(fixture->boids, number));
}

const observer *ask_flock(const boid_fixture *fixture, const covey_layout *type, const void *data)
{
    const observer *state = covey_runtime_state(fixture->runtime, fixture->observer);
    uint32_t replies = state->replies;
    MUST(fixture->runtime, covey_runtime_send(fixture->runtime, fixture->observer, type, data));
    run_ticks(fixture, 1);
    ck_assert_uint_eq(state->replies, replies + 1);
    return state;
}

void list_kernels(const char *names[4])
{
    static const char *const all[] = {"scalar", "avx2", "avx512"};
    const covey_kernel *kernel;
    for (size_t i = 0; i < COVEY_COUNT(all); i++)
        if (covey_kernel_choose(all[i], &kernel, NULL) == COVEY_OK)
            *names++ = all[i];
    *names = NULL;
}
