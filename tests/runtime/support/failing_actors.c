#include "tests/runtime/support/failing_actors.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct instruction {
    covey_id other;
    uint32_t verb;
} instruction;

static const covey_field instruction_fields[] = {COVEY_FIELD(instruction, other, COVEY_ID),
                                                 COVEY_FIELD(instruction, verb, COVEY_U32)};
const covey_layout instruction_type = COVEY_LAYOUT("instruction", instruction, instruction_fields);

static const covey_field hand_fields[] = {
    COVEY_FIELD(hand, value, COVEY_U64),          COVEY_FIELD(hand, starts, COVEY_U32),
    COVEY_FIELD(hand, fails_at_start, COVEY_U32), COVEY_FIELD(hand, starter, COVEY_ID),
    COVEY_FIELD(hand, downs, COVEY_U32),          COVEY_FIELD(hand, exits, COVEY_U32),
    COVEY_FIELD(hand, cause, COVEY_U32),          COVEY_FIELD(hand, restarted, COVEY_U32),
    COVEY_FIELD(hand, about, COVEY_ID),           COVEY_FIELD(hand, by, COVEY_ID),
    COVEY_FIELD(hand, value_then, COVEY_U64)};
static const covey_layout hand_state = COVEY_LAYOUT("hand", hand, hand_fields);
static const covey_field annex_fields[] = {{"counted", COVEY_U64, 0, sizeof(uint64_t)}};
static const covey_layout hand_annex = COVEY_LAYOUT("annex", uint64_t, annex_fields);

static void obey(covey_context *context, void *state, const covey_message *message)
{
    static void (*const ties[])(covey_context *, covey_id) = {[MONITOR] = covey_monitor,
                                                              [DEMONITOR] = covey_demonitor,
                                                              [LINK] = covey_link_to,
                                                              [UNLINK] = covey_unlink};
    const staff *all = covey_settings(context);
    const instruction *order = message->data;
    hand *self = state;
    switch (order->verb) {
    case COUNT:
        self->value++;
        ++*(uint64_t *)covey_annex(context);
        break;
    case FAIL:
        covey_fail(context, "broke at %" PRIu64, self->value);
        break;
    case STOP:
        covey_stop(context);
        break;
    case PROD:
        covey_send(context, order->other, &instruction_type, &(instruction){.verb = COUNT});
        break;
    case CRASH:
        covey_send(context, order->other, &covey_crash_type, NULL);
        break;
    case BREED:
        covey_spawn(context, all->hands, &(hand){.fails_at_start = 1});
        break;
    default:
        ties[order->verb](context, order->other);
    }
}

static void start(covey_context *context, void *state, const covey_message *message)
{
    hand *self = state;
    self->starts++;
    self->starter = message->from;
    self->value_then = self->value;
    if (self->fails_at_start)
        covey_fail(context, "could not start");
}

static void adopt(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    covey_monitor(context, message->from);
}

static void hear_news(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    const covey_down *news = message->data;
    hand *self = state;
    ++*(message->type == &covey_down_type ? &self->downs : &self->exits);
    self->cause = news->cause;
    self->restarted = news->restarted;
    self->about = message->from;
    self->by = news->by;
    self->value_then = self->value;
}

static void write_log(void *user, covey_log_level level, const char *line)
{
    staff *all = user;
    size_t used = strlen(all->log);
    (void)snprintf(all->log + used, sizeof all->log - used, "%d %s\n", level, line);
}

void hire(staff *all, uint32_t threads)
{
    static const covey_handler handlers[] = {
        {&instruction_type, .one = obey},     {&covey_started_type, .one = start},
        {&covey_spawned_type, .one = adopt},  {&covey_down_type, .one = hear_news},
        {&covey_exit_type, .one = hear_news},
    };
    covey_behaviour behaviour = {
        sizeof behaviour,    "hand", &hand_state, handlers, COVEY_COUNT(handlers) - 1,
        .annex = &hand_annex};
    covey_runtime_options options = {sizeof options, .threads = threads, .share_above = 1,
                                     .log = {write_log, all}};
    *all = (staff){0};
    ck_assert_int_eq(covey_runtime_new(&all->runtime, &options, NULL), COVEY_OK);
    MUST(all->runtime, covey_runtime_register(all->runtime, &behaviour, all, &all->hands));
    behaviour.name = "warden";
    behaviour.handler_count++;
    MUST(all->runtime, covey_runtime_register(all->runtime, &behaviour, all, &all->wardens));
    MUST(all->runtime, covey_runtime_spawn(all->runtime, all->hands, NULL, 1000, NULL));
    MUST(all->runtime, covey_runtime_spawn(all->runtime, all->wardens, NULL, 1000, NULL));
    pass_tick(all);
}

covey_id hand_id(const staff *all, uint32_t number)
{
    return covey_actor_id(all->hands, number);
}

covey_id warden_id(const staff *all, uint32_t number)
{
    return covey_actor_id(all->wardens, number);
}

const hand *state_of(const staff *all, covey_id id)
{
    return covey_runtime_state(all->runtime, id);
}

void instruct(const staff *all, covey_id who, verb verb, covey_id other)
{
    MUST(all->runtime,
         covey_runtime_send(all->runtime, who, &instruction_type, &(instruction){other, verb}));
}

void pass_tick(const staff *all)
{
    MUST(all->runtime, covey_runtime_step(all->runtime, 1));
}

void fail_tick(const staff *all, const char *error)
{
    ck_assert_int_eq(covey_runtime_step(all->runtime, 1), COVEY_ERROR_ACTOR);
    ck_assert_str_eq(covey_runtime_error(all->runtime)->message, error);
}

void have(const staff *all, covey_id who, verb verb, covey_id other)
{
    instruct(all, who, verb, other);
    pass_tick(all);
}

covey_id appoint(const staff *all, covey_supervisor supervisor, const covey_child *children,
                 size_t count)
{
    supervisor.struct_size = sizeof supervisor;
    supervisor.children = children;
    supervisor.child_count = count;
    supervisor.child_size = sizeof *children;
    covey_id id;
    MUST(all->runtime, covey_runtime_add_supervisor(all->runtime, &supervisor, &id));
    return id;
}
