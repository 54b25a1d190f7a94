#include "tests/runtime/support/random_actors.h"

#include <covey/service.h>

#define LAST_ROUND 4

/* In the order by which letters must ascend at each receiver. */
enum {
    DUE_TICK,
    DUE_ROUND,
    SENT_TICK,
    SENT_ROUND,
    SENDER,
    SERIAL,
    KEYS
};

typedef struct letter {
    uint64_t keys[KEYS];
} letter;

typedef struct rowdy {
    letter last;
    uint64_t sent, memory;
    covey_id child;
} rowdy;

static const covey_field letter_fields[] = {COVEY_FIELD(letter, keys, COVEY_U64)};
static const covey_field rowdy_fields[] = {
    COVEY_FIELD(rowdy, last, COVEY_U64), COVEY_FIELD(rowdy, sent, COVEY_U64),
    COVEY_FIELD(rowdy, memory, COVEY_U64), COVEY_FIELD(rowdy, child, COVEY_ID)};
static const covey_layout letter_types[] = {COVEY_LAYOUT("letter", letter, letter_fields),
                                            COVEY_LAYOUT("card", letter, letter_fields)};
static const covey_layout rowdy_state = COVEY_LAYOUT("rowdy", rowdy, rowdy_fields);
static const covey_layout wake_type = COVEY_SIGNAL("wake");

static uint32_t roll(covey_context *context, uint32_t sides)
{
    return covey_random_below(covey_random(context, 0), sides);
}

/* Everything happens in phase 0, so a round and a tick are a time. */
static letter write_letter(covey_context *context, uint64_t *sent, uint64_t round, uint32_t delay)
{
    uint64_t tick = covey_tick(context);
    return (letter){
        {tick + delay, delay ? 0 : round + 1, tick, round, covey_self(context), ++*sent}};
}

static void read_letter(covey_context *context, rowdy *self, covey_id from, const letter *next)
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

/* Near its own number, so that receivers get several letters in a round. Some do not exist. */
static covey_id pick_receiver(covey_context *context)
{
    const rabble *crowd = covey_settings(context);
    uint32_t choice = roll(context, 4000);
    if (choice < 2)
        return choice ? crowd->club : crowd->kinds[roll(context, 2)];
    if (choice < 400)
        return crowd->mirror;
    uint32_t number = choice < 1200 ? roll(context, 3) * 256 : covey_number_of(covey_self(context));
    return covey_actor_id(crowd->kinds[choice % 2], number + roll(context, 4));
}

static void misbehave(covey_context *context, rowdy *self, uint64_t round)
{
    const rabble *crowd = covey_settings(context);
    uint32_t choice = roll(context, 400);
    if (choice < 230 && round < LAST_ROUND) {
        uint32_t delay = choice < 40 ? 1 + choice % 3 : 0;
        letter next = write_letter(context, &self->sent, round, delay);
        covey_send_after(context, delay, pick_receiver(context), &letter_types[choice % 2], &next);
    } else if (choice > 398) {
        covey_stop(context);
    } else if (choice > 396) {
        covey_spawn(context, crowd->kinds[choice % 2], &(rowdy){.memory = self->memory});
    } else if (choice > 380) {
        (choice % 3 ? covey_join : covey_leave)(context, crowd->club);
    } else if (choice > 376) {
        covey_set_timer(
            context, (covey_timer){covey_self(context), &wake_type, 0, choice % 3, choice % 2 * 2});
    } else if (choice > 370) {
        covey_cancel_timer(context, covey_self(context), &wake_type);
    }
}

static void react(covey_context *context, rowdy *self, covey_id from, const covey_layout *type,
                  const void *data)
{
    uint64_t round = 0;
    if (type != &wake_type) {
        read_letter(context, self, from, data);
        round = self->last.keys[DUE_ROUND];
    }
    misbehave(context, self, round);
}

static void take_one(covey_context *context, void *state, const covey_message *message)
{
    react(context, state, message->from, message->type, message->data);
}

/* Besides acting lane by lane, some lanes send as one run. */
static void take_run(covey_context *context, const covey_run *run)
{
    const rabble *crowd = covey_settings(context);
    rowdy *states = run->states;
    uint16_t lanes[COVEY_MAX_RUN];
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < run->count; lane++) {
        covey_select(context, lane);
        react(context, &states[lane], covey_id_at(run->from, lane), run->type,
              (const char *)run->messages + (size_t)lane * run->type->size);
        lanes[count] = (uint16_t)lane;
        count += run->type == &wake_type && states[lane].memory % 4 != 1;
    }
    covey_id to = covey_tick(context) % 3 ? crowd->mirror : covey_actor_id(crowd->kinds[0], 1);
    letter *letters = covey_send_run(context, to, &letter_types[0], lanes, count);
    for (uint32_t i = 0; letters && i < count; i++) {
        covey_select(context, lanes[i]);
        letters[i] = write_letter(context, &states[lanes[i]].sent, 0, 0);
    }
}

static void adopt(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    ((rowdy *)state)->child = message->from;
}

/* Its serial numbers rise only if each client's letters reach it in order. It keeps the last letter
 * of each client of the second kind. */
static void reflect(covey_context *context, const covey_run *run)
{
    const rabble *crowd = covey_settings(context);
    const letter *asked = run->messages;
    letter *replies = covey_reply_run(context, run, run->type);
    for (uint32_t i = 0; replies && i < run->count; i++) {
        uint64_t serial = asked[i].keys[SERIAL];
        replies[i] = write_letter(context, &serial, asked[i].keys[DUE_ROUND], 0);
    }
    if (covey_kind_of(run->from.base) == crowd->kinds[1])
        covey_ledger_write(context, run->from, run->count, run->messages);
}

covey_status gather_rabble(rabble *crowd, covey_runtime *runtime, uint32_t count)
{
    static const covey_handler singly[] = {{&letter_types[0], .one = take_one},
                                           {&letter_types[1], .one = take_one},
                                           {&wake_type, .one = take_one},
                                           {&covey_spawned_type, .one = adopt}};
    static const covey_handler in_runs[] = {{&letter_types[0], .run = take_run},
                                            {&letter_types[1], .run = take_run},
                                            {&wake_type, .run = take_run}};
    static const covey_handler reflecting[] = {{&letter_types[0], .run = reflect},
                                               {&letter_types[1], .run = reflect}};
    static const covey_behaviour behaviours[] = {{sizeof(covey_behaviour), "single", &rowdy_state,
                                                  singly, .handler_count = COVEY_COUNT(singly)},
                                                 {sizeof(covey_behaviour), "runner", &rowdy_state,
                                                  in_runs, .handler_count = COVEY_COUNT(in_runs)}};
    static const covey_service mirror = {sizeof mirror, "mirror", reflecting,
                                         COVEY_COUNT(reflecting), .ledger = &letter_types[0]};

    *crowd = (rabble){.runtime = runtime};
    covey_status status = covey_runtime_group(runtime, "club", &crowd->club);
    for (int i = 0; i < 2 && status == COVEY_OK; i++) {
        status = covey_runtime_register(runtime, &behaviours[i], crowd, &crowd->kinds[i]);
        if (status == COVEY_OK)
            status = covey_runtime_spawn(runtime, crowd->kinds[i], NULL, count, NULL);
        if (status == COVEY_OK)
            status = covey_runtime_set_timer(
                runtime, (covey_timer){crowd->kinds[i], &wake_type, .every = 1});
    }
    if (status != COVEY_OK)
        return status;
    return covey_runtime_add_service(runtime, &mirror, crowd, crowd->kinds[1], &crowd->mirror);
}
