/* Four runners pass a baton round, two ticks a leg, with fields of every awkward sort. After the
 * third leg some mail goes astray.
 *
 * The environment stands in for bugs. With RELAY_SLIP, runner 2 keeps and passes on a wrong spin.
 * With RELAY_DROP, it fails. With RELAY_GOSSIP, the runners share a counter behind the runtime's
 * back. With RELAY_ROLL_CALL, each handler says which process called it, and for whom. */
#include <covey/covey.h>

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct runner {
    uint32_t legs;
    int32_t spin;
} runner;

typedef struct baton {
    uint32_t leg;
    int32_t spin;
    float odd[4];
    uint64_t big;
    covey_id starter;
    covey_blob notches;
    char cry[5];
} baton;

static const covey_field runner_fields[] = {COVEY_FIELD(runner, legs, COVEY_U32),
                                            COVEY_FIELD(runner, spin, COVEY_I32)};
static const covey_field baton_fields[] = {
    COVEY_FIELD(baton, leg, COVEY_U32),    COVEY_FIELD(baton, spin, COVEY_I32),
    COVEY_FIELD(baton, odd, COVEY_F32),    COVEY_FIELD(baton, big, COVEY_U64),
    COVEY_FIELD(baton, starter, COVEY_ID), COVEY_FIELD(baton, notches, COVEY_BLOB),
    COVEY_FIELD(baton, cry, COVEY_TEXT)};

static const covey_layout runner_state = COVEY_LAYOUT("runner", runner, runner_fields);
static const covey_layout baton_type = COVEY_LAYOUT("baton", baton, baton_fields);
static const covey_layout go_type = COVEY_SIGNAL("go");
static const covey_layout heckle_type = COVEY_SIGNAL("a \"heckle\"\t\xff");

static atomic_int shared_legs;

static void pass(covey_context *context, uint32_t leg, int32_t spin)
{
    const covey_role *role = covey_settings(context);
    const uint32_t notches[] = {leg, 7};
    baton next = {leg,
                  spin,
                  {0.1F, -0.0F, NAN, -INFINITY},
                  UINT64_MAX,
                  covey_actor_id(role->kind, 0),
                  covey_blob_of_words(covey_blobs_of(context), notches, 2),
                  {'g', 'o', 0, '!', (char)0xe2}};
    covey_send_after(context, 2, covey_actor_id(role->kind, leg % role->count), &baton_type, &next);
}

static void start(covey_context *context, void *state, const covey_message *message)
{
    (void)state, (void)message;
    pass(context, 1, -1);
}

static void take(covey_context *context, void *state, const covey_message *message)
{
    const covey_role *role = covey_settings(context);
    const baton *given = message->data;
    runner *self = state;
    bool is_second = covey_number_of(message->to) == 2;
    if (getenv("RELAY_ROLL_CALL"))
        (void)fprintf(stderr, "%d %u\n", (int)getpid(), covey_number_of(message->to));
    if (getenv("RELAY_DROP") && is_second)
        covey_fail(context, "it dropped the baton");
    self->legs++;
    self->spin = given->spin - 1;
    if (getenv("RELAY_SLIP") && is_second)
        self->spin = 99;
    if (getenv("RELAY_GOSSIP"))
        self->spin = ++shared_legs;
    pass(context, given->leg + 1, self->spin);
    if (given->leg == 3) {
        covey_send(context, covey_actor_id(role->kind, 0), &heckle_type, NULL);
        covey_send(context, covey_actor_id(role->kind, 99), &go_type, NULL);
    }
}

static const covey_handler handlers[] = {{&go_type, .one = start}, {&baton_type, .one = take}};

static const covey_behaviour behaviour = {
    .struct_size = sizeof behaviour,
    .name = "relay",
    .state = &runner_state,
    .handlers = handlers,
    .handler_count = COVEY_COUNT(handlers),
};

const covey_offer *const *covey_plugin_v1(void)
{
    static const covey_offer offer = {.struct_size = sizeof offer, .behaviour = &behaviour};
    static const covey_offer *const offers[] = {&offer, NULL};
    return offers;
}
