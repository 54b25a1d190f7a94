/* Actors that behave at random and check the order of their mail. */
#include "tests/runtime/support/random_actors.h"

#include <covey/service.h>

#define LAST_ROUND 4

/* The sort keys of a message, most significant first. They must ascend at each receiver. */
enum {
    DUE_TICK,
    DUE_ROUND,
    SENT_TICK,
    SENT_ROUND,
    SENDER,
    SERIAL,
    KEYS
};

typedef struct stamp {
    uint64_t keys[KEYS];
} stamp;

typedef struct random_actor {
    stamp last;
    uint64_t sent, memory;
    covey_id child;
} random_actor;

static const covey_field stamp_fields[] = {COVEY_FIELD(stamp, keys, COVEY_U64)};
static const covey_field actor_fields[] = {
    COVEY_FIELD(random_actor, last, COVEY_U64), COVEY_FIELD(random_actor, sent, COVEY_U64),
    COVEY_FIELD(random_actor, memory, COVEY_U64), COVEY_FIELD(random_actor, child, COVEY_ID)};
static const covey_layout stamp_types[] = {COVEY_LAYOUT("letter", stamp, stamp_fields),
                                           COVEY_LAYOUT("card", stamp, stamp_fields)};
static const covey_layout actor_state = COVEY_LAYOUT("rowdy", random_actor, actor_fields);
static const covey_layout wake_type = COVEY_SIGNAL("wake");

static uint32_t roll(covey_context *context, uint32_t sides)
{
    return covey_random_below(covey_random(context, 0), sides);
}

/* Everything happens in phase 0, so a tick and a round are enough to tell the time. */
static stamp make_stamp(covey_context *context, uint64_t *sent, uint64_t round, uint32_t delay)
{
    uint64_t tick = covey_tick(context);
    return (stamp){
        {tick + delay, delay ? 0 : round + 1, tick, round, covey_self(context), ++*sent}};
}

static void check_stamp(covey_context *context, random_actor *self, covey_id from,
                        const stamp *next)
{
    int key = 0;
    while (key < KEYS - 1 && next->keys[key] == self->last.keys[key])
        key++;
    if (next->keys[key] <= self->last.keys[key] || next->keys[SENDER] != from ||
        next->keys[DUE_TICK] != covey_tick(context))
        covey_fail(context, "a letter came out of order, by key %d", key);
    self->last = *next;
    self->memory = self->memory * 31 + from + next->keys[SERIAL];
}

/* Most receivers are near the sender's own number, so that they get several messages in a round.
 * Some of them do not exist. */
static covey_id pick_receiver(covey_context *context)
{
    const random_actors *population = covey_settings(context);
    uint32_t choice = roll(context, 4000);
    if (choice < 2)
        return choice ? population->group : population->kinds[roll(context, 2)];
    if (choice < 400)
        return population->echo;
    uint32_t number = choice < 1200 ? roll(context, 3) * 256 : covey_number_of(covey_self(context));
    return covey_actor_id(population->kinds[choice % 2], number + roll(context, 4));
}

static void act_at_random(covey_context *context, random_actor *self, uint64_t round)
{
    const random_actors *population = covey_settings(context);
    uint32_t choice = roll(context, 400);
    if (choice < 230 && round < LAST_ROUND) {
        uint32_t delay = choice < 40 ? 1 + choice % 3 : 0;
        stamp next = make_stamp(context, &self->sent, round, delay);
        covey_send_after(context, delay, pick_receiver(context), &stamp_types[choice % 2], &next);
    } else if (choice > 398) {
        covey_stop(context);
    } else if (choice > 396) {
        covey_spawn(context, population->kinds[choice % 2],
                    &(random_actor){.memory = self->memory});
    } else if (choice > 380) {
        (choice % 3 ? covey_join : covey_leave)(context, population->group);
    } else if (choice > 376) {
        covey_set_timer(
            context, (covey_timer){covey_self(context), &wake_type, 0, choice % 3, choice % 2 * 2});
    } else if (choice > 370) {
        covey_cancel_timer(context, covey_self(context), &wake_type);
    }
}

static void react(covey_context *context, random_actor *self, covey_id from,
                  const covey_layout *type, const void *data)
{
    uint64_t round = 0;
    if (type != &wake_type) {
        check_stamp(context, self, from, data);
        round = self->last.keys[DUE_ROUND];
    }
    act_at_random(context, self, round);
}

static void take_one(covey_context *context, void *state, const covey_message *message)
{
    react(context, state, message->from, message->type, message->data);
}

/* Each lane acts by itself, and then some of the lanes send together as one run. */
static void take_run(covey_context *context, const covey_run *run)
{
    const random_actors *population = covey_settings(context);
    random_actor *states = run->states;
    uint16_t lanes[COVEY_MAX_RUN];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        covey_select(context, lane);
        react(context, &states[lane], covey_id_at(run->from, lane), run->type,
              (const char *)run->messages + (size_t)lane * run->type->size);
        lanes[count] = (uint16_t)lane;
        count += run->type == &wake_type && states[lane].memory % 4 != 1;
    }
    covey_id to =
        covey_tick(context) % 3 ? population->echo : covey_actor_id(population->kinds[0], 1);
    stamp *stamps = covey_send_run(context, to, &stamp_types[0], lanes, count);
    for (uint32_t i = 0; stamps && i < count; i++) {
        covey_select(context, lanes[i]);
        stamps[i] = make_stamp(context, &states[lanes[i]].sent, 0, 0);
    }
}

static void note_child(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    ((random_actor *)state)->child = message->from;
}

/* The echo service. The serial numbers of its replies rise only if each client's messages reach it
 * in order. Its ledger keeps the last message of each client of the second behaviour. */
static void echo_stamps(covey_context *context, const covey_run *run)
{
    const random_actors *population = covey_settings(context);
    const stamp *asked = run->messages;
    stamp *replies = covey_reply_run(context, run, run->type);
    for (uint32_t i = 0; replies && i < run->count; i++) {
        uint64_t serial = asked[i].keys[SERIAL];
        replies[i] = make_stamp(context, &serial, asked[i].keys[DUE_ROUND], 0);
    }
    if (covey_kind_of(run->from.base) == population->kinds[1])
        covey_ledger_write(context, run->from, run->count, run->messages);
}

covey_status random_actors_init(random_actors *population, covey_runtime *runtime, uint32_t count)
{
    static const covey_handler singly[] = {{&stamp_types[0], .one = take_one},
                                           {&stamp_types[1], .one = take_one},
                                           {&wake_type, .one = take_one},
                                           {&covey_spawned_type, .one = note_child}};
    static const covey_handler in_runs[] = {{&stamp_types[0], .run = take_run},
                                            {&stamp_types[1], .run = take_run},
                                            {&wake_type, .run = take_run}};
    static const covey_handler echoing[] = {{&stamp_types[0], .run = echo_stamps},
                                            {&stamp_types[1], .run = echo_stamps}};
    static const covey_behaviour behaviours[] = {{sizeof(covey_behaviour), "single", &actor_state,
                                                  singly, .handler_count = COVEY_COUNT(singly)},
                                                 {sizeof(covey_behaviour), "runner", &actor_state,
                                                  in_runs, .handler_count = COVEY_COUNT(in_runs)}};
    static const covey_service echo = {sizeof echo, "mirror", echoing, COVEY_COUNT(echoing),
                                       .ledger = &stamp_types[0]};

    *population = (random_actors){.runtime = runtime};
    covey_status status = covey_runtime_group(runtime, "club", &population->group);
    for (int i = 0; i < 2 && status == COVEY_OK; i++) {
        status = covey_runtime_register(runtime, &behaviours[i], population, &population->kinds[i]);
        if (status == COVEY_OK)
            status = covey_runtime_spawn(runtime, population->kinds[i], NULL, count, NULL);
        if (status == COVEY_OK)
            status = covey_runtime_set_timer(
                runtime, (covey_timer){population->kinds[i], &wake_type, .every = 1});
    }
    if (status != COVEY_OK)
        return status;
    return covey_runtime_add_service(runtime, &echo, population, population->kinds[1],
                                     &population->echo);
}
