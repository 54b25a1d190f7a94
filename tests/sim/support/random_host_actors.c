/* A host's actors that behave at random, with their service, pool and supervisors. */
#include "tests/sim/support/random_host_actors.h"

#include <string.h>

typedef struct known_ids {
    covey_id kinds[3], echo, pool_id;
} known_ids;

typedef struct random_actor {
    uint64_t memory;
    covey_id friend;
} random_actor;

static const covey_field actor_fields[] = {COVEY_FIELD(random_actor, memory, COVEY_U64),
                                           COVEY_FIELD(random_actor, friend, COVEY_ID)};
static const covey_layout actor_state = COVEY_LAYOUT("imp", random_actor, actor_fields);
static const covey_field noise_fields[] = {{"noise", COVEY_U64, 0, sizeof(uint64_t)}};
static const covey_layout noise_type = COVEY_LAYOUT("jeer", uint64_t, noise_fields);
static const covey_layout act_timer = COVEY_SIGNAL("stir");

/* ---- The actors ---- */

static uint32_t roll(covey_context *context, uint32_t sides)
{
    return covey_random_below(covey_random(context, 0), sides);
}

/* Picks a receiver at random. Some of them are dead, and some have not been spawned yet. */
static covey_id pick(covey_context *context, const known_ids *all)
{
    const covey_role *role = covey_settings(context);
    uint32_t choice = roll(context, 100);
    if (choice < 12)
        return choice < 10 ? all->echo : all->pool_id;
    if (choice < 20)
        return covey_actor_id(all->kinds[2], roll(context, 5));
    return covey_actor_id(all->kinds[choice % 2],
                          roll(context, covey_role_called(role, "mortal")->count + 20));
}

static void act_at_random(covey_context *context, random_actor *self)
{
    static void (*const link_calls[])(covey_context *, covey_id) = {
        covey_monitor, covey_monitor, covey_monitor, covey_link_to, covey_demonitor, covey_unlink};
    const known_ids *all = covey_role_called(covey_settings(context), "pack")->notes;
    covey_id other = pick(context, all);
    uint32_t choice = roll(context, 1000);
    if (choice < 400)
        covey_send_after(context, choice < 100 ? choice % 4 : 0, other, &noise_type, &self->memory);
    else if (choice < 520)
        link_calls[choice % 6](context, choice % 6 > 3 && self->friend ? self->friend : other);
    else if (choice < 535)
        covey_spawn(context, all->kinds[choice % 2], &(random_actor){.memory = self->memory});
    else if (choice < 540)
        covey_stop(context);
    else if (choice < 548)
        covey_fail(context, "felt like it, at %u", choice);
    else if (choice < 554)
        covey_send(context, other, &covey_crash_type, NULL);
    else if (choice == 999)
        covey_send_after(context, 1, all->kinds[roll(context, 3)], &noise_type, &self->memory);
    if (choice >= 400 && choice < 520)
        self->friend = other;
}

static void remember(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    random_actor *self = state;
    uint64_t detail = strlen(message->type->name);
    if (message->type == &noise_type)
        detail = *(const uint64_t *)message->data;
    else if (message->type->size)
        detail += 16 * (uint64_t)((const covey_down *)message->data)->cause;
    self->memory = self->memory * 1000003 + covey_number_of(message->from) + detail;
}

/* An actor answers only one message in four, so that the mail of a tick dies away. */
static void react(covey_context *context, void *state, const covey_message *message)
{
    remember(context, state, message);
    if (message->type != &noise_type || roll(context, 4) == 0)
        act_at_random(context, state);
}

/* ---- A service that replies in a step, and a pool ---- */

typedef struct echo {
    covey_message *held;
    size_t count, capacity;
} echo;

static void hold(covey_context *context, void *member, const covey_message *message)
{
    echo *self = member;
    if (*(const uint64_t *)message->data % 50 == 0)
        covey_fail(context, "lost its voice");
    if (covey_member_reserve(context, &self->held, &self->capacity, self->count + 1,
                             sizeof *self->held))
        self->held[self->count++] = *message;
    covey_member_convene(context, 0);
}

static void answer(covey_context *context, void *member, uint32_t step, const covey_note *notes,
                   size_t note_count)
{
    (void)step, (void)notes, (void)note_count;
    echo *self = member;
    for (size_t i = 0; i < self->count; i++)
        covey_send(context, self->held[i].from, &noise_type, self->held[i].data);
    self->count = 0;
}

static void release(void *member, const covey_allocator *allocator)
{
    covey_release(allocator, ((echo *)member)->held);
}

static covey_status triple(covey_errand *errand, void *worker, const void *request, void *reply)
{
    (void)errand, (void)worker;
    *(uint64_t *)reply = *(const uint64_t *)request * 3;
    return COVEY_OK;
}

/* ---- Setting up ---- */

static covey_status supervise(covey_runtime *runtime, covey_supervisor supervisor,
                              const covey_child *children, size_t count, covey_id *id)
{
    supervisor.struct_size = sizeof supervisor;
    supervisor.children = children;
    supervisor.child_count = count;
    supervisor.child_size = sizeof *children;
    return covey_runtime_add_supervisor(runtime, &supervisor, id);
}

static covey_status prepare(const covey_role *role, covey_runtime *runtime, covey_error *error)
{
    static const covey_handler holding = {&noise_type, .one = hold};
    static const covey_service service = {
        sizeof service,    "echo", &holding, 1, .member_size = sizeof(echo), .step = answer,
        .release = release};
    static const covey_pool_options pool = {sizeof pool, "oracle", &noise_type,
                                            &noise_type, 2,        .work = triple};
    (void)error;
    if (strcmp(role->name, "pack") != 0)
        return COVEY_OK;
    known_ids *all = role->notes;
    *all = (known_ids){.kinds = {covey_role_called(role, "mortal")->kind,
                                 covey_role_called(role, "phoenix")->kind, role->kind}};
    covey_status status =
        covey_runtime_add_service(runtime, &service, NULL, COVEY_NOBODY, &all->echo);
    status = status ? status : covey_runtime_add_pool(runtime, &pool, NULL, &all->pool_id);

    covey_child pack[] = {{role->kind, COVEY_PERMANENT, .state = &(random_actor){.memory = 5}},
                          {.id = all->pool_id}};
    covey_child top[] = {
        {all->kinds[0], .restart = COVEY_TEMPORARY}, {.id = all->kinds[1]}, {.id = all->echo}, {0}};
    covey_supervisor leader = {
        .name = "leader", .strategy = COVEY_ONE_FOR_ALL, .max_restarts = 1, .period = 4};
    covey_supervisor root = {.name = "root", .max_restarts = COVEY_UNLIMITED};
    covey_id id;
    status = status ? status : supervise(runtime, leader, pack, COVEY_COUNT(pack), &top[3].id);
    return status ? status : supervise(runtime, root, top, COVEY_COUNT(top), &id);
}

static const covey_handler handlers[] = {
    {&act_timer, .one = react},
    {&noise_type, .one = react},
    {&covey_started_type, .one = remember},
    {&covey_spawned_type, .one = remember},
    {&covey_down_type, .one = remember},
    {&covey_exit_type, .one = remember},
};

/* The cost makes every round worth sharing among the threads. */
static const covey_behaviour behaviours[] = {
    {sizeof *behaviours, "imp", &actor_state, handlers, COVEY_COUNT(handlers) - 1, .cost = 20000},
    {sizeof *behaviours, "trapper", &actor_state, handlers, COVEY_COUNT(handlers), .cost = 20000}};
static const covey_timer every_tick = {.type = &act_timer, .every = 1};

#define OFFER(index)                                                                               \
    {                                                                                              \
        sizeof(covey_offer), &behaviours[index],                                                   \
            .timers = &every_tick, .timer_count = 1, .multiplies = true,                           \
            .notes_size = sizeof(known_ids), .prepare = prepare                                    \
    }

covey_options random_actor_options(uint32_t threads)
{
    static const covey_offer plain = OFFER(0), trapping = OFFER(1);
    static const covey_offer *const offers[] = {&plain, &trapping};
    return (covey_options){sizeof(covey_options), threads, .offers = offers,
                           .offer_count = COVEY_COUNT(offers)};
}
