#include "tests/runtime/support/scripted_actor.h"

static const covey_field word_fields[] = {{"number", COVEY_U32, 0, sizeof(uint32_t)}};
const covey_layout word_type = COVEY_LAYOUT("word", uint32_t, word_fields);
const covey_layout bell_type = COVEY_SIGNAL("bell");
const covey_layout gong_type = COVEY_SIGNAL("gong");

static const covey_field puppet_fields[] = {
    COVEY_FIELD(puppet, value, COVEY_U64),  COVEY_FIELD(puppet, heard, COVEY_U32),
    COVEY_FIELD(puppet, senders, COVEY_ID), COVEY_FIELD(puppet, ticks, COVEY_U32),
    COVEY_FIELD(puppet, words, COVEY_U32),
};
static const covey_layout puppet_state = COVEY_LAYOUT("puppet", puppet, puppet_fields);

uint32_t word_in(const covey_message *message)
{
    return message->type == &word_type ? *(const uint32_t *)message->data : 0;
}

static void hear(covey_context *context, void *state, const covey_message *message)
{
    const show *play = covey_settings(context);
    puppet *self = state;
    if (self->heard < DIARY_PAGES) {
        self->senders[self->heard] = message->from;
        self->ticks[self->heard] = (uint32_t)covey_tick(context);
        self->words[self->heard] = word_in(message);
    }
    self->heard++;
    if (play->act)
        play->act(context, play, self, message);
}

void open_show(show *play, covey_runtime *runtime, size_t count, script *act)
{
    static const covey_handler handlers[] = {
        {&word_type, .one = hear},       {&bell_type, .one = hear},
        {&gong_type, .one = hear},       {&covey_spawned_type, .one = hear},
        {&covey_stop_type, .one = hear},
    };
    static const covey_behaviour behaviour = {sizeof behaviour, "puppet", &puppet_state, handlers,
                                              .handler_count = COVEY_COUNT(handlers)};
    *play = (show){.runtime = runtime, .act = act};
    MUST(runtime, covey_runtime_register(runtime, &behaviour, play, &play->kind));
    MUST(runtime, covey_runtime_spawn(runtime, play->kind, NULL, count, NULL));
}

covey_id puppet_id(const show *play, uint32_t number)
{
    return covey_actor_id(play->kind, number);
}

const puppet *puppet_of(const show *play, uint32_t number)
{
    return covey_runtime_state(play->runtime, puppet_id(play, number));
}

void say(covey_context *context, covey_id to, uint32_t word)
{
    covey_send(context, to, &word_type, &word);
}

void cue(const show *play, covey_id to, uint32_t word)
{
    MUST(play->runtime, covey_runtime_send(play->runtime, to, &word_type, &word));
}

void step(const show *play, uint32_t ticks)
{
    MUST(play->runtime, covey_runtime_step(play->runtime, ticks));
}
