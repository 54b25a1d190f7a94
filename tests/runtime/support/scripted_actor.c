/* An actor that logs its mail and runs a test's script. */
#include "tests/runtime/support/scripted_actor.h"

static const covey_field word_fields[] = {{"number", COVEY_U32, 0, sizeof(uint32_t)}};
const covey_layout word_type = COVEY_LAYOUT("word", uint32_t, word_fields);
const covey_layout signal_a_type = COVEY_SIGNAL("bell");
const covey_layout signal_b_type = COVEY_SIGNAL("gong");

static const covey_field scripted_fields[] = {
    COVEY_FIELD(scripted_actor, value, COVEY_U64),  COVEY_FIELD(scripted_actor, heard, COVEY_U32),
    COVEY_FIELD(scripted_actor, senders, COVEY_ID), COVEY_FIELD(scripted_actor, ticks, COVEY_U32),
    COVEY_FIELD(scripted_actor, words, COVEY_U32),
};
static const covey_layout scripted_layout = COVEY_LAYOUT("puppet", scripted_actor, scripted_fields);

uint32_t word_in(const covey_message *message)
{
    return message->type == &word_type ? *(const uint32_t *)message->data : 0;
}

static void on_message(covey_context *context, void *state, const covey_message *message)
{
    const script_fixture *fixture = covey_settings(context);
    scripted_actor *self = state;
    if (self->heard < LOG_LENGTH) {
        self->senders[self->heard] = message->from;
        self->ticks[self->heard] = (uint32_t)covey_tick(context);
        self->words[self->heard] = word_in(message);
    }
    self->heard++;
    if (fixture->act)
        fixture->act(context, fixture, self, message);
}

void script_fixture_init(script_fixture *fixture, covey_runtime *runtime, size_t count, script *act)
{
    static const covey_handler handlers[] = {
        {&word_type, .one = on_message},       {&signal_a_type, .one = on_message},
        {&signal_b_type, .one = on_message},   {&covey_spawned_type, .one = on_message},
        {&covey_stop_type, .one = on_message},
    };
    static const covey_behaviour behaviour = {sizeof behaviour, "puppet", &scripted_layout,
                                              handlers, .handler_count = COVEY_COUNT(handlers)};
    *fixture = (script_fixture){.runtime = runtime, .act = act};
    MUST(runtime, covey_runtime_register(runtime, &behaviour, fixture, &fixture->kind));
    MUST(runtime, covey_runtime_spawn(runtime, fixture->kind, NULL, count, NULL));
}

covey_id scripted_id(const script_fixture *fixture, uint32_t number)
{
    return covey_actor_id(fixture->kind, number);
}

const scripted_actor *scripted_state(const script_fixture *fixture, uint32_t number)
{
    return covey_runtime_state(fixture->runtime, scripted_id(fixture, number));
}

void send_word(covey_context *context, covey_id to, uint32_t word)
{
    covey_send(context, to, &word_type, &word);
}

void host_send_word(const script_fixture *fixture, covey_id to, uint32_t word)
{
    MUST(fixture->runtime, covey_runtime_send(fixture->runtime, to, &word_type, &word));
}

void step(const script_fixture *fixture, uint32_t ticks)
{
    MUST(fixture->runtime, covey_runtime_step(fixture->runtime, ticks));
}
